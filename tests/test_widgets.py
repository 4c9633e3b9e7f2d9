import json
from collections import Counter
from pathlib import Path

import pytest
import slow
from hypothesis import given
from strategies import played

import ttt

GAME = slow.STANDARD


def test_the_explorer_follows_its_actions():
    explorer = ttt.explore()
    explorer.act("play", 4)
    explorer.act("step", -1)
    assert explorer.moves == ()
    explorer.act("step", 1)
    assert len(explorer.games) == 25872


@given(played(GAME))
def test_any_position_can_be_typed(moves):
    explorer, board = ttt.explore(), ttt.Board.from_moves(moves)
    explorer.act("mode", "share")
    explorer.act("type", board)
    assert (explorer.board, explorer.error) == (board, "")


@pytest.mark.parametrize("typed", ["<b>x</b>", "4 4", "XXXOOO..."])
def test_bad_typing_is_an_error_and_loses_nothing(typed):
    explorer = ttt.explore("X........")
    explorer.act("type", typed)
    assert explorer.error.startswith("Error")
    assert str(explorer.board) == "X........"


@pytest.mark.parametrize("board", ["X...O....", "XXXOO...."])
@pytest.mark.parametrize("mode", ["perfect", "random"])
def test_the_view_is_saved(board, mode):
    explorer = ttt.explore(board)
    explorer.act("mode", mode)
    explorer.act("save", "view.svg")
    assert explorer.error == ""
    assert Path("view.svg").read_text("utf-8").startswith("<?xml")


def test_other_boards():
    explorer = ttt.explore(rules="3x4k3")
    assert explorer.state["positions"]["." * 12]["games"][0] == 79_797_600
    assert (
        sum(row[0] for row in json.loads(explorer.state["positions"]["." * 12]["endings"])[0][:13])
        == 79_797_600
    )
    game = ttt.play("win-or-block", "O", "5x5k4", hint=True)
    assert (game.board.ply, game.error) == (1, "")


def test_a_game_is_reviewed():
    game = ttt.play(lambda board: ttt.solve(board).fastest_moves[0], side="O")
    while not game.board.outcome:
        game.act("play", game.board.legal_moves[0])
    assert "You lose" in game.status()
    assert game.review()[0].startswith("Move 2 lost the game: you played 1")
    assert game.review()[0].endswith("What would have held: 4.")


def test_an_error_in_the_users_player_shows():
    game = ttt.play(lambda board: 1 / 0, side="O")
    assert "ZeroDivisionError" in game.state["error"]
    game.act("play", 4)
    assert game.board.ply == 0


def test_the_quiz_is_seeded_and_has_three_lives():
    quiz = ttt.widgets.quiz(seed=5)
    assert quiz.boards == ttt.widgets.quiz(seed=5).boards != ttt.widgets.quiz(seed=6).boards
    for is_right in (True, False, False, False):
        assert not quiz.is_over
        [safe] = GAME.best_moves(str(quiz.board))
        quiz.act("play", next(n for n in quiz.board.legal_moves if (n == safe) == is_right))
        quiz.act("next")
    assert (quiz.is_over, quiz.lives, quiz.score, quiz.place) == (True, 0, 1, 3)


@pytest.mark.parametrize("name", sorted({*ttt.widgets.__all__} - {"save"}))
def test_every_widget_has_a_still_picture(name):
    bundle, _ = getattr(ttt.widgets, name)()._repr_mimebundle_()
    assert "data:image/svg+xml" in bundle["text/html"]
    assert "application/vnd.jupyter.widget-view+json" in bundle


def test_a_second_save_keeps_the_first():
    explorer = ttt.explore("X...O....")
    explorer.act("save", "view.svg")
    first = Path("view.svg").read_bytes()
    explorer.act("play", 8)
    explorer.act("save", "view.svg")
    assert explorer.message == "Saved view-2.svg. The name view.svg was taken."
    assert Path("view.svg").read_bytes() == first != Path("view-2.svg").read_bytes()


def test_the_saved_figure_has_all_that_is_on_show():
    figure = ttt.explore("....X....").figure()
    titles = [ax.get_title() or ax.get_title("left") for ax in figure.axes]
    assert titles == ["Perfect play", "Outcomes", "Lengths", "Winning lines"]
    assert any("15,648" in text.get_text() for text in figure.axes[1].texts)


@pytest.mark.parametrize("widget", [ttt.explore, ttt.play])
def test_a_second_click_on_a_cell_is_no_error(widget):
    shown = widget()
    shown.act("play", 0)
    board = shown.board
    shown.act("play", 0)
    assert (shown.board, shown.error) == (board, "")


def test_digits_that_run_together_are_moves_where_that_is_clear():
    explorer = ttt.explore()
    explorer.act("type", "048")
    assert explorer.moves == (0, 4, 8)
    assert len(ttt.generate_games(start="048")) == 520
    assert ttt.Board.from_moves("11", "3x4k3").ply == 1
    with pytest.raises(ttt.NotationError, match="put spaces between"):
        ttt.Board.from_moves("048", "3x4k3")


def test_an_illegal_move_by_the_opponent_is_called_that():
    game = ttt.play(lambda board: 4)
    game.act("play", 4)
    assert "the opponent made an illegal move: cell 4 is taken" in game.error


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


def test_the_stepper_explains_a_closed_window_and_its_choice():
    stepper = ttt.widgets.stepper([[1, 2], [3, 12, 8], [14, 5, 2]])
    said = []
    for _ in stepper.tree.trace:
        said.append(stepper.explanation())
        stepper.act("step", 1)
    [closed] = [words for words in said if "closed" in words]
    assert closed.endswith("[3, 2]. It has closed (α ≥ β), but no move is left to prune.")
    assert said[-1] == "MAX returns 3. Done: MAX chooses move 1, the bold branch."
    assert ">move 1<" in stepper.still()[0]


def test_a_value_is_a_bound_only_if_something_below_it_was_pruned():
    stepper = ttt.widgets.stepper([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
    returns = [
        each["explanation"] for each in stepper.steps if "MIN returns" in each["explanation"]
    ]
    bound = "MIN returns ≤2, a bound: the true value may be lower."
    assert returns == ["MIN returns 3.", bound, "MIN returns 2."]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ttt.explore(rules="3x4k3"), "explorer cannot work without Python: 3x4k3 has more"),
        (lambda: [ttt.explore(), ttt.play(min)], "the opponent is your own"),
        (lambda: ttt.explore, "give a widget"),
        (lambda: "explorer", "give a widget"),
        (list, "give a widget"),
        (lambda: [ttt.widgets.stepper("XO..X...O")] * 12, "over 1 MB"),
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
