from collections import Counter
from pathlib import Path

import pytest
import slow
from hypothesis import given
from strategies import played

import ttt

GAME = slow.STANDARD


def clicked(explorer, moves, mode="perfect"):
    """As after its script has published these."""
    explorer.state = {"moves": moves, "mode": mode}
    return explorer


def test_the_explorer_follows_what_its_script_publishes():
    explorer = clicked(ttt.explore(), [4])
    assert (explorer.moves, str(explorer.board), len(explorer.games)) == ((4,), "....X....", 25872)


@given(played(GAME))
def test_the_explorer_starts_from_any_position(moves):
    board = ttt.Board.from_moves(moves)
    assert ttt.explore(board).board == board


@pytest.mark.parametrize("mode", ["perfect", "share", "random"])
def test_the_figure_of_a_finished_game_claims_no_measure(mode):
    figure = clicked(ttt.explore(), [0, 3, 1, 4, 2], mode).figure()
    assert figure.axes[0].get_title() == "The final board"
    assert "X wins" in figure.get_suptitle()


@pytest.mark.parametrize("name", ["view.svg", "view"])
def test_run_all_does_not_replace_a_view_that_was_reached_by_clicks(name):
    explorer = ttt.explore()
    explorer._ipython_display_()  # as a notebook does
    first = clicked(explorer, [0, 4], "random").save(name)[0]
    before = first.read_bytes()
    explorer = ttt.explore()
    explorer._ipython_display_()  # as a notebook does
    assert explorer.save(name)[0].stem == "view-2"
    assert first.read_bytes() == before


def test_a_program_that_names_its_position_writes_the_same_file_again():
    assert ttt.explore("X........").save("view.svg") == ttt.explore("....X....").save("view.svg")


def test_the_quiz_is_seeded():
    boards = [ttt.widgets.quiz(seed=seed).boards for seed in (5, 5, 6)]
    assert boards[0] == boards[1] != boards[2]


@pytest.mark.parametrize("name", sorted({*ttt.widgets.__all__} - {"save"}))
def test_every_widget_has_a_still_picture(name):
    bundle, _ = getattr(ttt.widgets, name)()._repr_mimebundle_()
    assert "data:image/svg+xml" in bundle["text/html"]
    assert "application/vnd.jupyter.widget-view+json" in bundle


def test_the_saved_figure_has_all_that_is_on_show():
    figure = ttt.explore("....X....").figure()
    titles = [ax.get_title() or ax.get_title("left") for ax in figure.axes]
    assert titles == ["Perfect play", "Outcomes", "Lengths", "Winning lines"]
    assert any("15,648" in text.get_text() for text in figure.axes[1].texts)


def test_digits_that_run_together_are_moves_where_that_is_clear():
    assert len(ttt.generate_games(start="048")) == 520
    assert ttt.Board.from_moves("11", "3x4k3").ply == 1
    with pytest.raises(ttt.NotationError, match="put spaces between"):
        ttt.Board.from_moves("048", "3x4k3")


@pytest.mark.parametrize("seed", range(5))
def test_after_two_blocks_the_quiz_needs_looking_ahead(seed):
    def needs_a_block(board):
        after = [board.play(cell) for cell in board.legal_moves]
        return any(each.play(cell).winning_lines for each in after for cell in each.legal_moves)

    boards = ttt.widgets.quiz(seed).boards
    assert [needs_a_block(board) for board in boards] == [True] * 2 + [False] * 6
    assert len({board.canonical() for board in boards[2:]}) >= 3
    assert max(Counter(GAME.best_moves(str(board))[0] for board in boards).values()) <= 2
    assert all(len(GAME.best_moves(str(board))) == 1 for board in boards)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ttt.explore(rules="3x4k3"), "explorer cannot work without Python: 3x4k3 has more"),
        (lambda: [ttt.explore(), ttt.play(min)], "the opponent is your own"),
        (lambda: ttt.explore, "give a widget"),
        (lambda: "explorer", "give a widget"),
        (list, "give a widget"),
        (lambda: [ttt.widgets.stepper("XO..X...O")] * 20, "over 1 MB"),
    ],
)
def test_save_refuses_with_the_reason(make, cause):
    with pytest.raises(ValueError, match=cause):
        ttt.widgets.save(make(), "class.html")
    assert not Path("class.html").exists()


def test_save_keeps_a_file_that_is_not_ours():
    Path("class.html").write_text("mine")
    with pytest.raises(FileExistsError):
        ttt.widgets.save(ttt.widgets.growth(), "class.html")
    assert "growth" in ttt.widgets.save(ttt.widgets.growth(), "class.html", force=True).read_text(
        "utf-8"
    )
