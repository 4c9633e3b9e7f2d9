"""Describes the public interface. `python tests/released.py` prints it, to record a release."""

import inspect
import json
import sys
from importlib import import_module

import pandas as pd

import ttt
from ttt.cli import parser
from ttt.figures.labelled import labelled_cells

MODULES = ["ttt", "ttt.cs50", "ttt.figures", "ttt.players", "ttt.plots", "ttt.search"]
MODULES += ["ttt.widgets"]


def parameters(function):
    """[name, kind] for each parameter, and then its default if it has one."""
    return [
        [each.name, each.kind.name, *([] if each.default is each.empty else [repr(each.default)])]
        for each in inspect.signature(function).parameters.values()
    ]


def public_names():
    return {
        f"{module}.{name}": getattr(import_module(module), name)
        for module in MODULES
        for name in import_module(module).__all__
    }


def results():
    """One of each kind of thing that the public functions return."""
    log = pd.DataFrame({"moves": ["0 1 3 2 6", "4 4"], "winner": ["O", "X"]})
    return {
        "Board": ttt.Board(),
        "Rules": ttt.Rules(),
        "solve": ttt.solve(),
        "minimax": ttt.search.minimax([1, 2]),
        "Step": ttt.search.minimax([1, 2], trace=True).trace[0],
        "read_games": ttt.read_games(log),
        "read_boards": ttt.read_boards(pd.DataFrame({"board": ["X...O...."]})),
        "review": ttt.review(log, result="winner"),
        "audit": ttt.audit(ttt.players.random, rules="2x2k2"),
        "explore": ttt.explore(),
        "play": ttt.play(),
    }


def members(thing):
    names = [name for name in dir(thing) if not name.startswith("_")]
    if hasattr(thing, "act"):  # most of a widget is inherited or serves its template
        return [n for n in names if n in ("act", "board", "moves", "games", "figure", "save")]
    return names


def signatures(things):
    functions = {
        name: each
        for name, each in public_names().items()
        if callable(each) and not (inspect.isclass(each) and issubclass(each, Exception))
    }
    for kind, thing in things.items():
        methods = {f"{kind}.{name}": getattr(thing, name) for name in members(thing)}
        functions |= {name: each for name, each in methods.items() if inspect.ismethod(each)}
    return {name: parameters(each) for name, each in functions.items()}


def columns(things):
    games = ttt.generate_games(start=[4, 0])
    tables = {
        "games": games,
        "positions": ttt.generate_positions(),
        "simulate": ttt.simulate("random", "random", 5),
        "two players": ttt.generate_games(start=[4, 0], x="perfect"),
        "with_chances": ttt.with_chances(games),
        "list_moves": ttt.list_moves(games),
        "self_play": ttt.self_play(start="XXOO.XO.."),
        "accuracy": things["review"].accuracy().reset_index(),
        "census": ttt.census().reset_index(),
        "by_ply": ttt.by_ply().reset_index(),
    }
    for summary in (ttt.by_outcome, ttt.by_first_move, ttt.by_length, ttt.by_winning_line):
        tables[summary.__name__] = summary(games).reset_index()
    for kind, thing in things.items():
        found = {f"{kind}.{name}": getattr(thing, name) for name in members(thing)}
        tables |= {name: each for name, each in found.items() if isinstance(each, pd.DataFrame)}
    return {name: table.dtypes.astype(str).to_dict() for name, table in tables.items()}


def commands():
    def described(action):
        choices = None if action.choices is None else list(action.choices)
        return {"nargs": action.nargs, "default": str(action.default), "choices": choices}

    [subparsers] = parser()._subparsers._group_actions
    return {
        name: {(each.option_strings or [each.dest])[-1]: described(each) for each in sub._actions}
        for name, sub in subparsers.choices.items()
    }


def home(name, thing):
    """The module that defines a public name."""
    module, _, short = name.rpartition(".")
    if inspect.ismodule(thing):
        return module
    sources = {key: each for key, each in sys.modules.items() if key.startswith("ttt.")}
    openings = (f"\ndef {short}(", f"\nclass {short}", f"\n{short} = ", f"\n{short}: ")
    return next(
        key
        for key, each in sources.items()
        if vars(each).get(short, ...) is thing
        and any(opening in inspect.getsource(each) for opening in openings)
    )


def interface():
    things = results()
    return {
        "members": {kind: members(thing) for kind, thing in things.items()},
        "signatures": signatures(things),
        "columns": columns(things),
        "commands": commands(),
        "figures": list(ttt.figures.titles()),
        "labels": {cell.label: cell.notebook.name for cell in labelled_cells().values()},
        "players": list(ttt.players.BUILT_IN),
    }


if __name__ == "__main__":
    homes = {name: home(name, thing) for name, thing in public_names().items()}
    print(json.dumps({"homes": homes} | interface(), indent=1))
