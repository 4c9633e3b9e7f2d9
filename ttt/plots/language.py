"""Puts the package's English labels into the user's words, and its numbers into their format."""

import re
from collections.abc import Mapping
from copy import copy
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from typing import Any
from warnings import warn

_WORD = re.compile(r"[a-z]{2}|MAX|MIN")
_NUMBER = re.compile(r"(?<![\w.,])(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?(%?)(?![.,]?\d)")


def translated(text: str, words: Mapping[str, str], locale: str | None = None) -> str:
    """Replace each phrase in `words`, the longest first, even where a line breaks in it.

    With a `locale`, the numbers in the rest of the text are rewritten.
    """
    spaced, pattern = _prepared(tuple(words.items()))
    parts = pattern.split(text) if spaced else [text]
    # The split leaves the phrases in the odd places, and the rest in the even ones.
    parts[::2] = [localised(rest, locale) for rest in parts[::2]]
    parts[1::2] = [spaced[unwrapped(phrase)] for phrase in parts[1::2]]
    return "".join(parts)


@lru_cache(maxsize=8)
def _prepared(words: tuple[tuple[str, str], ...]) -> tuple[dict[str, str], re.Pattern[str]]:
    spaced = {unwrapped(old): new for old, new in words if old.strip()}
    phrases = "|".join(map(re.escape, sorted(spaced, key=len, reverse=True)))
    breakable = phrases.replace(r"\ ", r"\s+").replace(r"\-", r"-\n?")
    return spaced, re.compile(rf"(?<![\w-])({breakable})(?![\w-]|'s)")


def unwrapped(text: str) -> str:
    return " ".join(text.replace("-\n", "-").split())


def is_covered(text: str, words: Mapping[str, str]) -> bool:
    """Whether `words` leave none of its English."""
    return not _WORD.search(translated(text, dict.fromkeys(words, "")))


def phrases_in(heard: Mapping[str, bool]) -> list[str]:
    """Each sentence whole, and of each label the runs of words between its numbers."""
    found = []
    for text, is_sentence in heard.items():
        if is_sentence:
            found.append(text)
            continue
        for _, tokens in groupby(text.split(), lambda token: any(map(str.isalpha, token))):
            found.append(" ".join(tokens))
    return list(dict.fromkeys(filter(_WORD.search, found)))


def warn_of_gaps(heard: Mapping[str, bool], words: Mapping[str, str]) -> None:
    spaced, pattern = _prepared(tuple(words.items()))
    matches = {text: pattern.findall(text) for text in heard if spaced}
    half = [text for text in matches if matches[text] and not is_covered(text, words)]
    unused = sorted(spaced.keys() - set().union(*matches.values()))
    for problem, texts in (("matched nothing", unused), ("cover only a part of", half)):
        if texts:
            advice = "`ttt figures --phrases` lists them all"
            warn(f"the words {problem}: {', '.join(map(repr, texts))}. {advice}.", stacklevel=3)


def localised(text: str, locale: str | None) -> str:
    """Rewrite numbers such as 131,184 and 51.4% as the locale does, with the same digits."""
    if locale is None:
        return text
    conventions = locale_named(locale)

    def rewrite(found: re.Match[str]) -> str:
        whole = found[1]
        fraction = found[2] or ""
        percent = found[3]
        if not (fraction or percent or "," in whole):
            return whole
        formats = conventions.percent_formats if percent else conventions.decimal_formats
        pattern = copy(formats[None])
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
