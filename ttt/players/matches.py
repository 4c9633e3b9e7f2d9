"""Two players meet: exact odds, the best reply to an opponent, and listed or simulated games."""

from fractions import Fraction

import numpy as np
import pandas as pd

from ttt.board import Board, BoardLike, starting_board
from ttt.engine.bitboards import NO_MOVE, Array, require_table_fits
from ttt.engine.ply import Ply
from ttt.engine.replaying import replay
from ttt.errors import TooLargeError, require_choice, require_number, require_whole
from ttt.notation import Opening, read_opening
from ttt.players.answers import Chance, Player, PlayerLike
from ttt.players.built_in import chosen
from ttt.players.meeting import draw_moves, games_along, steps, within
from ttt.players.policy import Chances, Policy, as_player, is_symmetric, name_of
from ttt.players.responses import Response
from ttt.rules import OUTCOMES, SIDES, STANDARD, RulesLike, as_rules
from ttt.schema.columns import MAX_ROWS, games_table
from ttt.schema.meaning import LISTED, play_words


def odds(
    x: PlayerLike | str,
    o: PlayerLike | str,
    start: BoardLike = None,
    rules: RulesLike | None = None,
) -> dict[str, Chance]:
    """The exact chance of each outcome.

    - `x`, `o`: the players: functions, mappings from boards to moves, or built-in players' names.
    - `start`: a board or opening moves. By default the empty board.
    - `rules`: needed if `start` is not a Board and not 3x3.

    The chances are Fractions unless a player gives float weights. A player is asked only on
    the positions that the two can reach.

    A player takes a Board, and returns a cell, a (row, col) or {cell: probability}. A mapping's
    keys are read as the boards that they show, with X as +1; if yours fold symmetries or swap the
    marks, pass a function that does the look-up. A defaultdict gives its default, and is left
    unchanged. The names are those of `ttt.players.BUILT_IN`, and "depth-N".

    A function that rolls dice should return its probabilities instead. Each position is asked at
    least twice. A changed answer is refused, and draws from a generator that the function keeps
    give a warning.

    >>> ttt.odds(ttt.players.random, ttt.players.random)
    {'X': Fraction(737, 1260), 'O': Fraction(121, 420), 'draw': Fraction(8, 63)}
    """
    board = starting_board(start, rules)
    players = [as_player(chosen(each), board.rules) for each in (x, o)]
    if board.outcome:
        return {outcome: Fraction(outcome == board.outcome) for outcome in OUTCOMES}

    # A position's chance is its mass over `scale`. Whole numbers stay exact, and are much
    # faster than Fractions.
    mass = np.array([1], object)
    scale = 1
    totals: dict[str, Chance] = dict.fromkeys(OUTCOMES, Fraction(0))
    for step in steps(players, board, fold=True):
        arriving, scale = _shared_out(mass[step.parents], scale, step.chances)
        mass = np.zeros(len(step.reached), arriving.dtype)
        np.add.at(mass, step.children, arriving)
        for code, outcome in enumerate(OUTCOMES):
            ended = mass[step.reached.outcomes == code].sum()
            if mass.dtype == object:
                totals[outcome] += Fraction(ended, scale)
            else:
                totals[outcome] += float(ended)
    return totals


def best_response(
    opponent: PlayerLike | str, side: str, safe: bool = False, rules: RulesLike = STANDARD
) -> Player:
    """The player that wins most often against an opponent, and then loses least.

    - `opponent`: any player, as in `odds`. It need answer only on the positions that it can reach;
      on any other that it lacks, it is taken to move at random.
    - `side`: "X" or "O", the side that the response plays.
    - `safe`: play only moves that keep the value, and so never risk a loss for a win.
    - `rules`: the game to prepare for.

    Like the built-in players, the response can be pickled and sent to another process.

    >>> hunter = ttt.best_response(ttt.players.random, "X")
    >>> ttt.odds(hunter, ttt.players.random)["X"]
    Fraction(191, 192)
    """
    require_choice("side", side, SIDES)
    rules = as_rules(rules)
    rival = as_player(chosen(opponent), rules)
    response = Response(rival, SIDES.index(side), safe, rules)
    return Policy(f"best_response({name_of(rival)})", response, is_symmetric(rival))


def simulate(
    x: PlayerLike | str,
    o: PlayerLike | str,
    games: int = 1000,
    seed: int = 0,
    rules: RulesLike = STANDARD,
    *,
    start: Opening = None,
    max_rows: int = MAX_ROWS,
) -> pd.DataFrame:
    """Let two players play, and return their games as a games table.

    - `x`, `o`: the players, as in `odds`.
    - `games`, `seed`: how many to play, and a whole number that makes them repeatable.
    - `rules`, `start`, `max_rows`: as in `generate_games`, but the board may have up to 127 cells.
      Past 16 the game is not solved, so the table has no `first_mistake`.

    A player that returns probabilities is asked once per position. One that returns a cell may
    be rolling its own dice, so it is asked in every game; seeding those dice is up to you.

    Wrap a slow one that rolls no dice in `functools.cache`.

    >>> played = ttt.simulate(ttt.players.perfect, ttt.players.perfect, games=500, seed=1)
    >>> ttt.by_outcome(played).to_dict()
    {'X': 0, 'O': 0, 'draw': 500}
    """
    require_whole("games", games, 0)
    require_whole("seed", seed, 0)
    require_number("max_rows", max_rows)
    if games > max_rows:
        raise TooLargeError(f"{games:,} games are more than max_rows={max_rows:,}. Use ttt.odds.")
    opening = read_opening(start, rules)
    board = Board.from_moves(opening, rules)
    players = [as_player(chosen(each), board.rules) for each in (x, o)]
    require_table_fits(board.rules)

    random = np.random.default_rng(seed)
    moves = _begun_with(opening, board, games)
    ply = Ply.of(board, copies=games)
    playing = np.arange(games)  # the games that have not yet ended
    while ply.goes_on.any():
        playing = playing[ply.goes_on]
        ply = ply.with_keys(ply.keys[ply.goes_on])
        cells = draw_moves(players[ply.side], ply, random.random(len(ply)))
        moves[ply.number, playing] = cells
        ply = ply.play(cells)
    play = play_words(map(name_of, players), opening)
    return games_table(board.rules, replay(board.rules, moves), f"simulated under {play}")


def games_between(
    x: PlayerLike | str | None,
    o: PlayerLike | str | None,
    board: Board,
    opening: list[int],
    max_rows: int,
) -> pd.DataFrame:
    """Every game that two players can play from `board`. One that is None moves at random."""
    given = ["random" if each is None else each for each in (x, o)]
    players = [as_player(chosen(each), board.rules) for each in given]
    all_steps = within(max_rows, steps(players, board, fold=False))
    later_moves, probability = games_along(all_steps)

    moves = _begun_with(opening, board, len(probability))
    for ply, cells in enumerate(later_moves, board.ply):
        moves[ply] = cells
    play = play_words(map(name_of, players), opening)
    games = games_table(board.rules, replay(board.rules, moves), LISTED + play)
    games["probability"] = probability
    return games


def _begun_with(opening: list[int], board: Board, games: int) -> Array:
    """Room for the moves of so many games, with a row a ply and a column a game."""
    moves = np.full((board.rules.cells, games), NO_MOVE, np.int8)
    moves[: board.ply] = np.reshape(opening, (-1, 1))
    return moves


def _shared_out(mass: Array, scale: int, chances: Chances) -> tuple[Array, int]:
    """The mass that goes along each move, and the scale that it is on."""
    if chances.exact and mass.dtype == object:
        return mass * chances.numerators.astype(object), scale * chances.denominator
    return (mass / scale).astype(float) * chances.as_floats(), 1
