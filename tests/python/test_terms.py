"""Claims inside a program that give way, follow each other, or fall back."""

import pytest
from simulator import GIB, gpu, used, user


def test_a_claim_is_told_to_give_way_and_may_release_in_the_callback(sim):
    sim.set([gpu()])
    program = sim.start_python("""
        import threading
        done = threading.Event()
        def leave():
            print(claim.should_yield)
            claim.release()
            done.set()
        claim = gpudibs.claim(yield_=True, on_yield=leave)
        print(claim.should_yield)
        done.wait()
        input()
    """)
    assert program.stdout.readline() == "False\n"
    assert sim.running(**user("bob")).gpus() == "0"
    assert program.communicate("\n") == ("True\n", "")


def test_a_time_limit_sets_the_flag_and_idleness_ends_the_claim(sim):
    sim.python("""
        import threading, time
        told = threading.Event()
        with gpudibs.claim(time_limit=0.2, on_yield=told.set) as claim:
            assert told.wait(30) and claim.should_yield and not claim.released
        with gpudibs.claim(release_if_idle="0.3s") as claim:
            while not claim.released:
                time.sleep(0.05)
            assert gpudibs.status().claims == [] and not claim.should_yield
    """)


def test_the_thread_for_on_yield_ends_with_the_claim(sim):
    sim.python("""
        import threading
        gpudibs.claim(yield_=True, on_yield=lambda: 1 / 0).release()
        for thread in threading.enumerate():
            if thread is not threading.main_thread():
                thread.join()
        kept = gpudibs.claim(yield_=True, on_yield=print)
    """)
    assert "on_yield is only called" in sim.python("gpudibs.claim(on_yield=print)", code=1).stderr


def test_a_hold_takes_terms_and_can_be_extended(sim):
    sim.python("""
        hold = gpudibs.hold(during="1h", yield_=True)
        end = gpudibs.extend(hold, "30m")
        (claim,) = gpudibs.status().claims
        assert claim.yields and abs(end - claim.since - 5400) < 1 and abs(claim.until - end) < 1
    """)


@pytest.mark.parametrize("request_", ["", "mem='60G'", "per_gpu=1"])
def test_a_processs_own_leftover_memory_does_not_bar_its_next_claim(sim, request_):
    sim.set([gpu()])
    program = sim.start_python(f"input(); print(gpudibs.claim(timeout=0, {request_}).device); input()")
    sim.allocate(0, program.pid, 30 * GIB)
    sim.run("run", "--no-wait", "true", code=124)
    sim.waiting()  # the same user's, and earlier
    assert program.communicate("\n\n")[0] == "cuda:0\n"


def test_memory_within_a_live_promise_is_no_leftover(sim):
    sim.set([gpu()])
    program = sim.start_python(
        "first = gpudibs.claim(mem='50G'); print(); input(); gpudibs.claim(mem='40G', timeout=0)"
    )
    program.stdout.readline()
    sim.allocate(0, program.pid, 50 * GIB)
    assert "only a release of your own can serve it" in program.communicate("\n")[1]


def test_a_second_claim_passes_a_waiter_that_waits_for_the_first(sim):
    sim.set([gpu()] * 2)
    program = sim.start_python(
        "first = gpudibs.claim(); print(); input(); print(gpudibs.claim(timeout=20).device)"
    )
    program.stdout.readline()
    sim.waiting("-n", "2", **user("bob"))
    assert program.communicate("\n")[0] == "cuda:1\n"


def test_inside_a_claim_the_policy_resolves_to_its_gpu(sim):
    sim.python("""
        from concurrent.futures import ThreadPoolExecutor
        def inner():
            assert gpudibs.resolve_device() == "cuda:3"
            return gpudibs.claim(only=[5])
        assert gpudibs.resolve_device() == "cuda:0"
        with gpudibs.claim(only=[3]), ThreadPoolExecutor(1) as thread:
            with thread.submit(inner).result():
                assert (gpudibs.resolve_device(), thread.submit(gpudibs.resolve_device).result()) == ("cuda:3", "cuda:5")
            assert gpudibs.resolve_device(gpudibs.DevicePolicy(True, 1)) == "cuda:1"
        assert gpudibs.resolve_device() == "cuda:0"
    """)


def test_fallback_gives_the_cpu(sim):
    claim = "(lambda one: [one.device, one.ordinal, one.env['CUDA_VISIBLE_DEVICES']])(gpudibs.claim(fallback=True, timeout=0).__enter__())"
    assert sim.evaluate(claim) == (["cuda:0", 0, "0"], [])
    sim.set(used(30))
    assert sim.evaluate(claim)[0] == ["cpu", None, ""]
    sim.remove_driver()
    value, (warning,) = sim.evaluate(claim)
    assert (value, warning.startswith("Using the CPU: no GPU found")) == (["cpu", None, ""], True)
