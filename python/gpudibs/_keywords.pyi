from collections.abc import Callable
from datetime import timedelta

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
