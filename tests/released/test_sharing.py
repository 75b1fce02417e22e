"""A release and today's build in one claims folder, each in each role."""

import json
import shlex
import shutil

import pytest
from referee import contend, make_seats, public_simulator, refereed_job
from simulator import GIB, eventually, gpu, user
from sweeps import gated, lines_of, write_jobs


@pytest.fixture(params=["release first", "today first"])
def pair(old, sim, request):
    """Both builds, on a machine with one GPU."""
    sim.set([gpu()])
    return (old, sim) if request.param == "release first" else (sim, old)


def fits(sim, *request):
    code = sim.run("run", "--no-wait", *request, "true", code=None).returncode
    assert code in (0, 124)
    return code == 0


@pytest.mark.parametrize("wanted", ["", "--mem 50G"])
@pytest.mark.parametrize("held", ["", "--mem 50G", "--per-gpu 2"])
def test_a_waiter_gets_the_gpu_only_when_the_holder_ends(pair, held, wanted):
    first, second = pair
    holder = first.running(*held.split())
    waiter = second.waiting(*wanted.split())
    assert waiter.waits()
    holder.end()
    assert waiter.gpus() == "0"


def test_a_promise_counts_once(pair):
    first, second = pair
    holder = first.running("--mem", "50G")
    for allocation in (0, 30):
        first.allocate(0, holder.pid, allocation * GIB)
        assert (fits(second, "--mem", "29G"), fits(second, "--mem", "30G")) == (True, False)


def test_shares_of_both_fill_a_gpu(pair):
    first, second = pair
    for one in (first, second, first):
        one.running("--per-gpu", "3")
    assert [fits(one, "--per-gpu", "3") for one in pair] == [False, False]


def test_a_job_passes_its_gpu_to_a_nested_run(pair):
    first, second = pair
    assert first.out("run", second.command, "run", "--no-wait", "printenv", "CUDA_VISIBLE_DEVICES") == "0"


@pytest.mark.parametrize("kind", ["--during", "--pid"])
def test_a_hold_is_respected_until_the_other_build_releases_it(pair, kind):
    first, second = pair
    process = first.spawn(["cat"])
    first.allocate(0, process.pid, GIB // 2)
    hold = first.out("hold", kind, "1h" if kind == "--during" else process.pid, **user("alice"))
    waiter = second.waiting(**user("bob"))
    second.run("release", hold, code=2, **user("bob"))
    assert waiter.waits()
    first.set([gpu()])
    second.run("release", hold, **user("alice"))
    assert waiter.gpus() == "0"


def test_a_hold_serves_its_owner(pair):
    first, second = pair
    first.run("hold", "--during", "1h", **user("alice"))
    assert second.running("--no-wait", **user("alice")).gpus() == "0"


@pytest.mark.parametrize("users", ["aaaa", "abcd"])
def test_a_mixed_queue_drains_one_at_a_time(pair, users):
    running = pair[0].running()
    waiters = [pair[at % 2].waiting(**user(name)) for at, name in enumerate(users)]
    while waiters:
        running.end()
        (running,) = eventually(lambda: [one for one in waiters if one.gpus(0) is not None])
        waiters.remove(running)
        assert [claim["pid"] for claim in pair[1].held()] == [running.pid]


def test_the_releases_do_not_wait_for_each_other_behind_a_yielding_waiter(old, sim):
    sim.set([gpu()])
    holder = sim.running()
    sim.waiting("--yield", **user("alice"))
    waiter = old.waiting(**user("bob"))
    holder.end()
    assert waiter.gpus() == "0"


def test_the_releases_agree_on_the_order_of_users_with_shares(old, sim):
    sim.set([gpu()] * 2)
    sim.running("--mem", "40G", "--only", "0", **user("alice"))
    sim.running("--mem", "1G", "--only", "0", **user("bob"))
    holder = sim.running()
    waiters = [sim.waiting(**user("alice")), old.waiting(**user("bob"))]
    holder.end()
    eventually(lambda: any(one.gpus(0) for one in waiters))


def test_a_sweep_and_a_run_wait_for_each_other(pair):
    first, second = pair
    write_jobs(first, gated("started", "go"))
    holder = second.running()
    sweep = first.start("sweep", "jobs.txt")
    try:
        eventually(lambda: second.json("status")["queue"])
        assert lines_of(first, "started") == []
        holder.end()
        eventually(lambda: lines_of(first, "started"))
        waiter = second.waiting()
        assert waiter.waits()
    finally:
        (first.folder / "go").touch()
    assert (waiter.gpus(), sweep.wait()) == ("0", 0)


def test_sweeps_of_both_never_collide(old, sim):
    sim.set([gpu()] * 2, log=None)
    make_seats(sim)
    sweeps = []
    for size, seats in (([], "3"), (["--per-gpu", "3"], "1")):
        (sim.folder / f"job{seats}").write_text(shlex.join(refereed_job(seats)))
        for one in (old, sim):
            grid = ["--grid", "n=1..12", "--", "sh", f"job{seats}", "{n}"]
            sweeps.append(one.start("sweep", "--json", "--out", f"out{len(sweeps)}", *size, *grid))
    jobs = [job for sweep in sweeps for job in json.loads(sweep.communicate()[0])["jobs"]]
    assert [lines_of(sim, job["log"]) for job in jobs] == [["granted"]] * 48


def test_a_mixed_crowd_never_collides(release):
    with public_simulator() as public:
        released = shutil.copy(release / "bin/gpudibs", public.folder / "bin/released")
        assert contend(public, 128, commands=[released, public.command]) == 0
        eventually(lambda: public.held() == [])
        assert public.json("status")["queue"] == []
