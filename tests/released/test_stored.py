"""What the releases stored opens whole today.

The samples of sweeps and background jobs are opened in tests/cli/test_sweep_identity.py, that of the usage log in
tests/cli/test_usage.py, and that of the feature record in tests/python/test_features.py.
"""

import fcntl
import json

import pytest
from simulator import GIB, MIB, ROOT, uuid

DATA = ROOT / "tests/data"


def part_of(value, like):
    """`value` without the keys that `like` lacks, since a later release may add keys."""
    if isinstance(like, dict):
        return {key: part_of(value[key], one) for key, one in like.items()}
    if isinstance(like, list):
        return [part_of(*pair) for pair in zip(value, like, strict=True)]
    return value


def test_a_snapshot_opens_whole(sim):
    stored = json.loads((DATA / "snapshot-v1.json").read_text())
    assert part_of(sim.json("snapshot", "--from", DATA / "snapshot-v1.json"), stored) == stored


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        (
            "claim-v1",
            {
                "kind": "job",
                "command": "python train.py",
                "since": pytest.approx(1798200000, abs=1),
                "gpus": [{"uuid": uuid(0), "memory": 20 * GIB, "outsiders": MIB}],
            },
        ),
        (
            "stored-0.2/claim",
            {
                "kind": "job",
                "user": "alice",
                "label": "training",
                "yields": True,
                "per_gpu": 2,
                "gpus": [{"uuid": uuid(index), "memory": 40540 * MIB, "outsiders": 0} for index in (0, 1)],
            },
        ),
        ("claim-v99", {"command": "a newer gpudibs", "gpus": [{"uuid": uuid(0), "memory": None}]}),
    ],
    ids=["of 0.1", "of 0.2", "of an unknown version"],
)
def test_a_live_claim_record_opens_and_keeps_its_gpu(sim, sample, expected):
    sim.claims.mkdir()
    with (sim.claims / "claim-1").open("wb", buffering=0) as locked:
        fcntl.lockf(locked, fcntl.LOCK_EX)
        locked.write((DATA / sample).read_bytes())
        assert part_of(sim.held(), [expected]) == [expected]
        sim.run("run", "--only", "0", "--mem", "70G", "--no-wait", "true", code=124)
        shares = sim.run("run", "--only", "0", "--mem", "1G", "--no-wait", "true", code=None).returncode == 0
        assert shares == (expected["gpus"][0]["memory"] is not None)


def test_a_site_file_opens_whole(sim):
    sim.env["GPUDIBS_SITE"] = str(DATA / "stored-0.2/site.json")
    assert sim.json("status")["devices"][0]["reserved"] == "out for repair"
    assert "max_gpus_per_user" in sim.run("run", "-n", "5", "true", code=125).stderr
    assert "12h" in sim.run("hold", "--during", "13h", code=2).stderr
    rules = sim.out("doctor", code=None)
    assert "2h" in rules.replace("12h", "")
    assert "/var/log/gpudibs" in rules
