"""A fork while another thread is inside gpudibs."""

import pytest
from simulator import gpu


@pytest.mark.parametrize(
    "call", ["pick()", "auto_cuda()", "resolve_device()", "status()", "memory_pressure()"]
)
def test_the_child_of_a_fork_during_a_first_call_can_make_its_own(sim, call):
    """Each round is a process that has made no call yet. The forks are spread over the call's length."""
    sim.set([gpu()] * 2, static=1, log=None)
    sim.python(f"""
        import os, signal, threading, time, warnings
        warnings.simplefilter("ignore")  # Python's own, about forking with threads

        def fork(body):
            if (pid := os.fork()) == 0:
                signal.alarm(60)
                os._exit(body())
            return 0 if os.waitpid(pid, 0)[1] == 0 else 1

        def child():
            gpudibs.{call}
            return 0

        def round():
            threading.Thread(target=child).start()
            time.sleep(delay)
            return fork(child)

        for delay in [step * 20e-6 for step in range(150)]:
            assert fork(round) == 0, delay
    """)
