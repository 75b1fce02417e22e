"""The build plan as a value."""

import json
from dataclasses import dataclass, field
from typing import Any

from . import _core


@dataclass(frozen=True)
class Toolkit:
    """A CUDA toolkit that works, with a host compiler that it admits."""

    root: str
    nvcc: str
    version: str
    found_by: str
    host_compiler: str
    include_dirs: list[str]
    library_dirs: list[str]
    capabilities: list[str]


@dataclass(frozen=True)
class Plan:
    """It has the keys of `gpudibs build-plan --json`."""

    cuda: bool
    reason: str
    toolkit: Toolkit | None
    architectures: list[str]
    defines: list[str]
    compile_flags: list[str]
    nvcc_flags: list[str]
    link_flags: list[str]
    warnings: list[str]
    feature_source: str = field(repr=False)

    def __str__(self) -> str:
        return self.reason


def plan(*, cuda_major: int | None = None) -> Plan:
    """Decide whether and how to build with CUDA. With `cuda_major`, only such a toolkit will do.

    Raises NoDeviceError if FORCE_CUDA=1 can't be met.
    """
    fields: dict[str, Any] = json.loads(_core.build_plan(cuda_major))
    fields["toolkit"] = fields["toolkit"] and Toolkit(**fields["toolkit"])
    return Plan(**fields)
