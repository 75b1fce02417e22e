"""Importing this module gives joblib the backend 'gpudibs', whose keywords are those of `Executor`."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import joblib

from ._core import devices
from ._executor import Executor

__all__ = ["Backend"]

_SHARES_OF_A_GPU = 4  # a guess at how many tasks fit on a GPU, where each asks for an amount of memory


class Backend(joblib.ParallelBackendBase):  # type: ignore[misc]
    """Runs each of joblib's tasks as a call of an Executor. A positive `n_jobs` limits how many run at once."""

    default_n_jobs = -1
    supports_retrieve_callback = True
    _executor: Executor | None = None

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        if n_jobs == 0:
            raise ValueError("n_jobs == 0 in Parallel has no meaning")
        request = self.backend_kwargs
        shares = request.get("per_gpu") or (_SHARES_OF_A_GPU if request.get("mem") else 1)
        # Told 1, joblib would run the tasks in this process, with no claim.
        return max(2, n_jobs if n_jobs and n_jobs > 0 else len(devices()) * shares)

    def configure(self, n_jobs: int = -1, parallel: object = None, **_: object) -> int:
        self.parallel, self._n_jobs = parallel, n_jobs
        effective = self.effective_n_jobs(n_jobs)
        self._executor = Executor(**({"jobs": n_jobs} if n_jobs > 0 else {}) | self.backend_kwargs)
        return effective

    def submit(
        self, func: Callable[[], Any], callback: Callable[[Future[Any]], None] | None = None
    ) -> Future[Any]:
        if self._executor is None:
            raise RuntimeError("joblib gave a task to a backend that it has not configured")
        future = self._executor.submit(func)
        if callback is not None:
            future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future[Any]) -> Any:
        return out.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        self.terminate()
        if ensure_ready:
            self.configure(self._n_jobs, self.parallel)

    def terminate(self) -> None:
        if self._executor is not None:
            self._executor.terminate_workers()


joblib.register_parallel_backend("gpudibs", Backend)
