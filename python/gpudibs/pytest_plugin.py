"""With `pytest --gpudibs`, each process that runs tests is pinned to a GPU."""

import os
import sys
from collections.abc import Callable
from typing import Any

import pytest

import gpudibs

_CLAIMS = pytest.StashKey[dict[str, gpudibs.Claim]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gpudibs")
    group.addoption("--gpudibs", action="store_true", help="wait for a GPU for each xdist worker, and pin it")
    group.addoption("--gpudibs-mem", metavar="SIZE", help="so much of a GPU for each, such as 10G")
    group.addoption("--gpudibs-per-gpu", metavar="K", type=int, help="one Kth of a GPU for each")
    group.addoption("--gpudibs-timeout", metavar="T", help="give up if one is not granted within T")


def _on_self_blocked(reason: str) -> None:
    # xdist runs no test until all its workers have started, so none would ever release a GPU.
    raise pytest.UsageError(
        "--gpudibs: the GPUs are too few for so many workers. Give a lower -n, or let them share with --gpudibs-per-gpu or --gpudibs-mem"
    )


def _on_wait(message: str) -> None:
    print("gpudibs:", message, file=sys.stderr)


def _claim(config: pytest.Config, function: Callable[..., gpudibs.Claim]) -> gpudibs.Claim:
    options = {name: config.getoption(f"gpudibs_{name}") for name in ("mem", "per_gpu", "timeout")}
    try:
        return function(on_wait=_on_wait, on_self_blocked=_on_self_blocked, **options)
    except gpudibs.Error as error:
        raise pytest.UsageError(f"--gpudibs: {error}") from error


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("gpudibs") or config.getoption("help") or config.getoption("collectonly"):
        return
    if hasattr(config, "workerinput"):
        os.environ.update(config.workerinput["gpudibs"])
    elif config.getoption("dist", "no") == "no" or not config.getoption("tx", None):
        _claim(config, gpudibs.pin)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """xdist's controller claims for its workers, so that it can tell when they would wait for each other."""
    if node.config.getoption("gpudibs"):
        claim = node.config.stash.setdefault(_CLAIMS, {})[node.gateway.id] = _claim(
            node.config, gpudibs.claim
        )
        node.workerinput["gpudibs"] = claim.env


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    if claim := node.config.stash.get(_CLAIMS, {}).pop(node.gateway.id, None):
        claim.release()
