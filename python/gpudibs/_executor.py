"""A `concurrent.futures.Executor` whose calls are the jobs of one growing sweep."""

import atexit
import concurrent.futures
import contextlib
import os
import pickle
import shutil
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from . import _core, _worker
from ._call_files import CallFiles, Output, own_script, pickled
from ._ctrl_c import CtrlCWatch, is_interactive
from ._log import log_wait

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import ExecutorKeywords

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_OUTPUT_PERIOD = 0.1  # seconds between looks at the running calls' output


class CallError(_core.Error, RuntimeError):
    """A call ended with no result or exception of its own, as by a crash or its time limit."""

    __module__ = "gpudibs"


class RemoteTraceback(Exception):
    """The traceback of an exception in a call's process. It is that exception's `__cause__`."""

    def __str__(self) -> str:
        return f'\n"""\n{self.args[0]}"""'


def _call_error(cause: str) -> CallError:
    error = CallError(cause)
    error.cause = cause
    return error


def _refuse_while_spawning() -> None:
    """A process that multiprocessing spawns first imports the script, and must not start its search anew."""
    process = sys.modules.get("multiprocessing.process")
    if process and getattr(process.current_process(), "_inheriting", False):
        raise RuntimeError(
            'a spawned process is importing your script. Put its Executor under `if __name__ == "__main__":`'
        )


class _Call(concurrent.futures.Future[_Result]):
    def __init__(self, calls: "_Calls", number: int) -> None:
        super().__init__()
        self._calls, self._number = calls, number

    def cancel(self) -> bool:
        return self.cancel_now() if self._calls.withdraw(self._number) else self.cancelled()

    def cancel_now(self) -> bool:
        """Cancel a call that will never run, and wake those who wait for it."""
        return super().cancel() and not self.set_running_or_notify_cancel()

    def result(self, timeout: float | None = None) -> _Result:
        self.exception(timeout)
        return super().result()

    def exception(self, timeout: float | None = None) -> BaseException | None:
        with self._calls.stopped_by_ctrl_c():
            return super().exception(timeout)


class _Calls:
    """An Executor's unfinished calls, and the thread that hears of their ends. It can outlive the Executor."""

    def __init__(self, keywords: Mapping[str, object]) -> None:
        _refuse_while_spawning()
        folder = tempfile.mkdtemp(prefix="gpudibs-executor-")
        try:
            self._files = CallFiles(folder + "/calls")
            command = [os.fsencode(word) for word in (sys.executable, _worker.__file__, folder + "/calls")]
            name = os.path.basename(own_script() or "Executor")
            self.sweep = _core.GrowingSweep(command, os.fsencode(name), os.fsencode(folder), dict(keywords))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self._pid = os.getpid()
        self._lock = threading.RLock()
        self._count = 0
        self._unfinished: dict[int, _Call[Any]] = {}
        self._outputs: dict[int, list[Output]] = {}
        self._is_open = True
        self._failure: str | None = None
        self._ended = threading.Event()
        self._ctrl_c = CtrlCWatch()
        self._listener = threading.Thread(target=self._listen, name="gpudibs-executor", daemon=True)
        atexit.register(self._end_at_exit)
        self._listener.start()

    def check_open(self) -> None:
        if self._pid != os.getpid():
            raise RuntimeError("a forked child can't use its parent's Executor. Make one in the child")
        if not self._is_open:
            raise RuntimeError(self._failure or "cannot schedule new futures after shutdown")

    def add(self, call: bytes) -> _Call[Any]:
        with self._lock:
            self.check_open()
            if self._count == _core.most_jobs:
                raise _core.InputError(f"an Executor takes at most {self._count} calls. Make another one")
            number = self._count + 1
            self._files.store(number, call)
            try:
                self.sweep.add()
            except _core.Error:
                self._files.remove(number)
                raise
            self._count = number
            return self._unfinished.setdefault(number, _Call(self, number))

    def withdraw(self, number: int) -> bool:
        """Take a call out of the queue. False if it has started or ended."""
        if self._pid != os.getpid():
            return False
        with self._lock:
            call = self._unfinished.get(number)
            if call is None or call.running() or not self._files.withdraw(number):
                return False
            del self._unfinished[number]
            self.sweep.cancel(number)
            return True

    def close(self) -> None:
        if self._pid == os.getpid():
            with self._lock:
                self._is_open = False
                self.sweep.close()

    def cancel_waiting(self) -> None:
        # The last goes first, so that the sweep finds fewer to start meanwhile.
        for call in reversed(self._unfinished.copy().values()):
            call.cancel()

    def stop(self) -> None:
        self._is_open = False
        self.sweep.stop()

    @contextlib.contextmanager
    def stopped_by_ctrl_c(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.stop()
            raise

    def wait(self) -> None:
        # A call's callbacks run on the listener, which can't wait for itself.
        if self._pid == os.getpid() and threading.current_thread() is not self._listener:
            with self.stopped_by_ctrl_c():
                self._ended.wait()

    def _end_at_exit(self) -> None:
        if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt) and not is_interactive():
            self.stop()
        self.close()
        self.wait()

    def _listen(self) -> None:
        try:
            next_output = 0.0
            while not self.sweep.has_ended:
                if news := self.sweep.next(_OUTPUT_PERIOD):
                    # A callback's `sys.exit` ends only its own thread under other executors.
                    with contextlib.suppress(SystemExit):
                        self._take_news(*news)
                if self._ctrl_c.was_pressed():
                    self.stop()
                if time.monotonic() >= next_output:
                    for number in self._outputs:
                        self._forward_output(number)
                    next_output = time.monotonic() + _OUTPUT_PERIOD
        finally:
            self._conclude()

    def _forward_output(self, number: int) -> None:
        for output in self._outputs.get(number, ()):
            output.forward()

    def _take_news(self, number: int, state: str, exited: bool, text: str) -> None:
        if number == 0 and state == "waiting":
            log_wait(text)
        elif number == 0:
            self._failure = text
        elif state == "running":
            with self._lock:
                call = self._unfinished.get(number)
                if call is not None and not call.running():
                    call.set_running_or_notify_cancel()
                    self._outputs[number] = self._files.outputs(number)
        else:
            self._forward_output(number)
            self._outputs.pop(number, None)
            self._end_call(number, state, exited, text)
            self._files.remove(number)

    def _end_call(self, number: int, state: str, exited: bool, why: str) -> None:
        with self._lock:
            call = self._unfinished.pop(number, None)
        if call is None or (state != "failed" and not call.running() and call.cancel_now()):
            return
        name = f"call {self.sweep.id}.{number}"
        if exited and (answer := self._files.answer(number)):
            _give_answer(call, name, *answer)
        else:
            ending = "failed" if state in ("done", "failed") else f"was {state}"
            call.set_exception(_call_error(f"{name} {ending}: {why}" if why else f"{name} {ending}"))

    def _conclude(self) -> None:
        try:
            self._ctrl_c.close()
            self.close()
            self.sweep.finish()
        finally:
            for number in list(self._unfinished):
                self._end_call(
                    number, "failed" if self._failure else "interrupted", False, self._failure or ""
                )
            atexit.unregister(self._end_at_exit)
            self._ended.set()


def _give_answer(call: _Call[Any], name: str, value: bytes | None, traceback: str) -> None:
    try:
        loaded = pickle.loads(value) if value else None
    except (Exception, SystemExit) as error:
        if not traceback:
            failure = pickle.UnpicklingError(f"the result of {name} can't be unpickled: {error!r}")
            failure.__cause__ = error
            call.set_exception(failure)
            return
        loaded = None
    if not traceback:
        call.set_result(loaded)
        return
    # A KeyboardInterrupt or SystemExit would end the caller as if it were its own.
    if not isinstance(loaded, Exception):
        loaded = _call_error(f"{name} raised {traceback.strip().splitlines()[-1]}")
    loaded.__cause__ = RemoteTraceback(traceback)
    call.set_exception(loaded)


class Executor(concurrent.futures.Executor):
    """Runs each call in a fresh process that sees only its own GPUs, once the shared queue has granted them.

    The keywords are those of `pick`, and `label`, `yield_`, `grace`, `time_limit` and `release_if_idle`.
    mem: 'auto' learns the size that the calls need.
    jobs: run at most so many calls at once.
    retries: run a call that fails up to so many more times.
    Raises NoDeviceError at once if the machine can never meet the request.
    """

    __module__ = "gpudibs"

    def __init__(self, **request: "Unpack[ExecutorKeywords]") -> None:
        self._calls = _Calls(request)
        weakref.finalize(self, self._calls.sweep.close).atexit = False

    @property
    def id(self) -> str:
        """The id under which `gpudibs jobs` lists the calls. The third call is ID.3."""
        return self._calls.sweep.id

    def submit(
        self, fn: Callable[_Arguments, _Result], /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> concurrent.futures.Future[_Result]:
        """Queue a call. It is pickled now, so later changes to its arguments do not reach it."""
        self._calls.check_open()
        try:
            call = pickled((fn, args, kwargs))
        except Exception as error:
            failure = pickle.PicklingError(f"the call can't be pickled: {error}")
            failure.__cause__ = error
            failed: concurrent.futures.Future[_Result] = concurrent.futures.Future()
            failed.set_exception(failure)
            return failed
        with self._calls.stopped_by_ctrl_c():
            return self._calls.add(call)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if cancel_futures:
            self._calls.cancel_waiting()
        self._calls.close()
        if wait:
            self._calls.wait()

    def terminate_workers(self) -> None:
        """Shut down at once: cancel the calls that wait, and interrupt those that run."""
        self._calls.stop()
        self._calls.wait()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None and issubclass(kind, KeyboardInterrupt):
            self._calls.stop()
        self.shutdown()
