"""With `pytest --gpudibs`, each process that runs tests is pinned to a GPU."""

import math
import os
import re
import sys
from argparse import Namespace
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from typing import Any

import pytest

import gpudibs

# xdist's controller tells each worker how many workers share a GPU of the run's claim; 0 means whole GPUs.
_SHARERS = "GPUDIBS_WORKERS_PER_GPU"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gpudibs")
    group.addoption("--gpudibs", action="store_true", help="wait for a GPU for each xdist worker, and pin it")
    group.addoption("--gpudibs-mem", metavar="SIZE", help="so much of a GPU for each, such as 10G")
    group.addoption("--gpudibs-per-gpu", metavar="K", type=int, help="one Kth of a GPU for each")
    group.addoption("--gpudibs-timeout", metavar="T", help="give up if they are not granted within T")


def _on_wait(message: str) -> None:
    print("gpudibs:", message, file=sys.stderr)


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except gpudibs.Error as error:
        raise pytest.UsageError(f"--gpudibs: {error}") from error


def _share_for(workers: int, options: Namespace) -> dict[str, Any] | None:
    """The keywords that claim the shares of so many workers on one GPU. None if that is more than a GPU."""
    mem, per_gpu = options.gpudibs_mem, options.gpudibs_per_gpu
    if workers == 1:
        return {"mem": mem, "per_gpu": per_gpu}
    if per_gpu and workers > per_gpu:
        return None
    if size := re.fullmatch(r"\s*([\d.]+)\s*(.*?)\s*", mem or ""):
        if size[2] != "%":
            return {
                "mem": f"{Decimal(size[1]) * workers:f}{size[2]}",
                "per_gpu": per_gpu and per_gpu // workers,
            }
        part = Fraction(size[1]) * workers / 100
    else:
        part = Fraction(workers, per_gpu or 1)
    if part > 1:
        return None
    return {"per_gpu": part.denominator} if part.numerator == 1 else {"mem": f"{float(part * 100):f}%"}


def _claim_for(workers: int, options: Namespace) -> gpudibs.Claim:
    """One claim for all workers, since two runs that each held some of their GPUs could wait for each other.

    The workers spread over as many GPUs as have room now. If they must wait, it is for as few as will do.
    """
    possible, refusal = None, None
    for sharers in sorted({math.ceil(workers / count) for count in range(1, workers + 1)}):
        if (share := _share_for(sharers, options)) is None:
            break
        request = {"count": math.ceil(workers / sharers), **share}
        try:
            return gpudibs.claim(timeout=0, on_wait=_on_wait, **request)
        except gpudibs.WaitTimeout:
            possible = request
        except gpudibs.NoDeviceError as error:
            refusal = refusal or error
    if possible is None:
        raise pytest.UsageError(
            "--gpudibs: the GPUs are too few for so many workers. Give a lower -n, or let them share with "
            f"--gpudibs-per-gpu or --gpudibs-mem.\n{refusal}"
        )
    return gpudibs.claim(timeout=options.gpudibs_timeout, on_wait=_on_wait, **possible)


def _pin_if_it_runs_tests(options: Namespace) -> None:
    if not options.gpudibs or options.help or options.version or options.collectonly:
        return
    given = vars(options)
    processes = given.get("numprocesses")
    has_nodes = given.get("tx") and (given["dist"] != "no" or given["distload"])
    with _as_usage_error():
        if (sharers := os.environ.pop(_SHARERS, None)) is not None:
            # The run's claim has room for this worker, though the memory of one that crashed may linger.
            gpudibs.pin(per_gpu=int(sharers) or None, timeout=60, on_wait=_on_wait)
        elif not (has_nodes if processes is None else processes):
            share = _share_for(1, options) or {}
            gpudibs.pin(timeout=options.gpudibs_timeout, on_wait=_on_wait, **share)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, None]:
    """Pins before a conftest.py can start CUDA, and before pytest captures what the wait says."""
    _pin_if_it_runs_tests(early_config.known_args_namespace)
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    """Pins if it was not known earlier that this process runs tests, as under `-n auto --pdb`."""
    _pin_if_it_runs_tests(config.option)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config: pytest.Config, specs: Sequence[Any]) -> None:
    """Claims for the whole run. Each worker starts inside that claim, and pins its own part of it."""
    if not config.getoption("gpudibs"):
        return
    with _as_usage_error():
        claim = _claim_for(len(specs), config.option)
    config.add_cleanup(claim.release)
    sharers = 0 if claim.memory is None else math.ceil(len(specs) / len(claim.devices))
    for spec in specs:
        spec.env.update({**claim.env, _SHARERS: str(sharers)})
