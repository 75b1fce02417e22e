"""Noticing Ctrl-C with no signal handler, wherever the main thread is and whatever it makes of it."""

import contextlib
import os
import signal
import sys


def is_interactive() -> bool:
    """Whether this is a prompt or a notebook, where Ctrl-C is meant only for what runs at that moment."""
    return hasattr(sys, "ps1")


class CtrlCWatch:
    """A terminal sends Ctrl-C to all of a program's processes. So this keeps an idle one, and sees if it dies."""

    def __init__(self) -> None:
        self._pid: int | None = None
        reading, self._writing = os.pipe()  # `cat` ends by itself when we are killed
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        if not is_interactive():
            with contextlib.suppress(OSError):
                self._pid = os.posix_spawn(
                    "/bin/cat", ["cat"], {}, file_actions=[(os.POSIX_SPAWN_DUP2, reading, 0), *quiet]
                )
        os.close(reading)

    def was_pressed(self) -> bool:
        """True once, after the first Ctrl-C."""
        if self._pid is None:
            return False
        try:
            ended, status = os.waitpid(self._pid, os.WNOHANG)
        except ChildProcessError:  # the program reaps its children itself
            ended, status = self._pid, 0
        if ended:
            self._pid = None
        return os.waitstatus_to_exitcode(status) == -signal.SIGINT

    def close(self) -> None:
        self.was_pressed()
        if self._pid is not None:
            os.kill(self._pid, signal.SIGKILL)  # a forked child may have the pipe open too
            with contextlib.suppress(ChildProcessError):
                os.waitpid(self._pid, 0)
        os.close(self._writing)
