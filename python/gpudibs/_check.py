"""Whether a binary loads, and runs on a GPU."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _core
from ._json import from_json
from ._target import Target, encoded


@dataclass(frozen=True)
class CheckedGpu:
    """The verdict for one GPU. `index` is None for one that was only described."""

    index: int | None
    name: str | None
    compute_capability: str | None
    verdict: Literal["native", "jit", "partial", "wont-run", "no-gpu-code", "unknown", "wont-load"]
    detail: str


@dataclass(frozen=True)
class LoadReport:
    """Whether the dynamic loader would load it. `detail` is the evidence, or why it was not checked."""

    verdict: Literal["loads", "wont-load", "not-checked"] = "not-checked"
    detail: str = ""
    remedy: str | None = None


@dataclass(frozen=True)
class CheckReport:
    """It has the keys of `gpudibs check --json`. It is false only if the target won't load or run; str() explains."""

    target: str
    ok: bool
    gpus: list[CheckedGpu] = field(hash=False)
    files: list[dict[str, Any]] = field(repr=False, hash=False)
    build_reason: str | None
    missing_cpu_features: list[str] = field(hash=False)
    warnings: list[str] = field(hash=False)
    _text: str = field(repr=False)
    load: LoadReport = field(default_factory=LoadReport)
    built_for_torch: str | None = None

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self._text


def _capabilities(gpu: str | float | Iterable[Any]) -> list[str]:
    if isinstance(gpu, str | float | int):
        return [str(gpu)]
    if isinstance(gpu, tuple) and [type(part) for part in gpu] == [int, int]:
        return [f"{gpu[0]}.{gpu[1]}"]
    return [capability for one in gpu for capability in _capabilities(one)]


def check(
    target: Target,
    *,
    gpu: str | float | Iterable[str | float | tuple[int, int]] | None = None,
    driver: str | int | None = None,
    python: str | os.PathLike[str] | None = None,
) -> CheckReport:
    """Say whether a file, a folder or an installed package would load, and runs on the GPUs. It loads nothing.

    gpu: compute capabilities to check against, in place of this machine's. (8, 6) is one, as in torch.
    driver: likewise '535.54.03', or 535 for any release of that branch.
    python: another interpreter or environment whose packages are meant, in place of this one.
    """
    gpus = [] if gpu is None else _capabilities(gpu)
    name = os.fsencode(target) if python and isinstance(target, str) else encoded(target)
    encoded_report, text = _core.check(
        name, gpus, None if driver is None else str(driver), None if python is None else os.fsencode(python)
    )
    (report,) = json.loads(encoded_report)["targets"]
    verdicts = [from_json(CheckedGpu, one) for one in report["gpus"]]
    return from_json(
        CheckReport, report, gpus=verdicts, load=from_json(LoadReport, report["load"]), _text=text
    )
