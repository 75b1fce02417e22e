"""When a waiter should start."""

import pytest
from simulator import eventually, gpu, user
from sweeps import gated, job_of, lines_of, submit, write_jobs

HOUR = 3600


def waits(sim):
    """How long each waiter is told that it has to wait, to the nearest tenth of an hour."""
    status = sim.json("status")
    return [
        one["starts_by"] and round((one["starts_by"] - status["time"]) / HOUR, 1) for one in status["queue"]
    ]


def expect(sim, hours):
    eventually(lambda: waits(sim) == hours)


def test_limits_and_holds_give_estimates_as_far_as_they_reach(sim):
    sim.set([gpu()] * 2)
    sim.run("hold", "--during", "5h", **user("alice"))
    sim.running("--time-limit", "1h", **user("bob"))
    first = submit(sim, "true", "--time-limit", "2h")
    submit(sim, "true")
    submit(sim, "true")
    submit(sim, "true")
    expect(sim, [1, 3, 5, None])
    assert "waiter 1 should start within 1h 01m" in sim.out("status")
    assert "Job 1: place 1, should start within 1h 01m; it needs" in sim.out("jobs")
    assert job_of(sim, first)["starts_by"] == pytest.approx(
        sim.json("status")["queue"][0]["starts_by"], abs=1
    )

    sim.run("extend", sim.held()[0]["id"], "1h", **user("alice"))
    expect(sim, [1, 3, 6, None])


def test_a_request_for_several_gpus_needs_the_end_of_each(sim):
    sim.set([gpu()] * 3)
    for options in (["--time-limit", "1h"], ["--time-limit", "2h"], []):
        sim.running(*options, **user("alice"))
    two = sim.waiting("-n", "2")
    expect(sim, [2])
    assert "and should start within 2h 01m" in two.process.stderr.readline()
    two.end()
    three = sim.waiting("-n", "3")
    assert "should start" not in three.process.stderr.readline()
    assert waits(sim) == [None]


def test_a_share_waits_only_for_as_many_claims_as_it_must(sim):
    sim.set([gpu()])
    for options in (["--time-limit", "1h"], ["--time-limit", "2h"], []):
        sim.running("--mem", "25G", *options, **user("alice"))
    sim.waiting("--mem", "40G")
    expect(sim, [2])


def test_unclaimed_work_has_no_known_end(sim):
    sim.set([gpu(used=40 * 2**30), gpu()])
    sim.running("--time-limit", "1h", **user("alice"))
    assert sim.waiting("-n", "2").keeps_waiting()
    assert waits(sim) == [None]


@pytest.mark.uninstrumented
def test_a_sweeps_history_gives_an_estimate(sim):
    sim.set([gpu()])
    sim.skip_clock(0)
    write_jobs(sim, *(gated("started", f"gate{number}") for number in range(1, 6)))
    sim.start("sweep", "jobs.txt", **user("alice"))
    # The third job can start just before the sweep learns of the second one's end, but the fourth can't.
    for number in (1, 2, 3):
        eventually(lambda number=number: len(lines_of(sim, "started")) == number)
        if number < 3:
            expect(sim, [None])
        sim.skip_clock(number * HOUR)
        (sim.folder / f"gate{number}").touch()
    eventually(lambda: len(lines_of(sim, "started")) == 4)
    expect(sim, [1])
