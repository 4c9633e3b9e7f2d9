"""HTML in which users' text stays text."""

from functools import cache
from hashlib import sha256
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ttt.output.svg import board_image


@cache
def _templates(package: str) -> Environment:
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["digest"] = lambda text: sha256(text.encode()).hexdigest()[:12]
    return templates


def render(template: str, /, **values: Any) -> str:
    """Fill in one of the `templates`. Every value is escaped unless the template says `safe`."""
    return _templates("ttt.output").get_template(template).render(board_image=board_image, **values)


def macros_of(package: str, template: str) -> Any:
    return _templates(package).get_template(template).module
