import signal
import sys

from simulator import eventually, gpu, used, user


def test_a_claim_lasts_for_its_block(sim):
    sim.set(used(30, 0, 0, 0))
    sim.python("""
        import os, subprocess
        with gpudibs.claim(count=2) as held:
            assert (held.device, held.devices, held.ordinal) == ("cuda:1", ["cuda:1", "cuda:2"], 1)
            assert gpudibs.auto_cuda() == gpudibs.pick().picked[0].device == "cuda:1"
            assert gpudibs.claim(timeout="1s").device == "cuda:3"
            assert subprocess.check_output(["gpudibs", "pick"]) == b"3\\n"
            assert subprocess.check_output(["gpudibs", "pick"], env=os.environ | held.env) == b"1\\n"
        assert gpudibs.claim(count=3, timeout=0).devices == ["cuda:1", "cuda:2", "cuda:3"]
    """)


def test_on_wait_hears_of_the_queue(sim):
    sim.set([gpu()])
    job = sim.running(**user("alice"))
    process = sim.start_python("""
        from datetime import timedelta
        print(gpudibs.claim(timeout=timedelta(minutes=5), on_wait=print).device)
    """)
    assert process.stdout.readline() == "waiting for 1 GPU: place 1 in the queue\n"
    assert "alice" in process.stdout.readline()
    job.end()
    assert process.stdout.read() == "cuda:0\n"


def test_an_exception_from_on_wait_leaves_the_queue(sim):
    sim.set([gpu()])
    sim.running()
    sim.python("""
        import json, subprocess
        try:
            gpudibs.claim(on_wait=lambda message: 1 / 0)
        except ZeroDivisionError:
            assert json.loads(subprocess.check_output(["gpudibs", "status", "--json"]))["queue"] == []
    """)


def test_errors(sim):
    sim.set(used(30))
    assert "WaitTimeout: could not get 1 GPU" in sim.python("gpudibs.claim(timeout=0.1)", code=1).stderr
    assert "NoDeviceError: this machine can never" in sim.python("gpudibs.claim(count=2)", code=1).stderr
    assert "InputError" in sim.python("gpudibs.claim(timeout=-1)", code=1).stderr


def test_a_forked_child_does_not_release_its_parents_claim(sim):
    sim.set([gpu()])
    parent = sim.start_python("""
        import os, sys, time
        with gpudibs.claim():
            if os.fork() == 0:
                sys.exit()
            assert os.wait()[1] == 0
            if os.fork() == 0:
                time.sleep(600)
            print()
            input()
        input()
    """)
    parent.stdout.readline()
    waiter = sim.waiting()
    print(file=parent.stdin, flush=True)
    assert waiter.gpus() == "0"


def test_ctrl_c_ends_a_wait(sim):
    sim.set(used(30))
    waiter = sim.start_python("gpudibs.claim()")
    eventually(lambda: sim.json("status")["queue"])
    waiter.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in waiter.communicate()[1]
    assert not list(sim.claims.glob("front-*"))


def test_threads_get_different_gpus(sim):
    sim.python("""
        from concurrent.futures import ThreadPoolExecutor
        held = list(ThreadPoolExecutor(8).map(lambda _: gpudibs.claim(timeout=60), range(8)))
        assert sorted(one.ordinal for one in held) == list(range(8))
    """)


def test_for_auto_cuda_ones_own_claims_only_lower_the_rank(sim):
    sim.set(used(0, 40))
    sim.running(**user("alice"))
    assert sim.evaluate("gpudibs.auto_cuda(n=2)", **user("alice")) == (["cuda:1", "cuda:0"], [])
    assert sim.evaluate("gpudibs.auto_cuda(exclude=[1])", **user("bob"))[0] == "cpu"


def caller(sim, arguments=""):
    return sim.start_python(f"print(); input(); print(gpudibs.auto_cuda({arguments})); input()")


def answers(callers):
    for process in callers:
        process.stdout.readline()
    for process in callers:
        print(file=process.stdin, flush=True)
    return [process.stdout.readline().strip() for process in callers]


def test_eight_callers_get_eight_gpus(sim):
    for criteria in ("memory", "power", "utilization", "temperature"):
        callers = [caller(sim, repr(criteria)) for _ in range(8)]
        assert sorted(answers(callers)) == [f"cuda:{n}" for n in range(8)]
        sim.stop_all()


def test_a_hint_is_only_a_nudge(sim):
    sim.set(used(0, 20))
    assert answers([caller(sim) for _ in range(4)]) == ["cuda:0"] * 4


def test_a_hint_spares_its_process_and_ends_with_it_or_in_a_minute(sim):
    assert sim.evaluate("[gpudibs.auto_cuda() for _ in range(3)]")[0] == ["cuda:0"] * 3
    assert answers([caller(sim)]) == ["cuda:0"]
    (hint,) = sim.claims.glob("hint-*")
    assert sim.evaluate("gpudibs.auto_cuda()")[0] == "cuda:1"
    assert sim.out("pick") == "0"
    text, _, refreshed = hint.read_text().rpartition("uptime-refreshed ")
    hint.write_text(f"{text}uptime-refreshed {max(int(refreshed) - 61_000_000, 0):016}\n")
    assert sim.evaluate("gpudibs.auto_cuda()")[0] == "cuda:0"


def test_auto_cuda_needs_no_folder(sim):
    for folder in ("/proc/none", sim.scenario):
        assert sim.evaluate("gpudibs.auto_cuda()", env={"GPUDIBS_DIR": str(folder)}) == ("cuda:0", [])


def test_inside_a_job_auto_cuda_takes_its_gpus(sim):
    sim.running(**user("alice"))
    script = "import gpudibs; print(gpudibs.auto_cuda(n=2))"
    assert sim.out("run", "-n", "2", sys.executable, "-W", "error", "-c", script) == "['cuda:0', 'cuda:1']"


def test_with_no_descriptor_to_list_the_claims_a_pick_says_so(sim):
    sim.running(**user("alice"))
    script = """
        import os, resource, warnings
        gpudibs.pick()
        spare = os.dup(0)
        os.close(spare)
        resource.setrlimit(resource.RLIMIT_NOFILE, (spare + 1, spare + 1))
        warnings.simplefilter("ignore")
        print(gpudibs.pick().warnings)
    """
    assert "ulimit -n" in sim.python(script).stdout
