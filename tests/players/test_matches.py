import functools
import inspect
import itertools
import pickle
import random
from collections import Counter
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import slow

import ttt
from ttt import players
from ttt.search import line_score

GAME = slow.STANDARD
SOME = [text for text in GAME.positions() if GAME.moves(text)][::11]


def slow_random(board):
    return slow.evenly(GAME.moves(board))


def slow_win_or_block(board):
    for mark in (GAME.turn(board), "XO"[GAME.turn(board) == "X"]):
        cells = [n for n in GAME.moves(board) if GAME.completed(board[:n] + mark + board[n + 1 :])]
        if cells:
            return slow.evenly(cells)
    return slow_random(board)


def slow_fastest(board):
    value, plies = GAME.solve(board)
    after = {cell: GAME.solve(GAME.play(board, cell)) for cell in GAME.moves(board)}
    return slow.evenly([cell for cell in after if after[cell] == (value, plies - 1)])


@pytest.mark.parametrize(
    ("player", "expected"),
    [
        (players.random, slow_random),
        (players.win_or_block, slow_win_or_block),
        (players.perfect, lambda board: slow.evenly(GAME.best_moves(board))),
        (players.fastest, slow_fastest),
    ],
)
def test_built_in_players(player, expected):
    for text in SOME:
        assert player(ttt.Board(text)) == expected(text)
    assert ttt.odds(player, players.win_or_block) == GAME.odds(expected, slow_win_or_block)


def test_highest_share():
    for text in SOME[40::9]:
        ends = {
            n: Counter(row[1] for row in GAME.games(GAME.play(text, n))) for n in GAME.moves(text)
        }
        shares = {cell: F(each[GAME.turn(text)], each.total()) for cell, each in ends.items()}
        assert list(players.highest_share(text)) == [
            n for n in shares if shares[n] == max(shares.values())
        ]


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("rules", ["3x3k3", "3x3k3-misere"])
def test_depth_limited_on_the_graph_agrees_with_search(depth, rules):
    swept, searched = players.depth_limited(depth), players.depth_limited(depth, line_score)
    for text in SOME:
        assert swept(ttt.Board(text, rules)) == searched(ttt.Board(text, rules))


@pytest.mark.parametrize(
    ("x", "o", "start", "expected"),
    [
        ("random", "random", "X........", (F(17, 28), F(37, 140), F(9, 70))),
        ("random", "random", [1], (F(15, 28), F(47, 140), F(9, 70))),
        ("perfect", "random", None, (F(75257, 77760), 0, F(2503, 77760))),
        ("random", "perfect", None, (0, F(2645, 3402), F(757, 3402))),
        ("random", "random", "XXXOO....", (1, 0, 0)),
    ],
)
def test_reference_odds(x, o, start, expected):
    found = ttt.odds(x, o, start)
    assert tuple(found.values()) == expected
    assert all(type(chance) is F for chance in found.values())


def test_a_lopsided_player_with_noise():
    def expected(board):
        moves = GAME.moves(board)
        return {n: F(1, 3 * len(moves)) + F(2, 3) * (n == moves[0]) for n in moves}

    def first(board):
        return board.legal_moves[0]

    exact = GAME.odds(expected, slow_random)
    assert ttt.odds(players.noisy(first, F(1, 3)), players.random) == exact
    rough = ttt.odds(players.noisy(first, 1 / 3), players.random)
    assert rough == pytest.approx(exact)
    assert type(rough["X"]) is float


def test_a_wrapper_is_not_mistaken_for_what_it_wraps():
    @functools.wraps(players.perfect)
    def careless(board):
        return players.random(board)

    assert ttt.odds(careless, careless)["X"] == F(737, 1260)


def test_best_responses():
    hunter = ttt.best_response(players.random, "X")
    wins = [ttt.odds(hunter, players.random, [cell])["X"] for cell in (0, 1, 4)]
    assert wins == [F(191, 192), F(379, 384), F(95, 96)]
    for opponent in (players.random, lambda board: slow_random(str(board))):
        assert ttt.odds(opponent, ttt.best_response(opponent, "O"))["O"] == F(887, 945)
        safe = ttt.odds(opponent, ttt.best_response(opponent, "O", safe=True))
        assert (safe["O"], safe["X"]) == (F(866, 945), 0)
    floating = players.noisy(players.perfect, 1.0)
    assert list(ttt.best_response(floating, "X")(ttt.Board())) == [0, 2, 6, 8]


def test_larger_boards():
    chances = ttt.odds("random", "random", rules="3x4k3")
    assert list(chances.values()) == pytest.approx(ttt.by_outcome("3x4k3", "probability").tolist())
    assert ttt.odds("fastest", "depth-2", rules="4x4k3")["X"] == 1
    assert players.win_or_block(ttt.Board.from_moves([0, 5, 1, 6, 2], "5x5k4")) == {3: 1}


@pytest.mark.parametrize(
    "answer",
    [4, 9, None, "a", 1.5, {}, {0: 0.5}, {0: 2, 1: -1}, {0: float("nan")}, {4: 1}, {0: "1"}],
    ids=repr,
)
@pytest.mark.parametrize("run", [ttt.odds, ttt.simulate])
def test_a_bad_answer_shows_the_board(answer, run):
    with pytest.raises(ttt.IllegalMoveError, match=r"\.{4}X\.{4}"):
        run(lambda _: 4, lambda _: answer)


def test_hidden_dice_are_refused_by_odds_and_rolled_by_simulate():
    dice = random.Random(0)

    def player(board):
        return dice.choice(board.legal_moves)

    with pytest.raises(ValueError, match="two different answers"):
        ttt.odds(player, player)
    assert ttt.simulate(player, player, 200)["move_1"].nunique() == 9


def test_simulated_games_are_real_seeded_and_fair(games):
    played = ttt.simulate("perfect", "random", 40_000, seed=3)
    pd.testing.assert_frame_equal(played, ttt.simulate("perfect", "random", 40_000, seed=3))
    assert not played.equals(ttt.simulate("perfect", "random", 40_000, seed=4))
    assert len(played.merge(games.drop(columns="how_played"))) == len(played)
    assert played.dtypes[:-1].equals(games.dtypes[:-1])
    assert (played["outcome"] == "X").mean() == pytest.approx(75257 / 77760, abs=0.003)
    assert played["move_1"].value_counts(normalize=True).tolist() == pytest.approx(
        [1 / 9] * 9, abs=0.007
    )


def test_simulation_edges():
    assert len(ttt.simulate("random", "random", 0)) == 0
    assert set(ttt.simulate("random", "random", 9, start=[4, 0])["move_2"]) == {0}
    with pytest.raises(ttt.TooLargeError):
        ttt.simulate("random", "random", 10**12)
    with pytest.raises(ValueError, match="epsilon"):
        players.noisy(players.random, 1.5)


@pytest.mark.parametrize("start", ["4 0", np.array([4, 0]), [-1, 0, 0, 0, 1, 0, 0, 0, 0]])
def test_a_start_is_moves_or_a_board(start):
    assert ttt.odds("random", "random", start) == ttt.odds("random", "random", "O...X....")


def test_noise_on_a_name_or_on_a_mapping_for_other_rules():
    assert players.noisy("perfect", F(3, 4))("XXOO.XO..") == {4: F(1, 2), 7: F(1, 4), 8: F(1, 4)}
    assert players.noisy({"..": 0}, F(1, 2))(ttt.Board(rules="1x2k2")) == {0: F(3, 4), 1: F(1, 4)}


@pytest.mark.parametrize(
    "player",
    [
        *players.BUILT_IN.values(),
        players.noisy({"X...O...X": 1}, F(1, 2)),
        players.depth_limited(1, line_score),
        ttt.best_response("win-or-block", "O"),
    ],
    ids=lambda player: player.__name__,
)
def test_players_can_be_pickled_and_say_that_they_take_a_board(player):
    copy = pickle.loads(pickle.dumps(player))
    assert (copy("X...O...X"), copy.__name__) == (player("X...O...X"), player.__name__)
    assert list(inspect.signature(player).parameters) == ["board"]


@pytest.mark.parametrize("text", ["4 0", "O...X....", "o../.x./..."])
def test_a_source_and_a_start_are_read_alike(text):
    chances = [
        float(chance) for chance in GAME.odds(slow_random, slow_random, "O...X....").values()
    ]
    assert ttt.by_outcome(text, "probability").tolist() == chances
    assert [float(chance) for chance in ttt.odds("random", "random", text).values()] == chances


def with_dice(kind, seed):
    """Opens in the centre nine times in ten."""
    random.seed(seed)
    private, count = np.random.default_rng(seed), itertools.count(1000 * seed)
    roll = {
        "global": random.random,
        "private": private.random,
        "fresh": lambda: np.random.default_rng(next(count)).random(),
    }[kind]
    return lambda board: 4 if not board.ply and roll() < 0.9 else board.legal_moves[0]


@pytest.mark.parametrize("kind", ["global", "private", "fresh"])
def test_a_first_move_at_random_is_never_called_exact(kind):
    for seed in range(20):
        with pytest.raises(ValueError, match="two different answers"):
            ttt.odds(with_dice(kind, seed), "random")


def test_dice_that_change_no_answer_are_pointed_out():
    dice = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="draws random numbers"):
        found = ttt.odds(
            lambda board: min(dice.permutation(board.legal_moves)), "random", "XXOO.XO.."
        )
    assert found["X"] == 1


def test_a_mapping_is_followed_as_it_is_edited():
    moves = {".........": 0}
    player = players.noisy(moves, 0)
    assert player(ttt.Board()) == {0: 1}
    moves.update({".........": 4, "x--------": 8})
    assert (player(ttt.Board()), player("X........")) == ({4: 1}, {8: 1})


def test_a_player_from_scores():
    scores = [9, 0, 0, 0, np.log(3), 0, 0, 0, 0]
    for given in (lambda _: scores, {"XXOO.XO..": dict(enumerate(scores))}):
        assert players.from_scores(given)("XXOO.XO..") == {4: 1}
        soft = players.from_scores(given, temperature=1)("XXOO.XO..")
        assert soft == pytest.approx({4: 3 / 5, 7: 1 / 5, 8: 1 / 5})
    assert ttt.odds(players.from_scores(lambda _: np.zeros((3, 3))), "random")["X"] == F(737, 1260)
    with pytest.raises(ttt.IllegalMoveError, match="a score for every cell"):
        players.from_scores(lambda _: [1, 2])(ttt.Board())
