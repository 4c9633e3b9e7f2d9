"""Puts the package's English labels into the user's words, and its numbers into their format."""

import re
from collections.abc import Mapping
from copy import copy
from decimal import Decimal
from typing import Any

_NUMBER = re.compile(r"(?<![\w.,])(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?(%?)(?![.,]?\d)")


def translated(text: str, words: Mapping[str, str], locale: str | None = None) -> str:
    """Replace each phrase in `words`, the longest first, even where a line breaks in it.

    With a `locale`, the numbers in the rest of the text are rewritten.
    """
    spaced = {" ".join(old.split()): new for old, new in words.items() if old.strip()}
    phrases = [r"\s+".join(map(re.escape, old.split())) for old in sorted(spaced, key=len)[::-1]]
    parts = re.split(rf"(?<![\w-])({'|'.join(phrases)})(?![\w-]|'s)", text) if spaced else [text]
    parts[::2] = [localised(rest, locale) for rest in parts[::2]]
    parts[1::2] = [spaced[" ".join(phrase.split())] for phrase in parts[1::2]]
    return "".join(parts)


def localised(text: str, locale: str | None) -> str:
    """Rewrite numbers such as 131,184 and 51.4% as the locale does, with the same digits."""
    if locale is None:
        return text
    conventions = locale_named(locale)

    def rewrite(found: re.Match[str]) -> str:
        whole, fraction, percent = found[1], found[2] or "", found[3]
        if not (fraction or percent or "," in whole):
            return whole
        pattern = copy(
            (conventions.percent_formats if percent else conventions.decimal_formats)[None]
        )
        pattern.frac_prec = (max(len(fraction) - 1, 0),) * 2
        number = Decimal(whole.replace(",", "") + fraction).scaleb(-2 if percent else 0)
        return str(pattern.apply(number, conventions, group_separator="," in whole))

    return _NUMBER.sub(rewrite, text)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text.strip().lstrip("+-−")))


def locale_named(name: str) -> Any:
    from babel import Locale, UnknownLocaleError  # needed only with a locale

    try:
        return Locale.parse(str(name).replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise ValueError(f"there is no locale {name!r}; try one like 'de' or 'fr_CA'") from None
