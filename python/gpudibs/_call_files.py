"""The files through which an Executor hands its calls to _worker.py, and gets their output and answers."""

import codecs
import contextlib
import io
import marshal
import os
import pickle
import sys
from types import CodeType, FunctionType
from typing import Any

from ._worker import private

_SHARED_FILE_SIZE = 64 * 1024


class _PicklerWithoutMain(pickle.Pickler):
    """Refuses what pickle would only refer to by a name in `__main__`, which a fresh process does not have."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, FunctionType | type) and (
            value.__module__ == "__main__" or "<" in value.__qualname__
        ):
            raise pickle.PicklingError(
                f"{value.__qualname__} can't be imported by another process, so it needs cloudpickle. "
                "Run `pip install cloudpickle`"
            )
        return NotImplemented


_Pickler: type[pickle.Pickler] = _PicklerWithoutMain
with contextlib.suppress(ImportError):
    import cloudpickle

    class _CloudPickler(cloudpickle.Pickler):  # type: ignore[misc]
        """Keeps the file name of a function's code, which cloudpickle drops and a traceback needs."""

        def reducer_override(self, value: object) -> Any:
            if isinstance(value, CodeType):
                return marshal.loads, (marshal.dumps(value),)
            return super().reducer_override(value)

    _Pickler = _CloudPickler


def own_script() -> str | None:
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    return str(script) if script and os.path.isfile(script) else None


def pickled(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getvalue()


class Output:
    """Passes what a call writes to one of its streams on to this process's stream of the same name."""

    def __init__(self, path: str, stream: str) -> None:
        self._path, self._stream, self._offset = path, stream, 0
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")

    def forward(self) -> None:
        # The call may not have made its file yet, and our own stream may be closed or absent.
        with contextlib.suppress(OSError, ValueError, AttributeError), open(self._path, "rb") as file:
            file.seek(self._offset)
            while piece := file.read(1 << 20):
                self._offset += len(piece)
                stream = getattr(sys, self._stream)
                stream.write(self._decoder.decode(piece))
                stream.flush()


class CallFiles:
    """The folder of an Executor's calls, each of which is known by its number."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._newest = os.path.join(folder, "newest")
        self._newest_size = 0
        os.mkdir(folder, 0o700)

    def _path(self, number: int, ending: str) -> str:
        return f"{self._folder}/{number}.{ending}"

    def store(self, number: int, call: bytes) -> None:
        """Small calls share a file, by hard links. It goes with the last of them, and none takes a whole block."""
        entry = marshal.dumps(
            (number, os.getcwd(), list(map(str, sys.path)), list(map(str, sys.argv)), own_script(), call)
        )
        size, self._newest_size = (
            self._newest_size,
            0,
        )  # after a failed write, the next call starts a new file
        with open(self._newest, "ab" if size else "xb", opener=private) as file:
            try:
                file.write(entry)
                file.flush()
                os.link(self._newest, self._path(number, "call"))
                if size + len(entry) < _SHARED_FILE_SIZE:
                    self._newest_size = size + len(entry)
            finally:
                if not self._newest_size:
                    os.unlink(self._newest)

    def withdraw(self, number: int) -> bool:
        """Make sure that a call never runs. False if a worker has taken it already."""
        try:
            os.unlink(self._path(number, "call"))
        except FileNotFoundError:
            return False
        return True

    def outputs(self, number: int) -> list[Output]:
        return [Output(self._path(number, "out"), "stdout"), Output(self._path(number, "err"), "stderr")]

    def answer(self, number: int) -> tuple[bytes | None, str] | None:
        """The pickle of a call's result or exception, and its traceback if it raised. None if it gave none."""
        try:
            with open(self._path(number, "answer"), "rb") as file:
                value, traceback = marshal.load(file)
        except (FileNotFoundError, EOFError, ValueError):
            return None
        return value, traceback

    def remove(self, number: int) -> None:
        for ending in ("call", "taken", "out", "err", "answer"):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._path(number, ending))
