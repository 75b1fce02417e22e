"""status() and doctor() say what the command says."""

import json

from simulator import GIB, MISMATCH, about_then, gpu, used, user, uuid


def attributes(sim, expression, **options):
    """The value of an expression, with each result as a dict of its attributes."""
    script = f"import json; print(json.dumps({expression}, default=vars))"
    return json.loads(sim.python(script, **options).stdout)


def assert_agrees(ours, commands):
    """The attributes are the JSON's keys, and have their values. Only the time of the reading differs."""
    if isinstance(ours, dict):
        assert ours.keys() == commands.keys()
        for name in ours.keys() - {"time"}:
            assert_agrees(ours[name], commands[name])
    elif isinstance(ours, list):
        for one, other in zip(ours, commands, strict=True):
            assert_agrees(one, other)
    else:
        assert ours == about_then(commands)


def test_status_agrees_with_the_command(sim):
    sim.set(used(30, 0, 0), processes=[{"on": uuid(0), "pid": 4242, "memory": 30 * GIB}])
    sim.running(**user("alice"))
    sim.run("hold", "--during", "1h", "--mem", "60G", **user("bob"))
    sim.waiting("-n", "2", **user("carol"))
    env = {"CUDA_VISIBLE_DEVICES": "0,1", "SLURM_JOB_ID": "7"}
    status = attributes(sim, "gpudibs.status()", env=env)
    assert [one["index"] for one in status.pop("next_pick")["picked"]] == [0]
    assert [one["user"] for one in status["claims"] + status["queue"]] == ["alice", "bob", "carol"]
    assert [one["visible"] for one in status["devices"]] == [True, True, False]
    assert status["warnings"]
    assert_agrees(status, sim.json("status", env=env))


def test_status_lists_a_gpus_slices(sim):
    slices = [{"slice": 0, "uuid": uuid(10, "MIG"), "memory": {"total": 10 * GIB, "free": 10 * GIB}}]
    devices = [{"name": "NVIDIA A100", "uuid": uuid(0), "mig": True, "slices": slices}]
    saved = sim.folder / "saved.json"
    saved.write_text(json.dumps({"format": "gpudibs-snapshot", "version": 1, "devices": devices}))
    (device,) = attributes(sim, "gpudibs.status().devices", env={"GPUDIBS_FROM": str(saved)})
    assert [(one["slice"], one["uuid"]) for one in device["slices"]] == [(0, uuid(10, "MIG"))]


def test_doctor_agrees_with_the_command(sim):
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    findings = attributes(sim, "gpudibs.doctor()")
    assert (findings[0]["area"], findings[0]["severity"]) == ("driver", "error")
    commands = sim.json("doctor", code=1)["findings"]
    # The command looks for packages elsewhere, so only these areas are sure to be the same.
    for area in ("driver", "claims"):
        assert_agrees(*([one for one in side if one["area"] == area] for side in (findings, commands)))


def test_doctor_finds_a_framework_on_sys_path_without_importing_it(sim):
    sim.write_system({"torch/__init__.py": "raise SystemExit(1)", "torch-2.9.dist-info/RECORD": ""})
    script = f"""
        import sys
        sys.path.insert(0, {str(sim.sysroot)!r})
        print([one.evidence for one in gpudibs.doctor() if one.area == "torch"])
    """
    assert "torch 2.9 has no CUDA support" in sim.python(script).stdout
