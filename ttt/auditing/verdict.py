"""From a player's answers to the verdict, and the verdict as text, HTML and JSON."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ttt import players
from ttt.auditing.conventions import Convention
from ttt.auditing.failures import TIMED_OUT, UNASKED, Obstacle
from ttt.auditing.subject import Answer
from ttt.board import Board
from ttt.display.markup import render
from ttt.display.wording import board_lines, counted, printable
from ttt.moves import judge_moves
from ttt.players.answers import Chance
from ttt.players.matches import best_response, odds
from ttt.rules import SIDES, Rules

_Chances = dict[Board, dict[int, Chance]]  # of the player's moves
_Routes = dict[Board, tuple[int, ...]]  # the moves that lead to each position
SHOWN = 5
_MISTAKES = ["board", "side", "move", "value", "value_after", "best_moves", "reachable"]
_SLOW_WINS = ["board", "side", "move", "plies", "fewest_plies", "fastest_moves", "reachable"]
_FAULTS = ["function", "problem", "board", "detail", "positions"]
_ADAPTER = """
Fill in these lines, add them to the end of the program, and audit `adapter` (--function adapter):

def adapter(board):
    marks = {{"X": "X", "O": "O", ".": " "}}  # what it has for X, for O and for an empty cell
    cells = [marks[mark] for mark in str(board)]  # row by row
    return {call}  # a cell from 0, or (row, col)"""


@dataclass
class Findings:
    """Everything that the subject has answered so far."""

    name: str
    function: str
    rules: Rules
    sides: tuple[str, ...] = SIDES
    moves: dict[Board, list[dict[int, Chance]]] = field(default_factory=dict)
    problems: dict[tuple[str, str], dict[Board, str]] = field(default_factory=dict)
    failed: set[Board] = field(default_factory=set)  # where the player gave no legal move
    printing: dict[str, Board] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    rolled: set[Board] = field(default_factory=set)  # where it drew random numbers
    obstacle: Obstacle | None = None  # why it could not be called
    unprovable: str = ""  # why the player that was audited may not be the program's own
    excuse: str = "you chose the other side"  # for a side that is not audited
    changes: list[str] = field(default_factory=list)  # how it was not run as it is written
    call: str = ""  # what an adapter would do with `cells`, if the player takes any argument

    def record(self, function: str, board: Board, answer: Answer) -> None:
        for problem, detail in answer.problems.items():
            self.problems.setdefault((function, problem), {})[board] = detail
        if answer.moves:
            self.moves.setdefault(board, []).extend(answer.moves)
        if function == self.function and answer.gave_up:
            self.failed.add(board)
        if answer.obstacle and function == self.function:
            self.obstacle = Obstacle(*answer.obstacle)
        if answer.printed:
            self.printing.setdefault(function, board)
        if answer.rolled:
            self.rolled.add(board)

    def note_the_fit(self, convention: Convention, sides: tuple[str, ...]) -> None:
        if sides != self.sides:
            self.sides = sides
            self.excuse = f"it plays {sides[0]} whoever is to move; --side gives it the other"
        if convention != Convention():
            reading = convention.reading and f" Its answers were read as {convention.reading}."
            self.notes.insert(0, f"It was given each board as {convention}.{reading or ''}")

    def varied(self) -> set[Board]:
        """Where it has given two different answers."""
        return {b for b, answers in self.moves.items() if any(a != answers[0] for a in answers)}

    def chances(self, board: Board) -> dict[int, Chance]:
        """The player's moves on `board`, averaged over the times that it was asked."""
        samples, totals = self.moves.get(board, []), Counter[int]()
        if samples and samples.count(samples[0]) == len(samples):  # as usual, and much faster
            return dict(sorted(samples[0].items()))
        for sample in samples:
            totals.update(sample)
        return {cell: totals[cell] / len(samples) for cell in sorted(totals)}


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `ttt.audit` found. The dicts have an entry for the player as "X" and as "O".

    `odds` are against a random opponent, and None if the player can fail to move; `best_odds`
    are the highest possible chances of a win. If `sampled`, the player draws random numbers or
    changes its answers somewhere, and only a side that is `proved` is sure never to lose.
    `unbeatable` is None for a side that was not audited or has no verdict.

    If the player was not `called`, `reason` is "starts on import", "missing library", "python 2",
    "fails on import" or "no form fits". It is "skipped code" if the player was called, but code
    that the audit did not run would have changed it. Otherwise it is None.

    - `passed`: whether there are no mistakes, no faults and no `reason`.
    - `verdict`, `losing_game`: each side's result in words, and its shortest losing game.
    - `mistakes`: every move that gives up value, with the `best_moves`, and whether the player's
      own play can reach that board.
    - `slow_wins`: the wins that it delays. These do not fail it.
    - `faults`: a row for each function and problem, with the smallest example.
    - `notes`: how it was called, and anything else worth knowing.

    A side is proved when no game that its answers allow is lost, a fresh process gives the same
    answers, and it is seen to draw no random numbers. The audit sees Python's and NumPy's
    generators, `os.urandom` and `secrets`. It does not see a generator whose state is put back, a
    seed that is taken from the clock or from earlier games, another library's dice, or draws in
    another thread. Where an answer changes, the player is asked up to 50 more times.

    Skipped code is found by the names that it sets, in the program and the neighbours that it
    imports. The audit does not see a change that is made through another name for the same object,
    by `exec`, or in a file. A loss is "as the audit ran it" if the audit skipped part of the
    program, made a new instance for a method, or passed a board to a player that also reads a
    global one.
    """

    name: str
    rules: Rules
    unbeatable: dict[str, bool | None]
    losing_game: dict[str, tuple[int, ...] | None]
    mistakes: pd.DataFrame
    slow_wins: pd.DataFrame
    faults: pd.DataFrame
    odds: dict[str, dict[str, Chance] | None]
    best_odds: dict[str, Chance]
    sampled: bool
    verdict: dict[str, str]
    notes: list[str]
    proved: dict[str, bool]
    sides: tuple[str, ...]  # those that were audited
    called: bool
    reason: str | None

    @property
    def passed(self) -> bool:
        """Whether the program's own player has no mistakes and no faults. Slow wins are none."""
        return self.reason is None and self.mistakes.empty and self.faults.empty

    def to_json(self) -> str:
        """The whole report. Exact odds are written as fractions, such as "191/192"."""

        def plain(value: Any) -> Any:
            return value.to_dict("records") if isinstance(value, pd.DataFrame) else str(value)

        return json.dumps({"passed": self.passed} | vars(self), default=plain, indent=2)

    def __repr__(self) -> str:
        lines = [f"Audit of {self.name}: {self._result()}", ""]
        if not self.called:
            return printable("\n".join([*lines, *self.notes]))
        lines += [f"As {side}: {self.verdict[side]}" for side in SIDES]
        for side in (side for side in SIDES if self.losing_game[side]):
            lines += ["", f"How it loses as {side}:", *board_lines(self._losing_boards(side))]
        for heading, table in self._sections():
            lines += ["", heading, *([table.to_string(index=False)] if len(table) else [])]
        return printable("\n".join([*lines, "", *self._remarks()]))

    def _repr_html_(self) -> str:
        return render(
            "ttt.auditing", "audit.html", report=self, board_of=lambda text: Board(text, self.rules)
        )

    def _result(self) -> str:
        if not self.called:
            return "could not call it, so there is no verdict"
        if self.mistakes.empty and set(self.faults["problem"]) - {UNASKED} == {TIMED_OUT}:
            return "incomplete, as it ran out of time"
        if self.reason and self.mistakes.empty and self.faults.empty:
            return "no proof and no pass, as code that was not run would change the player"
        only = f" as {self.sides[0]}" if len(self.sides) == 1 else ""
        return f"{'passed' if self.passed else 'failed'}{only}"

    def _losing_boards(self, side: str) -> list[Board]:
        moves = self.losing_game[side] or ()
        return [Board.from_moves(moves[: ply + 1], self.rules) for ply in range(len(moves))]

    def _sections(self) -> list[tuple[str, pd.DataFrame]]:
        def summary(table: pd.DataFrame) -> str:
            if table.empty:
                has_answered = all(self.odds[side] for side in self.sides)
                return "none" if has_answered else "none among the moves that it gave"
            reachable = table.loc[table["reachable"], "board"].nunique()
            count = table["board"].nunique()
            shown = f"; the first {SHOWN} moves are shown" if len(table) > SHOWN else ""
            return f"{counted(count, 'position')}, {reachable:,} reachable in its own play{shown}"

        return [
            (f"Faults: {len(self.faults) or 'none'}", self.faults),
            (f"Mistakes: {summary(self.mistakes)}", self.mistakes.head(SHOWN)),
            (f"Slow wins (not a failure): {summary(self.slow_wins)}", self.slow_wins.head(SHOWN)),
        ]

    def _remarks(self) -> list[str]:
        """Its odds, and the notes."""
        lines = []
        for side, other in (SIDES, SIDES[::-1]):
            if chances := self.odds[side]:
                win, draw, loss = (f"{float(chances[each]):.2%}" for each in (side, "draw", other))
                lines.append(
                    f"Against random, as {side}: wins {win}, draws {draw}, loses {loss}. "
                    f"The best possible is {float(self.best_odds[side]):.2%} wins."
                )
        return lines + self.notes

    def _row(self) -> dict[str, Any]:
        fault = "".join(f"{row.function} {row.problem}" for row in self.faults[:1].itertuples())
        return {
            "passed": self.passed,
            **{f"unbeatable_as_{side.lower()}": self.unbeatable[side] for side in SIDES},
            "mistakes": self.mistakes["board"].nunique(),
            "slow_wins": self.slow_wins["board"].nunique(),
            "faults": len(self.faults),
            "sampled": self.sampled,
            "first_fault": fault if self.called else f"could not call it: {self.reason}",
            "proved": {self.proved[side] for side in self.sides} == {True},
            "called": self.called,
            "reason": self.reason,
        }


class _Side(NamedTuple):
    """What an Audit says of one side."""

    verdict: str
    unbeatable: bool | None = None
    proved: bool = False
    losing_game: tuple[int, ...] | None = None
    odds: dict[str, Chance] | None = None


def conclude(findings: Findings) -> Audit:
    rules, chances = findings.rules, {board: findings.chances(board) for board in findings.moves}
    sides, reachable = dict[str, _Side](), set[Board]()
    for side in SIDES:
        if findings.obstacle:
            sides[side] = _Side("could not call it.")
        elif side not in findings.sides:
            sides[side] = _Side(f"not audited: {findings.excuse}.")
        else:
            routes = _own_play(rules, side, chances)
            sides[side] = _judge_side(findings, side, routes, chances)
            reachable.update(board for board in routes if board.turn == side)
    each = {name: {side: getattr(sides[side], name) for side in SIDES} for name in _Side._fields}
    best = {side: best_response(players.random, side, rules=rules) for side in SIDES}
    mistakes, slow_wins = _mistakes_and_slow_wins(rules, chances, reachable)
    return Audit(
        findings.name,
        rules,
        mistakes=mistakes,
        slow_wins=slow_wins,
        faults=_faults(findings),
        best_odds={side: _against_random(best[side], side, rules)[side] for side in SIDES},
        sampled=bool(findings.rolled or findings.varied()),
        notes=_notes(findings, sides),
        sides=findings.sides,
        called=findings.obstacle is None,
        reason=_reason(findings),
        **each,
    )


def _reason(findings: Findings) -> str | None:
    if findings.obstacle:
        return findings.obstacle.reason
    return "skipped code" if findings.unprovable else None


def _judge_side(findings: Findings, side: str, routes: _Routes, chances: _Chances) -> _Side:
    own = [board for board in routes if board.turn == side and not board.outcome]
    failures = [board for board in own if board in findings.failed]
    is_complete = not failures and all(board in chances for board in own)
    against = _against_random(chances, side, findings.rules) if is_complete else None
    lost = (moves for b, moves in routes.items() if b.outcome not in (None, "draw", side))
    as_run = " as the audit ran it" if findings.changes else ""
    if game := next(lost, None):
        words = f"beatable{as_run}. Its shortest losing game is {' '.join(map(str, game))}."
        return _Side(" ".join([words, *findings.changes]), False, losing_game=game, odds=against)
    slow = findings.problems.get((findings.function, TIMED_OUT), {})
    for board in (board for board in failures if board not in slow):
        words = f"not unbeatable{as_run}. Its own play reaches '{board}', where it fails to move."
        return _Side(" ".join([words, *findings.changes]), False)
    if slow and not is_complete:
        board = [*failures, *slow][0]
        return _Side(f"no verdict. On '{board}' it gave {slow[board]}.")
    if not is_complete:
        words = "not shown to be unbeatable: a fault kept the audit from asking it everywhere."
        return _Side(words, False)
    if findings.unprovable:
        return _Side(f"no proof. It is unbeaten only as the audit ran it. {findings.unprovable}")
    if findings.varied().intersection(own):
        words = "unbeaten, but it answers at random, so this rests on samples and is no proof."
    elif findings.rolled.intersection(own):
        words = "unbeaten. It rolls dice, but never changed an answer; that is no proof."
    elif any(len(findings.moves[board]) < 2 for board in own):
        words = "unbeaten, but a fault kept the audit from asking it twice, so this is no proof."
    else:
        return _Side("unbeatable, against every possible opponent.", True, True, odds=against)
    return _Side(words, True, odds=against)


def _against_random(player: Any, side: str, rules: Rules) -> dict[str, Chance]:
    x, o = (player, players.random) if side == "X" else (players.random, player)
    return odds(x, o, rules=rules)


def _notes(findings: Findings, sides: dict[str, _Side]) -> list[str]:
    if findings.obstacle:
        adapter = [_ADAPTER.format(call=findings.call)] if findings.call else []
        return [findings.obstacle.words, *findings.notes, *findings.changes, *adapter]
    notes = list(findings.notes)
    if not any(each.unbeatable is False for each in sides.values()):  # else the verdict has them
        notes += findings.changes
    notes += [f"Note: {name} prints, first on '{b}'." for name, b in findings.printing.items()]
    if findings.function == "minimax" and any(each.losing_game for each in sides.values()):
        notes.append("Moves are shown as cells: 3 * row + col.")
    if proved := [side for side in SIDES if sides[side].proved]:
        notes.append(
            f"Proved as {' and as '.join(proved)}, assuming that its answer depends on the board "
            "alone. In its own play it gave each answer again when asked again, and was seen to "
            "draw from no generator of Python's or NumPy's."
        )
    if unsure := findings.rolled | findings.varied():
        counts = [len(findings.moves.get(board, ())) for board in unsure]
        does = "answers at random" if findings.varied() else "rolls dice"
        notes.append(
            f"It {does} on {counted(len(unsure), 'position')}. What is said of those rests on "
            f"samples: {min(counts)} to {max(counts)} answers each."
        )
    return notes


def _own_play(rules: Rules, side: str, chances: _Chances) -> _Routes:
    """Each position that some opponent can lead the player into, shortest games first."""
    routes: _Routes = {Board(rules=rules): ()}
    waiting = [*routes]
    for board in waiting:  # it grows as we go
        for cell in chances.get(board, ()) if board.turn == side else board.legal_moves:
            if (after := board.play(cell)) not in routes:
                routes[after] = (*routes[board], cell)
                waiting.append(after)
    return routes


def _mistakes_and_slow_wins(rules: Rules, chances: _Chances, reachable: set[Board]) -> list[Any]:
    boards = sorted(chances, key=lambda board: (board not in reachable, board.ply, str(board)))
    played = [(board, cell) for board in boards for cell in chances[board]]
    before = np.array([board.key for board, _ in played], np.int64)
    after = np.array([board.play(cell).key for board, cell in played], np.int64)
    judged = judge_moves(rules, before, after).to_dict("records")
    mistakes, slow_wins = [], []
    for (board, cell), move in zip(played, judged, strict=True):
        start, is_reachable = (str(board), board.turn, cell), board in reachable
        if better := move["better_moves"].tolist():
            mistakes.append((*start, move["value"], move["value_after"], better, is_reachable))
        elif faster := move["faster_moves"].tolist():
            slow_wins.append((*start, move["plies"], move["fewest_plies"], faster, is_reachable))
    tables = pd.DataFrame(mistakes, columns=_MISTAKES), pd.DataFrame(slow_wins, columns=_SLOW_WINS)
    return [table.astype({"reachable": bool}) for table in tables]


def _faults(findings: Findings) -> pd.DataFrame:
    rows = []
    for (function, problem), details in findings.problems.items():
        smallest = min(details, key=lambda board: (board.ply, str(board)))
        rows.append((function, problem, str(smallest), details[smallest], len(details)))
    return pd.DataFrame(rows, columns=_FAULTS)
