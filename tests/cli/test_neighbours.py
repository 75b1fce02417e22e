"""Jobs that leave room for each other: where shares go, what is kept, and the variables that a job gets."""

import socket

import pytest
from simulator import BUILD, GIB, LOST, eventually, gpu, used, user


def variables(sim, *request, **options):
    return dict(line.split("=", 1) for line in sim.out("run", *request, "env", **options).splitlines())


@pytest.mark.parametrize(
    ("count", "flags", "expected"),
    [(3, [], "0101"), (2, [], "0101"), (4, [], "0120"), (3, ["--spread"], "0120"), (3, ["--pack"], "0000")],
)
def test_shares_leave_the_last_idle_gpu(sim, count, flags, expected):
    sim.set([gpu()] * count)
    assert "".join(sim.running("--mem", "1G", *flags).gpus() for _ in range(4)) == expected


def test_the_last_idle_gpu_is_taken_when_nothing_else_fits(sim):
    sim.set(used(60, 60, 0))
    assert "left idle" in sim.run("run", "--mem", "10G", "--explain", "true").stderr
    assert sim.running("--mem", "30G").gpus() == "2"


def test_pick_packs_only_when_asked(sim):
    sim.set(used(60, 60, 0))
    assert [sim.out("pick", "--mem", "1G", *flag) for flag in ([], ["--pack"])] == ["2", "0"]


def test_status_and_the_waiters_say_what_is_kept_for_whom_and_why(sim):
    sim.set([gpu()] * 3)
    sim.running(**user("alice"))
    sim.waiting("-n", "3", **user("bob"))
    (waiter,) = eventually(lambda: [one for one in sim.json("status")["queue"] if one["kept"]])
    assert [one["index"] for one in waiter["kept"]] == [0, 1, 2]
    assert "GPU 0,1,2 kept for waiter 1: it waits only for claims that are young" in sim.out("status")
    refusal = sim.run("run", "--no-wait", "true", code=124, **user("carol")).stderr
    assert "kept for bob (sh), ahead in the queue: it waits only for claims that are young" in refusal
    (sim.folder / "saved.json").write_text(sim.out("status", "--json"))
    assert (
        sim.json("status", "--from", "saved.json", env={"GPUDIBS_DIR": ""})["queue"][0]["kept"]
        == waiter["kept"]
    )


def test_a_wait_for_a_gpu_that_stays_lost_ends(sim):
    sim.set([gpu()] * 2)
    sim.running()
    waiter = sim.waiting("-n", "2", env={"GPUDIBS_DRIVER_TIMEOUT": "2"})
    sim.set([gpu(), gpu(fail={"*": LOST})])
    assert waiter.process.wait() == 125
    assert "can never give 2 GPUs" in waiter.process.stderr.read()


@pytest.mark.uninstrumented
@pytest.mark.parametrize("step", [86400, -86400])
def test_a_step_of_the_clock_changes_no_order_and_no_lifetime(sim, step):
    sim.set([gpu()])
    sim.env |= {"LD_PRELOAD": str(BUILD / "sim/libclock_step.so"), "SIM_CLOCK_STEP": str(sim.folder / "step")}
    before = sim.json("status")["time"]
    hold = sim.out("hold", "--during", "1h", **user("alice"))
    waiters = [sim.waiting(**user("bob"))]
    (sim.folder / "step").write_text(str(step))
    waiters += [sim.waiting(**user(name)) for name in ("carol", "bob")]
    status = sim.json("status")
    assert status["time"] - before == pytest.approx(step, abs=120)
    assert [one["pid"] for one in status["queue"]] == [one.pid for one in waiters]
    assert status["claims"][0]["until"] - status["time"] == pytest.approx(3600, abs=120)
    assert waiters[0].keeps_waiting()
    sim.run("release", hold, **user("alice"))
    for waiter in waiters:
        assert waiter.gpus() == "0"
        waiter.end()


def test_a_nested_claim_whose_parent_has_gone_still_counts(sim):
    sim.set([gpu()] * 2)
    third = "gpudibs run -- sh -c 'echo $CUDA_VISIBLE_DEVICES >third; exec sleep 300'"
    (sim.folder / "second").write_text(f"{third} >/dev/null 2>&1 & until [ -s third ]; do sleep 0.01; done")
    outer = "gpudibs run -- sh second; cat third; gpudibs run -- printenv CUDA_VISIBLE_DEVICES"
    job = sim.start("run", "-n", "2", "--", "sh", "-c", outer)
    assert [job.stdout.readline() for _ in range(2)] == ["0\n", "1\n"]


def test_a_job_cancels_only_as_much_of_its_users_holds_as_it_takes(sim):
    sim.set([gpu(total=40 * GIB, reserved=0)])
    for _ in range(2):
        sim.run("hold", "--mem", "12G", "--during", "1h", **user("alice"))
    sim.running("--mem", "12G", **user("alice"))
    for size, code in (("17G", 124), ("16G", 0)):
        sim.run("run", "--no-wait", "--mem", size, "true", code=code, **user("bob"))


def test_a_share_tells_the_frameworks_unless_the_user_has(sim):
    names = ("GPUDIBS_MEMORY", "XLA_PYTHON_CLIENT_PREALLOCATE", "TF_FORCE_GPU_ALLOW_GROWTH")
    assert [variables(sim, "--mem", "10G")[name] for name in names] == [str(10 * GIB), "false", "true"]
    assert not variables(sim).keys() & names
    own = dict.fromkeys(names, "mine")
    assert variables(sim, "--mem", "10G", env=own).items() >= own.items()
    nested = variables(sim, "--mem", "10G", "gpudibs", "run", "--mem", "2G")
    assert nested["GPUDIBS_MEMORY"] == str(2 * GIB)


def test_jobs_that_run_at_once_get_different_ports(sim):
    def port(**options):
        job = sim.start("run", "--", "sh", "-c", "echo ${PET_MASTER_PORT-default}; exec cat", **options)
        return job.stdout.readline().strip()

    ports = [port() for _ in range(4)]
    assert len(set(ports)) == 4
    assert port(env={"PET_MASTER_PORT": "1234"}) == "1234"
    for one in ports[1:]:
        socket.create_server(("127.0.0.1", int(one))).close()


def test_a_job_that_is_alone_keeps_the_default_port_if_that_is_free(sim):
    try:
        server = socket.create_server(("127.0.0.1", 29500))
    except OSError:
        pytest.skip("something else on this machine has port 29500")
    with server:
        assert "PET_MASTER_PORT" in variables(sim)
    assert "PET_MASTER_PORT" not in variables(sim)
    assert "PET_MASTER_PORT" not in variables(sim, "gpudibs", "run")
