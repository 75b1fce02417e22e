"""Every command's JSON fits its schema. `Simulator.json` checks that in all other tests too."""

import json

import jsonschema
import pytest
import schemas
from simulator import GIB, used, user, uuid


def test_each_command_that_takes_json_is_held_to_a_schema(sim):
    sim.set(used(30, 0), processes=[{"on": uuid(0), "pid": 4242, "memory": 30 * GIB}])
    (sim.folder / "jobs.txt").write_text("""echo '{"loss": 0.5}' >$GPUDIBS_RESULT\n""")
    (sim.folder / "usage").mkdir()
    sim.write_system({"etc/gpudibs.json": json.dumps({"usage_log": str(sim.folder / "usage")})})
    calls = {
        "sweep": ["jobs.txt"],
        "submit": ["--", "true"],
        "wait": [],
        "hold": ["--during", "1h"],
        "check": [sim.command],
    }
    calls |= {name: [] for name in ("results", "jobs", "usage", "status", "snapshot", "pick", "pressure")}
    calls |= {name: [] for name in ("features", "build-plan", "doctor")}
    for command, arguments in calls.items():
        assert sim.json(command, *arguments)

    commands = sim.out("completions", "bash").replace('"', " ").replace(")", " ").split()
    names = {word for word in commands if word[0].isalpha() and word.replace("-", "").isalpha()}
    with_json = {name for name in names if "--json" in sim.run("help", name, code=None).stdout}
    assert with_json == set(calls)
    assert {path.stem for path in schemas.FOLDER.iterdir()} == with_json - set(schemas.SHARED) | {
        "hosts",
        "means",
    }


@pytest.mark.parametrize("change", [{"index": "0"}, {"vendor": "acme"}, {"memory": {}}, {"unheard_of": 1}])
def test_a_wrong_device_does_not_fit(sim, change):
    sim.run("hold", "--during", "1h", **user("alice"))
    status = sim.json("status")
    status["devices"][0] |= change
    with pytest.raises(jsonschema.ValidationError):
        schemas.parse("status", json.dumps(status))
