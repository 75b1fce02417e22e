"""Waiting for a claim under asyncio."""

import asyncio
import threading
from collections.abc import Coroutine, Generator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from . import _core
from ._policy import device_policy, get_device_policy

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import AllClaimKeywords


async def _wait_for_claim(keywords: Mapping[str, object]) -> _core.Claim:
    cancelled = threading.Event()
    outcome: Future[_core.Claim] = Future()

    def check() -> None:
        if cancelled.is_set():
            raise _core.Error("the wait was cancelled")

    def wait() -> None:
        try:
            outcome.set_result(_core.claim(keywords, check=check))
        except BaseException as error:
            outcome.set_exception(error)

    def release_if_granted(done: "Future[_core.Claim]") -> None:
        if done.exception() is None:
            done.result().release()

    # Each wait gets a thread of its own, since a long queue would use up those of the loop's executor.
    threading.Thread(target=wait, name="gpudibs-claim", daemon=True).start()
    waiting = asyncio.wrap_future(outcome)
    try:
        return await asyncio.shield(waiting)
    except asyncio.CancelledError:
        cancelled.set()
        outcome.add_done_callback(release_if_granted)
        await asyncio.shield(asyncio.gather(waiting, return_exceptions=True))  # until it has left the queue
        raise


class PendingClaim(Coroutine[Any, Any, _core.Claim]):
    """A coroutine that can also stand after `async with`."""

    def __init__(self, keywords: Mapping[str, object]) -> None:
        self._coroutine = _wait_for_claim(keywords)
        self._block = ExitStack()

    def __await__(self) -> Generator[Any, None, _core.Claim]:
        return self._coroutine.__await__()

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()

    async def __aenter__(self) -> _core.Claim:
        claim = self._block.enter_context(await self._coroutine)
        # Tasks share a thread, so the library can't tell whose claim is whose.
        policy = get_device_policy()
        if policy.gpu and policy.idx is None and claim.ordinal is not None:
            self._block.enter_context(device_policy(idx=claim.ordinal))
        return claim

    async def __aexit__(self, *exception: object) -> None:
        self._block.close()


def claim_async(**request: "Unpack[AllClaimKeywords]") -> PendingClaim:
    """As `claim`, for `await` and `async with`. Cancelling it leaves the queue.

    `on_wait` and `on_yield` are called on other threads than the loop's.
    """
    return PendingClaim(request)
