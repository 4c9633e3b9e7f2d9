"""HTML in which users' text stays text."""

from hashlib import sha256
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ttt.output.svg import board_image

_TEMPLATES = Environment(
    loader=PackageLoader("ttt.output"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["digest"] = lambda text: sha256(text.encode()).hexdigest()[:12]


def render(template: str, /, **values: Any) -> str:
    """Fill in one of the `templates`. Every value is escaped unless the template says `safe`."""
    return _TEMPLATES.get_template(template).render(board_image=board_image, **values)


def macros(template: str) -> Any:
    return _TEMPLATES.get_template(template).module
