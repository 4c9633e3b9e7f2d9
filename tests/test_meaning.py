"""After any ordinary operation, a table's chances are right or refused, and its captions true."""

from collections import Counter
from fractions import Fraction
from functools import cache
from pathlib import Path

import duckdb
import nbformat
import pandas as pd
import pytest
from slow import STANDARD, evenly, moves_of
from sweeps import sampled

import ttt
from ttt import figures, plots
from ttt.output.notebooks import notebook_paths

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
START = (0, 4, 8)
LOG = pd.DataFrame({"moves": ["0 3 1 4 2", "0 3 1 4 8 5", "4 0 8", "4 0 8 2 1 7 6 3 5"]})


def at_random(board):
    return evenly(STANDARD.moves(board))


def perfectly(board):
    return evenly(STANDARD.best_moves(board))


def ending(moves, x=at_random):
    """A game's outcome, and its chance from START on."""
    board, chance = STANDARD.empty, Fraction(1)
    for ply, cell in enumerate(moves):
        if ply >= len(START):
            chance *= (at_random if ply % 2 else x)(board).get(cell, 0)
        board = STANDARD.play(board, cell)
    return STANDARD.outcome(board), chance


# Each kind of table, with X's player if it is a listing.
TABLES = {
    "listed": (cache(lambda: ttt.generate_games(start=START)), at_random),
    "two players": (cache(lambda: ttt.generate_games(start=START, x="perfect")), perfectly),
    "simulated": (cache(lambda: ttt.simulate("random", "random", 60, seed=1)), None),
    "read": (cache(lambda: ttt.read_games(LOG).games), None),
}


def written(games, ending):
    getattr(games, f"to_{ending}")(f"games.{ending}", index=False)
    return f"games.{ending}"


OPERATIONS = {
    "query": lambda games: games.query("length < 9"),
    "merge": lambda games: games.merge(pd.DataFrame({"length": range(10), "mine": 1})),
    "concat of parts": lambda games: pd.concat([games[1::2], games[::2]]),
    "shuffle": lambda games: games.sample(frac=1, random_state=0),
    "CSV": lambda games: pd.read_csv(written(games, "csv")),
    "parquet": lambda games: pd.read_parquet(written(games, "parquet")),
    "DuckDB": lambda games: duckdb.from_df(games).df(),
    "saved": lambda games: ttt.load_games(ttt.save_games(games, "games.parquet")),
    "read from a frame": lambda games: ttt.read_games(games).games,
    "read from parquet": lambda games: ttt.read_games(written(games, "parquet")).games,
    "read from CSV": lambda games: ttt.read_games(written(games, "csv")).games,
    "a row repeated": lambda games: pd.concat([games, games[:1]]),
}
AMBIGUOUS = {("listed", "read from CSV"), ("listed", "a row repeated")}  # it has no column


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("kind", TABLES)
def test_every_summary_is_right_or_refused(kind, operation):
    make, x = TABLES[kind]
    if (kind, operation) in AMBIGUOUS:
        with pytest.warns(UserWarning, match="taken as .*'listed under random play'"):
            assumed = ttt.with_chances(games := OPERATIONS[operation](make()))
        assert set(assumed["chance"]) == {1 / len(games)}
        games["how_played"] = "listed under random play"
    else:
        games = OPERATIONS[operation](make())

    rows = [
        (moves, *ending(moves, x)) if x else (moves, ending(moves)[0], 1)
        for moves in moves_of(games)
    ]
    rows = [row for row in rows if row[1]]
    weights = Counter()
    for _, outcome, weight in set(rows) if x else rows:
        weights[outcome] += weight
    right = {outcome: float(weight / weights.total()) for outcome, weight in weights.items()}

    chances = ttt.with_chances(games).groupby("outcome", observed=True)["chance"].sum()
    assert chances.to_dict() == pytest.approx(right)
    assert +Counter(ttt.by_outcome(games).to_dict()) == Counter(row[1] for row in rows)
    play = {"listed": "random play", "two players": "perfect X vs random O after 0, 4, 8"}
    assert ttt.play_of(games) == play.get(kind, "observed play")
    for summary in (ttt.by_first_move, ttt.by_length):
        if x:
            totals = summary(games, "probability", normalize=True).sum()
            assert totals[totals > 0].to_dict() == pytest.approx(right)
        elif kind == "simulated":
            with pytest.raises(ValueError, match="twice"):
                summary(games, "probability")


@pytest.mark.parametrize(
    "other",
    [
        lambda: TABLES["simulated"][0](),
        lambda: TABLES["listed"][0](),
        lambda: ttt.generate_games(start=START, x="win-or-block"),
    ],
)
def test_a_mixture_has_counts_but_no_chances(other):
    mixed = pd.concat([TABLES["two players"][0](), other()])
    for games in (mixed, ttt.read_games(written(mixed, "csv")).games):
        assert ttt.by_outcome(games).sum() == len(mixed)
        for ask in (ttt.with_chances, lambda games: ttt.by_length(games, "probability")):
            with pytest.raises(ValueError, match="mixes games listed under perfect X"):
                ask(games)


def test_two_functions_with_one_name_are_not_taken_for_one_player():
    ends = (lambda b: b.legal_moves[0], lambda b: b.legal_moves[-1])
    with pytest.raises(ValueError, match="different players"):
        ttt.with_chances(pd.concat(ttt.generate_games(start=START, x=each) for each in ends))


@pytest.mark.parametrize("heading", [str.upper, lambda name: name.replace("_", " ").title()])
def test_a_listing_survives_a_spreadsheet_s_headings_and_decimal_commas(heading):
    games = ttt.generate_games(x="win-or-block", o="win-or-block").rename(columns=heading)
    games.to_csv("saved.csv", sep=";", decimal=",", index=False)
    read = ttt.with_chances(ttt.read_games("saved.csv").games)
    assert read.query("outcome == 'X'")["chance"].sum() == pytest.approx(1177 / 3780)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_whole_listing_that_was_stored_without_the_column(ending):
    stored = ttt.generate_games(x="win-or-block", o="win-or-block").drop(columns="how_played")
    read = ttt.with_chances(ttt.read_games(written(stored, ending)).games)
    assert read.query("outcome == 'X'")["chance"].sum() == pytest.approx(1177 / 3780)


def test_the_column_comes_before_the_users_own_and_spares_one_of_its_name():
    games = ttt.read_games(LOG.assign(how_played="online")).games
    assert list(games)[-3:] == ["canonical", "how_played", "file_how_played"]
    assert (games["how_played"].dtype, ttt.play_of(games)) == ("category", "observed play")


def test_repeated_row_labels():
    games = pd.concat(ttt.simulate("win-or-block", "win-or-block", 200, seed=n) for n in (0, 1))
    forks = figures.numbers(figures.draw("forks-by-move", games=games))
    assert forks.to_numpy().sum() == pytest.approx((games["outcome"] != "draw").mean())
    figures.export(["forks-decide"], "out", games=games)
    assert pd.read_csv("out/forks-decide.csv", index_col=0).to_numpy().sum() == 400
    with pytest.warns(UserWarning, match="reset_index"):
        ttt.list_moves(games)


@pytest.mark.parametrize("labels", [int, str])
def test_scores_in_a_series_are_read_by_label(labels):
    scores = pd.Series(range(9)).rename(labels)[::-1]
    assert ttt.players.from_scores(lambda _: scores)(".........") == {8: 1}
    from_one = pd.Series(range(9), range(1, 10))  # no cell is 9, so this goes by position
    assert ttt.players.from_scores(lambda _: from_one)(".........") == {8: 1}


def test_an_edit_and_the_flag_give_one_caption():
    notebook = nbformat.read(notebook_paths()[2], 4)
    [cell] = [each for each in notebook.cells if "parameters" in each.metadata.get("tags", ())]
    cell.source = "games = ttt.generate_games(x='perfect')"
    nbformat.write(notebook, "edited.ipynb")
    names = ["share-and-chance", "replies-to-an-edge", "first-move"]
    figures.export(names, "edit", notebooks="edited.ipynb", formats=[])
    figures.export(names, "flag", games=ttt.generate_games(x="perfect"), formats=[])
    for name, shows in zip(names, ["Each outcome's share", "O's replies", "Outcomes"], strict=True):
        caption = Path(f"edit/{name}.txt").read_text()
        assert caption == Path(f"flag/{name}.txt").read_text() and caption.startswith(shows)
        assert "31,040 games listed under perfect X vs random O" in caption
        assert "is not a chance" in caption
    assert "perfect X" in Path("edit/share-and-chance.md").read_text()


def test_a_pie_of_listed_games_says_that_it_shows_no_chance():
    games = TABLES["two players"][0]()
    assert "not chances" in plots.outcomes(games).get_xlabel()
    assert plots.outcomes(games, weights="probability").get_xlabel() == ""


def test_no_data_is_blank():
    figures.export(["first-move-board"], "out", games=TABLES["listed"][0](), formats=["svg"])
    assert "0.0%" not in Path("out/first-move-board.svg").read_text()
    shares = pd.read_csv("out/first-move-board.csv")
    assert shares["move_1"].tolist() == [0]
    by_cell = ttt.by_first_move(TABLES["listed"][0](), normalize="index")
    assert figures.numbers(plots.shares(by_cell))[1:].isna().all(axis=None)


def test_unfinished_games_are_left_out_where_it_says_so():
    games = TABLES["read"][0]()
    assert figures.numbers(figures.draw("first-mistake", games=games))["games"].sum() == 3
    for path in figures.save(ttt.by_length(games), "lengths"):
        assert "1 unfinished game left out" in path.read_text()


@pytest.mark.parametrize("name", sampled(["lines-by-first-move", "winning-lines"], every=2))
def test_in_misere_no_line_is_called_the_winners(name):
    figure = figures.draw(name, games=ttt.simulate("random", "random", 50, rules="3x3k3-misere"))
    words = " ".join(
        f"{figure.get_suptitle()} {figure.axes[0].get_title()} {figure.get_supxlabel()}".split()
    )
    assert "completing a line loses" in words and "winning" not in words and "wins on" not in words


def test_a_spread_of_lengths_is_no_percentage(games):
    spread = games.groupby("opening")["length"].std()
    for table in (spread, spread.to_frame()):
        assert not any("%" in text.get_text() for text in plots.bars(table).texts)
