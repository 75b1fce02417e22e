"""Background jobs. A job is named by its id, or by a Job."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from . import _core
from ._results import Job

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import HoldKeywords

_Name = str | int | Job


def _ids(jobs: Iterable[_Name]) -> list[str]:
    return [job.id if isinstance(job, Job) else str(job) for job in jobs]


def submit(
    command: Sequence[str | os.PathLike[str]],
    *,
    first: bool = False,
    after: _Name | Iterable[_Name] | None = None,
    **request: "Unpack[HoldKeywords]",
) -> str:
    """Queue a command to run in this folder and environment, and return its id. It outlives this process.

    first: go before your other jobs.
    after: wait for those jobs, and be cancelled unless all succeed.
    The other keywords are those of `pick`, and `yield_`, `grace`, `time_limit` and `release_if_idle`.
    """
    if isinstance(command, str | bytes):
        raise TypeError("command must be a list of words, such as ['python', 'train.py']")
    earlier = _ids([after] if isinstance(after, str | int | Job) else after or [])
    return _core.submit([os.fsencode(word) for word in command], bool(first), earlier, request)


def jobs() -> list[Job]:
    """Return your jobs on this host, in the order of submission."""
    return _core.jobs()


def clear_jobs() -> int:
    """Forget the jobs that have ended, delete their logs, and return how many there were."""
    return _core.clear_jobs()


def logs(job: _Name) -> str:
    """Return a job's output so far."""
    return _core.logs(*_ids([job]))


def cancel(*jobs: _Name) -> None:
    """Take jobs out of the queue, or stop them with all their descendants."""
    _core.cancel(_ids(jobs))


def wait(*jobs: _Name) -> list[Job]:
    """Return these jobs, or all, once they have ended."""
    return _core.wait(_ids(jobs))
