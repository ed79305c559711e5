"""What happens inside a worker's process."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from numba.core import event

from tverskyml._util.errors import UserError
from tverskyml.benchmark.evaluation import run_task


def serve(requests: int, replies: int, stacks: str) -> None:
    """Run the tasks that come through one pipe, and send each outcome through the other."""
    tasks: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks, stacks), daemon=True).start()
    if sys.platform != "win32":  # a fork that held the pipe would hide this process's death
        os.register_at_fork(after_in_child=partial(os.dup2, 2, replies))
    folds: Any = None
    with open(replies, "wb") as pipe, Path(stacks).open("w") as file:

        def reply(message: Any) -> None:
            pickle.dump(message, pipe)
            pipe.flush()

        while True:
            task, new_folds, pickles = tasks.get()
            folds = folds if new_folds is None else pickle.loads(new_folds)
            makers = {name: partial(_make, pickled) for name, pickled in pickles.items()}
            try:
                for outcome in run_task(task, folds, makers, partial(_limit, task.timeout, file)):
                    reply(outcome)
            except UserError as error:  # in the data, so it is no method's failure
                reply(error)


def _make(pickled: bytes) -> Any:
    return pickle.loads(pickled)()


def _listen(requests: int, tasks: SimpleQueue[Any], stacks: str) -> None:
    """The pipe closes when the driver ends, however it ends, and on every system."""
    try:
        with open(requests, "rb") as pipe:
            while True:
                tasks.put(pickle.load(pipe))
    except EOFError:
        if sys.platform != "win32":
            Path(stacks).unlink(missing_ok=True)
            os.killpg(0, signal.SIGKILL)
    finally:
        os._exit(1)


@contextmanager
def _limit(seconds: float | None, stacks: IO[str]) -> Iterator[None]:
    if seconds is None:
        yield
        return
    alarm = _Alarm(seconds, stacks)
    alarm.resume()
    try:
        with event.install_listener("numba:compile", alarm):
            yield
    finally:
        alarm.pause()


class _Alarm(event.Listener):
    """Ends the process when its time is up. It needs no GIL, so native code cannot block it.

    It stands still while numba compiles, or a short limit would never let a kernel be cached.
    """

    def __init__(self, seconds: float, stacks: IO[str]) -> None:
        self.left, self.stacks, self.depth = seconds, stacks, 0

    def resume(self) -> None:
        self.since = time.monotonic()
        faulthandler.dump_traceback_later(max(self.left, 1e-3), exit=True, file=self.stacks)

    def pause(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self.left -= time.monotonic() - self.since

    def on_start(self, _: event.Event) -> None:
        self.depth += 1
        if self.depth == 1:
            self.pause()

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1
        if not self.depth:
            self.resume()
