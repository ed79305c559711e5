"""Runs tasks on this machine."""

from collections import deque
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue

import cloudpickle
import joblib
import numpy as np

from tverskyml.benchmark.evaluation import run_task
from tverskyml.benchmark.launchers.worker import Worker
from tverskyml.benchmark.methods import Method
from tverskyml.benchmark.tasks import Outcome, Task
from tverskyml.datasets.folds import Folds


@dataclass(frozen=True)
class LocalLauncher:
    """With one job and no timeout, the tasks run in this process, where a debugger works."""

    n_jobs: int = 1

    def __call__(
        self, tasks: Sequence[Task], data: Mapping[str, Folds], methods: Sequence[Method]
    ) -> Generator[Outcome, None, None]:
        count = joblib.effective_n_jobs(self.n_jobs)
        if count == 1 and tasks[0].timeout is None:
            return _in_this_process(tasks, data, methods)
        makers = {method.name: method.pickled() for method in methods}
        return _in_workers(tasks, data, [Worker(makers) for _ in range(min(count, len(tasks)))])


def _in_this_process(
    tasks: Sequence[Task], data: Mapping[str, Folds], methods: Sequence[Method]
) -> Generator[Outcome, None, None]:
    makers = {method.name: method.make for method in methods}
    callers_state = np.random.get_state()  # noqa: NPY002
    try:
        for task in tasks:
            yield from run_task(task, data[task.dataset], makers)
    finally:
        np.random.set_state(callers_state)  # noqa: NPY002


def _in_workers(
    tasks: Sequence[Task], data: Mapping[str, Folds], workers: Sequence[Worker]
) -> Generator[Outcome, None, None]:
    waiting = deque(tasks)
    arrivals: SimpleQueue[Outcome | Future[None]] = SimpleQueue()

    def feed(worker: Worker) -> None:
        while waiting:
            try:
                task = waiting.popleft()
            except IndexError:  # another thread took the last one
                return
            for outcome in worker.run(task, partial(cloudpickle.dumps, data[task.dataset])):
                arrivals.put(outcome)

    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            for worker in workers:
                threads.submit(feed, worker).add_done_callback(arrivals.put)
            for _ in workers:
                while not isinstance(arrival := arrivals.get(), Future):
                    yield arrival
                arrival.result()
        finally:
            waiting.clear()
            for worker in workers:
                worker.close()
