from pathlib import Path

import pandas as pd
import pytest
import slow

import ttt

GAME = slow.STANDARD


def test_every_moves_cost_and_better_moves():
    games = ttt.simulate("random", "random", 200).assign(who=["a", "b"] * 100)
    found, expected = ttt.review(games, by="who"), []
    for game, moves in enumerate(slow.moves_of(games)):
        board = GAME.empty
        for move in moves:
            cost = abs(GAME.solve(board)[0] - GAME.solve(GAME.play(board, move))[0])
            expected.append((game, board, move, cost, GAME.best_moves(board) if cost else []))
            board = GAME.play(board, move)
    rows = found.moves.itertuples()
    assert [(r.game, r.board, r.move, r.cost, list(r.better_moves)) for r in rows] == expected
    sound = [row[3] == 0 for row in expected if row[0] % 2]
    assert found.accuracy().loc["b", "accuracy"] == pytest.approx(sum(sound) / len(sound))
    mistakes = [row[1:3] for row in expected if row[3]]
    top = found.mistakes.iloc[0]
    assert (
        top["times"]
        == mistakes.count((top["board"], top["move"]))
        == max(map(mistakes.count, mistakes))
    )
    assert found.outcomes["X"].tolist()[1:] == pytest.approx([737 / 1260, 0])
    assert found.openings["random play"].tolist() == pytest.approx([4 / 9, 4 / 9, 1 / 9])


@pytest.mark.parametrize(
    "labels", ["X O draw draw", "win loss tie tie", "1 -1 0 0", "1 2 0 0", "true false false true"]
)
def test_wrong_results(labels):
    moves = ["0 3 1 4 2", "0 3 1 4 8 5", "4 0 8 2 1 7 6 3 5", "0 3 1 4 8 5"]
    found = ttt.review(pd.DataFrame({"moves": moves, "Outcome": labels.split()}), result="outcome")
    assert found.wrong[["line", "right"]].values.tolist() == [[4, "O"]]
    assert not found.passed


def test_wrong_best_moves_in_a_file_of_boards():
    boards = {"board": ["X........", "....X....", "X...O...X"], "best": ["4", "0 8", "2"]}
    found = ttt.review(pd.DataFrame(boards), best_move="best")
    assert (found.kind, found.wrong.values.tolist()) == ("boards", [[3, "best", "2", "1, 3, 5, 7"]])


def test_users_text_stays_text():
    names = ["<script>x</script>", r"$\nope$", "=1+1"]
    log = pd.DataFrame({"moves": ["0 1 3 2 6"] * 3 + ["<img src=x>"], "<b>who": [*names, "z"]})
    page = ttt.review(log, by="<b>who").export("out").read_text("utf-8")
    assert not any(tag in page for tag in ("<script", "<b>", "<img src=x"))
    assert "&lt;script&gt;" in page
    for name in ("games", "accuracy", "all-accuracy"):
        text = Path(f"out/{name}.csv").read_text("utf-8")
        assert "'=1+1" in text and ",=" not in text and "\n=" not in text
