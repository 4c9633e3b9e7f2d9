"""A figure's title, and findings that stand only over the games that bear them out."""

from functools import cache
from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.text import Text

from ttt.board import Board
from ttt.display.palette import MUTED
from ttt.display.wording import counted, left_out_words
from ttt.games import count_games, generate_games
from ttt.plots.canvas import Title, is_our_chart, kept, letter, plain, record_of
from ttt.plots.language import unwrapped
from ttt.plots.styles import SMALL, Style, current
from ttt.rules import STANDARD
from ttt.schema import meaning
from ttt.schema.fit import rules_of

_BOLD_LETTER = 0.7  # the width of a letter of the title, in ems of the body type
_SMALL_LETTER = 0.51
_LINE_HEIGHT = 1.25


def title(text: str, *, ax: Axes | None = None) -> None:
    """Head the current figure, or that of `ax`. The title wraps, and the figure grows to fit it.

    >>> ax = ttt.plots.lengths("3x3k3")
    >>> ttt.plots.title("Games by length")
    >>> ax.figure.get_suptitle()
    'Games by length'
    """
    head(_figure(ax), text)


def finding(
    text: str,
    games: pd.DataFrame,
    *,
    otherwise: str | None = None,
    about: pd.DataFrame | None = None,
    ax: Axes | None = None,
) -> None:
    """Head the figure with a finding about some games, if `games` is those very games.

    They are all the games of 3x3, or else the table `about`. Over any other games the title is
    `otherwise`, or with none stays as it is, and a note at the foot says which games they are.

    >>> quick = ttt.load_games().query("length == 5")
    >>> ax = ttt.plots.outcomes(quick)
    >>> ttt.plots.finding("X wins just over half of all games", quick, otherwise="Outcomes")
    >>> ax.figure.get_suptitle(), ax.figure.get_supxlabel()
    ('Outcomes', '1,440 games, a selection: shares and chances are among these only. ...')
    """
    figure = _figure(ax)
    record_of(figure).has_finding = True
    holds = is_every_game(games) if about is None else are_the_same(games, about)
    if holds:
        head(figure, text, is_ours=True)
        return
    if otherwise is not None:
        head(figure, otherwise)
    if not any(map(_shows_something, figure.axes)):
        for each in figure.axes or [figure.add_subplot()]:  # the layout needs an Axes
            each.set_visible(False)
        figure.text(0.5, 0.5, "These games have nothing for this figure to show.", ha="center")
    _foot(figure, games=described(games))


def note(text: str, *, ax: Axes | None = None) -> None:
    """Write a small note at the foot of the figure, such as what its numbers are.

    >>> ax = ttt.plots.heatmap(ttt.by_length("3x3k3"))
    >>> ttt.plots.note("Each number counts games.")
    """
    _foot(_figure(ax), note=text)


def is_every_game(games: pd.DataFrame) -> bool:
    """Whether a table is all the games of 3x3, in order and unedited. It may have more columns."""
    return len(games) == count_games(Board()) and are_the_same(games, _every_game())


def are_the_same(games: pd.DataFrame, listed: pd.DataFrame) -> bool:
    """Whether a table is the `listed` games, in order and unedited. It may have more columns."""
    is_stated = not meaning.says_nothing(games)
    if is_stated and meaning.ways_played(games) != meaning.ways_played(listed):
        return False
    names = listed.columns.difference(["how_played"])
    return all(name in games and games[name].equals(listed[name]) for name in names)


_every_game = cache(generate_games)


def title_of(figure: Figure) -> str:
    """Its own, or that of its only titled Axes. The title of one panel among others is not."""
    titles = [ax.get_title(side) for ax in figure.axes for side in ("left", "center")]
    titles = [each for each in titles if each]
    return unwrapped(figure.get_suptitle() or (titles[0] if len(titles) == 1 else ""))


def _foot(figure: Figure, **parts: str) -> None:
    """The foot has two parts: the user's `note`, and which `games` these are."""
    parts = record_of(figure).foot = record_of(figure).foot | parts
    say = _style_of(figure).say_if_all_known
    text = f"{say(parts.get('note', ''), is_ours=False)} {say(parts.get('games', ''))}".strip()
    size = _body_size(figure)
    width = figure.get_figwidth() * 72 / size
    before = figure.get_supxlabel()
    wrapped = fill(text, int(width / _SMALL_LETTER))
    look: dict[str, Any] = {"size": SMALL * size, "color": MUTED, "weight": "normal"}
    _finish(figure.supxlabel(plain(wrapped), x=0.5 / width, ha="left", **look), figure)
    more_lines = len(wrapped.splitlines()) - len(before.splitlines())
    _grow(figure, SMALL * size * (more_lines + 0.5 * (not before)))


def head(figure: Figure, text: str, is_ours: bool = False) -> None:
    """Set the title, or with no text remove it."""
    size = _body_size(figure)
    width = figure.get_figwidth() * 72 / size
    most_letters = int(width / _BOLD_LETTER)
    source = text
    text = _style_of(figure).say_if_all_known(source, is_ours)
    lines = max(ceil(len(text) / most_letters), 1)
    even_letters = len(text) // lines + 8  # so that the last line is not one lone word
    wrapped = fill(text, min(even_letters, most_letters))
    before = figure.get_suptitle()
    heading = figure.suptitle(plain(wrapped), x=0.5 / width, ha="left", weight="bold")
    heading.set(size=1.15 * size, visible=bool(text))
    _finish(heading, figure)
    record_of(figure).title = Title(source, is_ours, heading.get_text())
    more_lines = len(wrapped.splitlines()) - len(before.splitlines())
    _grow(figure, 1.15 * size * (more_lines + 0.7 * (bool(text) - bool(before))))


def rewrap(figure: Figure) -> None:
    """Set the title and the note again, for a new width or new words."""
    source, is_ours, shown = record_of(figure).title
    if shown == figure.get_suptitle():
        head(figure, source, is_ours)
    if record_of(figure).foot:
        _foot(figure)


def _style_of(figure: Figure) -> Style:
    return current(otherwise=record_of(figure).style)


def _finish(text: Text, figure: Figure) -> None:
    record_of(figure).wrapped.add(text)
    if figure.axes:
        text.set_fontfamily(figure.axes[0].xaxis.label.get_fontfamily())
    letter(text, _style_of(figure))


def _figure(ax: Axes | None) -> Figure:
    from matplotlib import pyplot as plt

    return plt.gcf() if ax is None else ax.get_figure(root=True)  # type: ignore[return-value]


def _body_size(figure: Figure) -> float:
    """In points. The figure may have been drawn in a style that is no longer in force."""
    size = figure.axes[0].xaxis.label.get_fontsize() if figure.axes else rcParams["font.size"]
    return float(size)


def _grow(figure: Figure, points: float) -> None:
    if not current().height:
        figure.set_figheight(round(figure.get_figheight() + _LINE_HEIGHT * points / 72, 2))


def _shows_something(ax: Axes) -> bool:
    numbers = kept(ax) if is_our_chart(ax) else None
    if numbers is None:
        shades = [each.get_array() for each in ax.collections if isinstance(each, QuadMesh)]
        return any(np.asarray(each).any() for each in shades) if shades else ax.has_data()
    return bool(numbers.astype(object).fillna(0).to_numpy().any())


def described(games: pd.DataFrame) -> str:
    """Which games these are, for the foot of a figure and the end of a caption."""
    rules = rules_of(games)
    finished = int(games["outcome"].notna().sum())
    words = counted(finished, "game")
    if rules != STANDARD:
        words += f" of {rules}"
    if rules.misere:
        words += " (completing a line loses)"
    if len(games):
        words += _what_rows_mean(games)
    if left_out := games.attrs.get("unfinished"):
        words += f". {left_out_words(left_out)}"
    if unfinished := len(games) - finished:
        words += f". Besides these, the table has {counted(unfinished, 'unfinished game')}"
    return f"{words}."


def _what_rows_mean(games: pd.DataFrame) -> str:
    """In words that are true under a chart of counts, and under one of chances."""
    ways = meaning.ways_played(games)
    words = "" if ways == [meaning.LISTED_AT_RANDOM] or not all(ways) else f" {' or '.join(ways)}"
    try:
        is_played = meaning.listed_under(games) is None
        weighing = "Counts and shares take each game once; chances weigh it by its probability"
        is_selection = not is_played and not np.isclose(games["probability"].sum(), 1)
    except ValueError:
        is_played = is_selection = False
        weighing = "These rows have counts and shares, but no chances"
    if is_played:
        return f"{words}: each counts once, so any share is also its chance"
    if len(games) > 1 and "canonical" in games and games["canonical"].all():
        words += ", all canonical: counts by cell or by line make no sense"
    elif is_selection:
        words += ", a selection: shares and chances are among these only"
    return f"{words}. {weighing}"


def games_shown(figure: Figure) -> str:
    """What its foot says of the games; nothing if they are those of its finding."""
    return record_of(figure).foot.get("games", "")


def sentences(*parts: str) -> str:
    """A caption: what is shown, and then which games. A title gains its full stop."""
    *others, last = dict.fromkeys(filter(None, parts)) or [""]
    return " ".join([*(each if each[-1] in ".?!" else f"{each}." for each in others), last])
