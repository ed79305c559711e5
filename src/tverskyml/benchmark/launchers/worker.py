"""A process that runs tasks, and is replaced when a method kills it or runs out of time.

A process pool would not do. One death ends a whole pool without saying which method caused it,
no single call can be stopped, and a Dask worker may not start one.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tverskyml._util.errors import UserError
from tverskyml.benchmark.tasks import Entry, Failure, Outcome, Task

_ATTEMPTS = 3
_THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
# Before any import can print, the pipes move away from the standard streams.
_START = """\
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
requests, replies = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:] = sys.argv[2:]
from tverskyml.benchmark.launchers.serving import serve
serve(requests, replies, sys.argv[1])
"""


class Worker:
    """``makers`` are the pickled ways to make each method's estimator."""

    def __init__(self, makers: Mapping[str, bytes]) -> None:
        self._makers = makers
        self._process: subprocess.Popen[bytes] | None = None
        self._dataset: str | None = None
        self._closed = False
        self._starting = threading.Lock()

    def run(self, task: Task, folds: Callable[[], bytes]) -> Iterator[Outcome]:
        """An outcome for every entry, unless the worker is closed first.

        ``folds`` gives the task's pickled data, and is called only if the process lacks it.
        """
        deaths = dict.fromkeys(self._makers, 0)
        while task.entries and not self._closed:
            try:
                for outcome in self._attempt(task, folds):
                    task = _without(task, outcome)
                    yield outcome
            except (EOFError, OSError, pickle.UnpicklingError):
                stacks, entries = self._bury(), task.by_method()[0]
                deaths[entries[0].method] += 1
                if stacks or deaths[entries[0].method] == _ATTEMPTS:
                    failure = _timed_out(entries, task, stacks) if stacks else died(entries)
                    task = _without(task, failure)
                    yield failure

    def close(self) -> None:
        """End the process, and whatever it started. Any thread may call this."""
        with self._starting:
            self._closed = True
        self._bury()

    def _attempt(self, task: Task, folds: Callable[[], bytes]) -> Iterator[Outcome]:
        with self._starting:
            if self._closed:
                return
            process: Any = self._process or self._start()
        known, self._dataset = self._dataset == task.dataset, task.dataset
        pickle.dump((task, None if known else folds(), self._makers), process.stdin)
        process.stdin.flush()
        awaited = len(task.entries)
        while awaited:
            reply = pickle.load(process.stdout)
            if isinstance(reply, UserError):
                raise reply
            awaited -= len(reply.entries)
            yield reply

    def _start(self) -> subprocess.Popen[bytes]:
        with tempfile.NamedTemporaryFile(prefix="tverskyml-", delete=False) as file:
            self._stacks = Path(file.name)
        self._dataset = None
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, self._stacks, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {f"{library}_NUM_THREADS": "1" for library in _THREAD_COUNTS},
            start_new_session=True,
        )
        return self._process

    def _bury(self) -> str:
        """Returns where the process's threads were, if it ended itself for lack of time."""
        with self._starting:
            process, self._process = self._process, None
        if process is None:
            return ""
        with suppress(OSError), process:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        stacks = self._stacks.read_text(errors="replace") if self._stacks.exists() else ""
        self._stacks.unlink(missing_ok=True)
        return stacks


def died(entries: tuple[Entry, ...]) -> Failure:
    error = "its worker died at every attempt, perhaps for lack of memory"
    return Failure(entries, error, f"There is no traceback: {error}.\n")


def _timed_out(entries: tuple[Entry, ...], task: Task, stacks: str) -> Failure:
    return Failure(entries, f"it timed out, after timeout={task.timeout:g} seconds", stacks)


def _without(task: Task, outcome: Outcome) -> Task:
    return replace(task, entries=tuple(e for e in task.entries if e not in outcome.entries))
