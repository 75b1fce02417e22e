"""The house rules."""

import ctypes
import json
import os
import select

import pytest
from simulator import eventually, gpu, user, uuid


def rules(sim, **site):
    sim.write_system({"etc/gpudibs.json": "// ours\n" + json.dumps(site)})


def await_reading(path):
    """Returns once another process has read the file."""
    libc, in_close_nowrite = ctypes.CDLL(None), 0x10
    with open(libc.inotify_init(), "rb") as events:
        libc.inotify_add_watch(events.fileno(), bytes(path), in_close_nowrite)
        assert select.select([events], [], [], 30)[0]


def test_a_reserved_gpu_is_never_picked_or_granted(sim):
    sim.set([gpu()] * 3)
    rules(sim, reserved={"0": "out for repair", uuid(1): "the demo"})
    assert (sim.out("pick"), sim.running().gpus()) == ("2", "2")
    assert "it is reserved: out for repair" in sim.out("status")
    assert [one["reserved"] for one in sim.json("status")["devices"]] == ["out for repair", "the demo", None]
    assert "reserved: the demo" in sim.run("run", "--only", "1", "true", code=125).stderr
    assert "repair" not in sim.out("snapshot")


def test_python_obeys_too(sim):
    rules(sim, reserved={"0-2": "teaching"})
    chosen = (
        "[gpudibs.auto_cuda(), gpudibs.claim().device, gpudibs.resolve_device(gpudibs.DevicePolicy(True, 1))]"
    )
    devices, (warning,) = sim.evaluate(chosen)
    assert (devices, "it is reserved: teaching" in warning) == (["cuda:3"] * 3, True)


def test_a_waiter_follows_the_file_and_outlasts_a_slip_in_it(sim):
    sim.set([gpu()] * 2)
    rules(sim, reserved={"1": "out"})
    sim.running()
    waiter = sim.waiting()
    sim.write_system({"etc/gpudibs.json": '{"reserved": '})
    for _ in range(2):  # the second reading shows that it outlasted the first
        await_reading(sim.sysroot / "etc/gpudibs.json")
    assert waiter.gpus(0) is None
    rules(sim)
    assert waiter.gpus() == "1"


def test_a_user_at_the_limit_waits_is_told_why_and_keeps_nothing(sim):
    sim.set([gpu()] * 4)
    rules(sim, max_gpus_per_user=2)
    first = sim.running(**user("alice"))
    for _ in range(2):
        sim.running("--per-gpu", "2", "--pack", **user("alice"))
    over = sim.waiting(**user("alice"))
    assert over.process.stderr.readline()
    assert "allows each user 2 GPUs (max_gpus_per_user), and you hold 2" in over.process.stderr.readline()
    sim.running("--yield", **user("alice"))
    assert sim.running("--no-wait", **user("bob"))
    assert over.keeps_waiting()
    first.end()
    assert over.gpus() == first.gpus()


def test_the_limit_cuts_a_range_refuses_the_impossible_and_counts_no_gpu_twice(sim):
    rules(sim, max_gpus_per_user=2)
    assert (
        sim.out("run", "-n", "all", "gpudibs", "run", "-n", "2", "printenv", "CUDA_VISIBLE_DEVICES") == "0,1"
    )
    assert "you can never have 3 GPUs" in sim.run("run", "-n", "3", "true", code=125).stderr
    sim.run("hold", "-n", "2", "--during", "1h")
    sim.run("run", "--no-wait", "-n", "2", "true")
    sim.run("hold", "--no-wait", "--during", "1h", code=1)


def test_holds_have_a_longest_time_and_a_default_for_idleness(sim):
    rules(sim, max_hold="2h")
    assert "(max_hold)" in sim.run("hold", "--during", "3h", code=2).stderr
    hold = sim.out("hold", "--during", "1h")
    sim.run("extend", hold, "1h")
    sim.run("extend", hold, "1m", code=2)
    rules(sim, release_if_idle=0.5)
    sim.run("hold", "--during", "1h")
    kept = sim.out("hold", "--during", "1h", "--release-if-idle", "1h")
    eventually(lambda: [claim["id"] for claim in sim.held()] == [hold, kept])


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")
def test_root_can_release_anybodys_hold(sim):
    sim.run("release", sim.out("hold", "--during", "1h", **user("alice")))
    assert sim.held() == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"max_gpu_per_user": 2}', "max_gpu_per_user: there is no such key"),
        ('{"max_gpus_per_user": "two"}', "max_gpus_per_user: it must be a whole number"),
        ('{"max_hold": "8 fortnights"}', "max_hold: '8 fortnights' is not a time"),
        ('{"max_hold": null}', "max_hold: it must be"),
        ('{"reserved": [0]}', "reserved: it must be an object"),
        ('{"reserved": {"first": "x"}}', "reserved: 'first'"),
        ('{"usage_log": "log"}', "usage_log: it must be an absolute path"),
        ('{"max_hold": "1h", "MAX_HOLD": "2h"}', "given twice"),
        ('{\n"max_hold": "1h",\n}', "line 3"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(sim, content, cause):
    (sim.folder / "site.json").write_text(content)
    sim.env["GPUDIBS_SITE"] = "site.json"
    for message in (sim.run("pick", code=2).stderr, sim.warnings_of_doctor(code=1)[-1]):
        assert f"{sim.folder}/site.json: " in message
        assert cause in message


def test_doctor_shows_the_rules_and_what_is_wrong_with_them(sim):
    rules(sim, reserved={"9": "gone"}, max_hold="8h", usage_log="/nowhere")
    found = [one["evidence"] for one in sim.json("doctor")["findings"] if one["area"] == "site"]
    assert [
        part in line
        for part, line in zip(("max_hold is 8h", "'9' names no GPU", "unrecorded"), found, strict=True)
    ] == [True] * 3
    assert "can't be read" in sim.run("pick", code=2, env={"GPUDIBS_SITE": "missing"}).stderr
    sim.write_system({"etc/gpudibs.json": "\ufeff/* nothing yet */\r\n"})
    assert sim.out("pick") == "0"
