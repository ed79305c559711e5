"""Runs tasks on a Dask cluster."""

import logging
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import joblib
from distributed import Client, Future, KilledWorker, LocalCluster, as_completed

from tverskyml._util.errors import UserError
from tverskyml.benchmark.launchers.parcel import Parcel, check_worker, run_from_parcel
from tverskyml.benchmark.launchers.worker import died
from tverskyml.benchmark.methods import Method
from tverskyml.benchmark.tasks import Outcome, Task
from tverskyml.datasets.folds import Folds
from tverskyml.fingerprint.sources import numerical_versions


@dataclass(frozen=True)
class DaskLauncher:
    """Workers write no results and read none of the driver's files.

    Attributes:
        name: the run's on the cluster, so that a resumed run replaces what a killed one left.
        address: the scheduler's. With none, ``n_jobs`` workers start on this machine.
        timeout: seconds to wait for the scheduler, and for a first worker.
    """

    name: str
    address: str | None = None
    timeout: float = 10
    n_jobs: int = -1

    def __call__(
        self, tasks: Sequence[Task], data: Mapping[str, Folds], methods: Sequence[Method]
    ) -> Generator[Outcome, None, None]:
        parcel = Parcel({task.dataset: data[task.dataset] for task in tasks}, methods)
        with _connect(self.address, self.timeout, self.n_jobs) as client:
            _check_installed(client)
            client.register_plugin(parcel, name=self.name)
            try:
                client.run(check_worker, self.name)
                # Dask gives up on a task after several of its workers have died under it.
                lost = yield from self._attempt(client, tasks)
                for task in (yield from self._attempt(client, lost)):
                    yield from map(died, task.by_method())
            except CancelledError as error:
                raise UserError(
                    "lost the Dask scheduler. Run the same command to resume from the finished "
                    "tasks."
                ) from error
            finally:
                if client.status == "running":
                    with suppress(OSError):
                        client.unregister_worker_plugin(self.name)

    def _attempt(
        self, client: Client, tasks: Sequence[Task]
    ) -> Generator[Outcome, None, list[Task]]:
        """Returns the tasks that were lost."""
        futures: dict[Future, Task] = {
            client.submit(run_from_parcel, task, self.name, pure=False, priority=-place): task
            for place, task in enumerate(tasks)
        }
        lost = []
        for future in as_completed(list(futures), loop=client.loop):
            task = futures.pop(future)
            try:
                yield from future.result()
            except KilledWorker:
                lost.append(task)
            future.release()
        return lost


@contextmanager
def _connect(address: str | None, timeout: float, n_jobs: int) -> Iterator[Client]:
    with ExitStack() as stack:
        if address is None:
            cluster = LocalCluster(
                n_workers=joblib.effective_n_jobs(n_jobs),
                threads_per_worker=1,
                memory_limit=0,  # at a limit, a worker pauses and the run never ends
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
            address = stack.enter_context(cluster).scheduler_address
        try:
            client = stack.enter_context(
                Client(str(address), timeout=timeout, set_as_default=False)
            )
        except (OSError, ValueError) as error:
            raise UserError(
                f"no Dask scheduler answers at {address} ({error}). Start one with "
                "`dask scheduler`, or correct launcher.address."
            ) from error
        try:
            client.wait_for_workers(1, timeout=timeout)
        except TimeoutError as error:
            raise UserError(
                f"the Dask scheduler at {address} has no worker after {timeout} s. "
                f"Start one with `dask worker {address} --nthreads 1`, or raise launcher.timeout."
            ) from error
        yield client


def _check_installed(client: Client) -> None:
    """Another release may not even read our messages, so ask with a function that travels whole."""

    def version() -> str:
        from importlib import metadata

        return next((d.version for d in metadata.distributions(name="tverskyml")), "none")

    ours = numerical_versions()["tverskyml"]
    theirs = {f"worker {address}": found for address, found in client.run(version).items()}
    theirs["scheduler"] = client.run_on_scheduler(version)
    for process, found in theirs.items():
        if found != ours:
            raise UserError(
                f"the Dask {process} has tverskyml {found}, but this machine has {ours}. "
                "Install the same versions everywhere."
            )
