# Copy to .github/workflows/books.yml in the repository that holds your books, and fill in BEANRECON_GIT.
name: Books

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the locks are compared with an earlier commit
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install beanrecon, and any other plugins that requirements.txt lists
        env:
          # Where you cloned beanrecon from, and the commit or tag that you use. It is on no package index.
          BEANRECON_GIT: https://HOST/OWNER/beanrecon.git@COMMIT
        run: |
          pip install "beanrecon @ git+$BEANRECON_GIT"
          if [ -f requirements.txt ]; then pip install -r requirements.txt; fi
      - name: Check the ledger and its closed months
        env:
          # A branch's first push has no commit before it.
          BASE: ${{ github.event.pull_request.base.sha || (github.event.created && 'HEAD') || github.event.before }}
        run: beanrecon check main.beancount --base "$BASE" --format github
