"""Claims for the life of a process, and the thread that tells a claim to give way."""

import os
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from . import _core, _load

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import AllClaimKeywords

_pinning = threading.Lock()
_pinned: _core.Claim | None = None


def pin(**request: "Unpack[AllClaimKeywords]") -> _core.Claim:
    """Claim GPUs for the life of this process, and set its mask, so that any framework's device 0 is the first.

    Make it the first line of a script or notebook: it raises Error if CUDA has already started. A second call
    returns the same claim, whatever it asks for. The keywords are those of `claim`.
    """
    global _pinned
    with _pinning:
        if _pinned is None or _pinned.released:
            cuda = sys.modules.get("torch.cuda")
            if cuda is not None and cuda.is_initialized():
                raise _core.Error(
                    "torch has already started CUDA, and so would ignore a new mask. Call pin() first, or use claim() and its device"
                )
            _pinned = _core.claim(request, pin=True)
            os.environ.update(_pinned.env)
            if cuda is not None and hasattr(getattr(cuda, "device_count", None), "cache_clear"):
                cuda.device_count.cache_clear()  # torch 2.2 remembers the count under the old mask
        return _pinned


def call_after(wait: Callable[[], bool], function: Callable[[], object]) -> None:
    """Call `function` on a new thread, once `wait` has returned True there."""
    threading.Thread(target=lambda: wait() and function(), name="gpudibs-on-yield", daemon=True).start()


def log_notices(take: Callable[[], "str | None"]) -> None:
    """On a new thread, log each sentence that `take` returns as a warning, until it returns None."""

    def log() -> None:
        for sentence in iter(take, None):
            _load("_log").log_notice(sentence)

    threading.Thread(target=log, name="gpudibs-notices", daemon=True).start()
