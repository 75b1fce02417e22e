"""A daemon thread that is inside gpudibs when the interpreter exits does not crash the process."""

import pytest
from simulator import gpu, user

# Each keeps the process alive for long enough that the daemon thread asks for the GIL.
SLOW_EXITS = {
    "during finalization": "sys.modules['slow'] = SlowToDelete()",
    "after finalization": "libc = ctypes.CDLL(None); libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(300_000), None)",
}

CALLS = [
    "pick()",
    "pick(for_=SlowPath())",
    "pick(exclude=map(stall, [0]))",
    "pick(exclude=[SlowText()])",
    "auto_cuda()",
    "auto_cuda(sort_fn=stall)",
    "auto_cuda(exclude=map(stall, [0]))",
    "auto_cuda(n=3)",  # it warns
    "devices()",
    "snapshot()",
    "is_mps_available()",
    "memory_pressure()",
    "resolve_device(gpudibs.DevicePolicy(True, 0))",
    "feature_list()",
    "check(gpudibs)",
    "build.plan()",
    "status()",
    "doctor()",
    "claim(count=2)",
    "claim(count=2, on_wait=stall)",
    "claim(count=2, timeout=0.05)",  # it raises
    "hold(count=2, during=60)",
    "release('none')",  # it raises
]


@pytest.mark.parametrize("slow_exit", SLOW_EXITS.values(), ids=SLOW_EXITS)
@pytest.mark.parametrize("call", CALLS)
def test_a_daemon_thread_does_not_crash_the_exit(sim, call, slow_exit):
    sim.set([gpu(), gpu()])
    if "count=2" in call:
        sim.running(**user("alice"))
    script = f"""
        import contextlib, ctypes, sys, threading, time, warnings

        class SlowToDelete:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)

        def stall(*arguments):
            while True:
                time.sleep(0.25)  # it wakes during the slow exit

        class SlowText:
            __str__ = stall

        class SlowPath:
            __fspath__ = stall

        def work():
            started.set()
            while True:
                with contextlib.suppress(gpudibs.WaitTimeout, gpudibs.InputError):
                    gpudibs.{call}

        warnings.simplefilter("always")
        warnings.showwarning = stall
        started = threading.Event()
        threading.Thread(target=work, daemon=True).start()
        started.wait()
        time.sleep(0.1)
        {slow_exit}
        sys.exit(7)
    """
    assert sim.python(script, code=7).stderr == ""
    assert sim.json("status")["queue"] == []


def test_the_exiting_thread_can_still_pick(sim):
    script = """
        import atexit, os, sys

        class PicksWhenDeleted:
            def __del__(self, pick=gpudibs.pick, write=os.write):
                write(1, pick().picked[0].device.encode())

        atexit.register(lambda: print(gpudibs.pick().picked[0].device, flush=True))
        sys.modules["late"] = PicksWhenDeleted()
    """
    assert sim.python(script).stdout == "cuda:0\ncuda:0"
