from pathlib import Path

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
    assert "Out of lives: 1 of 8" in quiz.html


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
    assert f"{len(explorer.games):,} games" in explorer.message


def test_the_preview_needs_no_room_for_all_the_games():
    explorer = ttt.explore(rules="3x4k3")
    explorer.act("games")
    assert (explorer.error, "151,188,768 games" in explorer.message) == ("", True)
