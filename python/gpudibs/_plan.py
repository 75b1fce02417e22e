"""The build plan as a value."""

import json
from dataclasses import dataclass, field

from . import _core
from ._json import from_json


@dataclass(frozen=True)
class Toolkit:
    """A CUDA toolkit that works, with a host compiler that it supports."""

    root: str
    nvcc: str
    version: str
    found_by: str
    host_compiler: str
    include_dirs: list[str] = field(hash=False)
    library_dirs: list[str] = field(hash=False)
    capabilities: list[str] = field(hash=False)


@dataclass(frozen=True)
class Plan:
    """It has the keys of `gpudibs build-plan --json`."""

    cuda: bool
    reason: str
    toolkit: Toolkit | None
    architectures: list[str] = field(hash=False)
    defines: list[str] = field(hash=False)
    compile_flags: list[str] = field(hash=False)
    nvcc_flags: list[str] = field(hash=False)
    link_flags: list[str] = field(hash=False)
    warnings: list[str] = field(hash=False)
    feature_source: str = field(repr=False)

    def __str__(self) -> str:
        return self.reason


def plan(*, cuda_major: int | None = None) -> Plan:
    """Decide whether and how to build with CUDA. With `cuda_major`, only such a toolkit will do.

    Raises NoDeviceError if FORCE_CUDA=1 can't be met.
    """
    return _parse(_core.build_plan(cuda_major))


def plan_without_kernels() -> Plan:
    """For an extension that has no CUDA sources, whatever the machine."""
    return _parse(_core.plan_without_kernels())


def _parse(encoded: str) -> Plan:
    document = json.loads(encoded)
    toolkit = document["toolkit"] and from_json(Toolkit, document["toolkit"])
    return from_json(Plan, document, toolkit=toolkit)
