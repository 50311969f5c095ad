PYTHON ?= python3
BIN := .venv/bin
PORT ?= 5000

# Moves the shell to a copy of the example, which goes when the shell ends. The first failure ends it.
IN_SCRATCH = set -e; PATH="$$(cd "$(BIN)" && pwd):$$PATH"; scratch=$$(mktemp -d); \
	trap 'rm -rf "$$scratch"' EXIT; trap exit HUP INT TERM; cp -R example-ledger/. "$$scratch"; cd "$$scratch"

.PHONY: test lint smoke demo fava bench

# `make test TEST_OPTIONS=--cov` also measures branch coverage.
test: .venv/dev
	$(BIN)/pytest -q -n auto $(TEST_OPTIONS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# A wheel, in an environment of its own with the lowest versions that pyproject.toml allows.
smoke: .venv/dev
	@set -e; lowest=$$(mktemp -d); trap 'rm -rf "$$lowest"' EXIT; trap exit HUP INT TERM; \
	$(BIN)/python .ci/lowest_versions.py > "$$lowest/pins.txt"; \
	$(BIN)/hatchling build --target wheel --directory "$$lowest"; \
	$(PYTHON) -m venv "$$lowest/venv"; \
	"$$lowest/venv/bin/pip" install -q --no-compile -c "$$lowest/pins.txt" "$$(ls "$$lowest"/*.whl)[pdf,mcp]"; \
	"$$lowest/venv/bin/python" .ci/smoke.py

# `reconcile` exits 1 when items need review, as April's do.
demo: .venv/run
	@$(IN_SCRATCH); \
	show() { printf '\n$$ %s\n' "$$*"; "$$@"; }; \
	show beanrecon init main.beancount; \
	show beanrecon import main.beancount statements/card-2026-04.ofx; \
	show beanrecon reconcile main.beancount || [ $$? -eq 1 ]; \
	printf '\nThat ran on a scratch copy of example-ledger/. To close the month, see docs/monthly.md.\n'

fava: .venv/run
	@$(IN_SCRATCH); \
	echo 'Serving a scratch copy of example-ledger/. Ctrl-C stops Fava and discards your changes.'; \
	fava --host 127.0.0.1 --port $(PORT) main.beancount

bench: .venv/dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@ .venv/run
