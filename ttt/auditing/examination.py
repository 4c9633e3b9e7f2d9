"""What an audit asks, and in what order."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain

from ttt.auditing.contents import Contents
from ttt.auditing.conventions import Convention, conventions
from ttt.auditing.failures import CRASHED, TIMED_OUT, UNASKED
from ttt.auditing.findings import Findings
from ttt.auditing.fitting import CannotCall, Fitting
from ttt.auditing.runner import Runner
from ttt.auditing.subject import HELPERS, Answer, Question
from ttt.board import Board
from ttt.display.progress import progress
from ttt.engine.graph import UNFOLDED, graph_from
from ttt.players.dice import Patience

HELPER_TIME_LIMIT = 5  # nothing but the player has any thinking to do
# Hangs and crashes are slow to find, so a function is dropped after this many.
_GIVE_UP_AFTER = {TIMED_OUT: 2, CRASHED: 10}
# How often to ask on a position: as a rule, and once dice are seen to roll there
_FIRST_TIME = Patience(), Patience(3, 0.005)
_AGAIN = Patience(2, 0.002), Patience(20, 0.02)
_AGAIN_IN_THE_OPENING = Patience(30, 0.3), Patience(200, 0.6)  # where many players roll theirs
_SAMPLING = Patience(50, 0.2), Patience(50, 0.2)
_NO_ARGUMENTS = "It takes no arguments. If it keeps its board in a global, name that with --board."
_ODD_ARGUMENTS = "It needs arguments that are none of the usual ones."


@dataclass
class Examination:
    findings: Findings
    runners: Sequence[Runner]
    time_limit: float
    convention: Convention | None = None
    stalls: Counter[tuple[str, str]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        rules = self.findings.rules
        keys = graph_from(Board(rules=rules), UNFOLDED).keys.tolist()
        self.boards = [Board.from_key(key, rules) for key in keys]
        self.going = [board for board in self.boards if not board.outcome]
        self.over = [board for board in self.boards if board.outcome]

    def run_the_exercise(self, is_function: dict[str, bool]) -> None:
        boards = self.boards
        findings = self.findings
        # Where the exercise defines each function, or its runner calls it.
        domains = dict.fromkeys(HELPERS, boards) | {"initial_state": boards[:1]}
        domains |= {"utility": self.over, "actions": self.going, "result": self.going}
        total = sum(map(len, domains.values())) + len(boards)
        with progress(f"Auditing {findings.name}", "answers", total=total) as self.bar:
            for name in [*HELPERS, findings.function]:
                if not is_function.get(name):
                    findings.record(name, boards[0], Answer({"is missing": "the file lacks it"}))
                elif name in HELPERS:
                    self.ask(name, domains[name])
                else:
                    self.ask_player()
                    self.ask("move", self.over)

    def run_a_player(self, contents: Contents, takes: str | None, shared: str | None) -> None:
        findings = self.findings
        findings.changes = contents.changes
        self.convention = Convention()
        if takes != "board" or 1 not in (contents.arities or ()):
            try:
                self.fit(contents, takes, shared)
            except CannotCall as error:
                findings.obstacle = error.obstacle
                findings.notes += error.examples
                findings.call = contents.call if error.obstacle.reason == "no form fits" else ""
                return
        with progress(f"Auditing {findings.name}", "answers", total=len(self.going)) as self.bar:
            self.ask_player()

    def fit(self, contents: Contents, takes: str | None, shared: str | None) -> None:
        findings = self.findings
        ways = list(conventions(takes, contents.arities or [], shared, contents.blanks))
        if not ways:
            raise CannotCall(_NO_ARGUMENTS if contents.arities == [0] else _ODD_ARGUMENTS)
        side = findings.sides[0] if len(findings.sides) == 1 else None
        seconds = min(self.time_limit, HELPER_TIME_LIMIT)
        fitting = Fitting(self.runners[0], findings.rules, side, seconds)
        self.convention, sides = fitting.find(ways, contents.blanks)
        findings.note_the_fit(self.convention, sides)
        self.runners[0].begin_afresh()  # wrong forms may have left wrong things in its caches

    def ask_player(self) -> None:
        """Its own games come first, so that a hang elsewhere cannot hide the verdict."""
        findings = self.findings
        asked = self.ask_in_own_play(_FIRST_TIME, _FIRST_TIME)
        rest = [b for b in reversed(self.going) if b not in asked and b.turn in findings.sides]
        self.ask("move", rest, _FIRST_TIME)
        for runner in self.runners:
            runner.begin_afresh()
        self.bar.reset(len(asked))
        self.ask_in_own_play(_AGAIN_IN_THE_OPENING, _AGAIN)
        varied = findings.varied()
        if varied:
            # If it changes an answer with no dice in sight, any position may hide the same.
            unsure = findings.rolled if varied <= findings.rolled else findings.moves
            self.bar.reset(len(unsure))
            self.ask("move", [board for board in self.going if board in unsure], _SAMPLING)

    def ask_in_own_play(self, opening: Sequence[Patience], later: Sequence[Patience]) -> set[Board]:
        """Ask wherever an opponent can lead it, and give those positions."""
        findings = self.findings
        empty = self.going[0]
        starts = [empty, *map(empty.play, empty.legal_moves)]
        reached = [board for board in starts if board.turn in findings.sides]
        asked = set[Board]()
        patience = opening
        while True:
            going = [board for board in dict.fromkeys(reached) if not board.outcome]
            fresh = [board for board in going if board not in asked]
            if not fresh:
                return asked
            asked.update(fresh)
            self.ask("move", [board for board in fresh if board not in findings.failed], patience)
            after_its_move = [
                board.play(cell) for board in fresh for cell in findings.chances(board)
            ]
            reached = [board.play(cell) for board in after_its_move for cell in board.legal_moves]
            patience = later

    def ask(self, function: str, boards: list[Board], patience: Sequence[Patience] = ()) -> None:
        name = self.findings.function if function == "move" else function
        seconds = self.time_limit if function == "move" else min(self.time_limit, HELPER_TIME_LIMIT)
        idle = [*self.runners]  # as many as there are threads, so one is always free

        def put(chunk: list[Board]) -> list[Answer]:
            questions = [Question(function, board, self.convention, *patience) for board in chunk]
            runner = idle.pop()
            answers = list[Answer]()
            while len(answers) < len(chunk) and not self.has_given_up(name):
                answers += runner.ask(questions[len(answers) :], seconds)
                self.stalls.update((name, problem) for problem in answers[-1].problems)
            idle.append(runner)
            unasked = Answer({UNASKED: "it had hung or crashed too often"})
            return answers + [unasked] * (len(chunk) - len(answers))

        # Questions travel in chunks, which are small enough to keep every core busy.
        size = min(len(boards) // (8 * len(self.runners)) + 1, 100)
        chunks = [boards[start : start + size] for start in range(0, len(boards), size)]
        pool = ThreadPoolExecutor(len(self.runners))
        try:
            answers = chain.from_iterable(pool.map(put, chunks))
            for board, answer in zip(boards, answers, strict=True):
                self.findings.record(name, board, answer)
                self.bar.update()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # an interrupt must not wait

    def has_given_up(self, function: str) -> bool:
        return any(self.stalls[function, kind] >= most for kind, most in _GIVE_UP_AFTER.items())
