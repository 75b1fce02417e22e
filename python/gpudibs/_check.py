"""Whether a binary runs on a GPU."""

import json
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
    verdict: Literal["native", "jit", "partial", "wont-run", "no-gpu-code", "unknown"]
    detail: str


@dataclass(frozen=True)
class CheckReport:
    """It has the keys of `gpudibs check --json`. It is false only if the target won't run; str() explains."""

    target: str
    ok: bool
    gpus: list[CheckedGpu] = field(hash=False)
    files: list[dict[str, Any]] = field(repr=False, hash=False)
    build_reason: str | None
    missing_cpu_features: list[str] = field(hash=False)
    warnings: list[str] = field(hash=False)
    _text: str = field(repr=False)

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
) -> CheckReport:
    """Say whether a file, a folder or an installed package runs on the GPUs, without loading it.

    gpu: compute capabilities to check against, in place of this machine's. (8, 6) is one, as in torch.
    driver: likewise '535.54.03', or 535 for any release of that branch.
    """
    gpus = [] if gpu is None else _capabilities(gpu)
    encoded_report, text = _core.check(encoded(target), gpus, None if driver is None else str(driver))
    (report,) = json.loads(encoded_report)["targets"]
    verdicts = [from_json(CheckedGpu, one) for one in report["gpus"]]
    return from_json(CheckReport, report, gpus=verdicts, _text=text)
