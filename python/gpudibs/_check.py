"""Whether a binary loads, and runs on a GPU."""

import os
from collections.abc import Iterable
from typing import Any

from . import _core
from ._results import CheckReport
from ._target import Target, encoded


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
    no_import: bool = False,
) -> CheckReport:
    """Say whether a file, a folder or an installed package loads, and runs on the GPUs.

    A package that is given by its name is imported in a child process, unless another user can write to its
    environment. Nothing is ever loaded into this process.

    gpu: compute capabilities or gfx targets to check against, in place of this machine's. (8, 6) is one, as in torch.
    driver: a driver version to check against: '535.54.03', or 535 for any release of that branch.
    python: another interpreter or environment whose packages are meant, in place of this one.
    no_import: only predict whether the package loads, and run none of its code.
    """
    gpus = [] if gpu is None else _capabilities(gpu)
    name = os.fsencode(target) if python and isinstance(target, str) else encoded(target)
    return _core.check(
        name,
        gpus,
        None if driver is None else str(driver),
        None if python is None else os.fsencode(python),
        no_import,
    )
