import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Literal

from ._background import Names
from ._request import Request

Duration = float | str | timedelta | None

class HoldKeywords(Request, total=False):
    label: str
    yield_: bool
    grace: Duration
    time_limit: Duration
    release_if_idle: Duration

class ClaimKeywords(HoldKeywords, total=False):
    fallback: bool
    on_yield: Callable[[], object] | None

class AllClaimKeywords(ClaimKeywords, total=False):
    timeout: Duration
    on_wait: Callable[[str], object] | None

class ExecutorKeywords(HoldKeywords, total=False):
    jobs: int | None
    retries: int

class SweepKeywords(ExecutorKeywords, total=False):
    grid: Mapping[str, Iterable[object]] | None
    rows: str | os.PathLike[str] | None
    file: str | os.PathLike[str] | None
    lines: Iterable[str] | None
    out: str | os.PathLike[str] | None
    again: bool
    freeze: bool
    notify: str | None
    on: Literal["local", "slurm"]
    sbatch_args: Sequence[str]
    after: Names
    after_any: Names
