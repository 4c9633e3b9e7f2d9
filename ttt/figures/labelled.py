"""Finds the labelled cells of some notebooks, and the cells that each needs. It runs nothing."""

import ast
import dis
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from types import CodeType
from typing import NamedTuple

import yaml

from ttt.output.notebooks import heading_of, notebook_paths, read_notebook, statements

_OPTIONS = re.compile(r"(?m)(?:^[ \t]*# ?\|.*\n?)+")
_LABEL = re.compile(r"""(?m)^label:\s*["']?((?:fig|tbl)-.*?)["']?(?:\s+#.*|\s*)$""")
# The calls that give a figure its title. Where a cell has several, the first here counts.
_TITLE_CALLS = ("finding", "title", "suptitle", "set_title", "set")
_ANY_NAME = "*"  # what `from module import *` assigns, and what every cell is taken to read
_BINDINGS = (ast.Assign, ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


class Code(NamedTuple):
    number: int  # among its notebook's code cells, from 1
    source: str
    tags: frozenset[str]

    def is_set_up(self) -> bool:
        return bool(self.tags & {"setup", "parameters"})


@dataclass(frozen=True)
class Cell:
    """A cell whose `label` starts with fig- or tbl-."""

    notebook: Path
    heading: str  # the notebook's
    label: str
    code: Code
    all_code: tuple[Code, ...]

    def __str__(self) -> str:
        return f"{self.label} in {self.notebook.name}"

    @property
    def is_table(self) -> bool:
        return self.label.startswith("tbl-")

    @property
    def caption(self) -> str:
        return caption_in(self.code.source)

    @property
    def title(self) -> str:
        """The title as the code spells it out. If the code works it out, the caption."""
        titles = {}
        for name, call in self._calls():
            named = [each.value for each in call.keywords if each.arg == "title"]
            match named if name == "set" else call.args:
                case [ast.Constant(value=str(text)), *_]:
                    titles[name] = " ".join(text.split())
        try:
            return next(filter(None, map(titles.get, _TITLE_CALLS)), "") or self.caption
        except ValueError:  # running the cell says what is wrong
            return ""

    @property
    def guards_its_finding(self) -> bool:
        """Whether it calls `ttt.plots.finding`, and so has a title fit for any games."""
        return any(name == "finding" for name, _ in self._calls())

    @cached_property
    def needs(self) -> list[Code]:
        """The cells to run first: the set-up, and those that assign a name that is used."""
        above, below = self.all_code[: self.code.number - 1], self.all_code[self.code.number :]
        # A set-up cell below it may supply a name, but never change one that is set above it.
        taken = set[str]().union(*map(_writes, above))
        early = [code for code in below if code.is_set_up() and not _writes(code) & taken]
        cells = [*above, *early, self.code]
        always = {n for n, code in enumerate(above) if code.is_set_up()} | {len(cells) - 1}
        return [cells[n] for n in sorted(needed([code.source for code in cells], always))[:-1]]

    @cached_property
    def takes_games(self) -> bool:
        """Whether it uses the parameter `games`, or something that is made of that."""
        made_of_games: set[str] = set()
        for code in self.needs:
            for each in effects(code.source):
                is_given = "parameters" in code.tags and sets_games(each.statement)
                if is_given or (each.reads | each.deferred) & made_of_games:
                    made_of_games |= each.writes
        own = effects(self.code.source)  # there are none if it is not valid, and running says why
        return not own or any((each.reads | each.deferred) & made_of_games for each in own)

    def _calls(self) -> Iterator[tuple[str, ast.Call]]:
        for node in (n for each in effects(self.code.source) for n in ast.walk(each.statement)):
            match node:
                case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
                    yield name, node


def labelled_cells(notebooks: Path | list[Path] | None = None) -> dict[str, Cell]:
    """By name: the label less its prefix, which a table keeps if a figure has the name."""
    found: dict[str, Cell] = {}
    paths = notebooks if isinstance(notebooks, list) else notebook_paths(notebooks)
    for cell in (cell for path in paths for cell in _cells_of(path, path.read_bytes())):
        if not re.fullmatch(r"\w+-\w[\w.-]*", cell.label):
            raise ValueError(f"{cell} cannot name a file: use letters, digits and hyphens")
        # Many disks do not tell capitals from small letters.
        if (first := found.setdefault(cell.label.lower(), cell)) is not cell:
            raise ValueError(f"a label is used twice: {first}, and {cell}")
    taken = {f"tbl-{key[4:]}" for key in (*found, "fig-index") if key.startswith("fig-")}
    return {cell.label[0 if key in taken else 4 :]: cell for key, cell in found.items()}


def caption_in(source: str) -> str:
    """That of a labelled cell; nothing for any other."""
    label, options = _label(source)
    try:
        given = yaml.load(options, yaml.BaseLoader) or {}
    except yaml.YAMLError:
        advice = "put a caption that has a colon in quotes"
        raise ValueError(f"its #| lines are not valid YAML; {advice}") from None
    return " ".join(str(given.get(f"{label[:3]}-cap", "")).split())


def sets_games(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id="games")]) | ast.AnnAssign(target=ast.Name("games")):
            return True
    return False


def _writes(code: Code) -> set[str]:
    return {name for each in effects(code.source) for name in each.writes}


@lru_cache(maxsize=32)  # each figure that is drawn looks through them all
def _cells_of(path: Path, _content: bytes) -> list[Cell]:
    """In a notebook with no `setup` tag, all the code above the first label is set-up."""
    notebook = read_notebook(path)
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    tags = [frozenset(cell.get("metadata", {}).get("tags", ())) for cell in cells]
    is_set_up, codes, labels = not any("setup" in each for each in tags), [], []
    for number, (cell, own) in enumerate(zip(cells, tags, strict=True), 1):
        label, _ = _label(cell["source"])
        is_set_up = is_set_up and not label
        codes.append(Code(number, cell["source"], own | {"setup"} if is_set_up else own))
        labels += [(label, codes[-1])] if label else []
    return [Cell(path, heading_of(notebook, path), *each, tuple(codes)) for each in labels]


def _label(source: str) -> tuple[str, str]:
    """The label, and the run of #| lines that holds it, as YAML."""
    blocks = (re.sub(r"(?m)^[ \t]*# ?\| ?", "", each) for each in _OPTIONS.findall(source))
    return next(((found[1], each) for each in blocks if (found := _LABEL.search(each))), ("", ""))


class Effect(NamedTuple):
    """What one statement does with a notebook's names."""

    statement: ast.stmt
    reads: set[str]
    deferred: set[str]  # read by the functions that it defines, whenever those are called
    writes: set[str]  # assigned to or into, if only in some branch
    replaces: set[str]  # assigned to for certain, so that their earlier values no longer matter


def needed(sources: Sequence[str], always: set[int]) -> set[int]:
    """The places of the cells to run, so that those in `always` see what Run All gives them."""
    every = [effect for source in sources for effect in effects(source) if effect.deferred]
    chosen, wanted = set(always), {_ANY_NAME}
    for place in reversed(range(len(sources))):
        if place in chosen or any(each.writes & wanted for each in effects(sources[place])):
            chosen.add(place)
            for effect in reversed(effects(sources[place])):
                wanted = wanted - effect.replaces | _with_deferred(effect.reads, every)
    return chosen


def _with_deferred(names: set[str], every: list[Effect]) -> set[str]:
    more = names.union(*(each.deferred for each in every if each.writes & names))
    return names if more == names else _with_deferred(more, every)


@lru_cache(maxsize=1024)
def effects(source: str) -> list[Effect]:
    """Nothing for a cell that is not valid Python: if it has to run, that says what is wrong."""
    try:
        return list(map(_effect, statements(source)))
    except SyntaxError:
        return []


def _effect(statement: ast.stmt) -> Effect:
    """Compiled code has the names in the order of their use, and none that is a function's own."""
    code = compile(ast.Module([statement], []), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    reads = set(re.findall(r"@(\w+)", ast.unparse(statement)))  # as in query("length == @n")
    stored = set[str]()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"):
            stored.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in stored:
            reads.add(step.argval)
    deferred = set(_globals_inside(code))
    reads |= set() if isinstance(statement, ast.FunctionDef) else deferred - stored
    replaces = stored if isinstance(statement, _BINDINGS) else set()
    return Effect(statement, reads, deferred, stored | set(_assigned_into(statement)), replaces)


def _globals_inside(code: CodeType) -> Iterator[str]:
    for inner in (each for each in code.co_consts if isinstance(each, CodeType)):
        steps = dis.get_instructions(inner)
        yield from (each.argval for each in steps if each.opname in ("LOAD_NAME", "LOAD_GLOBAL"))
        yield from _globals_inside(inner)


def _assigned_into(node: ast.AST, is_target: bool = False) -> Iterator[str]:
    """The `table` of `table.loc[0] = 1`, `del table["a"]` and `table.dropna(inplace=True)`."""
    match node:
        case ast.Name(id=name) if is_target:
            yield name
        case ast.Subscript(value, ctx=use) | ast.Attribute(value, ctx=use):
            yield from _assigned_into(value, is_target or not isinstance(use, ast.Load))
        case ast.Call(function, keywords=options):
            yield from _assigned_into(function, any(each.arg == "inplace" for each in options))
        case ast.ImportFrom("__future__") | ast.ImportFrom(names=[ast.alias("*")]):
            yield _ANY_NAME
        case _ if not isinstance(node, ast.FunctionDef):
            for child in ast.iter_child_nodes(node):
                yield from _assigned_into(child)
