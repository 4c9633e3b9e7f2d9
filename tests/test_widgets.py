from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
import slow
from hypothesis import given
from strategies import played

import ttt

GAME = slow.STANDARD


def test_the_explorer_shows_the_reference_numbers():
    explorer = ttt.explore()
    explorer.act("play", 4)
    assert all(number in explorer.html for number in ("15,648", "5,616", "4,608"))
    assert explorer.cell_notes()[1] == (0, 2, 6, 8)
    explorer.act("step", -1)
    explorer.act("mode", "random")
    assert explorer.cell_notes()[0][4] == "X 69.3%\nO 19.3%\ndraw 11.4%"
    explorer.act("step", 1)
    assert len(explorer.games) == 25872


@given(played(GAME))
def test_any_position_can_be_typed(moves):
    explorer, board = ttt.explore(), ttt.Board.from_moves(moves)
    explorer.act("mode", "share")
    explorer.act("type", board)
    assert (explorer.board, explorer.error) == (board, "")


@pytest.mark.parametrize("typed", ["<b>x</b>", "4 4", "XXXOOO..."])
def test_bad_typing_shows_as_text_and_loses_nothing(typed):
    explorer = ttt.explore("X........")
    explorer.act("type", typed)
    assert "Error" in explorer.html and "<b>" not in explorer.html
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
    assert "79,797,600" in explorer.html
    game = ttt.play("win-or-block", "O", "5x5k4", hint=True)
    assert (game.board.ply, game.error) == (1, "")


def test_a_game_is_reviewed():
    game = ttt.play(lambda board: ttt.solve(board).fastest_moves[0], side="O")
    while not game.board.outcome:
        game.act("play", game.board.legal_moves[0])
    assert "You lose" in game.html
    assert "Move 2 lost the game: you played 1" in game.html
    assert "What would have held: 4." in game.html


def test_an_error_in_the_users_player_shows():
    game = ttt.play(lambda board: 1 / 0, side="O")
    assert "ZeroDivisionError" in game.html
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
    assert "Out of lives: 1 of 4 right" in quiz.html


def test_the_stepper_goes_back_as_it_went_forward():
    stepper, pages = ttt.widgets.stepper("XXOO.XO..", cache=True), []
    for _ in stepper.tree.trace:
        pages.append(stepper.html)
        stepper.act("step", 1)
    assert len(set(pages)) == len(pages)
    assert pages[-1].count("✂") == 2
    for page in reversed(pages):
        assert stepper.html == page
        stepper.act("step", -1)


@pytest.mark.parametrize("name", ttt.widgets.__all__)
def test_every_widget_has_a_still_picture(name):
    bundle, _ = getattr(ttt.widgets, name)()._repr_mimebundle_()
    assert "data:image/svg+xml" in bundle["text/html"]
    assert "application/vnd.jupyter.widget-view+json" in bundle


@pytest.mark.parametrize("moves", [".........", "4 0", "0 3 1 4", "0 3 1 4 2"])
def test_the_preview_shows_the_first_games(moves):
    explorer = ttt.explore()
    explorer.act("type", moves)
    explorer.act("games")
    first = explorer.games.head()["final_board"].tolist()
    assert explorer.preview["final_board"].tolist() == first
    assert f" {len(explorer.games):,} game" in explorer.message


def test_the_preview_needs_no_room_for_all_the_games():
    explorer = ttt.explore(rules="3x4k3")
    explorer.act("games")
    assert (explorer.error, "151,188,768 games" in explorer.message) == ("", True)


def test_the_call_that_the_preview_suggests_works():
    explorer = ttt.explore(rules="3x4k3")
    explorer.act("games")
    assert explorer.message.startswith("The first 5 of 151,188,768 games")
    assert explorer.message.endswith("ttt.write_dataset('3x4k3', 'games', start=[])")
    explorer.act("type", "0 1 2 3 5")
    explorer.act("games")
    pd.testing.assert_frame_equal(eval(explorer.message.split(": ")[-1]), explorer.games)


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


def test_exact_ties_are_all_outlined():
    def chance(board, side):
        if outcome := ttt.Board(board).outcome:
            return Fraction(outcome == side)
        after = [ttt.Board(board).play(cell) for cell in ttt.Board(board).legal_moves]
        return sum(chance(each, side) for each in after) / len(after)

    for text in ("XO.....X.", ".OX....X.", "XO..X...O"):
        explorer, board = ttt.explore(text), ttt.Board(text)
        explorer.act("mode", "random")
        chances = {cell: chance(board.play(cell), board.turn) for cell in board.legal_moves}
        best = tuple(cell for cell in chances if chances[cell] == max(chances.values()))
        assert explorer.cell_notes()[1] == best


@pytest.mark.parametrize("widget", [ttt.explore, ttt.play])
def test_a_second_click_on_a_cell_is_no_error(widget):
    shown = widget()
    shown.act("play", 0)
    board = shown.board
    shown.act("play", 0)
    assert (shown.board, shown.error) == (board, "")
    assert "Moves: X in cell 0" in shown.html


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
    assert "The opponent failed to move" in game.html


@pytest.mark.parametrize("seed", range(5))
def test_after_two_blocks_the_quiz_needs_looking_ahead(seed):
    def needs_a_block(board):
        after = [board.play(cell) for cell in board.legal_moves]
        return any(each.play(cell).winning_lines for each in after for cell in each.legal_moves)

    boards = ttt.widgets.quiz(seed).boards
    assert [needs_a_block(board) for board in boards] == [True] * 2 + [False] * 6
    assert len({board.canonical() for board in boards[2:]}) == 6
    assert all(len(GAME.best_moves(str(board))) == 1 for board in boards)


def test_a_wrong_answer_is_played_out_to_its_loss():
    quiz = ttt.widgets.quiz(questions=1)
    [safe] = GAME.best_moves(str(quiz.board))
    quiz.act("play", next(cell for cell in quiz.board.legal_moves if cell != safe))
    board = quiz.board
    for cell in quiz.losing_line:
        assert f"<figcaption>{board.turn} plays {cell}<" in quiz.html
        board = board.play(cell)
    assert len(quiz.losing_line) >= 4
    assert board.outcome not in (None, "draw", quiz.board.turn)


@pytest.mark.parametrize(
    ("board", "bet", "words"),
    [
        ("XXOO.XO..", 8, "cell 8 loses by force: O plays 4 and wins."),
        ("OO.XX..X.", 5, "need not lose, but it can: X plays 2, O plays 8, X plays 6 and wins."),
    ],
)
def test_the_lesson_tells_a_forced_loss_from_a_possible_one(board, bet, words):
    lesson = ttt.widgets.tree_lesson(board)
    lesson.act("play", bet)
    lesson.shown, lesson.marked = lesson.nodes, set(lesson.tree.leaves)
    lesson.act("play", bet)
    assert lesson.feedback.endswith(words)


def test_the_stepper_explains_a_closed_window_and_its_choice():
    stepper = ttt.widgets.stepper([[1, 2], [3, 12, 8], [14, 5, 2]])
    said = []
    for _ in stepper.tree.trace:
        said.append(stepper.explanation())
        stepper.act("step", 1)
    [closed] = [words for words in said if "closed" in words]
    assert closed.endswith("[3, 2]. It has closed (α ≥ β), but no move is left to prune.")
    assert said[-1] == "MAX returns 3. Done: MAX chooses move 1, the bold branch."
    assert ">move 1<" in stepper.html
