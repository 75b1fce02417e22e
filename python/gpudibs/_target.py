"""What `check`, `Features` and a request's `for_` can be asked about."""

import os
from collections.abc import Iterable
from importlib.machinery import PathFinder
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from . import _core

Target = str | os.PathLike[str] | ModuleType


def _editable_location(name: str) -> str | None:
    """Where an import hook would find a top-level package that is not on `sys.path`. It imports nothing."""
    if not name.isidentifier() or name == "__main__" or os.path.exists(name) or PathFinder.find_spec(name):
        return None
    spec = find_spec(name)
    path = spec and (next(iter(spec.submodule_search_locations or ()), None) or spec.origin)
    return path if path and os.path.exists(path) else None


def encoded(target: Target) -> bytes:
    """Encode a path or a package's name for C++. An imported package is given as its folder."""
    if isinstance(target, str):
        return os.fsencode(_editable_location(target) or target)
    if not isinstance(target, ModuleType):
        return os.fsencode(target)
    path = next(iter(getattr(target, "__path__", ())), None) or getattr(target, "__file__", None)
    if path is None:
        raise _core.InputError(f"module {target.__name__} has no file")
    return os.fsencode(path)


def _by_name_if_installed(target: Target) -> Target:
    """An imported package's name, if that leads to the same files. More is known of a package than of a folder."""
    if not isinstance(target, ModuleType) or not target.__name__.isidentifier():
        return target
    spec = PathFinder.find_spec(target.__name__)
    return target.__name__ if spec and spec.origin == getattr(target, "__file__", "") else target


def all_encoded(targets: Any) -> list[bytes]:
    """Encode one target, or each of several, for C++."""
    several = isinstance(targets, Iterable) and not isinstance(targets, str | bytes)
    return [encoded(_by_name_if_installed(target)) for target in (targets if several else [targets])]
