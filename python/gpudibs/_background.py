"""Background jobs. A job is named by its id, by a range such as `7-9`, or by a Job."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from . import _core
from ._described import Job

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import HoldKeywords

Name = str | int | Job
Names = Name | Iterable[Name] | None
Command = Sequence[str | os.PathLike[str]]


def ids_of(jobs: Names) -> list[str]:
    several = [jobs] if isinstance(jobs, str | int | Job) else jobs or []
    return [job.id if isinstance(job, Job) else str(job) for job in several]


def words_of(command: Command) -> list[bytes]:
    if isinstance(command, str | bytes):
        raise TypeError("command must be a list of words, such as ['python', 'train.py']")
    return [os.fsencode(word) for word in command]


def submit(
    command: Command,
    *,
    first: bool = False,
    after: Names = None,
    after_any: Names = None,
    retries: int = 0,
    freeze: bool = False,
    notify: str | None = None,
    **request: "Unpack[HoldKeywords]",
) -> str:
    """Queue a command to run in this folder and environment, and return its id. It outlives this process.

    first: go before your other jobs.
    after: wait for those jobs, and be cancelled unless all succeed.
    after_any: wait for those jobs, however they end.
    retries: run it up to so many more times if it fails.
    freeze: run a copy of the project's code as it is now.
    notify: a shell command to run when the job ends.
    The other keywords are those of `pick`, and `label`, `yield_`, `grace`, `time_limit` and `release_if_idle`.
    """
    waits = {"after": ids_of(after), "after_any": ids_of(after_any), "retries": retries}
    return _core.submit(
        words_of(command), bool(first), {**request, **waits, "freeze": bool(freeze), "notify": notify}
    )


def submit_again(*jobs: Name, first: bool = False) -> list[str]:
    """Queue these ended jobs again, or all that were interrupted, and return their ids."""
    return _core.submit_again(ids_of(jobs), bool(first))


def jobs() -> list[Job]:
    """Return your jobs on this host, in the order of submission."""
    return _core.jobs()


def clear_jobs() -> int:
    """Forget the jobs that have ended, delete their logs, and return how many there were."""
    return _core.clear_jobs()


def logs(job: Name = "") -> str:
    """Return a job's output so far, by default the latest job's."""
    return _core.logs(*ids_of(job))


def cancel(*jobs: Name) -> None:
    """Take jobs out of the queue, or stop them with all their descendants."""
    _core.cancel(ids_of(jobs))


def wait(*jobs: Name) -> list[Job]:
    """Return these jobs, or all, once they have ended."""
    return _core.wait(ids_of(jobs))
