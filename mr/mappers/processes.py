"""Runs Python code on several cores, which the mapper's threads cannot do."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from mr.errors import BibmillError
from mr.resources import cores

Result = TypeVar("Result")
_INTERPRETER = threading.Lock()


def on_a_free_core(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function here, or in a worker process if another thread is doing so. So a small load starts none."""
    if _INTERPRETER.acquire(blocking=False):
        try:
            return function(*arguments)
        finally:
            _INTERPRETER.release()
    import loky

    silence_cleanup()
    pool = loky.get_reusable_executor(max(cores() - 1, 1), initializer=end_with_parent, initargs=(os.getpid(),))
    try:
        return pool.submit(function, *arguments).result()
    except loky.BrokenProcessPool as error:  # an attempt that fails is repeated when its split is confirmed
        raise BibmillError("A worker process was killed, perhaps for lack of memory. Try --workers 1.") from error


def silence_cleanup() -> None:
    """After `kill -9` a helper process removes a pool's semaphores. It need not warn the user that it did."""
    if (option := "ignore:resource_tracker") not in sys.warnoptions:
        sys.warnoptions.append(option)  # which only child interpreters read


def end_with_parent(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive a parent that is killed."""
    import signal

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    gc.set_threshold(100_000)  # records are many small objects without cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # on Windows a virtual environment's launcher stands between them
        threading.Thread(target=watch, daemon=True).start()
