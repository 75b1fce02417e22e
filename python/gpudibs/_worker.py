"""The program that runs one of an Executor's calls: `python _worker.py FOLDER NUMBER`.

It imports little, and nothing of gpudibs, since each call pays for its start.

The caller stores a call as NUMBER.call. Renaming that to NUMBER.taken and deleting it exclude each other, so a
call either runs or is cancelled. The worker leaves NUMBER.out, NUMBER.err and NUMBER.answer.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def private(path: str, flags: int) -> int:
    """An opener that makes a file which only its owner can read."""
    return os.open(path, flags, 0o600)


def take_call(stem: str, number: int) -> "Any":
    """The call's working folder, `sys.path`, `sys.argv`, script and pickle. None if it was cancelled first."""
    if not os.path.exists(stem + ".taken"):
        try:
            os.rename(stem + ".call", stem + ".taken")
        except FileNotFoundError:
            return None
    with open(stem + ".taken", "rb") as calls:
        while (entry := marshal.load(calls))[0] != number:
            pass
    return entry[1:]


def stand_in_for_main(script: str | None) -> None:
    """Let plain pickle find what came from the caller's `__main__`, as a pool or `torch.save` in a call needs."""

    def find(name: str) -> object:
        import gc

        for one in gc.get_objects():
            is_definition = type(one) is type(find) or issubclass(type(one), type)
            is_named = is_definition and (getattr(one, "__module__", None), one.__qualname__) == (
                "__main__",
                name,
            )
            if is_named and one is not globals().get(name):
                return one
        raise AttributeError(name)

    main = sys.modules["__main__"] = type(sys)("__main__")
    vars(main).update({"__getattr__": find} | ({"__file__": script} if script else {}))


def dumps(value: object) -> bytes:
    import pickle

    # cloudpickle is slow to import. A call that needs it for its classes has imported it already.
    if "cloudpickle" not in sys.modules:
        try:
            return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        except (pickle.PicklingError, AttributeError, TypeError):
            from importlib.util import find_spec

            if find_spec("cloudpickle") is None:
                raise
    import cloudpickle

    return bytes(cloudpickle.dumps(value))


def run(call: bytes) -> bytes:
    """Return the pickle of what the call returns."""
    import pickle

    function, arguments, keywords = pickle.loads(call)
    value = function(*arguments, **keywords)
    try:
        return dumps(value)
    except Exception as error:
        raise pickle.PicklingError(f"the call's result can't be pickled: {error}") from error


def describe(error: BaseException) -> tuple[bytes | None, str]:
    """An exception's pickle, if it has one, and its traceback without this program's frames."""
    import traceback

    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    try:
        return dumps(error), text
    except Exception:
        return None, text


def main() -> int:
    stem = os.path.join(sys.argv[1], sys.argv[2])
    if (taken := take_call(stem, int(sys.argv[2]))) is None:
        return 0
    folder, sys.path[:], sys.argv[:], script, call = taken
    stand_in_for_main(script)

    # The caller shows the output. The job's log gets only a traceback, from which the sweep learns the cause.
    log = os.dup(2)
    for stream, ending in ((1, ".out"), (2, ".err")):
        file = private(stem + ending, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.dup2(file, stream)
        os.close(file)

    own_pid = os.getpid()
    with open(stem + ".answer", "wb", opener=private) as answer:
        pickled: bytes | None
        try:
            os.chdir(folder)
            pickled, failure = run(call), ""
        except BaseException as error:
            if os.getpid() != own_pid:
                raise
            pickled, failure = describe(error)
            os.write(log, failure.encode(errors="replace"))
        if os.getpid() == own_pid:  # and not a child that the call forked
            marshal.dump((pickled, failure), answer)
    return 1 if failure else 0


if __name__ == "__main__":
    sys.exit(main())
