"""The ways people write a move, and a list of moves."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from ttt.notation import cell_at
from ttt.rules import Rules

PADDING = frozenset(
    ["", "?", "-", "--", "---", "_", "nan", "na", "n/a", "#n/a", "null", "none", "<na>", "–", "—"]
)
RESULT_WORDS = frozenset(["x", "o", "d", "draw", "tie", "win", "loss", "lose"])
LETTERS = {
    "columns": "the letter is the column, and row 1 is at the top",
    "chess": "the letter is the column, and row 1 is at the bottom",
    "rows": "the letter is the row, and a is at the top",
}
_MOVE = re.compile(
    r"""(?:(?P<mark>[xo])\s*[:=@]?\s*)?  (?:
        (?P<number>-?[0-9]{1,9}) (?:\.0+)? (?:e\+0+)?
      | [(\[]? \s* r?(?P<row>-?[0-9]{1,2}) \s*[-,:;\ c]\s* (?P<col>-?[0-9]{1,2}) \s* [)\]]?
      | (?P<letter>[a-z]) (?P<rank>[0-9]{1,2})
    )""",
    re.VERBOSE,
)
# Of the lists: short ones, and faulty ones, do not show that their numbers come in twos.
_SHARE_IN_PAIRS = 0.25
_SEPARATORS = str.maketrans(dict.fromkeys(",;|[]()'\">→\xa0", " "))


class Notation(NamedTuple):
    """`form` is "numbers", "pairs" or "letters". Counting starts from `base`."""

    rules: Rules
    form: str
    base: int = 0
    letters: str = "columns"
    column_first: bool = False

    def cell(self, token: str) -> int | None:
        """The cell that a token names; None if it names none."""
        place = _place(token, self.form)
        if place is None:
            return None
        return cell_at(self._row_and_column(*place), self.rules)

    def _row_and_column(self, first: int, second: int) -> tuple[int, int]:
        """From the two numbers that `_place` finds in a token."""
        if self.form == "numbers":
            return divmod(first - self.base, self.rules.cols)
        if self.form == "pairs":
            row, col = (second, first) if self.column_first else (first, second)
            return row - self.base, col - self.base
        rank = first
        letter = second
        if self.letters == "chess":
            return self.rules.rows - rank, letter
        return (letter, rank - 1) if self.letters == "rows" else (rank - 1, letter)

    def __str__(self) -> str:
        if self.form == "letters":
            return f"a letter and a number: {LETTERS[self.letters]} (letters= changes that)"
        if self.form == "pairs":
            order = "column-row" if self.column_first else "row-column"
            return f"{order} pairs counted from {self.base}"
        return f"numbered {self.base}-{self.rules.cells - 1 + self.base}"


def notations(
    counts: Mapping[str, int],
    rules: Rules,
    base: int | None,
    letters: str | None,
    column_first: bool = False,
) -> list[Notation]:
    """The notations that these tokens leave open: one, or one for each base."""
    letters = letters or "columns"
    forms = Counter[str]()
    for token, count in counts.items():
        forms[form_of(token, rules)] += count
    del forms[""]
    form = max(forms, key=forms.__getitem__, default="numbers")
    if all(re.fullmatch(r"\s*\d+,0+\s*", token) for token in counts):
        form = "numbers"  # with a decimal comma
    if base is not None or form == "letters" or not forms:
        return [Notation(rules, form, base or 0, letters, column_first)]
    return [Notation(rules, form, each, letters, column_first) for each in (0, 1)]


def is_pair_list(text: str) -> bool:
    """Whether the numbers in `text` come in twos, as in "0,0 1,1" or "[(0, 0), (1, 1)]"."""
    gaps = [gap.strip() for gap in re.findall(r"(?<=\d)\D+(?=\d)", text)]
    inside = set(gaps[::2])
    between = set(gaps[1::2])
    only_numbers = not re.search(r"[a-zA-Z]|\d{3}", text)
    regular = len(inside) == len(between) == 1 and inside != between and inside <= {*",-:", ""}
    return only_numbers and len(gaps) % 2 == 1 and regular


def are_single_pairs(texts: list[str], rules: Rules) -> bool:
    """Whether each field is one row and column, as "(2, 2)" is, and not a list of two moves."""
    texts = [text.strip() for text in texts if text.strip()]
    if not all(form_of(text, rules) == "pairs" for text in texts):
        return False
    return any(text.startswith("(") or len(set(re.findall(r"\d", text))) == 1 for text in texts)


@lru_cache(maxsize=4096)
def form_of(token: str, rules: Rules) -> str:
    """The form in which a token is a cell of the board, from either base; "" if none."""
    likeliest = ("pairs", "numbers") if "," in token else ("numbers", "pairs")  # "1,0" or "10"
    for form in (*likeliest, "letters"):
        for base, letters in ((0, "columns"), (1, "rows")):
            if Notation(rules, form, base, letters).cell(token) is not None:
                return form
    return ""


def is_move(token: str) -> bool:
    """Whether it is written as a move, on the board or off it."""
    return bool(_MOVE.fullmatch(clean(token)))


def mark_of(token: str) -> str:
    """The side named in a token such as "X4"."""
    match = _MOVE.fullmatch(clean(token))
    return (match["mark"] or "").upper() if match else ""


def blanks_of(padding: Collection[object]) -> frozenset[str]:
    """All that stands for "no move", with the user's own marks."""
    marks = [padding] if isinstance(padding, str | int) else padding
    return PADDING | {clean(str(each)) + end for each in marks for end in ("", ".0")}


def clean(token: str) -> str:
    token = normalize("NFKC", token)  # an East Asian keyboard may type wide digits
    return " ".join(token.strip().strip("'\"").split()).lower().replace("−", "-")


def split_moves(text: str, rules: Rules) -> list[str]:
    """The tokens of one list of moves."""
    return spaced(text, [text], rules).split()


def spaced(text: str, sample: list[str], rules: Rules) -> str:
    """Lists of moves, joined by NULs, with just spaces between moves. `sample` shows the style."""
    text = text.lower().replace("–", "-").replace("->", " ")
    nested = any(re.search(r"\[\s*[(\[]", each) for each in sample)
    if any(re.match(r"\s*1[.)]\s*[^\d\s.]|\s*1[.)]\s+\d.*\s2[.)]\s", each) for each in sample):
        text = re.sub(r"(?<![^\s\0,;])\d+[.)](?![\d\0]|$)", " ", text)  # as in "1. b2 2. a1"
    if nested:  # as in [("ann", (1, 1)), ("bob", (0, 1))]; X and O stay, to be checked
        text = re.sub(
            r"""[(\[] *(['"])([^'"\0]*)\1 *,[ (\[]*(?=\d)""",
            lambda tagged: tagged[2] if tagged[2] in ("x", "o") else "",
            text,
        )
    if nested or sum(map(is_pair_list, sample)) > _SHARE_IN_PAIRS * len(sample):
        # A colon holds each row and column together, once the other separators have gone.
        text = re.sub(r"(?<!\d)(\d+)(?: *+[-,:] *+| +)(\d+)", r"\1:\2", text)
    text = text.translate(_SEPARATORS)
    if "-" in text:  # as in "4-0-8" or "4 - 0", but not "-1"
        text = re.sub(r"-(?<=[\w?]-)(?=[\w?])|-(?<=\d -)(?= \w)", " ", text)
    if any(re.search(r"\d[a-zA-Z]\d", each) for each in sample):  # as in "b2a1"
        text = re.sub(r"(?<=\d)(?=[a-z])", " ", text)
    # As in "408": where each cell is one digit, moves may run together.
    if rules.cells <= 10 and any(re.fullmatch(r"\W*\d{3,}(\.0)?\W*", each) for each in sample):
        text = "\0".join(map(_digits_apart, text.split("\0")))
    return text


def _digits_apart(field: str) -> str:
    bare = re.sub(r"(?<=\d)(\.0|[-?_]+)$", "", field.strip())  # as in "408.0" or "408---"
    return " ".join(bare) if bare.isdecimal() else bare


def _place(token: str, form: str) -> tuple[int, int] | None:
    """What a token says in this form: a number and 0, a row and column, or a rank and letter."""
    text = re.sub(r",0+$", "", clean(token)) if form == "numbers" else clean(token)  # as in 4,0
    match = _MOVE.fullmatch(text)
    if match and form == "numbers" and match["number"]:
        is_padded = re.match(r"0\d", match["number"])  # as in a date, or the pair "01"
        return None if is_padded else (int(match["number"]), 0)
    if match and form == "pairs" and match["row"]:
        return int(match["row"]), int(match["col"])
    if match and form == "pairs" and re.fullmatch(r"\d\d", match["number"] or ""):
        return divmod(int(match["number"]), 10)
    if match and form == "letters" and match["letter"]:
        return int(match["rank"]), ord(match["letter"]) - ord("a")
    return None
