"""Runs tasks on a Dask cluster, through joblib's Dask back end."""

import logging
import socket
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import joblib
from distributed import Client, KilledWorker, LocalCluster
from joblib._dask import DaskDistributedBackend

from tverskyml._errors import UserError
from tverskyml.benchmark.fingerprint import numerical_versions
from tverskyml.benchmark.local import isolate
from tverskyml.benchmark.parcel import Parcel, check_worker, run_from_parcel
from tverskyml.benchmark.splits import Folds, digest
from tverskyml.benchmark.study import Study
from tverskyml.benchmark.tasks import Outcome, Task


def run_on_cluster(
    tasks: Sequence[Task], data: Mapping[str, Folds], study: Study
) -> Generator[Outcome, None, None]:
    """Yield outcomes as they come. Workers write no results and read none of the driver's files."""
    # Named after the folder, so that a resumed run replaces the parcel that a killed one left.
    name = f"tverskyml-{digest(socket.gethostname(), study.output.resolve())[:16]}"
    parcel = Parcel({task.dataset: data[task.dataset] for task in tasks}, study.methods)

    with _connect(study.config["launcher"], study.config["n_jobs"]) as client:

        def attempt(*batch: Task) -> Generator[Outcome, None, list[Task]]:
            """Returns the tasks that Dask gave up on, after several workers died under each."""
            parallel = joblib.Parallel(
                backend=_Backend(client=client, fifo_timeout="0ms"),  # keeps the longest first
                n_jobs=-1,
                return_as="generator_unordered",
                batch_size=1,
                pre_dispatch="all",  # so that workers may join later
            )
            lost = []
            for answer in parallel(joblib.delayed(run_from_parcel)(task, name) for task in batch):
                if isinstance(answer, Task):
                    lost.append(answer)
                else:
                    yield from answer
            return lost

        _check_installed(client)
        client.register_plugin(parcel, name=name)
        try:
            client.run(check_worker, name)
            for task in (yield from attempt(*tasks)):
                yield from isolate(task, attempt)
        except CancelledError as error:
            raise UserError(
                "lost the Dask scheduler. Run the same command to resume from the finished tasks."
            ) from error
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.unregister_worker_plugin(name)


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """At least 2, or joblib would bypass a cluster of one worker and run in the driver."""
        return max(2, sum(self.client.nthreads().values()))

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Future[Any]:
        """Answer a call that Dask gave up on with its task. joblib would wait for ever."""
        ((_, (task, _), _),) = func.items

        def pass_on_error(done: Future[Any]) -> None:
            if (error := done.exception()) is not None:
                callback([task] if isinstance(error, KilledWorker) else error)

        future = super().submit(func, callback)
        future.add_done_callback(pass_on_error)
        return future


@contextmanager
def _connect(launcher: Mapping[str, Any], n_jobs: int) -> Iterator[Client]:
    address, timeout = launcher["address"], launcher["timeout"]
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
