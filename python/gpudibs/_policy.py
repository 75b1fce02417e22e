"""The device policy. It lives in C++, which reads the override for a thread or task from here."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from . import _core


@dataclass
class DevicePolicy:
    """Whether to use a GPU, and its ordinal; None is the best one."""

    gpu: bool
    idx: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.gpu, bool):
            raise TypeError(f"gpu must be a bool, not {type(self.gpu).__name__}")
        if self.idx is not None and not isinstance(self.idx, int):
            raise TypeError(f"idx must be None or an int, not {type(self.idx).__name__}")


_override: ContextVar[tuple[bool, int | None] | None] = ContextVar("gpudibs.device_policy", default=None)


def _checked(gpu: bool, idx: int | None) -> tuple[bool, int | None]:
    DevicePolicy(gpu, idx)
    return gpu, None if idx is None else max(-(2**31), min(int(idx), 2**31 - 1))


def get_device_policy() -> DevicePolicy:
    """Return a copy of the policy in force: that of `device_policy`, or else the process's."""
    return DevicePolicy(*_core.get_device_policy())


def set_device_policy(gpu: bool, idx: int | None = None) -> None:
    """Replace the process's policy."""
    _core.set_device_policy(*_checked(gpu, idx))


@contextmanager
def device_policy(gpu: bool | DevicePolicy = True, idx: int | None = None) -> Iterator[DevicePolicy]:
    """Override the policy for the current thread or task."""
    _core.use_policy_override(_override)
    token = _override.set(_checked(gpu.gpu, gpu.idx) if isinstance(gpu, DevicePolicy) else _checked(gpu, idx))
    try:
        yield get_device_policy()
    finally:
        _override.reset(token)


def resolve(policy: DevicePolicy | None) -> str:
    """The body of resolve_device and select_device. Its warnings point at their caller."""
    if policy is None:
        policy = get_device_policy()
    if not isinstance(policy, DevicePolicy):
        raise TypeError(f"policy must be a DevicePolicy, not {policy!r}")
    device, messages = _core.resolve_device(*_checked(policy.gpu, policy.idx))
    for message in messages:
        warnings.warn(message, stacklevel=3)
    return device


def resolve_device(policy: DevicePolicy | None = None) -> str:
    """Return 'cpu', 'cuda:N' or 'mps'. The best GPU is chosen once for the process."""
    return resolve(policy)
