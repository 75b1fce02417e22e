"""Pick the right GPU, hold it, and know that the job will work there."""

# Importing this package loads the extension and nothing else: `typing` alone takes ten times as long.
import _thread
import sys

from . import _core
from ._core import (
    Claim,
    DeviceWarning,
    DriverError,
    DriverWarning,
    Error,
    FrameworkWarning,
    InputError,
    NoDeviceError,
    NoDeviceWarning,
    WaitTimeout,
    __version__,
    devices,
    is_mps_available,
    snapshot,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Callable, Iterable, Mapping
    from datetime import timedelta
    from types import ModuleType
    from typing import Any, Literal, overload

    from typing_extensions import Unpack

    from . import build
    from ._async import claim_async
    from ._background import cancel, clear_jobs, jobs, logs, submit, submit_again, wait
    from ._check import check
    from ._claims import pin
    from ._described import (
        CheckedGpu,
        ClaimStatus,
        Device,
        DeviceProperties,
        Finding,
        HeldGpu,
        Hold,
        HostStatus,
        Job,
        JobGroup,
        JobResult,
        Link,
        LoadReport,
        Memory,
        OwnMemory,
        PassedOver,
        Picked,
        Process,
        SweepProgress,
        UserUsage,
        WaiterStatus,
    )
    from ._executor import CallError, Executor
    from ._features import Features, feature_list
    from ._frameworks import cap_memory, select_device
    from ._keywords import ClaimKeywords, HoldKeywords
    from ._policy import DevicePolicy, device_policy, get_device_policy, resolve_device, set_device_policy
    from ._request import Request
    from ._results import (
        CheckReport,
        Decision,
        Feature,
        Means,
        MemoryInfo,
        MemoryPressureSnapshot,
        Status,
        SweepReport,
    )
    from ._sweep import results, sweep
    from ._target import Target

    _Ordinals = Iterable[int | str] | None
    _Code = Target | Iterable[Target] | None
    _Thresholds = Mapping[str, float] | None
    _SortFn = Callable[[dict[str, Any]], Any] | None

_LOADED_ON_USE = {
    "_async": ("claim_async",),
    "_background": ("cancel", "clear_jobs", "jobs", "logs", "submit", "submit_again", "wait"),
    "_sweep": ("results", "sweep"),
    "_executor": ("CallError", "Executor"),
    "_claims": ("pin",),
    "_check": ("check",),
    "_features": ("Features", "feature_list"),
    "_frameworks": ("cap_memory", "select_device"),
    "_policy": ("DevicePolicy", "device_policy", "get_device_policy", "resolve_device", "set_device_policy"),
}

# A fork waits for `_load`. Its child would otherwise find that module locked for ever.
_loading = _thread.RLock()
if sys.platform != "win32":
    import posix

    posix.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


def _load(module: str) -> "ModuleType":
    with _loading:
        return __import__(module, globals(), level=1)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "build":
            return _load(name)
        for module, names in _LOADED_ON_USE.items():
            if name in names:
                return globals().setdefault(name, getattr(_load(module), name))
        if name in __all__:
            return globals().setdefault(name, _load("_results").value_class(name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "CallError",
    "CheckReport",
    "CheckedGpu",
    "Claim",
    "ClaimStatus",
    "Decision",
    "Device",
    "DevicePolicy",
    "DeviceProperties",
    "DeviceWarning",
    "DriverError",
    "DriverWarning",
    "Error",
    "Executor",
    "Feature",
    "Features",
    "Finding",
    "FrameworkWarning",
    "HeldGpu",
    "Hold",
    "HostStatus",
    "InputError",
    "Job",
    "JobGroup",
    "JobResult",
    "Link",
    "LoadReport",
    "Means",
    "Memory",
    "MemoryInfo",
    "MemoryPressureSnapshot",
    "NoDeviceError",
    "NoDeviceWarning",
    "OwnMemory",
    "PassedOver",
    "Picked",
    "Process",
    "Status",
    "SweepProgress",
    "SweepReport",
    "UserUsage",
    "WaitTimeout",
    "WaiterStatus",
    "__version__",
    "auto_cuda",
    "build",
    "cancel",
    "cap_memory",
    "check",
    "claim",
    "claim_async",
    "clear_jobs",
    "device_policy",
    "devices",
    "doctor",
    "extend",
    "feature_list",
    "get_device_policy",
    "hold",
    "is_mps_available",
    "jobs",
    "logs",
    "memory_pressure",
    "own_memory",
    "pick",
    "pin",
    "prometheus",
    "release",
    "resolve_device",
    "results",
    "select_device",
    "set_device_policy",
    "snapshot",
    "status",
    "status_of_hosts",
    "submit",
    "submit_again",
    "sweep",
    "usage",
    "wait",
]

if TYPE_CHECKING:

    @overload
    def auto_cuda(
        criteria: str = ...,
        n: Literal[1] = ...,
        fallback: bool = ...,
        exclude: _Ordinals = ...,
        thresholds: _Thresholds = ...,
        sort_fn: _SortFn = ...,
        *,
        for_: _Code = ...,
    ) -> str: ...

    @overload
    def auto_cuda(
        criteria: str = ...,
        n: int = ...,
        fallback: bool = ...,
        exclude: _Ordinals = ...,
        thresholds: _Thresholds = ...,
        sort_fn: _SortFn = ...,
        *,
        for_: _Code = ...,
    ) -> list[str]: ...


def auto_cuda(
    criteria: str = "memory",
    n: int = 1,
    fallback: bool = True,
    exclude: "_Ordinals" = None,
    thresholds: "_Thresholds" = None,
    sort_fn: "_SortFn" = None,
    *,
    for_: "_Code" = None,
) -> str | list[str]:
    """Return the best device, as 'cuda:N', 'xpu:N', 'mps' or 'cpu'; for n > 1, a list of them, best first.

    criteria: 'memory' for the most free, or 'power', 'utilization' or 'temperature' for the lowest.
    n: how many. If fewer are suitable, the list is shorter, with a DeviceWarning.
    fallback: with nothing suitable, return 'cpu' with a DeviceWarning. If false, raise a RuntimeError.
    exclude: devices to pass over, by name or by ordinal.
    thresholds: maxima for 'power', 'utilization' and 'temperature', and a minimum 'memory_free' in MiB.
    sort_fn: given a dict for each device, returns a key; the lowest ranks first.
    for_: a package, module or file that must run on the GPU. Without it, the imported frameworks are preferred.
    """
    before = None if sort_fn is None else _load("_sort_fn").comparison(sort_fn)
    chosen = _core.auto_cuda(criteria, n, bool(fallback), exclude, thresholds, before, for_)
    return chosen[0] if n == 1 else chosen


def pick(**request: "Unpack[Request]") -> "Decision":
    """Choose GPUs, and claim nothing. The keywords are the options of `gpudibs pick`.

    For example: pick(count=2, mem="20G", exclude=[0]). `only` and `exclude` take indices or UUIDs.
    """
    return _core.pick(request)


def claim(
    *,
    timeout: "float | str | timedelta | None" = None,
    on_wait: "Callable[[str], object] | None" = None,
    **request: "Unpack[ClaimKeywords]",
) -> Claim:
    """Wait for GPUs and hold them: whole and idle ones, unless `mem` or `per_gpu` is given.

    The keywords are those of `pick`. Use it in a `with` block, or keep the result: dropping it releases the GPUs.
    on_wait, such as print, is told the place in the queue and who holds what. Without it, a wait of more than two
    seconds says so once, as a warning of the logger 'gpudibs'.
    Raises NoDeviceError at once if the machine can never meet the request, and WaitTimeout after `timeout`, or
    if it is the youngest of some requests that wait for each other's claims, whose GPUs show no work for ten minutes.

    fallback: in those cases, and with a broken driver, warn and give a claim whose device is 'cpu'.
    yield_: use any free GPU, even one kept for others. When somebody needs it, `should_yield` becomes true and
        `on_yield()` is called on another thread. Free your memory and release the claim within `grace`.
    time_limit: after so long, `should_yield` becomes true and `on_yield()` is called.
    release_if_idle: the claim ends once its GPUs have shown no work for so long.
    """
    return _core.claim({**request, "timeout": timeout, "on_wait": on_wait})


def hold(
    *,
    during: "float | str | timedelta | None" = None,
    pid: int | None = None,
    timeout: "float | str | timedelta | None" = None,
    on_wait: "Callable[[str], object] | None" = None,
    **request: "Unpack[HoldKeywords]",
) -> "Hold":
    """Make a claim that outlives this process. Give either `during` or `pid`.

    during: keep GPUs for so long, as seconds, a timedelta or a string like '2h'. It waits as `claim` does.
        Others pass over them, and your own picks and claims go there first.
    pid: claim the GPUs that this process or its children already use, until it ends. It does not wait, and
        takes no `count` or `timeout`.
    The other keywords are those of `claim`. With `yield_` a timed hold ends when somebody needs it, and a
    process is stopped.
    """
    return _core.hold({**request, "during": during, "pid": pid, "timeout": timeout, "on_wait": on_wait})


def release(id: "str | Hold") -> None:
    """End a hold of your own, given the Hold, its id or the start of its id. Raises InputError if there is none."""
    _core.release(getattr(id, "id", id))


def extend(id: "str | Hold", by: "float | str | timedelta") -> float:
    """Make a hold of your own last so much longer. Returns its new end, as a Unix time."""
    return _core.extend(getattr(id, "id", id), by)


def memory_pressure(ordinal: int | str = 0) -> "MemoryPressureSnapshot":
    """Capture the memory of a device, given by name or by the N of cuda:N. It makes no CUDA context.

    Raises NoDeviceError if the memory can't be known.
    """
    return _core.memory_pressure(ordinal)


def own_memory(device: int | str = 0) -> "OwnMemory":
    """Return how much of a GPU's memory this process uses, and how much is left of its claim's share."""
    return _core.own_memory(device)


def status() -> "Status":
    """Return the GPUs, everyone's claims, the queue, and what a plain `pick` would take."""
    return _core.status()


def status_of_hosts(*names: str, timeout: "float | str | timedelta" = 10) -> "list[HostStatus]":
    """Return the status of other hosts, asked all at once through your own ssh."""
    return _core.status_of_hosts(list(names), timeout)


def prometheus() -> str:
    """Return the metrics of `gpudibs status --prometheus`."""
    return _core.prometheus()


def usage(since: "float | str | timedelta | None" = None) -> "list[UserUsage]":
    """Sum the site's usage log, or its last part, such as '7d'. The user with the most GPU time comes first."""
    return _core.usage(since)


def doctor(*, python: "str | os.PathLike[str] | None" = None, no_import: bool = False) -> "list[Finding]":
    """Examine the set-up, from the driver to the GPU packages on `sys.path`. It tries them in child processes.

    python: another interpreter or environment whose packages to examine.
    no_import: only predict whether the packages load, and run none of their code.
    """
    from os import fsencode

    return _core.doctor(None if python is None else fsencode(python), no_import)
