"""What a release stored opens whole today."""

import json
import os
import signal

import pytest
from compatibility import SENTENCES, assert_kept, features_by_name
from simulator import GIB, eventually, user
from sweeps import gated, lines_of, states, write_jobs


@pytest.mark.parametrize("machine", ["nvidia", "amd"])
@pytest.mark.parametrize("command", ["snapshot", "status"])
def test_a_saved_machine_opens_whole(old, sim, machine, command, request):
    request.getfixturevalue(machine)
    saved = old.json(command)
    (sim.folder / "saved.json").write_text(json.dumps(saved))
    for device in saved["devices"]:
        for one in (device, *device["slices"]):
            del one["ordinal"]  # a reader gives its own
    assert_kept(saved["devices"], sim.json(command, "--from", "saved.json")["devices"], varying=())
    for report in ([command], ["pick", "-n", "2"]):
        assert_kept(*(one.json(*report, "--from", "saved.json") for one in (old, sim)))


@pytest.mark.parametrize("writer", ["old", "sim"])
def test_live_claims_of_each_kind_show_all_their_fields(old, sim, nvidia, writer, request):
    writer = request.getfixturevalue(writer)
    writer.running("--only", "0,2", "-n", "2", "--tolerate", "3G", **user("alice"))
    writer.running("--only", "7:3")
    nested = "run --only 1 --mem 20G gpudibs run --mem 5G sh -c"
    writer.start(*nested.split(), "echo; exec cat").stdout.readline()
    writer.start_python("held = gpudibs.claim(only=1, per_gpu=8); print(); input()").stdout.readline()
    writer.run("hold", "--only", "4", "--during", "1h", **user("bob"))
    outsider = writer.spawn(["cat"])
    sim.allocate(3, outsider.pid, GIB)
    writer.run("hold", "--pid", outsider.pid)
    writer.waiting("-n", "2", "--only", "0,2", "--mem", "20G", **user("carol"))

    released = old.json("status")
    assert [one["kind"] for one in released["claims"]] == [*["job"] * 5, "hold", "process"]
    assert released["claims"][3]["parent"] == released["claims"][2]["id"]
    assert len(released["queue"]) == 1
    assert_kept(released, sim.json("status"), SENTENCES - {"wants"})


@pytest.mark.parametrize(
    "jobs", [["jobs.txt"], ["--grid", "job=a,b,a,c", "--", "sh", "job", "{job}"]], ids=["file", "grid"]
)
def test_a_partly_failed_sweep_resumes(old, sim, jobs):
    (sim.folder / "job").write_text("echo $1 >>ran; [ $1 != b ] || [ -e mended ]")
    write_jobs(sim, *[f"sh job {name}" for name in "abac"])
    assert states(old.json("sweep", *jobs, code=1)) == ["done", "failed", "done", "done"]
    (sim.folder / "ran").unlink()
    (sim.folder / "mended").touch()
    report = sim.json("sweep", *jobs)
    assert (states(report), report["skipped"], lines_of(sim, "ran")) == (["done"] * 4, 3, ["b"])


def test_a_finished_sweep_keeps_its_results(old, sim):
    write_jobs(sim, f"echo logged; {gated('started', 'go')}")
    sweep = old.start("sweep", "jobs.txt")
    old.allocate(0, int(eventually(lambda: lines_of(sim, "started"))[0]), 7 * GIB)
    old.log.unlink()
    eventually(lambda: old.calls().count((sweep.pid, "nvmlDeviceGetMigMode")) > 16)
    (sim.folder / "go").touch()
    assert sweep.wait() == 0
    released, today = (one.json("sweep", "jobs.txt") for one in (old, sim))
    released["jobs"][0]["command"][0] = "bash"
    assert_kept(released, today)
    (job,) = today["jobs"]
    assert (job["peak_memory"], lines_of(sim, job["log"])) == (7 * GIB, ["logged"])


@pytest.mark.parametrize(
    ("stop", "code", "starts"),
    [(signal.SIGINT, 130, 2), (signal.SIGKILL, -9, 1)],
    ids=["an interrupted job runs again", "a job that outlives its sweep is not started twice"],
)
def test_a_stopped_sweep_resumes(old, sim, stop, code, starts):
    write_jobs(sim, "echo first >>ran", gated("started", "go"), "echo last >>ran")
    first = old.start("sweep", "-j", "1", "jobs.txt")
    try:
        eventually(lambda: lines_of(sim, "started"))
        sim.run("sweep", "jobs.txt", code=2)  # the folder is in use
        os.kill(first.pid, stop)
        assert first.wait() == code
        if stop == signal.SIGKILL:
            assert "still runs" in sim.run("sweep", "jobs.txt", code=2).stderr
    finally:
        (sim.folder / "go").touch()
    eventually(lambda: "running" not in states(sim.json("results")))
    assert states(sim.json("sweep", "jobs.txt")) == ["done"] * 3
    assert (lines_of(sim, "ran"), len(lines_of(sim, "started"))) == (["first", "last"], starts)


def test_a_feature_record_opens_whole(old, sim, release):
    plan = old.json("build-plan", env={"FORCE_CPU": "1"})
    (sim.folder / "reason.cpp").write_text(plan["feature_source"])
    (sim.folder / "record.cpp").write_text("""
        #include <gpudibs/build_features.hpp>
        GPUDIBS_EMBED_FEATURES(GPUDIBS_FEATURE(FLASH, 2.7) GPUDIBS_FEATURE(JPEG, 0) GPUDIBS_FEATURE(PNG, UNSET));
    """)
    flags = ["-shared", "-fPIC", "-DWITH_CUDA", "-I", release / "source/include"]
    sim.execute(["g++", *flags, "record.cpp", "reason.cpp", "-o", "ops.so"])

    released, today = (features_by_name(one.json("features", "ops.so")) for one in (old, sim))
    assert_kept(released, today)
    assert [today["features"][name]["enabled"] for name in ("CUDA", "FLASH", "JPEG", "PNG")] == [
        True,
        True,
        False,
        False,
    ]
    assert "2.7" in today["features"]["FLASH"]["detail"]
    assert sim.json("check", "ops.so")["targets"][0]["build_reason"] == plan["reason"]
