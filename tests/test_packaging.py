"""A wheel holds every package. Some lie outside `kg/`, so pyproject.toml has to list them."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_package_is_listed():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {".".join(file.parent.relative_to(ROOT).parts) for file in ROOT.glob("kg/**/*.py")}
    assert set(setuptools["packages"]) == found | set(setuptools["package-dir"])
