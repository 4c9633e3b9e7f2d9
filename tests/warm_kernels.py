"""Starts each kernel as a copy of a process that has imported the libraries, and nothing of ttt.

Importing them takes longer than most notebooks do to run. The browser tests start cold kernels.
"""

import atexit
import gc
import multiprocessing
import os
from pathlib import Path
from threading import Thread

LIBRARIES = ["ipykernel.kernelapp", "ipykernel.debugger", "pyarrow.parquet", "seaborn"]


class WarmKernel:
    """Takes the place of jupyter_client's `launch_kernel`, and of the Popen which that returns."""

    stdin = stdout = stderr = None

    def __init__(self, command, *, cwd=None, env, **_):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(LIBRARIES)
        options = command[command.index("-f") :]
        hearing, telling = context.Pipe(duplex=False)
        self.process = context.Process(
            target=serve, args=(options, cwd or Path.cwd(), env, telling)
        )
        self.process.start()
        atexit.register(self.kill)  # or after Ctrl-C, multiprocessing would wait for it
        telling.close()
        self.pid = hearing.recv()

    def poll(self):
        return self.process.exitcode

    def wait(self):
        self.process.join()
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)

    def kill(self):
        self.process.kill()


def serve(options, folder, environment, telling):
    from ipykernel.kernelapp import launch_new_instance

    os.setsid()  # before Jupyter learns of it, since Jupyter signals a kernel's whole group
    telling.send(os.getpid())
    gc.freeze()  # or each collection would copy the pages that hold the libraries
    gc.set_threshold(100_000)  # as in `ttt.cli`
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    Thread(target=end_with_the_tests, daemon=True).start()
    launch_new_instance(options)


def end_with_the_tests():
    multiprocessing.parent_process().join()
    os._exit(1)
