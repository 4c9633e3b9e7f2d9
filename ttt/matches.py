"""Two players meet: exact odds, the best reply to an opponent, and simulated games."""

from fractions import Fraction

import numpy as np
import pandas as pd

from ttt.board import Board, BoardLike, starting_board
from ttt.engine.bitboards import NO_MOVE, Array, require_table_fits
from ttt.engine.meaning import play_words
from ttt.engine.ply import Ply
from ttt.engine.replaying import replay
from ttt.engine.schema import games_table
from ttt.errors import TooLargeError, require_choice, require_whole
from ttt.games import MAX_ROWS
from ttt.notation import Opening, read_opening
from ttt.players.answers import Chance, Player, PlayerLike
from ttt.players.built_in import chosen
from ttt.players.meeting import draw_moves, steps
from ttt.players.policy import Chances, Policy, as_player, is_symmetric, name_of
from ttt.players.responses import Response
from ttt.rules import OUTCOMES, SIDES, STANDARD, RulesLike, as_rules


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
    mass, scale = np.array([1], object), 1
    totals: list[Chance] = [Fraction(0)] * len(OUTCOMES)
    for step in steps(players, board, fold=True):
        arriving, scale = _shared_out(mass[step.parents], scale, step.chances)
        mass = np.zeros(len(step.reached), arriving.dtype)
        np.add.at(mass, step.children, arriving)
        for outcome in range(len(OUTCOMES)):
            ended = mass[step.reached.outcomes == outcome].sum()
            totals[outcome] += Fraction(ended, scale) if mass.dtype == object else float(ended)
    return dict(zip(OUTCOMES, totals, strict=True))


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
    if games > max_rows:
        raise TooLargeError(f"{games:,} games are more than max_rows={max_rows:,}. Use ttt.odds.")
    opening = read_opening(start, rules)
    board = Board.from_moves(opening, rules)
    players = [as_player(chosen(each), board.rules) for each in (x, o)]
    require_table_fits(board.rules)
    random = np.random.default_rng(seed)
    moves = np.full((board.rules.cells, games), NO_MOVE, np.int8)
    moves[: board.ply] = np.reshape(opening, (-1, 1))
    ply, playing = Ply.of(board, copies=games), np.arange(games)
    while (goes_on := ply.goes_on).any():
        ply, playing = ply.with_keys(ply.keys[goes_on]), playing[goes_on]
        cells = draw_moves(players[ply.side], ply, random.random(len(ply)))
        moves[ply.number, playing] = cells
        ply = ply.play(cells)
    play = play_words(map(name_of, players), opening)
    return games_table(board.rules, replay(board.rules, moves), f"simulated under {play}")


def _shared_out(mass: Array, scale: int, chances: Chances) -> tuple[Array, int]:
    """The mass that goes along each move, and the scale that it is on."""
    if chances.exact and mass.dtype == object:
        return mass * chances.numerators.astype(object), scale * chances.denominator
    return (mass / scale).astype(float) * chances.as_floats(), 1
