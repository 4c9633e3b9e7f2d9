"""The one progress bar."""

import os
from collections.abc import Iterable
from typing import Any
from warnings import catch_warnings

with catch_warnings(action="ignore"):  # with no ipywidgets it warns, and then draws a bar in text
    from tqdm.auto import tqdm


def progress(
    description: str, unit: str, items: Iterable[Any] | None = None, total: int | None = None
) -> "tqdm[Any]":
    """A bar that appears once the work has taken a second, unless TQDM_DISABLE is set."""
    hidden = bool(os.environ.get("TQDM_DISABLE")) or None  # None hides it in pipes and logs
    large = total is not None and total > 100_000
    options: dict[str, Any] = {"delay": 1, "leave": False, "disable": hidden, "unit_scale": large}
    return tqdm(items, description, total, unit=f" {unit}", **options)
