"""From a player's answers to the verdict, and the verdict as text, HTML and JSON."""

import json
from collections import defaultdict, deque
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from ttt import players
from ttt.auditing.subject import SAMPLES, Answer
from ttt.board import Board
from ttt.matches import best_response, odds
from ttt.moves import judge_moves
from ttt.output.markup import render
from ttt.output.terminal import board_lines, printable
from ttt.output.wording import counted
from ttt.players.answers import Chance
from ttt.rules import SIDES, Rules

SHOWN = 5
_MISTAKES = ["board", "side", "move", "value", "value_after", "best_moves", "reachable"]
_SLOW_WINS = ["board", "side", "move", "plies", "fewest_plies", "fastest_moves", "reachable"]
_FAULTS = ["function", "problem", "board", "detail", "positions"]


@dataclass
class Findings:
    """Everything that the subject has answered so far."""

    name: str
    function: str
    rules: Rules
    moves: dict[Board, list[dict[int, Chance]]] = field(default_factory=dict)
    problems: dict[tuple[str, str], dict[Board, str]] = field(default_factory=dict)
    failed: set[Board] = field(default_factory=set)  # where the player gave no legal move
    printing: dict[str, Board] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    random: bool = False

    def record(self, function: str, board: Board, answer: Answer) -> None:
        for problem, detail in answer.problems.items():
            self.problems.setdefault((function, problem), {})[board] = detail
        if answer.moves:
            self.moves.setdefault(board, []).extend(answer.moves)
        if function == self.function and answer.gave_up:
            self.failed.add(board)
        if answer.printed:
            self.printing.setdefault(function, board)
        self.random |= answer.random

    def chances(self, board: Board) -> dict[int, Chance]:
        """The player's moves on `board`, averaged over the times that it was asked."""
        samples, totals = self.moves.get(board, []), defaultdict[int, Any](Fraction)
        for sample in samples:
            for cell, chance in sample.items():
                totals[cell] += chance
        return {cell: totals[cell] / len(samples) for cell in sorted(totals)}


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `ttt.audit` found. The dicts have an entry for the player as "X" and as "O".

    `odds` are against a random opponent, and None if the player can fail to move; `best_odds`
    are the highest possible chances of a win. If `sampled`, the player answers at random and
    all of this rests on samples.
    """

    name: str
    rules: Rules
    unbeatable: dict[str, bool]
    losing_game: dict[str, tuple[int, ...] | None]
    mistakes: pd.DataFrame
    slow_wins: pd.DataFrame
    faults: pd.DataFrame
    odds: dict[str, dict[str, Chance] | None]
    best_odds: dict[str, Chance]
    sampled: bool
    verdict: dict[str, str]
    notes: list[str]

    @property
    def passed(self) -> bool:
        """Whether it has no mistakes and no faults. Slow wins are no failure."""
        return self.mistakes.empty and self.faults.empty

    def to_json(self) -> str:
        """The whole report. Exact odds are written as fractions, such as "191/192"."""

        def plain(value: Any) -> Any:
            return value.to_dict("records") if isinstance(value, pd.DataFrame) else str(value)

        return json.dumps({"passed": self.passed} | vars(self), default=plain, indent=2)

    def __repr__(self) -> str:
        lines = [f"Audit of {self.name}: {'passed' if self.passed else 'failed'}", ""]
        for side in SIDES:
            lines.append(f"As {side}: {self.verdict[side]}")
            if self.losing_game[side]:
                lines += ["", *board_lines(self._losing_boards(side)), ""]
        for heading, table in self._sections():
            lines += ["", heading, *([table.to_string(index=False)] if len(table) else [])]
        return printable("\n".join([*lines, "", *self._odds_lines(), *self.notes]))

    def _repr_html_(self) -> str:
        return render(
            "audit.html", report=self, sides=SIDES, board_of=lambda text: Board(text, self.rules)
        )

    def _losing_boards(self, side: str) -> list[Board]:
        moves = self.losing_game[side] or ()
        return [Board.from_moves(moves[: ply + 1], self.rules) for ply in range(len(moves))]

    def _sections(self) -> list[tuple[str, pd.DataFrame]]:
        def summary(table: pd.DataFrame) -> str:
            if table.empty:
                return "none" if all(self.odds.values()) else "none among the moves that it gave"
            reachable = table.loc[table["reachable"], "board"].nunique()
            count = table["board"].nunique()
            shown = f"; the first {SHOWN} moves are shown" if len(table) > SHOWN else ""
            return f"{counted(count, 'position')}, {reachable:,} reachable in its own play{shown}"

        return [
            (f"Faults: {len(self.faults) or 'none'}", self.faults),
            (f"Mistakes: {summary(self.mistakes)}", self.mistakes.head(SHOWN)),
            (f"Slow wins (not a failure): {summary(self.slow_wins)}", self.slow_wins.head(SHOWN)),
        ]

    def _odds_lines(self) -> list[str]:
        lines = []
        for side, other in (SIDES, SIDES[::-1]):
            if chances := self.odds[side]:
                win, draw, loss = (f"{float(chances[each]):.2%}" for each in (side, "draw", other))
                lines.append(
                    f"Against random, as {side}: wins {win}, draws {draw}, loses {loss}. "
                    f"The best possible is {float(self.best_odds[side]):.2%} wins."
                )
        return lines

    def _row(self) -> dict[str, Any]:
        first = self.faults.head(1)
        return {
            "passed": self.passed,
            **{f"unbeatable_as_{side.lower()}": self.unbeatable[side] for side in SIDES},
            "mistakes": self.mistakes["board"].nunique(),
            "slow_wins": self.slow_wins["board"].nunique(),
            "faults": len(self.faults),
            "sampled": self.sampled,
            "first_fault": "".join(
                f"{f} {p}" for f, p in zip(first["function"], first["problem"], strict=True)
            ),
        }


def conclude(findings: Findings) -> Audit:
    rules, chances = findings.rules, {board: findings.chances(board) for board in findings.moves}
    unbeatable, losing, verdict, against_random, best, reachable = {}, {}, {}, {}, {}, set[Board]()
    for side in SIDES:
        routes = _own_play(rules, side, chances)
        own = [board for board in routes if board.turn == side and not board.outcome]
        stuck = [board for board in own if board in findings.failed or board not in chances]
        lost = (moves for b, moves in routes.items() if b.outcome not in (None, "draw", side))
        losing[side] = next(lost, None)
        unbeatable[side] = losing[side] is None and not stuck
        verdict[side] = _verdict(findings, losing[side], stuck)
        reachable.update(own)

        def against(player: Any, side: str = side) -> dict[str, Chance]:
            x, o = (player, players.random) if side == "X" else (players.random, player)
            return odds(x, o, rules=rules)

        against_random[side] = None if stuck else against(lambda board: chances[board])
        best[side] = against(best_response(players.random, side, rules=rules))[side]

    notes = [
        f"Note: {name} prints, first on '{board}'." for name, board in findings.printing.items()
    ]
    if findings.function == "minimax" and not all(unbeatable.values()):
        notes.append("Moves are shown as cells: 3 * row + col.")
    if findings.random:
        counts = [len(samples) for samples in findings.moves.values()]
        notes.append(
            f"It answers at random, so this report rests on samples: {min(counts)} to "
            f"{max(counts)} answers a position ({SAMPLES} or more where time allowed)."
        )
    return Audit(
        findings.name,
        rules,
        unbeatable,
        losing,
        *_mistakes_and_slow_wins(rules, chances, reachable),
        _faults(findings),
        against_random,
        best,
        findings.random,
        verdict,
        findings.notes + notes,
    )


def _own_play(
    rules: Rules, side: str, chances: dict[Board, dict[int, Chance]]
) -> dict[Board, tuple[int, ...]]:
    """Each position that some opponent can lead the player into, shortest games first."""
    routes: dict[Board, tuple[int, ...]] = {Board(rules=rules): ()}
    waiting = deque(routes)
    while waiting:
        board = waiting.popleft()
        for cell in chances.get(board, ()) if board.turn == side else board.legal_moves:
            if (after := board.play(cell)) not in routes:
                routes[after] = (*routes[board], cell)
                waiting.append(after)
    return routes


def _verdict(findings: Findings, losing_game: tuple[int, ...] | None, stuck: list[Board]) -> str:
    if losing_game:
        return f"beatable. Its shortest losing game is {' '.join(map(str, losing_game))}."
    if failures := [board for board in stuck if board in findings.failed]:
        return f"not unbeatable. Its own play reaches '{failures[0]}', where it fails to move."
    if stuck:
        return "not shown to be unbeatable: a fault kept the audit from asking it everywhere."
    if findings.random:
        return "unbeaten, but it answers at random, so this rests on samples and is no proof."
    return "unbeatable, against every possible opponent."


def _mistakes_and_slow_wins(
    rules: Rules, chances: dict[Board, dict[int, Chance]], reachable: set[Board]
) -> tuple[pd.DataFrame, pd.DataFrame]:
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
    return (
        pd.DataFrame(mistakes, columns=_MISTAKES).astype({"reachable": bool}),
        pd.DataFrame(slow_wins, columns=_SLOW_WINS).astype({"reachable": bool}),
    )


def _faults(findings: Findings) -> pd.DataFrame:
    rows = []
    for (function, problem), details in findings.problems.items():
        smallest = min(details, key=lambda board: (board.ply, str(board)))
        rows.append((function, problem, str(smallest), details[smallest], len(details)))
    return pd.DataFrame(rows, columns=_FAULTS)
