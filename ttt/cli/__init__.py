"""The command line. Only a command imports anything heavy, so `ttt --help` is immediate."""

import os
import sys
import warnings
from collections.abc import Sequence
from io import TextIOWrapper

from ttt.cli.grammar import parser

__all__ = ["main", "parser"]


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words[:1] == ["solve"]:  # a board such as --X-O---- is not a flag
        words = [
            w.replace("-", ".") if len(w) > 2 and set(w.upper()) <= set("XO-_./ ") else w
            for w in words
        ]
    options = vars(parser().parse_args(words))
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal is UTF-8

    from ttt.cli import commands

    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            status: int = getattr(commands, options.pop("command"))(**options) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # as in `ttt figures --list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, OSError) as error:
        print(f"ttt: {commands.explain(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _show_warning(message: object, *_: object, **__: object) -> None:
    print(f"ttt: {message}", file=sys.stderr)
