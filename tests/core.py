"""Code that makes it impossible to import what import-linter forbids the core to import."""

import tomllib
from pathlib import Path

_PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
_FORBIDDEN = _PROJECT["tool"]["importlinter"]["contracts"][0]["forbidden_modules"]
BLOCK = f"import sys; sys.modules.update(dict.fromkeys({_FORBIDDEN}))"
