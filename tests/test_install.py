"""The distribution works away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.ledgers import BANK, HEADER, txn

ROOT = Path(__file__).parents[1]
PIP = sys.executable, "-m", "pip", "--disable-pip-version-check", "-q"
OFFLINE = "--no-deps", "--no-build-isolation", "--no-index"
PACKAGES = "beanrecon", "importers/beanrecon_importers", "fava_ext/fava_beanrecon", "gym/beanrecon_gym"


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def call(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True, **options).stdout


def from_a_wheel(source):
    call(*PIP, "wheel", *OFFLINE, "--wheel-dir", source / "dist", source)
    return next((source / "dist").iterdir())


def from_git(source):
    for words in (
        "init",
        "add .",
        "-c user.name=Test -c user.email=test@example.org commit --no-gpg-sign -m all",
    ):
        call("git", *words.split(), cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("origin", [from_a_wheel, from_git])
def test_the_main_job_runs_beside_the_users_own_importers(tmp_path, origin):
    source, site, home = tmp_path / "source", tmp_path / "site", tmp_path / "books"
    for name in ("beanrecon", "importers", "fava_ext", "gym"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    call(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, origin(source))
    for package in PACKAGES:  # with their templates, scripts, starters and data
        assert files_in(site / Path(package).name) == files_in(source / package)

    (home / "importers").mkdir(parents=True)
    (home / "importers/__init__.py").write_text("raise SystemExit('the wrong importers')")
    (home / "main.beancount").write_text(HEADER + txn("2026-03-02", "Rent", -400))
    (home / "bank.csv").write_text("Date,Description,Amount\n2026-03-02,RENT,-400.00\n")
    there = {"cwd": home, "env": os.environ | {"PYTHONPATH": f"{home}{os.pathsep}{site}"}}
    call(site / "bin/beanrecon", "init", "main.beancount", **there)
    call(site / "bin/beanrecon", "import", "main.beancount", "bank.csv", "--account", BANK, **there)
    assert "Nothing needs review" in call(site / "bin/beanrecon", "reconcile", "main.beancount", **there)
    call(sys.executable, "-m", "beancount.scripts.check", "main.beancount", **there)

    packages = "beanrecon", "beanrecon_importers", "fava_beanrecon"
    script = f"for name in {packages}: print(*__import__(name).__path__)"
    assert {Path(each).parent for each in call(sys.executable, "-c", script, **there).split()} == {site}
