"""What `check` and `Features` can be asked about."""

import os
from importlib.util import find_spec
from types import ModuleType

from . import _core

Target = str | os.PathLike[str] | ModuleType


def encoded(target: Target) -> bytes:
    """A path or a package's name, for C++. Of an imported package, it is the folder."""
    if not isinstance(target, ModuleType):
        return os.fsencode(target)
    path = next(iter(getattr(target, "__path__", ())), None) or getattr(target, "__file__", None)
    if path is None:
        raise _core.InputError(f"module {target.__name__} has no file")
    return os.fsencode(path)


def editable_location(name: Target) -> bytes | None:
    """Where an import hook would find a top-level package that is not on `sys.path`. It imports nothing."""
    spec = find_spec(name) if isinstance(name, str) and name.isidentifier() else None
    path = spec and (next(iter(spec.submodule_search_locations or ()), None) or spec.origin)
    return os.fsencode(path) if path and os.path.exists(path) else None
