"""An audit speaks only of the program that it ran, and leaves the caller's process alone."""

import json
import os
import random
import subprocess
import threading
from pathlib import Path

import pytest
from exhibits import notebook
from sweeps import sampled

import ttt
from ttt.cli import main
from ttt.figures import refreshing

RULES = "1x3k2"  # X wins only from the middle
PLAYER = """
LEVEL = "hard"
ORDER = [1, 0, 2]
class Bot:
    def __init__(self, first=1):
        self.first = first
    def weaken(self):
        self.first = 0
    def move(self, board):
        return self.first if not board.ply else reply(board)
def reply(board):
    return next(cell for cell in ORDER if cell in board.legal_moves) if LEVEL == "hard" else 0
bot = Bot()
"""
MAIN = 'if __name__ == "__main__":\n    '


def audit(source, function="reply", **options):
    Path("bot.py").write_text(source, "utf-8")
    return ttt.audit("bot.py", function=function, **{"rules": RULES, "side": "X"} | options)


CHANGES = {
    "assigned": (f"{MAIN}LEVEL = 'easy'", "reply", "LEVEL"),
    "in a function": (
        f"def main():\n    global LEVEL\n    LEVEL = 1\n{MAIN}main()",
        "reply",
        "LEVEL",
    ),
    "by a method": (f"{MAIN}ORDER.reverse()", "reply", "ORDER"),
    "as an argument": (
        f"def spoil(cells):\n    cells[0] = 0\n{MAIN}spoil(ORDER)",
        "reply",
        "ORDER",
    ),
    "by a new name": (f"{MAIN}cells = ORDER\n    cells.reverse()", "reply", "ORDER"),
    "by an old name": (f"cells = ORDER\n{MAIN}cells.reverse()", "reply", "ORDER"),
    "in a loop": (
        f"def main():\n    for each in [ORDER]:\n        each[0] = 0\n{MAIN}main()",
        "reply",
        "ORDER",
    ),
    "handed out": (f"def order(): return ORDER\n{MAIN}order().reverse()", "reply", "ORDER"),
    "held by an object": (
        f"class Box:\n    def __init__(self, cells): self.cells = cells\nbox = Box(cells=ORDER)\n"
        f"{MAIN}box.cells.reverse()",
        "reply",
        "ORDER",
    ),
    "as a window opens": (
        f"class Window:\n    def __init__(self): bot.first = 0\n{MAIN}Window()",
        "bot.move",
        "first",
    ),
    "by its dict": (f"{MAIN}vars(bot).update(first=0)", "bot.move", "bot"),
    "an attribute": (f"{MAIN}bot.weaken()", "bot.move", "first"),
    "tidied by the player": (
        "def tidy(board):\n    global LEVEL\n    LEVEL = LEVEL.lower()\n    return reply(board)\n"
        f"{MAIN}LEVEL = input()",
        "tidy",
        "LEVEL",
    ),
    "redefined": (f"{MAIN}def reply(board): return 0", "reply", "reply"),
    "asked for": ("LEVEL = input('Level? ')", "reply", "LEVEL"),
    "after a game": ("name = input()\nif name:\n    LEVEL = 'easy'", "reply", "LEVEL"),
}


@pytest.mark.parametrize("change", sampled(CHANGES, every=3))
def test_no_proof_where_skipped_code_changes_what_the_player_reads(change):
    ending, function, name = CHANGES[change]
    report = audit(PLAYER + ending, function)
    assert (report.passed, report.proved["X"], report.unbeatable["X"]) == (False, False, None)
    assert (report.called, report.reason) == (True, "skipped code")
    assert f"sets or changes `{name}`" in report.verdict["X"]
    assert "Move that to the top level" in report.verdict["X"]
    assert "unbeatable" not in str(report) and "failed" not in str(report)


@pytest.mark.parametrize("line", sampled(["exec('LEVEL = 1')", "globals()['LEVEL'] = 1"], every=2))
def test_no_proof_where_skipped_code_could_change_anything(line):
    report = audit(PLAYER + MAIN + line)
    assert (report.passed, report.proved["X"], report.reason) == (False, False, "skipped code")


WITH_DEFAULTS = """
def choose(board, first=1, *, loud=False):
    return Bot(first).move(board)
"""


@pytest.mark.parametrize(
    ("line", "function", "said"),
    [
        ("Bot(first=0)", "Bot.move", "`Bot(first=0)`"),
        ("def main(): bot = Bot(0)\n    main()", "bot.move", "`Bot(0)`"),
        ("choose(board, 0)", "choose", "`first`"),
        ("choose(board, loud=True)", "choose", "`loud`"),
    ],
)
def test_no_proof_where_the_game_gives_the_player_other_settings(line, function, said):
    report = audit(PLAYER + WITH_DEFAULTS + MAIN + line, function, takes="board")
    assert (report.passed, report.proved["X"], report.reason) == (False, False, "skipped code")
    assert said in report.verdict["X"]


def test_arguments_that_the_audit_gives_too_take_nothing_from_a_proof():
    source = f"""
def choose(cells, mark=None, first=1):
    return next(cell for cell in (first, 0, 2) if cells[cell] == " " and mark.isalpha())
{MAIN}choose(cells, turn, first=1)"""
    assert audit(source, "choose").proved["X"]


def test_a_player_may_look_whether_the_game_is_over():
    source = f"""{PLAYER}
over = False
def guarded(board):
    if over or not len(board.legal_moves):
        return
    return reply(board)
{MAIN}over = True"""
    assert audit(source, "guarded").proved["X"]


def test_a_loss_or_a_refusal_names_the_change_that_was_skipped():
    untrained = audit(f"{PLAYER}ORDER.sort()\n{MAIN}ORDER.reverse()", side="O")
    assert untrained.unbeatable["O"] is False and "changes `ORDER`" in untrained.verdict["O"]
    unset = audit("first = int(input())\ndef reply(board): return first")
    assert not unset.called and "changes `first`" in unset.notes[0]
    assert "adapter" not in str(unset)


def test_a_change_to_a_neighbour_counts_too():
    Path("engine.py").write_text(f"{PLAYER}\ndef relax():\n    ORDER.sort()")
    source = f"import engine\ndef reply(board): return engine.reply(board)\n{MAIN}"
    said = "At line 4, code that was not run"
    assert f"{said} sets or changes `LEVEL`" in str(audit(source + "engine.LEVEL = 1"))
    report = audit(source + "engine.relax()")
    assert f"{said} leads to `relax`, and that sets or changes `ORDER`" in str(report)


A_GAME = f"""
import time
class Table:
    def __init__(self, bot):
        self.bot, self.cells = bot, [" "] * 3
        self.first = "the human"
    def show(self, cells, order):
        cells[order[0]] = "X"
    def play(self):
        LEVEL = input("Your level? ")
        self.cells[self.bot.move(self.cells)] = LEVEL.upper()
{MAIN}board = cell = count = first = 0
    print(ORDER.index(1), LEVEL.title(), [ORDER for ORDER in "ab"], reply(board))
    time.sleep(1)
    free = ORDER[:]
    free.remove(1)
    for level in ORDER:
        level += 1
    for button in next(iter(buttons(LEVEL))):
        button.pack()
    Table(Bot()).show([" "] * 3, ORDER)
    Table(Bot()).play()
"""


@pytest.mark.parametrize("function", ["reply", "bot.move", "Bot.move"])
def test_a_main_block_that_only_starts_a_game_takes_nothing_from_a_proof(function):
    report = audit(PLAYER + A_GAME, function)
    assert report.passed and report.proved["X"]


EXERCISE = "def initial_state(): pass\ndef minimax(board): return xrange(3)\n"


@pytest.mark.parametrize(
    ("source", "flags", "reason", "advice"),
    [
        ("name = input()", [], "starts on import", '__name__ == "__main__"'),
        (
            "def main():\n    while True: pass\nmain()",
            ["--time-limit", "1"],
            "starts on import",
            "under",
        ),
        ("import no_such_library", ["--function", "f"], "missing library", "`no_such_library`"),
        ("def f(board):\n    import absent", ["--function", "f"], "missing library", "`absent`"),
        ("print 'hello'", [], "python 2", "(line 1). Convert it"),
        ("import Tkinter", ["--function", "f"], "python 2", "Convert it"),
        (EXERCISE, [], "python 2", "(line 2, in minimax)"),
        ("def minimax(:", [], "fails on import", "SyntaxError"),
        ("1 / 0", [], "fails on import", "division by zero (line 1)"),
    ],
)
def test_a_program_that_could_not_be_run_has_no_verdict(source, flags, reason, advice, capsys):
    Path("bot.py").write_text(source)
    assert main(["audit", "bot.py", *flags, "--out", "report.json"]) == 2
    heading, _, first, *_ = capsys.readouterr().out.splitlines()
    assert "could not call it" in heading and advice in first
    report = json.loads(Path("report.json").read_text())
    assert (report["called"], report["passed"], report["reason"]) == (False, False, reason)
    assert report["unbeatable"] == {"X": None, "O": None}


def test_a_programs_own_global_shows_its_blank_mark():
    source = """grid = {place: "·" for place in (1, 2, 3)}
def reply():
    grid[next(place for place in (2, 1, 3) if grid[place] == "·")] = "X"
"""
    assert audit(source, board="grid").proved["X"]


def test_an_error_in_a_notebook_names_its_cell_and_line():
    notebook("a = 1\nb = 2", "%matplotlib inline\ndef reply(board):\n    return 1 / 0", "input()")
    assert "(code cell 3, line 1)" in str(ttt.audit("mine/one.ipynb"))
    report = ttt.audit("mine/one.ipynb", function="reply", rules=RULES, takes="board")
    assert report.faults["detail"].item() == "division by zero (code cell 2, line 3, in reply)"


POOL = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
def worth(cell):
    return cell == 1
def reply(board):
    if board.ply:
        return board.legal_moves[0]
    with ProcessPoolExecutor(1, multiprocessing.get_context({method!r})) as pool:
        return list(pool.map(worth, range(3))).index(True)
"""


@pytest.mark.parametrize("method", sampled(["spawn", "fork", "forkserver"], every=2))
def test_a_player_may_use_a_pool_of_processes(method):
    report = audit(POOL.format(method=method) + "input()", takes="board")
    assert report.passed and report.unbeatable["X"]


FROM_A_NOTEBOOK = f"""\
import ttt, helper
from functools import cache

@cache
def value(board):
    if board.outcome:
        return {{"X": 1, "O": -1, "draw": 0}}[board.outcome]
    return (max if board.turn == "X" else min)(value(board.play(n)) for n in board.legal_moves)

class Model:
    def train(self):
        openings = map(ttt.Board(rules="{RULES}").play, range(3))
        self.table = {{board: value(board) for board in openings}}
    def __call__(self, board):
        return max(board.legal_moves, key=lambda n: self.table.get(board.play(n), 0))

model = Model()
model.train()
helper.ORDER.sort()
{POOL.format(method="spawn")}
def broken(board):
    return 1 / 0
options = dict(rules="{RULES}", side="X", takes="board")
print([ttt.audit(each, **options).passed for each in (model, reply, helper.reply)])
print(ttt.audit(broken, **options).faults["detail"].item())
"""


def test_what_a_notebook_has_made_or_changed_is_what_is_audited():
    notebook("1", FROM_A_NOTEBOOK)
    Path("mine/helper.py").write_text(PLAYER)
    [ran] = refreshing.executed([Path("mine/one.ipynb").resolve()])
    verdicts, detail = ran.cells[1].outputs[0].text.splitlines()
    assert verdicts == "[True, True, False]"
    line = FROM_A_NOTEBOOK.splitlines().index("    return 1 / 0") + 1
    assert detail == f"division by zero (cell In[2], line {line}, in broken)"


def test_what_cannot_be_sent_gets_a_clear_error():
    lock = threading.Lock()
    with pytest.raises(ValueError, match=r"cannot be sent to the process .*lock"):
        ttt.audit(lambda board: lock and board.legal_moves[0])


def test_the_player_runs_elsewhere():
    here, calls = os.getpid(), []

    def player(board):
        calls.append(board)
        assert os.getpid() != here
        return 1 if not board.ply else board.legal_moves[0]

    assert ttt.audit(player, rules=RULES, side="X").passed
    assert calls == []


def test_odds_patch_nothing():
    def sources():
        return os.urandom, random.Random.seed, subprocess.Popen.__init__

    before, seen = sources(), set()
    ttt.odds(lambda board: seen.add(sources()) or board.legal_moves[0], "random", rules=RULES)
    assert seen == {before}
