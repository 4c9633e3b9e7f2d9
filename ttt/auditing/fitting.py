"""Finds how a program wants to be called, or refuses: a wrong guess would be a false verdict.

A convention must get legal moves. Of those that do, the one in which the program plays best on
some telling positions is taken, unless another is as good and gets other results.
"""

import reprlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from random import Random
from time import perf_counter
from typing import Any

import numpy as np

from ttt import players
from ttt.auditing.conventions import EMPTIES, SHAPES, Convention, conventions, readings
from ttt.auditing.runners import CRASHED, TIMED_OUT, Runner
from ttt.auditing.subject import Answer, Question
from ttt.board import Board
from ttt.engine.bitboards import marks, winning_cells
from ttt.engine.graph import UNFOLDED, graph_from
from ttt.players.dice import Patience
from ttt.rules import SIDES, Rules

_NO_ARGUMENTS = "It takes no arguments. If it keeps its board in a global, name that with --board."
_ODD_ARGUMENTS = "It needs arguments that are none of the usual ones."
_MOSTLY = 0.8  # of the probes; a real program may have a real fault on the rest
_CLEAR_LEAD = 4  # telling moves, among conventions in none of which it plays well
_BATCH = 6  # probes at a time: one of each kind, so most wrong forms fail at the first
_MOST_HANGS = 4  # each costs its whole time limit and a new process
_QUICK_CALL = 0.5  # seconds; once one convention works, another gets this or ten times as long
_SECONDS_TO_COMPARE, _SECONDS_TO_SEARCH = 2, 30  # a slow program is fitted on fewer answers
_RECHECK = Patience(30, 1)  # enough for a random choice to show itself
_SPIED_SHAPES = ("grid", "list", "ten", "ten#", "dict")  # those whose cells can be any object
_ERRORS_SHOWN = 3
_KINDS = 6  # for each side: it can win, it must block, or both sides can win
_OF_EACH_KIND = 3
_ORDINARY = 24  # positions with no win or block, on which rival forms are compared
_LOOKED_AT = 4000  # positions, in search of the telling ones
_FEW_CELLS = range(3, 6)  # enough empty cells to leave a choice, and too few to search for long


class CannotCall(Exception):
    """Its arguments are the reason, and then any examples."""


Fit = tuple[Convention, tuple[str, ...]]  # and the sides that it plays


@dataclass
class _Trial:
    convention: Convention
    answers: dict[Board, Answer] = field(default_factory=dict)

    def moves(self, board: Board) -> set[int]:
        """None of them if it gave no legal move."""
        answer, reading = self.answers.get(board, Answer({})), self.convention.reading
        if reading is None:
            return set(answer.moves[0]) if answer.moves else set()
        return {reading.cell(answer.parts, board.rules)} & set(board.legal_moves)  # type: ignore[return-value]

    def failures(self, side: str | None = None) -> list[Board]:
        return [b for b in self.answers if side in (None, b.turn) and not self.moves(b)]

    def each_reading(self) -> list["_Trial"]:
        sizes = sorted({len(answer.parts) for answer in self.answers.values()})
        ways = [None, *(reading for size in sizes for reading in readings(size))]
        return [replace(self, convention=self.convention._replace(reading=way)) for way in ways]


class Fitting:
    """`side` is the one to audit, or None if that is left open. `seconds` is for one call."""

    def __init__(self, runner: Runner, rules: Rules, side: str | None, seconds: float) -> None:
        self.runner, self.side, self.seconds = runner, side, seconds
        self.telling, self.races, self.ordinary = probes_of(rules)
        self.probes_by_side = Counter(board.turn for board in self.telling)
        self.compared: set[Any] = set()
        self.tried: list[_Trial] = []
        self.hangs = 0

    def find(self, arities: list[int], shape: str | None, shared: str | None) -> Fit:
        shapes = [each for each in SHAPES if shape in (None, each.rstrip("#"))]
        ways = [*conventions([s for s in shapes if not shared or s != "board"], arities, shared)]
        if not ways:
            raise CannotCall(_NO_ARGUMENTS if arities == [0] else _ODD_ARGUMENTS)
        # Only a program that was written for a Board can use one, so that needs no rival.
        for way in (way for way in ways if way.shape == "board"):
            if fitting := self.try_out(way):
                return self.settle(fitting)
        self.spy(way for way in ways if way.marks == SIDES and way.empty is None)
        ways = [way for way in ways if way.shape != "board"]
        if fitting := self.search(sorted(ways, key=lambda way: -self.hints(way))):
            return self.settle(fitting)
        first = self.tried[0]
        has_only_hung = all(TIMED_OUT in a.problems for t in self.tried for a in t.answers.values())
        is_faulty = len(first.failures()) <= _MOSTLY * len(first.answers) or has_only_hung
        if first.convention.shape == "board" and is_faulty:
            return first.convention, (self.side,) if self.side else SIDES
        raise CannotCall("None of the usual forms got legal moves from it.", *self.examples())

    def search(self, ways: list[Convention]) -> list[_Trial]:
        """Once it plays well in one convention, only those like that one are still tried."""
        fitting, leader, deadline = list[_Trial](), None, perf_counter() + _SECONDS_TO_SEARCH
        for way in ways:
            if self.hangs >= _MOST_HANGS or perf_counter() > deadline:
                break
            if leader is None or way.shape == leader.shape or way[1:3] == leader[1:3]:
                fitting += (found := self.try_out(way))
                leader = leader or (way if any(map(self.plays_well, found)) else None)
        return fitting

    def try_out(self, way: Convention) -> list[_Trial]:
        """The convention with each reading that gets legal moves, on one side at least."""
        trial, boards, slowest = _Trial(way), list(self.telling), 0.0
        self.tried.append(trial)
        for start in range(0, len(boards), _BATCH):
            started = perf_counter()
            if not self.ask(trial, boards[start : start + _BATCH]):
                return []
            slowest = max(slowest, perf_counter() - started)
            if not (legal := [each for each in trial.each_reading() if self.legal_sides(each)]):
                return []
        if any(map(self.plays_well, legal)):
            self.seconds = min(self.seconds, max(_QUICK_CALL, 10 * slowest))
        return legal

    def settle(self, fitting: list[_Trial]) -> Fit:
        """Choose among conventions that all get legal moves, and then the sides that it plays."""
        best = max(fitting, key=self.score)
        self.spy([best.convention])
        if self.plays_well(best):
            fitting = _highest(fitting, self.score)
        if len(fitting) > 1 or best.convention.shape != "board":
            self.ask_the_ordinary(fitting)
        side = self.side or self.own_side(best)
        fitting = _highest(fitting, lambda trial: -len(trial.failures(side)))
        fitting = _highest(fitting, lambda trial: self.hints(trial.convention))
        best = max(fitting, key=self.score)
        way, sides = self.with_sides(best)
        for rival in fitting:
            if self.score(best) - self.score(rival) < _CLEAR_LEAD:
                self.require_agreement(best, rival, sides)
        if not self.plays_well(best):
            self.require_known_marks(best.convention)
        return way, sides

    def with_sides(self, trial: _Trial) -> Fit:
        way, own = trial.convention, self.own_side(trial)
        sides = (self.side,) if self.side else SIDES
        if own and way.shape != "board":
            # A program that calls itself 1 has not said whether it begins.
            is_either = way.marks[SIDES.index(own)] == 1
            if self.side not in (None, own) or is_either:
                swapped = _Trial(way._replace(always=own))
                self.ask(swapped, list(self.telling))
                if set(sides) <= set(self.legal_sides(swapped)):
                    return swapped.convention, sides
        sides = (self.side or own,) if self.side or own else SIDES  # type: ignore[assignment]
        for side in sides:
            failures = trial.failures(side)
            asked = [board for board in trial.answers if board.turn == side]
            if way.shape != "board" and len(failures) > (1 - _MOSTLY) * len(asked) + 1:
                other = SIDES[1 - SIDES.index(side)]
                reason = f"It often gave no legal move as {side}."
                if not trial.failures(other):
                    reason += f" If it plays only {other}, add --side {other} (side= in Python)."
                raise CannotCall(reason, _example(trial, failures[0]))
        return way, sides

    def own_side(self, trial: _Trial) -> str | None:
        """The side whose win it takes when both have one, whoever is to move."""
        for side in SIDES if {board.turn for board in self.races} == set(SIDES) else ():
            wins = {b: self.telling[b] if b.turn == side else n for b, n in self.races.items()}
            if all(trial.moves(board) == {cell} for board, cell in wins.items()):
                return side
        return None

    def require_agreement(self, one: _Trial, other: _Trial, sides: tuple[str, ...]) -> None:
        for board in (b for b in one.answers if b.turn in sides and b in other.answers):
            if one.moves(board) == other.moves(board):
                continue
            sound = set(players.perfect(board))
            if (one.moves(board) <= sound) == (other.moves(board) <= sound):
                continue
            # The difference may be its own dice, and then it shows in one convention too.
            both = one, other
            again = [Question("move", board, each.convention, _RECHECK, _RECHECK) for each in both]
            for trial, answer in zip(both, self.runner.ask(again, 5), strict=False):
                if answer.rolled or any(set(each) != trial.moves(board) for each in answer.moves):
                    return
            reason = "Two forms fit it equally, and it plays differently in them."
            raise CannotCall(reason, *(_example(each, board) for each in both))

    def require_known_marks(self, way: Convention) -> None:
        """Poor play may only mean that it has not recognised the marks."""
        known = self.compared & set(way.marks)
        strangers = self.compared - {*way.marks, way.empty} - (set() if known else set(EMPTIES))
        if way.shape != "board" and strangers and len(known) < len(SIDES):
            names = ", ".join(sorted(map(reprlib.repr, self.compared)))
            raise CannotCall(f"It looks in the cells for {names}, which fit no usual form.")

    def legal_sides(self, trial: _Trial) -> list[str]:
        allowed = {side: int((1 - _MOSTLY) * count) for side, count in self.probes_by_side.items()}
        return [side for side, most in allowed.items() if len(trial.failures(side)) <= most]

    def score(self, trial: _Trial) -> int:
        return sum(trial.moves(board) == {cell} for board, cell in self.telling.items())

    def plays_well(self, trial: _Trial) -> bool:
        """On one side at least."""
        right = Counter(b.turn for b, cell in self.telling.items() if trial.moves(b) == {cell})
        return any(right[side] >= _MOSTLY * count for side, count in self.probes_by_side.items())

    def hints(self, way: Convention) -> int:
        return len(self.compared & {*way.marks, way.empty})

    def spy(self, ways: Iterable[Convention]) -> None:
        boards = list(self.telling)[:_BATCH]
        for way in (way for way in ways if way.shape in _SPIED_SHAPES):
            answers = self.runner.ask([Question("spy", b, way) for b in boards], self.seconds)
            self.compared.update(*(answer.compared for answer in answers))
            if TIMED_OUT in answers[-1].problems:
                return

    def ask_the_ordinary(self, trials: list[_Trial]) -> None:
        """A convention that is nearly right shows it only where there is no win or block."""
        deadline = perf_counter() + _SECONDS_TO_COMPARE
        for start in range(0, len(self.ordinary), _BATCH):
            for trial in trials:
                self.ask(trial, self.ordinary[start : start + _BATCH])
            if perf_counter() > deadline:
                return

    def ask(self, trial: _Trial, boards: list[Board]) -> bool:
        """Whether it got through them without a hang or a crash."""
        boards = [board for board in boards if board not in trial.answers]
        questions = [Question("probe", board, trial.convention) for board in boards]
        answers = self.runner.ask(questions, self.seconds) if questions else []
        trial.answers.update(zip(boards, answers, strict=False))
        has_hung = any({TIMED_OUT, CRASHED} & answer.problems.keys() for answer in answers)
        self.hangs += has_hung
        return not has_hung

    def examples(self) -> list[str]:
        """A few different failures, from the likeliest conventions."""
        found: dict[str, str] = {}
        for trial in sorted(self.tried, key=lambda each: each.convention.shape == "board"):
            for board in trial.failures()[:1]:
                found.setdefault("".join(trial.answers[board].problems), _example(trial, board))
        return list(found.values())[:_ERRORS_SHOWN]


def _highest(trials: list[_Trial], merit: Callable[[_Trial], int]) -> list[_Trial]:
    most = max(map(merit, trials))
    return [trial for trial in trials if merit(trial) == most]


def _example(trial: _Trial, board: Board) -> str:
    given = ", ".join(map(repr, trial.convention.arguments(board))).replace("\n", " ")
    if moves := trial.moves(board):
        reading = f", read as {trial.convention.reading}" if trial.convention.reading else ""
        return f"  Given {given}, it plays cell {min(moves)}{reading}."
    problem, detail = next(iter(trial.answers[board].problems.items()), ("gives no move", ""))
    detail = detail.removeprefix(f"{problem.removeprefix('raises ')}: ")  # name an error once
    return f"  Given {given}, it {problem}: {detail}"


@cache
def probes_of(rules: Rules) -> tuple[dict[Board, int | None], dict[Board, int], list[Board]]:
    """A program that understands the board takes a win, blocks one, and knows which is which.

    Gives the telling positions, each with the one move that keeps the value, if there is one; those
    of them where both sides can win at once, with the waiting side's cell; and some ordinary ones.
    """
    keys = graph_from(Board(rules=rules), UNFOLDED).keys.tolist()
    drawn = Random(0).sample(keys, len(keys) if len(keys) < 2 * _LOOKED_AT else _LOOKED_AT)
    going = [board for key in drawn if not (board := Board.from_key(key, rules)).outcome]
    kinds: dict[tuple[bool, bool, str], dict[int, Board]] = {}
    races: dict[Board, int] = {}
    for board in (board for board in going if len(board.legal_moves) in _FEW_CELLS):
        if sum(map(len, kinds.values())) == _KINDS * _OF_EACH_KIND:
            break
        xs, os = (marks(rules, np.array(board.key), side) for side in (0, 1))
        own, theirs = (xs, os) if board.turn == "X" else (os, xs)
        win, threat = int(winning_cells(rules, own, theirs)), int(winning_cells(rules, theirs, own))
        kind = kinds.setdefault((bool(win), bool(threat), board.turn), {})
        is_clear = max(win.bit_count(), threat.bit_count()) == 1 and win != threat
        if len(kind) < _OF_EACH_KIND and is_clear and len(best := [*players.perfect(board)]) == 1:
            # If blocking gave the waiting side a fork, it could win that way and not show its hand.
            would_fork = int(winning_cells(rules, theirs | 1 << best[0], own)).bit_count() > 1
            if not (win and threat and would_fork) and best[0] not in kind:
                kind[best[0]] = board
                races |= {board: threat.bit_length() - 1} if win and threat else {}
    # The two sides and the kinds take turns, so that any few of them are a fair test.
    turns = sorted((n, kind, *each) for kind in kinds for n, each in enumerate(kinds[kind].items()))
    telling: dict[Board, int | None] = {board: cell for *_, cell, board in turns}
    for side in set(SIDES) - {board.turn for board in telling}:  # a tiny game has none
        telling |= dict.fromkeys(islice((b for b in going if b.turn == side), _OF_EACH_KIND))
    # A list of nine is told from one of ten where only the first cell is left, or the last.
    ends = [next((b for b in going if b.legal_moves == (n,)), None) for n in (0, rules.cells - 1)]
    empty = Board(rules=rules)
    ordinary = [*filter(None, ends), *sorted(going[:_ORDINARY], key=lambda board: -board.ply)]
    ordinary += [empty.play(cell) for cell in empty.legal_moves] + [empty]
    return telling, {} if rules.misere else races, [b for b in ordinary if not b.outcome]
