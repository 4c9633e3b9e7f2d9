"""What an audit asks, and in what order."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from ttt.auditing.conventions import conventions
from ttt.auditing.exercise import HELPERS
from ttt.auditing.failures import CRASHED, NO_FORM, TIMED_OUT, UNASKED, CannotCall
from ttt.auditing.findings import Findings
from ttt.auditing.fitting import Fitting
from ttt.auditing.probes import every_board
from ttt.auditing.runner import Runner
from ttt.auditing.subject import ONCE, Answer, Asking, Question
from ttt.board import Board
from ttt.display.progress import progress
from ttt.players.dice import Patience

_HELPER_TIME_LIMIT = 5  # nothing but the player has any thinking to do
# Questions travel in batches, which are small enough to keep every core busy.
_BATCHES_A_CORE = 8
_LARGEST_BATCH = 100
# Hangs and crashes are slow to find, so a function is dropped after this many.
_DROPPED_AFTER = {TIMED_OUT: 2, CRASHED: 10}
# How often to ask on one position, and for how many seconds at most
_FIRST_TIME = Asking(usual=Patience(1), if_random=Patience(3, 0.005))
_AGAIN = Asking(usual=Patience(2, 0.002), if_random=Patience(20, 0.02))
_AGAIN_IN_THE_OPENING = Asking(usual=Patience(30, 0.3), if_random=Patience(200, 0.6))
_SAMPLING = Asking(usual=Patience(50, 0.2), if_random=Patience(50, 0.2))
_NO_ARGUMENTS = "It takes no arguments. If it keeps its board in a global, name that with --board."
_ODD_ARGUMENTS = "It needs arguments that are none of the usual ones."


class Examination:
    """There is a runner for each core. Making it loads the program."""

    def __init__(self, findings: Findings, runners: list[Runner]) -> None:
        self.findings = findings
        self.runners = runners
        self.program = findings.program
        self.contents = findings.contents = runners[0].start()
        self.stalls = Counter[tuple[str, str]]()
        self.helper_time_limit = min(self.program.time_limit, _HELPER_TIME_LIMIT)
        self.boards = every_board(self.program.rules)
        self.going = [board for board in self.boards if not board.outcome]

    def run_the_exercise(self) -> None:
        """Each function is asked where the exercise defines it, or its runner calls it."""
        over = [board for board in self.boards if board.outcome]
        domains = dict.fromkeys(HELPERS, self.boards)
        domains |= {"initial_state": self.boards[:1], "actions": self.going, "result": self.going}
        domains |= {"utility": over, "minimax": over}
        for name, boards in domains.items():
            if name in self.contents.missing:
                self.findings.note(name, "is missing", "the file lacks it")
                continue
            if name == "minimax":
                self.ask_the_player()
            self.ask(name, boards)

    def fit(self, takes: str | None) -> None:
        arities = self.contents.arities
        if takes == "board" and 1 in arities:
            return
        ways = conventions(takes, arities, self.program.board, self.contents.blanks)
        if not ways:
            raise CannotCall(NO_FORM, _NO_ARGUMENTS if arities == [0] else _ODD_ARGUMENTS)
        fitting = Fitting(self.runners[0], self.findings.sides, self.helper_time_limit)
        way, sides = fitting.find(ways, self.contents.blanks)
        self.findings.note_the_fit(way, sides)
        self.runners[0].begin_afresh()  # wrong forms may have left wrong things in its caches

    def ask_the_player(self) -> None:
        findings = self.findings
        # Its own games come first, so that a hang elsewhere cannot hide the verdict.
        self.ask_in_own_play(_FIRST_TIME, _FIRST_TIME)

        # A proof needs the same answers from new processes. Many players roll dice only to open.
        for runner in self.runners:
            runner.begin_afresh()
        asked = self.ask_in_own_play(_AGAIN_IN_THE_OPENING, _AGAIN)

        # A pass needs every other position too.
        rest = [b for b in reversed(self.going) if b not in asked and b.turn in findings.sides]
        self.ask("move", rest, _FIRST_TIME)

        # Random answers are sampled. With no dice in sight, any position may hide one.
        if varied := findings.varied():
            unsure = findings.rolled if varied <= findings.rolled else findings.moves
            self.ask("move", [board for board in self.going if board in unsure], _SAMPLING)

    def ask_in_own_play(self, opening: Asking, later: Asking) -> set[Board]:
        """Ask wherever an opponent can lead it, a move at a time, and give those positions."""
        findings = self.findings
        boards = [board for board in self.going if board.ply <= 1 and board.turn in findings.sides]
        asked = set[Board]()
        while boards:
            asking = later if asked else opening
            self.ask("move", [board for board in boards if board not in findings.failed], asking)
            asked.update(boards)
            moved = [board.play(cell) for board in boards for cell in findings.chances(board)]
            reached = {board.play(cell) for board in moved for cell in board.legal_moves}
            boards = [board for board in self.going if board in reached]
        return asked

    def ask(self, kind: str, boards: list[Board], asking: Asking = ONCE) -> None:
        name = self.program.function if kind == "move" else kind
        seconds = self.program.time_limit if kind == "move" else self.helper_time_limit
        idle = [*self.runners]  # as many as there are threads, so one is always free

        def put(batch: list[Board]) -> list[Answer]:
            questions = [Question(kind, board, self.findings.convention, asking) for board in batch]
            runner = idle.pop()
            answers = list[Answer]()
            while len(answers) < len(batch) and not self.is_dropped(name):
                answers += runner.ask(questions[len(answers) :], seconds)
                self.stalls.update((name, problem) for problem in answers[-1].problems)
            idle.append(runner)
            unasked = Answer({UNASKED: "it had hung or crashed too often"}, failed=False)
            return answers + [unasked] * (len(batch) - len(answers))

        size = min(len(boards) // (_BATCHES_A_CORE * len(self.runners)) + 1, _LARGEST_BATCH)
        batches = [boards[start : start + size] for start in range(0, len(boards), size)]
        pool = ThreadPoolExecutor(len(self.runners))
        try:
            answers = chain.from_iterable(pool.map(put, batches))
            shown = progress(f"Asking {name}", "boards", answers, len(boards))
            for board, answer in zip(boards, shown, strict=True):
                self.findings.record(name, board, answer)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # an interrupt must not wait

    def is_dropped(self, function: str) -> bool:
        return any(self.stalls[function, kind] >= most for kind, most in _DROPPED_AFTER.items())
