"""The commands, flags, JSON keys and exit codes that the last release documented."""

import re
import shlex

import pytest
from simulator import MISMATCH, gpu, user, uuid

COMMON = "--from --demo -h --help --version"
REQUEST = """-n --count --by --mem --per-gpu --idle --tolerate --pack --spread --max-power --max-utilization
    --max-temperature --min-total --min-capability --name --vendor --only --exclude --nvlink --for"""
CLAIM = f"{REQUEST} --label --yield --time-limit --grace --release-if-idle"
FLAGS = {
    "status": "-p --processes --host --timeout --prometheus -w --watch --interval --json",
    "pick": f"{REQUEST} --format --explain --fallback --json",
    "run": f"{CLAIM} --timeout --no-wait --fallback --uuid --explain",
    "submit": f"{CLAIM} --first --after --uuid",
    "jobs": "--clear --json",
    "logs": "-f --follow",
    "hold": f"{CLAIM} --during --pid --timeout --no-wait --json",
    "sweep": f"""{CLAIM} --grid --rows --sort --detach --out -j --jobs --retries --dry-run --on --sbatch-arg
        --uuid --json""",
    "results": "--sort",
    "usage": "--since --json",
    "pressure": "--below -w --watch --interval --json",
    "features": "--require --json",
    "build-plan": "--json",
    "check": "--gpu --driver --python --json",
    "doctor": "--python --json",
    "snapshot": "--json",
    **dict.fromkeys(["cancel", "wait", "extend", "release", "help", "completions"], ""),
}

# What `pick` prints for each request on the `nvidia` machine.
PICKS = {
    "": "4",
    "-n 2": "4,1",
    "--count 2-3": "4,1,3",
    "--count all": "4,2,0,1,3",
    "-n all --by power": "3,4,0,2,1",
    "-n all --by utilization": "4,2,0,3,1",
    "-n all --by temperature": "4,2,1,3,0",
    "-n all --mem 60G": "4,2,0",
    "-n all --mem 90%": "4,2,0,3",
    "-n all --per-gpu 1": "4,2,3",
    "-n all --idle": "4,2,3",
    "-n all --idle --tolerate 3G": "4,2,0,3",
    "-n all --max-power 80": "4,0,3",
    "-n all --max-utilization 50": "4,2,0,3",
    "-n all --max-temperature 50": "4,2,1,3",
    "-n all --min-total 20G": "4,2,0,1",
    "-n all --min-capability 8.0": "4,2,0,1",
    "-n all --name t4": "3",
    "-n all --vendor amd": "",
    "-n all --only 0-1,7:3": "0,1",
    "-n all --exclude 4": "2,0,1,3",
    "-n 2 --nvlink --only 0,1,2 --by power": "0,2",
    "-n all --for ops.so": "4,2,0,1",
}

# The keys of each report, by the path of the object that has them. A list stands for its items.
PROCESS = "pid memory type"
SNAPSHOT = {
    "": "format version origin",
    "driver": "version cuda",
    "devices": """index uuid name pci_bus_id vendor compute_capability multiprocessors clock memory_clock bus_width
        gfx integrated utilization power power_limit temperature compute_mode display accessible mig mps_server
        problems warnings visible ordinal""",
    "devices.memory": "total free used reserved unified cache",
    "devices.processes": PROCESS,
    "devices.links": "peer nvlinks nvswitch weight bandwidth pcie",
    "devices.slices": "index uuid name memory slice gpu_instance compute_instance",
}
OWNER = "user command label pid since yields"
DECISION = {
    "": "summary warnings",
    "picked": "index uuid detail ordinal device name",
    "passed_over": "index uuid detail reason",
}
REPORTS = {
    "snapshot": SNAPSHOT,
    "status": SNAPSHOT
    | {
        "": "format version host time warnings",
        "devices": SNAPSHOT["devices"] + " reserved",
        "devices.processes": f"{PROCESS} name user command started claim",
        "claims": f"{OWNER} id kind until parent per_gpu idle_since",
        "claims.gpus": "index uuid memory pids outsiders",
        "queue": f"{OWNER} count wants kept reason",
    },
    "pick": DECISION,
    "hold --during 1m": DECISION | {"": "id summary warnings"},
    "pressure": {
        "": "time warnings",
        "devices": "index ordinal uuid name free total free_ratio under_pressure problems processes",
    },
    "features": {"features": "name enabled detail"},
    "build-plan": {
        "": "cuda reason toolkit architectures defines compile_flags nvcc_flags link_flags warnings feature_source"
    },
    "check ops.so": {
        "targets": "target ok build_reason built_for_torch missing_cpu_features warnings",
        "targets.load": "verdict detail remedy",
        "targets.gpus": "index name compute_capability verdict detail",
        "targets.files": "name",
        "targets.files.images": "kind architecture placing stub count",
    },
    "sweep --grid a=1 -- true {a}": {
        "": "folder skipped stopped",
        "jobs": "number command state exit_status seconds peak_memory gpus note log parameters results",
    },
    "jobs": {
        "jobs": "id state command directory wants gpus submitted started ended exit_status peak_memory note log"
    },
    "usage": {
        "": "since warnings",
        "users": "user gpu_seconds idle_gpu_seconds claims wait_seconds longest_wait_seconds",
    },
    "doctor": {"findings": "area severity evidence remedy"},
}


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_has_its_released_flags(sim, command):
    listed = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", sim.out(command, "--help"), re.M)
    assert set(f"{FLAGS[command]} {COMMON}".split()) - {flag for row in listed for flag in row} == set()


def test_each_request_picks_the_same_gpus(sim, nvidia):
    picks = {request: sim.out("pick", "--format", "index", *request.split(), code=None) for request in PICKS}
    assert picks == PICKS


def test_output_for_scripts_is_the_same(sim, nvidia):
    def pick(style):
        return sim.out("pick", "-n", "2", "--only", "0,1", "--format", style)

    uuids = f"{uuid(0)},{uuid(1)}"
    assert list(map(pick, ["visible", "device", "index", "uuid"])) == [uuids, "cuda:0,cuda:1", "0,1", uuids]
    assert f"CUDA_VISIBLE_DEVICES={uuids}" in pick("env")
    show = ["sh", "-c", "echo $CUDA_VISIBLE_DEVICES $GPUDIBS_UUIDS ${GPUDIBS_CLAIM:+id}"]
    assert sim.out("run", "--only", "4", "--uuid", "--", *show) == f"{uuid(4)} {uuid(4)} id"


def objects_at(report, path):
    found = [report]
    for key in filter(None, path.split(".")):
        found = [one for outer in found for one in (outer[key] if type(outer[key]) is list else [outer[key]])]
    return found


@pytest.mark.parametrize("arguments", REPORTS)
def test_a_report_has_its_released_keys(sim, in_use, arguments):
    report = sim.json(*arguments.split(), code=None)
    for path, keys in REPORTS[arguments].items():
        assert set(keys.split()) - {key for one in objects_at(report, path) for key in one} == set(), path


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        (0, ["", "--version", "help pick", "manual", "completions bash", "completions zsh", "--demo pick"]),
        (0, ["pick -n 9 --fallback", "features --require CUDA", "pressure --below 0.1", "doctor"]),
        (1, ["pick -n 9", "hold --during 1m --only 0 --no-wait", "pressure --below 100%", "check ops.so"]),
        (1, ["features --require ROCM", "sweep --grid a=1 -- false {a}"]),
        (1, ["sweep -n 9 --grid a=1 -- true {a}"]),
        (2, ["no-such-command", "pick --mem 20", "pick --from missing"]),
        (2, ["release 123", "check missing", "hold"]),
        (7, ["run -- sh -c 'exit 7'"]),
        (124, ["run --only 0 --no-wait true", "run --only 0 --timeout 10ms true"]),
        (125, ["run -n 9 true", "run --no-such-flag true"]),
        (126, ["run ./scenario"]),
        (127, ["run no-such-program"]),
    ],
    ids=lambda value: value if isinstance(value, int) else value[0],
)
def test_exit_codes_are_the_same(sim, nvidia, code, lines):
    sim.set([gpu(major=7, minor=5)] * 2)
    sim.running("--only", "0", **user("alice"))
    codes = {line: sim.run(*shlex.split(line), code=None).returncode for line in lines}
    assert codes == dict.fromkeys(lines, code)


def test_a_broken_driver_gives_the_same_exit_codes(sim):
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    for line in (
        "status",
        "pick",
        "snapshot",
        "pressure",
        "hold --during 1m",
        "sweep --grid a=1 -- true {a}",
    ):
        sim.run(*line.split(), code=3)
    sim.run("run", "true", code=125)
