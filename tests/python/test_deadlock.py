"""Waits that last, with real processes. tests/unit/claims/queue/deadlock_test.cpp has the rules in detail."""

import json

import pytest
from simulator import GIB, UNKNOWN, eventually, gpu


def read_until(stream, words):
    assert any(words in line for line in stream)


def test_a_pool_worker_that_waits_for_its_idle_siblings_says_so(sim):
    sim.set([gpu()] * 3)
    pool = sim.start_python("""
        import multiprocessing
        with multiprocessing.get_context("fork").Pool(4, gpudibs.pin):
            input()
    """)
    assert pool.stderr.readline() == "gpudibs is waiting for 1 GPU: place 1 in the queue\n"
    assert "it is held by" in pool.stderr.readline()


def test_logging_is_imported_only_for_a_wait_that_lasts_and_hears_of_it_once(sim):
    sim.set([gpu()])
    program = sim.start_python("""
        import sys
        gpudibs.claim().release()
        print("logging" in sys.modules)
        import logging
        logging.basicConfig(stream=sys.stdout, format="%(name)s %(levelname)s %(message).30s")
        input()
        gpudibs.claim()
    """)
    assert program.stdout.readline() == "False\n"
    holder = sim.running()
    print(file=program.stdin, flush=True)
    assert program.stdout.readline() == "gpudibs WARNING gpudibs is waiting for 1 GPU: \n"
    sim.await_readings(program.pid, 2)
    holder.end()
    assert program.communicate() == ("", "")


def test_a_wait_for_ones_own_release_says_so(sim):
    sim.set([gpu()])
    program = sim.start_python("first = gpudibs.claim(); gpudibs.claim()")
    read_until(program.stderr, "only a release of your own can serve it")


@pytest.mark.parametrize(("gpus", "site"), [(2, {}), (4, {"max_gpus_per_user": 2})])
def test_of_two_programs_that_wait_for_each_other_the_later_fails(sim, gpus, site):
    sim.set([gpu()] * gpus)
    (sim.folder / "site.json").write_text(json.dumps(site))
    sim.env["GPUDIBS_SITE"] = str(sim.folder / "site.json")
    sim.skip_clock(0)
    script = "first = gpudibs.claim(mem='60G'); print(first.ordinal); input(); gpudibs.claim(mem='60G')"
    earlier, later = programs = [sim.start_python(script) for _ in range(2)]
    for program in programs:
        sim.allocate(int(program.stdout.readline()), program.pid, GIB)
    for program in programs:
        print(file=program.stdin, flush=True)
        eventually(lambda pid=program.pid: pid in sim.queued_pids())
    for program in programs:
        read_until(program.stderr, f"a cycle of claims that wait for each other: pid {earlier.pid} ")
    sim.skip_clock(601)
    assert "WaitTimeout: gave up waiting" in later.communicate()[1]
    assert earlier.wait() == 0


def test_background_jobs_and_sweeps_wait_for_a_broken_driver_while_runs_give_up(sim):
    sim.set([gpu()])
    sim.env["GPUDIBS_DRIVER_TIMEOUT"] = "3"
    gate = sim.out("submit", "--", "sh", "-c", "until [ -e go ]; do sleep 0.05; done")
    sweep = ["sweep", "--detach", "--grid", "n=1", "--out"]
    ids = [
        sim.out("submit", "true"),
        sim.out(*sweep, "early", "--", "true", "{n}"),
        sim.out(*sweep, "late", "--after", gate, "--", "true", "{n}"),
    ]
    runs = [sim.waiting() for _ in range(3)]
    sim.set([gpu()], fail={"nvmlDeviceGetCount_v2": UNKNOWN})
    assert [run.process.wait() for run in runs] == [125] * 3
    (sim.folder / "go").touch()
    eventually(lambda: json.dumps(sim.json("jobs")).count("waiting for the driver to return") == len(ids))
    sim.set([gpu()])
    sim.run("wait", *ids)
