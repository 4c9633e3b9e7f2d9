"""HTML in which users' text stays text."""

from functools import cache
from hashlib import sha256
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from ttt.display.svg import board_image


@cache
def _templates(package: str) -> Environment:
    """Those in the package's own folder, and the shared ones beside this file."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["digest"] = lambda text: sha256(text.encode()).hexdigest()[:12]
    return templates


def render(package: str, template: str, /, **values: Any) -> str:
    """Fill in one of a package's templates. Every value is escaped unless that says `safe`."""
    return _templates(package).get_template(template).render(board_image=board_image, **values)


def macros_of(package: str, template: str) -> Any:
    return _templates(package).get_template(template).module
