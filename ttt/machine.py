"""The computer that this runs on: how many cores it lends us, and what to call it."""

import os
import platform
from contextlib import suppress
from pathlib import Path

# Only some systems say which cores a process may use.
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def description() -> str:
    """For the record of a timing."""
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):  # only Linux keeps the model's name here
        details = Path("/proc/cpuinfo").read_text(encoding="utf-8")
        processor = details.split("model name")[1].splitlines()[0].strip(" \t:")
    python = platform.python_version()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {python}"
