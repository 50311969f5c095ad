"""Print a constraints file that pins each dependency to the lowest version that pyproject.toml allows."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in [*project["dependencies"], *extras["pdf"], *extras["mcp"]]:
    floor = re.match(r"([\w.-]+)>=([\w.]+)", requirement)
    if not floor:
        sys.exit(f"pyproject.toml: {requirement} has no lowest version. Write it as NAME>=VERSION.")
    print(f"{floor[1]}=={floor[2]}")
