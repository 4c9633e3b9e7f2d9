"""How a player is asked for its moves: on one board, or on a whole layer of positions at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ttt import bitboards
from ttt.answers import Chance, Player, PlayerLike, ask
from ttt.bitboards import Array
from ttt.board import Board, BoardLike
from ttt.errors import IllegalMoveError, TooLargeError
from ttt.graph import Graph, graph_of
from ttt.rules import Rules

MAX_ASKED_POSITIONS = 200_000


@dataclass
class Options:
    """Unfinished positions of one ply, and their moves: a column a position, a row a move."""

    rules: Rules
    keys: Array
    ply: int

    @cached_property
    def bits(self) -> Array:
        return bitboards.empty_bits(self.rules, self.keys, self.ply)

    @cached_property
    def cells(self) -> Array:
        return bitboards.cells_of(self.bits)

    @cached_property
    def after(self) -> Array:
        return self.keys | self.bits << self.rules.cells * self.side  # type: ignore[no-any-return]

    @cached_property
    def children(self) -> Array:
        return self.graph.locate(self.after)

    @property
    def graph(self) -> Graph:
        return graph_of(self.rules)

    @property
    def side(self) -> int:
        return self.ply & 1

    @property
    def sign(self) -> int:
        """Turns a value from X's side into one from the mover's."""
        return 1 - 2 * self.side

    def boards(self) -> list[Board]:
        return [Board._from_key(key, self.rules) for key in self.keys.tolist()]


class Chances(NamedTuple):
    """The chance of each of some Options. Whole numerators are exact; floats are over 1."""

    numerators: Array
    denominator: int

    @property
    def exact(self) -> bool:
        return self.numerators.dtype != float

    def as_floats(self) -> Array:
        return (self.numerators / self.denominator).astype(float)


class Policy(NamedTuple):
    """What lets a built-in player answer for a whole layer."""

    weigh: Callable[[Options], Chances]
    symmetric: bool  # whether it treats rotated and reflected boards alike


# Not an attribute of the function: functools.wraps would copy that to a different player.
_POLICIES: WeakKeyDictionary[Any, Policy] = WeakKeyDictionary()


def policy_player(policy: Policy, name: str, doc: str | None = None) -> Player:
    """The plain function that answers as `policy` does."""

    def player(board: BoardLike) -> dict[int, Chance]:
        board = Board(board)
        if board.outcome:
            raise IllegalMoveError(f"there is no move: the game is over on {board}")
        small = board.rules.cells <= bitboards.MAX_EXHAUSTIVE_CELLS
        keys = np.array([board._key], np.int64 if small else object)
        weights = policy.weigh(Options(board.rules, keys, board.ply))
        return {
            cell: Fraction(weight, weights.denominator) if weights.exact else weight
            for cell, weight in zip(
                board.legal_moves, weights.numerators[:, 0].tolist(), strict=True
            )
            if weight
        }

    player.__name__ = player.__qualname__ = name
    player.__doc__ = doc
    _POLICIES[player] = policy
    return player


def policy_of(player: PlayerLike) -> Policy | None:
    try:
        return _POLICIES.get(player)
    except TypeError:  # mappings and some callables cannot be weakly referenced
        return None


def is_symmetric(player: PlayerLike) -> bool:
    policy = policy_of(player)
    return policy is not None and policy.symmetric


def name_of(player: PlayerLike) -> str:
    return str(getattr(player, "__name__", type(player).__name__))


def require_player(player: object) -> None:
    if not (callable(player) or isinstance(player, Mapping)):
        raise ValueError(f"a player is a function of a Board, or a mapping, not {player!r}")


def as_player(player: PlayerLike, rules: Rules) -> Player:
    """Take a player function, or a mapping from boards (or their text) to moves."""
    require_player(player)
    if isinstance(player, Mapping):
        moves = {Board(board, rules): move for board, move in player.items()}

        def mapping(board: Board) -> Any:
            if board not in moves:
                raise IllegalMoveError(f"the mapping has no move for {board}")
            return moves[board]

        return mapping
    return player


def weigh(player: Player, options: Options) -> Chances:
    """Any player's weights. One that is not built in is called for each position."""
    if policy := policy_of(player):
        return policy.weigh(options)
    if len(options.keys) > MAX_ASKED_POSITIONS:
        raise TooLargeError(
            f"{name_of(player)} would be asked on {len(options.keys):,} positions at one ply, "
            f"and the limit is {MAX_ASKED_POSITIONS:,}. Start later, or use ttt.simulate."
        )
    rows = []
    for board in options.boards():
        chances = ask(player, board)
        if chances != ask(player, board):
            raise ValueError(
                f"{name_of(player)} gave two different answers on {board}. For exact results "
                "return {cell: probability}; or sample its games with ttt.simulate."
            )
        rows.append([chances.get(cell, Fraction(0)) for cell in board.legal_moves])
    fractions = [chance for row in rows for chance in row if isinstance(chance, Fraction)]
    if len(fractions) < options.bits.size:
        return Chances(np.array(rows, float).T, 1)
    denominator = lcm(*{chance.denominator for chance in fractions})
    numerators = [chance.numerator * denominator // chance.denominator for chance in fractions]
    return Chances(np.array(numerators, object).reshape(len(rows), -1).T, denominator)


def evenly(chosen: Array) -> Chances:
    """Equal weights on the chosen moves."""
    counts = chosen.sum(axis=0)
    denominator = lcm(*np.flatnonzero(np.bincount(counts)).tolist())
    return Chances(chosen * (denominator // counts), denominator)
