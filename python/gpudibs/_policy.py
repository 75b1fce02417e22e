"""The device policy. It lives in C++, which reads the override for a thread or task from here."""

import multiprocessing
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from . import _core
from ._target import Target

_Fields = tuple[bool, int | None, bool]


@dataclass
class DevicePolicy:
    """Whether to use a GPU, and its ordinal; None is the best one. With `xpu`, only Intel's GPUs are meant."""

    gpu: bool
    idx: int | None = None
    xpu: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.gpu, bool):
            raise TypeError(f"gpu must be a bool, not {type(self.gpu).__name__}")
        if self.idx is not None and not isinstance(self.idx, int):
            raise TypeError(f"idx must be None or an int, not {type(self.idx).__name__}")


_override: ContextVar[_Fields | None] = ContextVar("gpudibs.device_policy", default=None)


def _fields(gpu: bool | str | DevicePolicy, idx: int | str | None = None) -> _Fields:
    if isinstance(gpu, DevicePolicy):
        policy = DevicePolicy(gpu.gpu, gpu.idx, gpu.xpu)  # it may have been changed since it was checked
    elif gpu is True and isinstance(idx, str):
        return _core.parse_device(idx)
    elif not isinstance(gpu, int) and idx is None:
        return _core.parse_device(gpu)
    else:
        policy = DevicePolicy(gpu, idx)  # type: ignore[arg-type]  # it checks the types
    return (
        policy.gpu,
        None if policy.idx is None else max(-(2**31), min(policy.idx, 2**31 - 1)),
        bool(policy.xpu),
    )


class _Inheritance:
    """Carries the policy to multiprocessing's workers, which are sent a pickle of their parent's `_config`.

    The environment is not enough: a fork server gives its workers the one that it was started with.
    """

    def __reduce__(self) -> tuple[object, tuple[dict[str, str]]]:
        in_force = {"GPUDIBS_DEVICE": _core.describe_policy(_core.get_device_policy())}
        return _inherit, (_core.device_policy_variables() | in_force,)


def _inherit(variables: dict[str, str]) -> _Inheritance:
    os.environ.update({"GPUDIBS_CHOICE": ""} | variables)
    _core.restart_device_policy()
    return _Inheritance()


def _pass_on() -> None:
    """Make what C++ has put into the environment reach children that are given `os.environ`, and workers."""
    for name, value in _core.device_policy_variables().items():
        if os.environ.get(name) != value:
            os.environ[name] = value
    vars(multiprocessing.current_process())["_config"].setdefault("gpudibs", _Inheritance())


def get_device_policy() -> DevicePolicy:
    """Return a copy of the policy in force: that of `device_policy`, or else the process's."""
    return DevicePolicy(*_core.get_device_policy())


def set_device_policy(gpu: bool | str, idx: int | str | None = None) -> None:
    """Replace the policy of this process and its later children. It also takes a device, such as 'cuda:1'."""
    _core.set_device_policy(_fields(gpu, idx))
    _pass_on()


@contextmanager
def device_policy(
    gpu: bool | str | DevicePolicy = True, idx: int | str | None = None
) -> Iterator[DevicePolicy]:
    """Override the policy for the current thread or task."""
    _core.use_policy_override(_override)
    _pass_on()
    token = _override.set(_fields(gpu, idx))
    try:
        yield get_device_policy()
    finally:
        _override.reset(token)


def resolve(policy: DevicePolicy | str | None, code: object) -> str:
    """The body of resolve_device and select_device. Its warnings point at their caller."""
    if isinstance(policy, int):
        raise TypeError(f"policy must be a DevicePolicy or a device, not {policy!r}")
    device, messages = _core.resolve_device(
        _core.get_device_policy() if policy is None else _fields(policy), code
    )
    _pass_on()
    for message in messages:
        warnings.warn(message, stacklevel=3)
    return device


def resolve_device(
    policy: DevicePolicy | str | None = None, *, for_: Target | Iterable[Target] | None = None
) -> str:
    """Return 'cpu', 'cuda:N', 'xpu:N' or 'mps'. The best GPU is chosen once for the process and its children.

    for_: a package, module or file that must run on the GPU. Without it, the imported frameworks are preferred.
    """
    return resolve(policy, for_)
