"""Imports one package, and reports on descriptor 3 what happened. src/trial/trial.cpp runs it with `-c`.

It imports nothing that the package might find in another place, and it runs on any Python from 3.7 on.
The arguments are those of `main`. Each line of the report is a key, a tab and a value, or a frame of a
traceback in the form that faulthandler uses, innermost first.
"""

from __future__ import annotations

import faulthandler
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
    from typing import Any

REPORT = 3
PID = os.getpid()


def write(line: str) -> None:
    if os.getpid() != PID:  # the package forked, and its child has come back here
        os._exit(0)
    os.write(REPORT, os.fsencode(line.replace("\n", " ") + "\n"))


def say(key: str, value: object = "") -> None:
    write(f"{key}\t{value}")


def load(name: str) -> None:
    """Imports a module. The last part of a dotted name may also be something that its parent defines."""
    parent, _, last = name.rpartition(".")
    try:
        __import__(name)
        return
    except ModuleNotFoundError as error:
        if error.name != name or not parent:
            raise
        missing = error
    if last not in dir(sys.modules[parent]) and not hasattr(sys.modules[parent], last):
        raise missing
    getattr(sys.modules[parent], last)


def load_deferred(name: str, attributes: list[str]) -> None:
    """Asks for the main names among those that a package imports only on demand, since all may take minutes.

    They are `attributes`, and each class that has a file to itself, as Trainer has trainer.py.
    """
    module = sys.modules.get(name)
    if module is None or "__path__" not in vars(module):
        return
    deferred = set(dir(module)) - set(vars(module))
    files = {
        file.replace("_", "")
        for folder in module.__path__
        if os.path.isdir(folder)
        for file in os.listdir(folder)
    }
    classes = sorted(one for one in deferred if one[:1].isupper() and one.lower() + ".py" in files)
    for attribute in [one for one in attributes if one in deferred] + classes[:8]:
        say("step", f"from {name} import {attribute}")
        getattr(module, attribute)


def operate(source: str, device: str) -> None:
    """Runs the function `compute` in `source`. The numbers are small, so any precision gives exact results."""
    names: dict[str, Any] = {}
    exec(source, names)
    x = [[float((3 * i + j) % 5 - 2) for j in range(8)] for i in range(8)]
    k = [[float((i + 2 * j) % 3 - 1) for j in range(3)] for i in range(3)]
    product = [sum(x[i][n] * x[n][j] for n in range(8)) for i in range(8) for j in range(8)]
    window = [(a, b) for a in range(3) for b in range(3)]
    convolved = [sum(x[i + a][j + b] * k[a][b] for a, b in window) for i in range(6) for j in range(6)]
    results = names["compute"](x, k, device)
    for at, (what, right) in enumerate([("matrix product", product), ("convolution", convolved)]):
        given = [value for row in results[at] for value in row]
        # cuDNN may convolve by a Fourier transform, which is not quite exact.
        if len(given) != len(right) or not all(abs(given[n] - right[n]) < 0.1 for n in range(len(right))):
            raise ArithmeticError(f"its {what} gives a wrong result")


def frames_of(error: BaseException) -> list[TracebackType]:
    frames = []
    frame = error.__traceback__
    while frame:
        frames.append(frame)
        frame = frame.tb_next
    return frames


def line_of(frame: TracebackType, before: int = 0) -> str:
    """The line of source at which a frame stands, after that many lines `before` it."""
    try:
        with open(frame.tb_frame.f_code.co_filename, encoding="utf-8", errors="replace") as source:
            return "".join(source.readlines()[max(frame.tb_lineno - 1 - before, 0) : frame.tb_lineno]).strip()
    except (OSError, TypeError):
        return ""


def cause_of(error: BaseException) -> BaseException | None:
    """The error that this one only passes on. One that arose while another was being handled stands alone."""
    frames = frames_of(error)
    is_raised_for_it = frames and not error.__suppress_context__ and line_of(frames[-1]).startswith("raise")
    cause = error.__cause__ or (error.__context__ if is_raised_for_it else None)
    return None if isinstance(cause, (KeyError, StopIteration)) else cause


def file_of(value: object) -> str:
    """The file of a module, or of the module that defines a class, a function or an object's class."""
    if not issubclass(type(value), type(sys)):
        owner = value if issubclass(type(value), (type, type(file_of))) else type(value)
        value = sys.modules.get(str(getattr(owner, "__module__", "")))
    try:
        return str(
            object.__getattribute__(value, "__dict__").get("__file__") or ""
        )  # this wakes no lazy module
    except AttributeError:
        return ""


def describe(error: BaseException) -> str:
    message = " ".join(str(error).split())[:1000].encode("ascii", "backslashreplace").decode()
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def report_failure(error: BaseException) -> None:
    chain = [error]
    while len(chain) < 20:
        cause = cause_of(chain[-1])
        if cause is None or cause in chain:
            break
        chain.append(cause)
    root = chain[-1]
    frames = [frame for one in chain for frame in frames_of(one)]
    say("error", describe(root))
    for frame in reversed(frames):
        code = frame.tb_frame.f_code
        write(f'  File "{code.co_filename}", line {frame.tb_lineno} in {code.co_name}')
    if len(chain) > 1 and str(root) not in str(chain[-2]):
        say("wrapper", describe(chain[-2]))
    if isinstance(root, ModuleNotFoundError) and root.name:
        say("missing", root.name)
    elif isinstance(root, ImportError):
        say("lacking", root.path or file_of(sys.modules.get(root.name or "")))
    elif isinstance(root, AttributeError) and getattr(root, "obj", None) is not None:
        say("lacking", file_of(getattr(root, "obj", None)))
    elif isinstance(root, (OSError, MemoryError)):
        say("system")
    say("source", line_of(frames[-1], before=1).encode("ascii", "replace").decode()[:400])
    names = {**frames[-1].tb_frame.f_globals, **frames[-1].tb_frame.f_locals}
    for word in "".join(c if c.isalnum() or c == "_" else " " for c in line_of(frames[-1])).split():
        if word in names:
            say("uses", file_of(names[word]))


def report_files() -> None:
    for name, module in list(sys.modules.items()):
        if "." not in name:
            say("module", file_of(module))
    if os.path.exists("/proc/self/maps"):
        with open("/proc/self/maps", "rb") as maps:
            paths = {line[line.find(b"/") : -1] for line in maps if b".so" in line}
        for path in paths:
            say("library", os.fsdecode(path))


def hide_namespaces(folder: str) -> None:
    """Keeps Python from importing the subfolders of `folder` that have no __init__.py."""
    finder: Any = sys.path_hooks[-1](folder)
    find = finder.find_spec

    def find_regular(name: str, target: Any = None) -> Any:
        spec = find(name, target)
        return spec if spec and spec.loader else None

    finder.find_spec = find_regular
    sys.path_importer_cache[folder] = finder


def main(
    name: str, attributes: str, operation: str, device: str, left_out: str, mixed: str, *path: str
) -> None:
    """`path` replaces sys.path if it is given. `left_out` and `mixed` have a folder's real path on each line."""
    os.set_inheritable(REPORT, False)
    faulthandler.enable(REPORT, all_threads=False)
    sys.path[:] = [one for one in path or sys.path if os.path.realpath(one) not in left_out.split("\n")]
    for folder in sys.path:
        if os.path.realpath(folder) in mixed.split("\n") and os.path.isdir(folder or "."):
            hide_namespaces(folder or os.getcwd())
    del sys.argv[1:]
    say("started")
    try:
        load(name)
        if operation:
            operate(operation, device)
        else:
            load_deferred(name, attributes.split())
        say("done")
    except BaseException as error:
        report_failure(error)
    finally:
        report_files()
        os._exit(0)  # exit handlers take long, and may wait for threads


main(*sys.argv[1:])
