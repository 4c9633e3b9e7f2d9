"""Where files live, and how they are written: whole or not at all, never over someone else's."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

PathLike = str | os.PathLike[str]
PACKAGE = Path(__file__).resolve().parents[1]
IS_INSTALLED = (PACKAGE / "notebooks").is_dir()  # a checkout keeps them beside the package
SHIPPED = PACKAGE if IS_INSTALLED else PACKAGE.parent  # where the notebooks and the manual are
LEDGER = ".ttt-written"


def data_folder() -> Path:
    """TTT_DATA if set, else the checkout's data/, else the user's cache folder."""
    if chosen := os.environ.get("TTT_DATA"):
        return Path(chosen).expanduser()
    return user_cache_path("ttt", appauthor=False) if IS_INSTALLED else PACKAGE.parent / "data"


def write_atomically(path: Path, content: bytes) -> None:
    """Write beside `path` and rename, so a reader sees the old file or the new one."""
    path = path.resolve()  # write through a link, not over it
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, not a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_outputs(
    contents: Mapping[Path, bytes], force: bool, outdated: Iterable[Path] = ()
) -> list[Path]:
    """Write all the files or none, and never over a file that ttt did not write.

    A CSV has no room for a signature, so each folder keeps a ledger of checksums. An export
    that has been edited no longer matches it, and is thus protected too. `outdated` files are
    removed, if they are as ttt wrote them.
    """
    old = {path: path.read_bytes() for path in contents if path.is_file()}
    changed = [path for path in contents if old.get(path) != contents[path]]
    for path in changed:
        if path.parent.is_file():
            raise NotADirectoryError(f"{path.parent} is a file, not a folder")
        if path in old and not force and not is_in_ledger(path, old[path]):
            raise not_ours(path)
    for path, content in contents.items():
        if not is_in_ledger(path, content):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.with_name(LEDGER).open("ab") as ledger:
                ledger.write(_checksum(content))
    with ExitStack() as undo:
        for path in changed:
            try:
                write_atomically(path, contents[path])
            except PermissionError as error:
                advice = "If a program has it open, close it. No file was changed"
                raise PermissionError(
                    error.errno, f"{error.strerror}. {advice}", str(path)
                ) from None
            if path in old:
                undo.callback(write_atomically, path, old[path])
            else:
                undo.callback(path.unlink)
        undo.pop_all()
    for path in set(outdated) - set(contents):
        if is_ours(path):
            path.unlink()
    return list(contents)


def is_ours(path: Path) -> bool:
    """Whether there is such a file, and it is as ttt wrote it."""
    return path.is_file() and is_in_ledger(path, path.read_bytes())


def not_ours(path: Path) -> FileExistsError:
    return FileExistsError(
        f"{path} exists and is not as this version of ttt wrote it. "
        "Choose another place, or replace it with --force (force=True in Python)."
    )


def _checksum(content: bytes) -> bytes:
    return sha256(content).hexdigest().encode() + b"\n"


def is_in_ledger(path: Path, content: bytes) -> bool:
    ledger = path.with_name(LEDGER)
    return ledger.is_file() and _checksum(content) in ledger.read_bytes()
