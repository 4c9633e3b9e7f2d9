"""HTML in which users' text stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ttt.output import svg

_TEMPLATES = Environment(
    loader=PackageLoader("ttt.output"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, /, **values: Any) -> str:
    """Fill in one of the `templates`. Every value is escaped unless the template says `safe`."""
    return _TEMPLATES.get_template(template).render(board_image=board_image, **values)


def board_image(board: svg.Position, **options: Any) -> str:
    return svg.image(svg.picture(board.rules, str(board), **options), f"board {board}")
