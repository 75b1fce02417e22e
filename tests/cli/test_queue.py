"""The queue, with real processes and locks. tests/unit/claims/queue has its rules in detail."""

import signal

from simulator import GIB, UNKNOWN, eventually, gpu, not_under_qemu, user


def test_one_users_jobs_are_served_in_order(sim):
    sim.set([gpu()])
    current = sim.running()
    waiters = [sim.waiting() for _ in range(5)]
    assert [one["pid"] for one in sim.json("status")["queue"]] == [one.pid for one in waiters]
    assert "place 5 in the queue" in waiters[4].process.stderr.readline()
    for waiter in waiters:
        current.end()
        assert waiter.gpus() == "0"
        current = waiter


def test_a_stream_of_small_jobs_does_not_starve_a_large_one(sim):
    sim.set([gpu()] * 5)
    jobs = [sim.running(**user("small")) for _ in range(5)]
    large = sim.waiting("-n", "4", **user("large"))
    stream = [sim.waiting(**user(name)) for name in ("small", "newcomer")]
    for job in jobs[:3]:
        job.end()
        assert all(one.keeps_waiting() for one in stream)
    assert "kept for large" in sim.run("run", "--no-wait", "true", code=124, **user("other")).stderr
    jobs[3].end()
    assert large.gpus() == "0,1,2,3"
    jobs[4].end()
    assert stream[0].gpus() == "4"


def test_killed_and_stopped_waiters_are_passed(sim):
    sim.set([gpu()])
    job = sim.running()
    killed, *stopped, last = (sim.waiting() for _ in range(4))
    killed.end()
    for waiter in stopped:
        waiter.process.send_signal(signal.SIGSTOP)
    job.end()
    assert last.gpus() == "0"
    stopped[0].process.send_signal(signal.SIGCONT)
    assert stopped[0].keeps_waiting()
    last.end()
    assert stopped[0].gpus() == "0"


def test_a_gpu_that_an_outsider_frees_is_noticed(sim):
    sim.set([gpu()])
    outsider = sim.spawn(["cat"])
    sim.allocate(0, outsider.pid, 30 * GIB)
    waiter = sim.waiting()
    outsider.communicate()
    assert waiter.gpus() == "0"


def test_a_waiter_outlasts_a_driver_that_stalls(sim):
    sim.set([gpu()])
    holder, waiter = sim.running(), sim.waiting()
    sim.set([gpu(delay={"nvmlDeviceGetMigMode": 5_500_000})])
    assert any("the readings of GPU 0" in line for line in waiter.process.stderr)
    sim.set([gpu()])
    holder.end()
    assert waiter.gpus() == "0"


def test_a_driver_that_stays_broken_ends_the_wait(sim):
    sim.set([gpu()])
    sim.running()
    waiter = sim.waiting(env={"GPUDIBS_DRIVER_TIMEOUT": "2"})
    sim.set([gpu(fail={"*": UNKNOWN})])
    assert waiter.process.wait() == 125
    assert "driver" in waiter.process.stderr.readlines()[-1]


@not_under_qemu("230 waiters take too long")
def test_a_long_queue_is_served_in_order_whoever_drops_out(sim):
    sim.set([gpu()], log=None)
    holder = sim.running()
    waiters = []
    for number in range(230):
        waiters.append(sim.start("run", "sh", "-c", f"echo {number} >>order", stdin=None, stdout=None))
        said = waiters[-1].stderr.readline()
        assert f"place {number + 1} " in said
    gone = [0, 7, 8, 100, 229]
    for number in gone:
        waiters[number].kill()
    holder.end()
    for waiter in waiters:
        waiter.wait()
    assert (sim.folder / "order").read_text().split() == [str(one) for one in range(230) if one not in gone]


def test_a_waiter_makes_a_lost_folder_again_for_all_users(sim):
    sim.set([gpu()])
    holder, head = sim.running(), sim.waiting()
    sim.waiting()
    head.process.send_signal(signal.SIGSTOP)
    sim.claims.rename(sim.folder / "elsewhere")
    eventually((sim.claims / "queue").exists)
    assert sim.claims.stat().st_mode & 0o7777 == 0o1777
    holder.end()


def test_a_share_is_described_as_it_was_asked_for(sim):
    sim.set([gpu()])
    sim.running()
    assert "29% of 1 GPU" in sim.run("run", "--mem", "29%", "--no-wait", "true", code=124).stderr
