"""The released commands, flags, exit codes and JSON keys."""

import re
import shlex
import shutil

import pytest
from compatibility import SENTENCES, assert_kept, features_by_name
from simulator import MISMATCH, gpu, user

# Each changes the answer on the `nvidia` machine, so a flag that is accepted and then ignored is noticed.
REQUESTS = [
    *("-n 2", "--count 2-3", "--count all", "--by power", "--by utilization", "--by temperature"),
    *("--mem 60G", "--mem 90%", "--per-gpu 1", "--idle", "--idle --tolerate 3G", "--max-power 80"),
    *("--max-utilization 50", "--max-temperature 50", "--min-total 20G", "--min-capability 8.0", "--name t4"),
    *(
        "--vendor amd",
        "--only 0-1,7:3",
        "--exclude 4",
        "-n 2 --nvlink --only 0,1,2 --by power",
        "--for ops.so",
    ),
]


def commands(sim):
    return re.findall(r"^  ([a-z][a-z-]+)  ", sim.out("--help"), re.M)


def options(sim, command):
    """(flag, placeholder) for each long and short flag in a command's help. A switch's placeholder is empty."""
    rows = re.findall(r"^  (?:(-\w), )?(--[\w-]+)(?: (\S+))?", sim.out(command, "--help"), re.M)
    return [(flag, placeholder) for *flags, placeholder in rows for flag in flags if flag]


def test_every_command_takes_its_released_flags(old, sim):
    assert {"pick", "build-plan"} <= set(commands(old))
    for command in commands(old):
        assert ("-h", "") in options(old, command)
        # --help must not skip the checking of flags, or the runs below would prove nothing.
        assert sim.run(command, "--no-such-flag", "--help", code=None).returncode != 0
        words = set(re.findall(r"[\w-]+", sim.out(command, "--help")))
        for flag, placeholder in options(old, command):
            choices = placeholder.split("|") if "|" in placeholder else []
            assert {flag, *choices} <= words, command
            value = {"SIZE": "1G", "NAME=VALUES": "a=1"}.get(placeholder, "1")
            sim.run(command, flag, *(choices[:1] or [value] if placeholder else []), "--help")


def test_every_request_gives_the_same_decision(old, sim, nvidia):
    released = {request: old.json("pick", *request.split(), code=None) for request in ["", *REQUESTS]}
    assert_kept(released, {request: sim.json("pick", *request.split(), code=None) for request in released})
    assert [request for request in REQUESTS if released[request] == released[""]] == []


@pytest.mark.parametrize("machine", ["nvidia", "amd"])
def test_output_for_scripts_is_the_same(old, sim, machine, request):
    request.getfixturevalue(machine)
    formats = dict(options(old, "pick"))["--format"].split("|")
    show = "sh -c 'echo $CUDA_VISIBLE_DEVICES/$CUDA_DEVICE_ORDER/$ROCR_VISIBLE_DEVICES/$GPUDIBS_UUIDS/${GPUDIBS_CLAIM:+id}'"
    lines = [
        *(
            f"pick {request} --format {name}"
            for name in formats
            for request in ("-n 2 --only 0,1", "-n 99 --fallback")
        ),
        *(f"run {flag} -- {show}" for flag in ("", "--uuid", "-n 99 --fallback")),
        "sweep --dry-run --grid a=x,y --grid n=1..2 -- echo {a} '{n} z'",
    ]
    for line in lines:
        today, released = (one.out(*shlex.split(line)).split("\n") for one in (sim, old))
        if line.endswith("--format env"):  # variables may be added
            today = [setting for setting in today if setting in released]
        assert today == released, line


@pytest.mark.parametrize("machine", ["nvidia", "amd"])
@pytest.mark.parametrize(
    ("arguments", "varying"),
    [
        ("status", ""),
        ("snapshot", ""),
        ("pick -n all", ""),
        ("hold --during 5m", "id"),
        ("pressure --below 0.7", "time"),
        ("build-plan", "reason feature_source"),
        ("check /bin/sh --gpu 7.5,8.6,9.0 --driver 580", ""),
        ("sweep --dry-run --grid a=1,2 -- echo {a}", ""),
        ("sweep -j 1 --out report --grid a=0,3 -- sh -c 'exit {a}'", "seconds"),
    ],
)
def test_a_report_keeps_its_keys_and_facts(old, sim, machine, arguments, varying, request):
    request.getfixturevalue(machine)
    reports = []
    for one in (old, sim):
        reports.append(one.json(*shlex.split(arguments), code=None))
        if "id" in reports[-1]:
            one.run("release", reports[-1]["id"])
        shutil.rmtree(one.folder / "report", ignore_errors=True)
    assert_kept(*reports, SENTENCES | set(varying.split()))


def test_check_keeps_its_keys_and_verdicts(old, sim, nvidia):
    for where in ([], ["--gpu", "7.5,8.6,9.0", "--driver", "580"]):
        assert_kept(*(one.json("check", "ops.so", *where, code=1) for one in (old, sim)))


def test_a_released_library_can_ask_todays_command_for_cudas_order(old, sim):
    assert sim.out("cuda-order") == old.out("cuda-order") != ""


def test_every_feature_is_still_reported(old, sim, nvidia):
    assert_kept(*(features_by_name(one.json("features")) for one in (old, sim)))


def test_doctor_still_makes_each_finding(old, sim, nvidia):
    def findings(one):
        report = one.json("doctor", code=None)
        return {f"{finding['area']} {finding['severity']}": finding for finding in report["findings"]}

    assert_kept(findings(old), findings(sim))


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        (0, ["", "--version", "help pick", "manual", "completions bash", "completions zsh", "--demo pick"]),
        (0, ["pick -n 9 --fallback", "features --require CUDA", "pressure --below 0.1", "doctor"]),
        (1, ["pick -n 9", "hold --during 1m --only 0 --no-wait", "pressure --below 100%", "check ops.so"]),
        (
            1,
            ["features --require ROCM", "sweep --grid a=1 -- false {a}", "sweep -n 9 --grid a=1 -- true {a}"],
        ),
        (
            2,
            [
                "no-such-command",
                "pick --mem 20",
                "pick --from missing",
                "release 123",
                "check missing",
                "hold",
            ],
        ),
        (7, ["run -- sh -c 'exit 7'"]),
        (124, ["run --only 0 --no-wait true", "run --only 0 --timeout 10ms true"]),
        (125, ["run -n 9 true", "run --no-such-flag true"]),
        (126, ["run ./scenario"]),
        (127, ["run no-such-program"]),
    ],
    ids=lambda value: value if isinstance(value, int) else value[0],
)
def test_exit_codes_are_the_same(old, sim, nvidia, code, lines):
    sim.set([gpu(major=7, minor=5)] * 2)
    old.running("--only", "0", **user("alice"))
    for one in (old, sim):
        codes = {line: one.run(*shlex.split(line), code=None).returncode for line in lines}
        assert codes == dict.fromkeys(lines, code), one.command


def test_a_broken_driver_gives_the_same_exit_codes(old, sim):
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    lines = [*commands(old), "run true", "hold --during 1m", "sweep --grid a=1 -- true {a}"]
    released, today = (
        {line: one.run(*line.split(), code=None).returncode for line in lines} for one in (old, sim)
    )
    assert released["pick"] == 3
    assert today == released
