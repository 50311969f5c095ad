"""The reference pages name every key and tool that the code knows, and their examples work."""

import json
import re
from pathlib import Path

import pytest

from beanrecon.actions.triage import ACTIONS, CLASSIFICATIONS
from beanrecon.controls.run import CONTROLS
from beanrecon.core.settings import DEPRECIATION_LIMITS, DepreciationSettings
from beanrecon.mcp.session import TOOLS
from beanrecon.schedules.assets.metadata import KEYS as ASSET_KEYS
from beanrecon.schedules.assets.reports import REPORTS
from beanrecon.store.roles import ROLES as ACCOUNT_ROLES
from beanrecon_importers.tables.layouts import ROLES as COLUMN_ROLES
from beanrecon_importers.tables.layouts import Layout
from tests.ledgers import run

ROOT = Path(__file__).parents[1]
NAMES = {
    "assets.md": [*ASSET_KEYS, *REPORTS, *DepreciationSettings._fields, *DEPRECIATION_LIMITS],
    "assistant.md": [*TOOLS, *CLASSIFICATIONS, *ACTIONS],
    "controls.md": [*CONTROLS],
    "figures.md": [*ACCOUNT_ROLES],
    "statements.md": [*COLUMN_ROLES, *Layout.__dataclass_fields__],
}


def page(name):
    return (ROOT / "docs/reference" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_a_page_names_all_that_the_code_knows(name):
    in_code_type_or_as_metadata = re.findall(r"`([\w-]+)`|^ +([\w-]+):", page(name), re.MULTILINE)
    named = {"".join(found) for found in in_code_type_or_as_metadata}
    assert set(NAMES[name]) - named == set()


def test_the_example_of_a_layout_reads_a_file(tmp_path):
    layouts, file = tmp_path / "layouts.toml", tmp_path / "union.csv"
    layouts.write_text(re.search(r"```toml\n(.*?)```", page("statements.md"), re.DOTALL)[1])
    file.write_text("Wann;Was;Wieviel;Wohin\n02/03/2026;Miete;1,10;weg\n04/03/2026;Lohn;2,10;her\n")
    (statement,) = json.loads(run("read", file, "--layouts", layouts, "--json", code=0).stdout)["statements"]
    assert [(line["date"], line["amount"]) for line in statement["lines"]] == [
        ("2026-03-02", "-1.10"),
        ("2026-03-04", "2.10"),
    ]
