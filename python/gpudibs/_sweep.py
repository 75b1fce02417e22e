"""Sweeps, and their results."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _core
from ._background import Command, Names, ids_of, words_of
from ._results import Means, SweepReport

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import SweepKeywords

_Path = str | os.PathLike[str]


def _axis(name: str, values: Iterable[object]) -> tuple[str, list[bytes]]:
    if isinstance(values, str | bytes):
        raise TypeError(f"the values of {name} must be a list, such as [0.1, 0.01]")
    return name, [os.fsencode(str(value)) for value in values]


@overload
def sweep(
    command: Command = (), *, detach: Literal[False] = False, **keywords: "Unpack[SweepKeywords]"
) -> SweepReport: ...
@overload
def sweep(command: Command = (), *, detach: Literal[True], **keywords: "Unpack[SweepKeywords]") -> str: ...
def sweep(
    command: Command = (),
    *,
    detach: bool = False,
    grid: Mapping[str, Iterable[object]] | None = None,
    rows: _Path | None = None,
    file: _Path | None = None,
    lines: Iterable[str] | None = None,
    out: _Path | None = None,
    jobs: int | None = None,
    retries: int = 0,
    again: bool = False,
    on: Literal["local", "slurm"] = "local",
    sbatch_args: Sequence[str] = (),
    after: Names = None,
    after_any: Names = None,
    freeze: bool = False,
    notify: str | None = None,
    **request: Any,
) -> SweepReport | str:
    """Run many jobs over the GPUs, and return their report; or with `detach`, queue them and return the id.

    The jobs are `command` with each `{name}` filled in from `grid` and from the CSV file `rows`. Or they are
    commands for bash, in `lines` or in a `file`. The other keywords are the options of `gpudibs sweep`.
    """
    if bool(command) + (file is not None) + (lines is not None) != 1 or bool(command) != bool(grid or rows):
        raise _core.InputError("sweep needs one of: a command with grid or rows, a file, or lines")
    if on not in ("local", "slurm"):
        raise _core.InputError(f"on is {on!r}, which is neither 'local' nor 'slurm'")
    waits = {"after": ids_of(after), "after_any": ids_of(after_any)}
    if any(waits.values()) and not detach:
        raise _core.InputError("after and after_any need detach=True")
    source = rows if command else file
    settings = {
        "out": out,
        "jobs": jobs,
        "retries": retries,
        "again": bool(again),
        "on": on,
        "sbatch_args": sbatch_args,
        "freeze": bool(freeze),
        "notify": notify,
    }
    return _core.sweep(
        words_of(command),
        None if source is None else os.fsencode(source),
        None if lines is None else os.fsencode(lines if isinstance(lines, str) else "\n".join(lines)),
        [_axis(name, values) for name, values in (grid or {}).items()],
        bool(detach),
        {**request, **settings, **waits},
    )


@overload
def results(folder: _Path | None = None, *others: _Path) -> SweepReport: ...
@overload
def results(folder: _Path | None = None, *others: _Path, mean: str | Iterable[str]) -> Means: ...
def results(
    folder: _Path | None = None, *others: _Path, mean: str | Iterable[str] = ()
) -> SweepReport | Means:
    """Return the sweep in this folder as it stands, or the newest one in the working directory.

    others: more folders, whose jobs join the same report.
    mean: parameters to average the results over, such as 'seed'.
    """
    folders = [os.fsencode(one) for one in (folder, *others) if one is not None]
    return _core.results(folders, [mean] if isinstance(mean, str) else list(mean))
