"""Runs tasks in worker processes on this machine, and outlives their deaths."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from typing import Any

from joblib import Parallel, delayed

from tverskyml.benchmark.evaluation import run_task
from tverskyml.benchmark.splits import Folds
from tverskyml.benchmark.tasks import Failure, Outcome, Task


def run_locally(
    tasks: Sequence[Task], data: Mapping[str, Folds], n_jobs: int
) -> Generator[Outcome, None, None]:
    """Yield outcomes as they come. With one job, the tasks run in this process."""

    def attempt(queue: deque[Task]) -> Generator[Outcome, None, list[Task]]:
        """Work through the queue. Stop at a worker's death, and return the tasks in flight."""
        flying: dict[int, Task] = {}

        def calls() -> Iterator[Any]:
            while queue:
                task = queue.popleft()
                flying[id(task)] = task
                yield delayed(_run_tagged)(id(task), task, data[task.dataset])

        parallel = Parallel(
            n_jobs,
            return_as="generator_unordered",
            batch_size=1,
            pre_dispatch="n_jobs",
            max_nbytes=None,  # a killed run would leave its memory-mapped files behind
            initializer=_start_worker,
            initargs=(os.getpid(), tuple(sys.path)),
        )
        try:
            for tag, outcomes in parallel(calls()):
                del flying[tag]
                yield from outcomes
        except BrokenProcessPool:
            return list(flying.values())
        return []

    queue = deque(tasks)
    suspects: set[Task] = set()
    while queue:
        # One death ends the whole pool, and does not say which task caused it.
        for task in reversed((yield from attempt(queue))):
            if task in suspects:
                yield from isolate(task, lambda part: attempt(deque([part])))
            else:
                suspects.add(task)
                queue.appendleft(task)


def isolate(
    task: Task, attempt: Callable[[Task], Generator[Outcome, None, list[Task]]]
) -> Iterator[Outcome]:
    """One last attempt for a task under which workers keep dying: each method on its own."""
    for entries in task.by_method():
        if (yield from attempt(replace(task, entries=entries))):
            error = "its worker died at every attempt, perhaps for lack of memory"
            yield Failure(entries, error, f"There is no traceback: {error}.\n")


def _run_tagged(tag: int, task: Task, folds: Folds) -> tuple[int, list[Outcome]]:
    return tag, run_task(task, folds)


def _start_worker(driver: int, path: tuple[str, ...]) -> None:
    """Find the driver's modules, leave Ctrl-C to the driver, and exit if it is killed."""
    sys.path[:] = path
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == driver:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
