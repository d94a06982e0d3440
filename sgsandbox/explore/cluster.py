"""Workers on a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Any

from sgsandbox.errors import InputError, SetupError, missing_extra, warn_at_caller
from sgsandbox.explore.workers import Result, WorkerLost
from sgsandbox.grammar.problems import quote
from sgsandbox.interrupts import Uninterrupted

_CONNECTING_SECONDS = 5


class ClusterWorkers:
    def __init__(self, address: str) -> None:
        try:
            with Uninterrupted():
                import distributed
        except ImportError as error:
            raise missing_extra("A scheduler", "cluster") from error
        self._distributed, self._address = distributed, address
        if not address.strip():  # Dask would start a cluster of its own
            raise InputError("The scheduler's address is empty. Give one like tcp://10.0.0.1:8786.")
        try:
            self._client = distributed.Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {quote(address)}. Check that it runs, and that its address "
                "is written like tcp://10.0.0.1:8786."
            ) from error
        self._executor = self._client.get_executor(pure=False)
        if self.count == 0:
            warn_at_caller("The scheduler has no workers yet. The runs wait for one.")

    @property
    def count(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        try:
            return int(sum(self._client.nthreads().values()))
        except OSError as error:
            raise self._lost() from error

    def check(self, function: Callable[..., None], *arguments: object) -> None:
        try:
            self._client.run(function, *arguments)
        except ImportError as error:
            raise SetupError(f"A worker cannot start a run ({error}). Install sgsandbox on every worker.") from error

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        future: Future[Result] = Future()

        def pass_on(remote: Future[Any]) -> None:
            error = CancelledError() if remote.cancelled() else remote.exception()
            if error is None:
                future.set_result(remote.result())
            elif isinstance(error, self._distributed.KilledWorker):
                future.set_exception(WorkerLost())
            else:
                future.set_exception(self._lost() if isinstance(error, CancelledError | OSError) else error)

        self._executor.submit(function, *arguments).add_done_callback(pass_on)
        return future

    def close(self) -> None:
        self._client.close()

    def _lost(self) -> SetupError:
        return SetupError(f"The scheduler at {self._address} is gone. Once it is back, the same command goes on.")
