"""Finds how a program wants to be called, or refuses: a wrong guess would be a false verdict.

1. Try each usual convention on a few telling positions, and keep those that get legal moves.
2. Of those, choose the one in which the program plays best.
3. Refuse if another is as good but gives other results, or if the program looks for other marks.
4. Find out which sides it plays.
"""

import reprlib
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any, NamedTuple

from ttt import players
from ttt.auditing.conventions import EMPTIES, Convention
from ttt.auditing.failures import CRASHED, TIMED_OUT, Obstacle
from ttt.auditing.probes import KINDS, probes_of
from ttt.auditing.runner import Runner
from ttt.auditing.subject import Question
from ttt.auditing.trials import MOSTLY, Trial
from ttt.board import Board
from ttt.notation import swap_marks
from ttt.players.dice import Patience
from ttt.rules import SIDES, Rules

_BATCH = KINDS  # probes at a time: one of each kind, so most wrong forms fail at the first
_CLEAR_LEAD = 4  # telling moves, among conventions in none of which it plays well
_MOST_HANGS = 4  # each costs its whole time limit and a new process
_SECONDS_TO_SEARCH = 30
_SECONDS_TO_COMPARE = 2  # a slow program is fitted on fewer answers
_RECHECK = Patience(30, 1)  # enough for a random choice to show itself
_SPIED_SHAPES = ("grid", "list", "ten", "ten#", "dict")  # those whose cells can be any object
_EXAMPLES_SHOWN = 3


class CannotCall(Exception):
    def __init__(self, words: str, *examples: str, reason: str = "no form fits") -> None:
        self.obstacle = Obstacle(reason, words)
        self.examples = examples


class Fit(NamedTuple):
    convention: Convention
    sides: tuple[str, ...]


class Fitting:
    """`side` is the one to audit, or None if that is left open. `seconds` is for one call."""

    def __init__(self, runner: Runner, rules: Rules, side: str | None, seconds: float) -> None:
        self.runner = runner
        self.side = side
        self.seconds = seconds
        self.probes = probes_of(rules)
        self.known_marks: set[Any] = set()  # what the program has shown that it looks for in a cell
        self.tried: list[Trial] = []
        self.hangs = 0

    def find(self, ways: list[Convention], own_blanks: list[Any]) -> Fit:
        self.known_marks.update(own_blanks)
        trials = self._legal_trials(ways)
        if not trials:
            return self._faulty_player_of_boards()
        best, rivals = self._best_and_rivals(trials)
        fit = self._with_sides(best)
        for rival in rivals:
            self._require_agreement(best, rival, fit.sides)
        if not best.plays_well():
            self._require_known_marks(best.convention)
        return fit

    def _legal_trials(self, ways: list[Convention]) -> list[Trial]:
        # Only a program that was written for a Board can use one, so that needs no rival.
        for way in ways:
            if way.shape == "board" and (trials := self._try_out(way)):
                return trials
        ways = [way for way in ways if way.shape != "board"]
        self._spy(way for way in ways if way.marks == SIDES and way.empty is None)

        trials = []
        leader = None  # once it plays well in one convention, only those like that one are tried
        deadline = perf_counter() + _SECONDS_TO_SEARCH
        for way in sorted(ways, key=self._familiarity, reverse=True):
            if self.hangs >= _MOST_HANGS or perf_counter() > deadline:
                break
            if leader is None or way.is_like(leader):
                trials += self._try_out(way)
            if leader is None and any(trial.plays_well() for trial in trials):
                leader = way
        return trials

    def _try_out(self, way: Convention) -> list[Trial]:
        """The convention with each reading that gets legal moves, on one side at least."""
        trial = Trial(way, self.probes)
        self.tried.append(trial)
        legal = []
        for batch in _batches(list(self.probes.telling)):
            has_answered = self._ask(trial, batch)
            legal = [each for each in trial.in_each_reading() if each.legal_sides()]
            if not (has_answered and legal):
                return []
        return legal

    def _faulty_player_of_boards(self) -> Fit:
        """No convention gets enough legal moves. It may take a Board, and have real faults."""
        answers = [answer for trial in self.tried for answer in trial.answers.values()]
        first = self.tried[0]
        has_only_hung = all(TIMED_OUT in answer.problems for answer in answers)
        has_some_moves = len(first.failures()) <= MOSTLY * len(first.answers)
        if first.convention.shape == "board" and (has_some_moves or has_only_hung):
            return Fit(first.convention, (self.side,) if self.side else SIDES)
        obstacles = [answer.obstacle for answer in answers if answer.obstacle]
        if obstacles:
            reason, words = obstacles[0]
            raise CannotCall(words, reason=reason)

        examples: dict[str, str] = {}  # one of each problem, from the likeliest conventions
        for trial in sorted(self.tried, key=lambda each: each.convention.shape == "board"):
            if trial.failures():
                board = trial.failures()[0]
                examples.setdefault("".join(trial.answers[board].problems), trial.example(board))
        shown = list(examples.values())[:_EXAMPLES_SHOWN]
        raise CannotCall("None of the usual forms got legal moves from it.", *shown)

    def _best_and_rivals(self, trials: list[Trial]) -> tuple[Trial, list[Trial]]:
        best = max(trials, key=Trial.score)
        self._spy([best.convention])
        if best.plays_well():
            trials = _highest(trials, Trial.score)
        if len(trials) > 1 or best.convention.shape != "board":
            self._ask_the_ordinary(trials)
        side = self.side or best.own_side()
        trials = _highest(trials, lambda trial: -len(trial.failures(side)))
        trials = _highest(trials, lambda trial: self._familiarity(trial.convention))
        best = max(trials, key=Trial.score)
        return best, [trial for trial in trials if best.score() - trial.score() < _CLEAR_LEAD]

    def _with_sides(self, trial: Trial) -> Fit:
        way = trial.convention
        own = trial.own_side()
        wanted = (self.side,) if self.side else SIDES
        if own and way.shape != "board":
            # A program that calls itself 1 has not said whether it begins.
            is_either = way.marks[SIDES.index(own)] == 1
            if is_either or self.side not in (None, own):
                swapped = Trial(way._replace(always=own), self.probes)
                self._ask(swapped, list(self.probes.telling))
                if set(wanted) <= set(swapped.legal_sides()):
                    return Fit(swapped.convention, wanted)
        sides = (own,) if own and not self.side else wanted
        if way.shape != "board":
            for side in sides:
                self._require_legal_moves(trial, side)
        return Fit(way, sides)

    def _require_legal_moves(self, trial: Trial, side: str) -> None:
        failures = trial.failures(side)
        if len(failures) > (1 - MOSTLY) * len(trial.asked(side)) + 1:
            words = f"It often gave no legal move as {side}."
            other = swap_marks(side)
            if not trial.failures(other):
                words += f" If it plays only {other}, add --side {other} (side= in Python)."
            raise CannotCall(words, trial.example(failures[0]))

    def _require_agreement(self, one: Trial, other: Trial, sides: tuple[str, ...]) -> None:
        """On whether each move is a mistake, which is all that a verdict rests on."""
        for board in one.answers:
            if board.turn not in sides or board not in other.answers:
                continue
            sound = set(players.perfect(board))
            if (one.moves(board) <= sound) == (other.moves(board) <= sound):
                continue
            if self._is_random(one, board) or self._is_random(other, board):
                return
            words = "Two forms fit it equally, and it plays differently in them."
            raise CannotCall(words, one.example(board), other.example(board))

    def _is_random(self, trial: Trial, board: Board) -> bool:
        question = Question("move", board, trial.convention, _RECHECK, _RECHECK)
        [answer] = self.runner.ask([question], self.seconds + _RECHECK.seconds)
        return answer.rolled or any(set(moves) != trial.moves(board) for moves in answer.moves)

    def _require_known_marks(self, way: Convention) -> None:
        """Poor play may only mean that it has not recognised the marks."""
        recognised = self.known_marks & set(way.marks)
        strangers = self.known_marks - {*way.marks, way.empty}
        if not recognised:  # it may look only for empty cells, of several kinds
            strangers -= set(EMPTIES)
        if way.shape != "board" and strangers and len(recognised) < len(SIDES):
            names = ", ".join(sorted(map(reprlib.repr, self.known_marks)))
            raise CannotCall(f"It looks in the cells for {names}, which fit no usual form.")

    def _familiarity(self, way: Convention) -> int:
        return len(self.known_marks & {*way.marks, way.empty})

    def _spy(self, ways: Iterable[Convention]) -> None:
        """Learn what the program compares the cells with."""
        boards = list(self.probes.telling)[:_BATCH]
        for way in (way for way in ways if way.shape in _SPIED_SHAPES):
            answers = self.runner.ask([Question("spy", each, way) for each in boards], self.seconds)
            self.known_marks.update(*(answer.compared for answer in answers))
            if TIMED_OUT in answers[-1].problems:
                return

    def _ask_the_ordinary(self, trials: list[Trial]) -> None:
        """A convention that is nearly right shows it only where there is no win or block."""
        deadline = perf_counter() + _SECONDS_TO_COMPARE
        for batch in _batches(self.probes.ordinary):
            for trial in trials:
                self._ask(trial, batch)
            if perf_counter() > deadline:
                return

    def _ask(self, trial: Trial, boards: list[Board]) -> bool:
        """Whether it got through them without a hang or a crash."""
        boards = [board for board in boards if board not in trial.answers]
        questions = [Question("probe", board, trial.convention) for board in boards]
        answers = self.runner.ask(questions, self.seconds) if questions else []
        trial.answers.update(zip(boards, answers, strict=False))
        has_hung = any({TIMED_OUT, CRASHED} & answer.problems.keys() for answer in answers)
        if has_hung:
            self.hangs += 1
        return not has_hung


def _batches(boards: list[Board]) -> list[list[Board]]:
    return [boards[start : start + _BATCH] for start in range(0, len(boards), _BATCH)]


def _highest(trials: list[Trial], merit: Callable[[Trial], int]) -> list[Trial]:
    most = max(map(merit, trials))
    return [trial for trial in trials if merit(trial) == most]
