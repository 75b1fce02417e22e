"""The sitecustomize.py of a frozen copy. It makes Python take the project's scripts and modules from the copy.

It runs in whichever Python the job starts, so it keeps to what old versions have.
"""

import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
FROZEN = os.path.join(os.path.realpath(os.path.join(HERE, "../project")), "")
ORIGINAL = os.path.join(os.path.realpath(os.path.join(HERE, "../original")), "")
find_in_folder = sys.path_hooks[-1]  # Python's own


def frozen(path: str) -> str:
    """The copy of a file or folder of the project. Any other path is returned as it is, and so is data."""
    real = os.path.join(os.path.realpath(path or "."), "")
    if not real.startswith(ORIGINAL) or real.startswith(FROZEN):
        return path
    copy = os.path.realpath(FROZEN + real[len(ORIGINAL) :])
    return copy if os.path.join(copy, "").startswith(FROZEN) and os.path.exists(copy) else path


def find_in_frozen_folder(entry: str) -> "Any":
    """A path hook, which has a folder of the project searched in the copy however it came onto `sys.path`."""
    copy = frozen(entry)
    if copy != entry and os.path.isdir(copy):
        return find_in_folder(copy)
    raise ImportError


class FrozenPackages:
    """Redirects what the finders of editable installs find, since they pass by the path hooks."""

    @classmethod
    def find_spec(cls, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        others = [finder for finder in sys.meta_path if finder is not cls and hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or not isinstance(spec.loader, SourceFileLoader) or spec.origin is None:
            return spec
        copy = frozen(spec.origin)
        if copy == spec.origin:
            return spec
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, copy)


def run_frozen_script() -> None:
    """Starts Python anew if it was given one of the project's own scripts, as by a shell script or torchrun."""
    script = sys.argv[0] if getattr(sys, "argv", None) else "-"
    whole = getattr(sys, "orig_argv", [sys.executable, *getattr(sys, "argv", [])])
    if script and not script.startswith("-") and frozen(script) != script and whole[-len(sys.argv)] == script:
        os.execv(sys.executable, [sys.executable, *whole[1 : -len(sys.argv)], frozen(script), *sys.argv[1:]])


def run_next_sitecustomize() -> None:
    """Runs the sitecustomize that this one hides. One of another frozen copy is passed over."""
    others = [entry for entry in sys.path if not os.path.islink(os.path.join(entry, "../original"))]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


run_frozen_script()
sys.path_hooks.insert(0, find_in_frozen_folder)
sys.path_importer_cache.clear()
sys.meta_path.insert(0, FrozenPackages)
run_next_sitecustomize()
