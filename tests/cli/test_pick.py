"""The `pick` and `status` commands."""

import shutil

import pytest
from simulator import GIB, gpu, used, uuid

SLOW_THEN_FAST = [gpu(name="Tesla T4", speed=1, used=70 * GIB), gpu(speed=2)]


@pytest.fixture
def varied(sim):
    sim.set(
        [
            gpu(used=70 * GIB, utilization=99, power=600_000, temperature=80),
            gpu(used=10 * GIB, utilization=50, power=65_000, temperature=50),
            gpu(used=0, utilization=5, power=200_000, temperature=45),
            gpu(used=30 * GIB, utilization=0, power=100_000, temperature=25, major=8),
        ]
    )
    return sim


@pytest.mark.parametrize(
    ("request_", "printed"),
    [
        ("", "2"),  # not the first that has room
        ("-n 2", "2,1"),
        ("-n all --mem 40G", "2,1,3"),
        ("-n 1-3 --mem 80%", "2,1"),
        ("--by power", "1"),
        ("--by utilization", "3"),
        ("--by temperature -n 2", "3,2"),
        ("-n all --idle", "2"),
        ("-n all --idle --tolerate 30G", "2,3"),
        ("-n all --max-power 100", "1,3"),
        ("-n all --max-utilization 5%", "2,3"),
        ("-n all --max-temperature 45", "2,3"),
        ("-n all --min-capability 9.0 --name h100 --min-total 79G", "2,1,0"),
        (f"-n all --only 0-1,{uuid(3)[:12]} --exclude 1", "3,0"),
        ("--format device", "cuda:2"),
        ("--format uuid", uuid(2)),
        ("--format env", "CUDA_VISIBLE_DEVICES=2\nCUDA_DEVICE_ORDER=PCI_BUS_ID"),
    ],
)
def test_request(varied, request_, printed):
    result = varied.run("pick", *request_.split())
    assert (result.stdout, result.stderr) == (printed + "\n", "")


def test_every_no_has_a_why(varied):
    request = ["-n", "2", "--mem", "20G", "--max-temperature", "45", "--exclude", "3"]
    result = varied.run("pick", *request, code=1)
    assert result.stdout == ""
    assert result.stderr.splitlines() == [
        "gpudibs: 2 GPUs are needed, and only 1 fits",
        "  GPU 0  memory       9.2 GiB is free, and 20.0 GiB is needed",
        "  GPU 1  temperature  its temperature is 50 °C, above the limit of 45 °C",
        "  GPU 2  outranked    it fits (79.2 GiB free), but too few do",
        "  GPU 3  excluded     it is in --exclude",
    ]
    assert varied.json("pick", *request, code=1)["picked"] == []
    assert varied.run("pick", *request, "--fallback").stdout == "\n"


def test_explain_keeps_the_result_apart(varied):
    result = varied.run("pick", "--explain")
    assert result.stdout == "2\n"
    assert "GPU 2  picked       79.2 GiB free" in result.stderr


@pytest.mark.parametrize(
    ("mask", "ordinal"),
    [("1", 0), ("3,1", 1), ("1,3", 0), (f"{uuid(3)},{uuid(1)}", 1), (uuid(1)[:12], 0)],
)
def test_index_and_ordinal_are_apart(varied, mask, ordinal):
    env = {"CUDA_VISIBLE_DEVICES": mask}
    (picked,) = varied.json("pick", env=env)["picked"]
    assert (picked["index"], picked["ordinal"], picked["device"]) == (1, ordinal, f"cuda:{ordinal}")
    assert (
        varied.out("pick", env=env) == "1"
    )  # a child's mask replaces this one, so it takes the outer number


def test_an_invalid_entry_ends_the_mask_with_a_warning(varied):
    result = varied.run("pick", "-n", "all", env={"CUDA_VISIBLE_DEVICES": "3,2,9,1"})
    assert result.stdout == "2,3\n"
    assert "'9' names no single GPU" in result.stderr


def test_an_empty_mask_is_named_as_the_reason(varied):
    assert (
        "outside CUDA_VISIBLE_DEVICES=''"
        in varied.run("pick", code=1, env={"CUDA_VISIBLE_DEVICES": ""}).stderr
    )


def test_mixed_models(sim):
    sim.set(SLOW_THEN_FAST)
    assert sim.out("pick") == uuid(1)
    assert sim.out("pick", "--format", "device") == "cuda:0"
    assert sim.out("pick", "--format", "index", env={"CUDA_VISIBLE_DEVICES": "1"}) == "0"
    by_bus = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
    assert (sim.out("pick", env=by_bus), sim.out("pick", "--format", "device", env=by_bus)) == ("1", "cuda:1")


def test_a_guess_is_never_silent(sim):
    sim.set(SLOW_THEN_FAST, fail={"cuInit": 803})
    assert (
        "cuInit fails with error 803): bus order is assumed" in sim.run("pick", "--format", "device").stderr
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("pick --mem 20", "--mem: '20' has no unit"),
        ("pick -n 0-2", "is not a count"),
        ("pick --by speed", "Choose from memory, power, utilization, temperature"),
        ("pick --only x", "names no GPU"),
        ("pick --only GPU-", "names no GPU"),
        ("pick --format yaml", "is not one of"),
        ("pick --explian", "Did you mean --explain?"),
        ("pick --mem", "needs a value"),
        ("pick 2", "takes no argument '2'"),
        ("pik", "Did you mean pick?"),
        ("--from nowhere", "can't read nowhere: No such file"),
        ("--demo --from x", "not both"),
    ],
)
def test_bad_usage(sim, arguments, words):
    result = sim.run(*arguments.split(), code=2)
    assert words in result.stderr
    assert result.stdout == ""


def test_a_result_that_cannot_be_written_is_an_error(sim):
    assert "No space left" in sim.execute(["sh", "-c", "gpudibs pick >/dev/full"], code=2).stderr


def test_common_options_go_before_or_after_the_command(sim):
    before, after = sim.run("--demo", "pick"), sim.run("pick", "--demo")
    assert before.stdout == after.stdout == "3\n"
    assert "example machine" in before.stderr


def test_status_fits_80_columns_and_lists_what_the_mask_hides(sim):
    sim.set([gpu(name="NVIDIA " + "Very " * 15), *used(40, 79)])
    lines = sim.out(
        "status", env={"CUDA_VISIBLE_DEVICES": "1,2", "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
    ).splitlines()
    assert max(map(len, lines)) <= 80
    assert "(hidden)" in lines[3]
    assert lines[4].startswith(">   1")
    assert "█████░░░░░   40.0/79.2" in lines[4]


def test_colour_only_on_a_terminal_and_never_under_no_color(sim):
    assert "\x1b[" in sim.on_terminal("status")
    assert "\x1b" not in sim.on_terminal("status", env={"NO_COLOR": "1"}) + sim.out("status")


def test_watch_redraws_in_place(sim):
    drawn = sim.on_terminal(
        "status", "--watch", "--interval", "10ms", stop_at=lambda text: text.count("A pick") > 1
    )
    assert drawn.count("\x1b[H") > 1


def test_help_completions_and_manual_come_from_one_table(sim):
    for output in (sim.out("pick", "--help"), sim.out("completions", "bash"), sim.out("completions", "zsh")):
        assert "--max-temperature" in output
    assert r"\-\-max\-temperature" in sim.out("manual")


def test_bash_completes(sim):
    script = 'eval "$(gpudibs completions bash)"; COMP_WORDS=(gpudibs pick --by t); COMP_CWORD=3; _gpudibs; echo "${COMPREPLY[@]}"'
    assert sim.execute(["bash", "-c", script]).stdout == "temperature\n"


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_zsh_reads_its_completions(sim):
    script = 'autoload -Uz compinit; compinit -u -D; eval "$(gpudibs completions zsh)"; echo $_comps[gpudibs]'
    result = sim.execute(["zsh", "-fc", script])
    assert (result.stdout, result.stderr) == ("_gpudibs\n", "")


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "pick",
        "snapshot",
        "pressure",
        "features",
        "doctor",
        "run true",
        "check /bin/sh",
        "sweep --grid a=1 -- true {a}",
    ],
)
def test_the_example_machine_is_never_taken_for_the_real_one(sim, command):
    result = sim.run("--demo", *command.split(), code=None)
    assert "example machine, not yours" in result.stdout + result.stderr
