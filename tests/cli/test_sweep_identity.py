"""A result belongs to a command, a working folder, a number of GPUs and a state of the code."""

import csv
import json
import shutil

import pytest
from simulator import ROOT, eventually
from sweeps import gated, job_of, lines_of, states, write_jobs

SWEEP = ["sweep", "--out", "out", "--grid", "n=1..3", "--", "sh", "train.sh", "{n}"]


class Project:
    def __init__(self, sim):
        self.sim = sim
        self.folder = sim.folder / "project"
        self.folder.mkdir()
        self.write(
            "train.sh", '. ./model.sh; echo $1 >>~/ran; echo {\\"v\\": $V} >$GPUDIBS_RESULT; [ $1 != "$BAD" ]'
        )
        self.write("model.sh", "V=1")
        self.write("README.md", "text")
        self.write("data.csv", "1,2")
        self.git("init")
        self.git("add", ".")
        self.git("-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-m", "first")

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def git(self, *arguments):
        return self.sim.execute(["git", *arguments], cwd=self.folder).stdout.strip()

    def sweep(self, *options):
        """The report, and the jobs that ran."""
        (self.sim.folder / "ran").unlink(missing_ok=True)
        report = self.sim.json(SWEEP[0], *options, *SWEEP[1:], cwd=self.folder, code=None)
        return report, "".join(sorted(lines_of(self.sim, "ran")))


@pytest.fixture
def project(sim):
    return Project(sim)


def values(rows):
    return [(row["results"].get("v"), row["code"]) for row in rows]


def test_what_is_not_the_code_changes_nothing(sim, project):
    first, _ = project.sweep()
    assert first["jobs"][0]["commit"] == project.git("rev-parse", "HEAD")
    project.write("README.md", "more text")
    project.write("data.csv", "3,4")
    project.write("scratch.py", "pass")
    project.git("add", "out")
    project.folder = project.folder.rename(sim.folder / "moved")
    report, ran = project.sweep("--mem", "20G")
    assert (ran, values(report["jobs"])) == ("", [(1, "current")] * 3)


def test_after_an_edit_all_run_again_and_the_old_results_stay(sim, project):
    project.sweep()
    project.write("model.sh", "V=2")
    assert values(sim.json("results", "project/out")["jobs"]) == [(1, "other")] * 3
    report, ran = project.sweep()
    assert (ran, values(report["jobs"])) == ("123", [(2, "current")] * 3)
    assert values(report["earlier"]) == [(1, "other")] * 3
    rows = list(csv.DictReader((project.folder / "out/results.csv").read_text().splitlines()))
    assert [(row["v"], row["state"]) for row in rows] == [("2", "done")] * 3 + [("1", "earlier")] * 3
    assert sim.out("results", "project/out").count("earlier (other code)") == 3


def test_after_mending_a_failure_only_that_runs_and_the_rest_are_marked(sim, project):
    project.write("model.sh", "V=1 BAD=2")
    project.sweep()
    project.write("model.sh", "V=2")
    shown = sim.run(*SWEEP, cwd=project.folder)
    assert "2 already done, 2 of them with other code" in shown.stderr
    assert shown.stdout.count("done (other code)") == 2
    assert project.sweep()[1] == "13"
    assert project.sweep()[1] == ""
    report, ran = project.sweep("--again")
    assert (ran, len(report["earlier"]), len({job["log"] for job in report["jobs"] + report["earlier"]})) == (
        "123",
        5,
        8,
    )


def test_outside_a_repository_the_named_files_are_the_code_but_not_those_written(sim):
    (sim.folder / "train.sh").write_text("echo x >>ran; date +%N >$3")
    (sim.folder / "config.yaml").write_text("a: 1")
    (sim.folder / "scores.json").touch()
    write_jobs(sim, "sh train.sh --config=config.yaml --output scores.json")
    for config, runs in ("a: 1", 1), ("a: 1", 1), ("a: 2", 2):
        (sim.folder / "config.yaml").write_text(config)
        sim.run("sweep", "jobs.txt")
        assert len(lines_of(sim, "ran")) == runs


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("out/config.yaml", ["true", "out/config.yaml"]),
        ("train", ["./train"]),
        ("my train.sh", ["sh", "my train.sh"]),
        ("c.yaml", ["true", "--save-model", "c.yaml"]),
        ("pkg/train.py", ["true", "-m", "pkg.train"]),
    ],
)
def test_a_file_is_code_however_it_is_named(sim, name, command):
    (sim.folder / name).parent.mkdir(exist_ok=True)
    for text, skipped in ("true", 0), ("true", 1), (":", 0):
        (sim.folder / name).write_text(text)
        (sim.folder / name).chmod(0o755)
        assert sim.json("sweep", "--out", "out", "--grid", "n=1", "--", *command, "{n}")["skipped"] == skipped


def test_another_folder_or_number_of_gpus_makes_other_jobs(sim):
    for name in "ab":
        (sim.folder / name).mkdir()
    skipped = [
        sim.json(
            "sweep",
            "-n",
            gpus,
            "--out",
            "../out",
            "--grid",
            "n=1",
            "--",
            "true",
            "{n}",
            cwd=sim.folder / name,
        )["skipped"]
        for name, gpus in [("a", 1), ("b", 1), ("a", 2), ("a", 1), ("b", 1)]
    ]
    assert skipped == [0, 0, 0, 1, 1]
    assert len(sim.json("results", "out")["earlier"]) == 2


def test_other_values_leave_the_earlier_rows_in_sight(sim):
    for axis in ("f=--fast,--slow", "f=--other"):
        sim.run("sweep", "--grid", axis, "--", "true", "{f}")
    rows = [line.split()[1:] for line in sim.out("results", "--sort=-f").splitlines()[1:]]
    assert rows == [["--other", "done"], ["--slow", "earlier"], ["--fast", "earlier"]]


def test_a_project_can_be_renamed_while_its_jobs_run(sim, project):
    project.write("model.sh", f"V=1; {gated('~/started', '~/go')}")
    sweep = sim.start("sweep", "--json", "-j1", *SWEEP[1:], cwd=project.folder)
    eventually(lambda: lines_of(sim, "started"))
    project.folder.rename(sim.folder / "renamed")
    (sim.folder / "go").touch()
    assert values(json.loads(sweep.communicate()[0])["jobs"]) == [(1, "current")] * 3


def test_each_job_has_a_folder_that_outlasts_its_attempts(sim):
    write_jobs(
        sim, *[f"echo {n} >>{{dir}}/a; echo {n} >>\"{{dir}}/a\"; echo {n} >>'{{dir}}/a'; false" for n in "12"]
    )
    report = sim.json("sweep", "--retries", "1", "--out", "it's a $folder", "jobs.txt", code=1)
    assert [lines_of(sim, job["dir"] + "/a") for job in report["jobs"]] == [["1"] * 6, ["2"] * 6]
    sim.run("sweep", "--grid", "n=1", "--", "sh", "-c", 'test {dir} = "$GPUDIBS_JOB_DIR" -a -d {dir} -a {n}')
    sim.run("sweep", "--grid", "dir=x", "--", "test", "{dir}", "=", "x")


def test_a_job_that_failed_ranks_below_those_that_are_done(sim):
    script = 'echo {\\"loss\\": {n}} >$GPUDIBS_RESULT; [ {n} != 0 ]'
    shown = sim.out("sweep", "--sort", "loss", "--grid", "n=2,0,1", "--", "sh", "-c", script, code=1)
    for table in (shown, sim.out("results", "--sort", "loss")):
        assert [line.split()[0] for line in table.splitlines()[1:4]] == ["3", "1", "2"]


def test_single_values_are_kept_before_long_lists_and_a_cut_is_said(sim):
    many = {"per_class": {str(n): n for n in range(250)}, "curve": [0.123456] * 50_000, "loss": 0.5}
    (sim.folder / "result").write_text(json.dumps(many))
    write_jobs(sim, "cp result $GPUDIBS_RESULT")
    (job,) = sim.json("sweep", "jobs.txt")["jobs"]
    assert job["results"]["loss"] == 0.5
    assert "lacks 1 value" in job["note"]


def test_long_commands_are_named_by_what_differs(sim):
    write_jobs(sim, *[f"true --layers 5 --heads 6 {'--x ' * 200}--seed {seed}" for seed in (5, 6)])
    assert [line.split("  ")[-1].strip() for line in sim.out("sweep", "jobs.txt").splitlines()[1:3]] == [
        "--seed 5",
        "--seed 6",
    ]


@pytest.mark.parametrize(
    ("rows", "code", "words"),
    [
        ("lr,seed\n1,1\n1,2", 0, "rows 1 and 2 run the same command, which does not use their column 'seed'"),
        ("x;lr\n0,1;2.048", 2, "2.048 may mark thousands"),
        ("lr,time\nrate,s\n1,2\n3,4", 2, "looks like units"),
        ("lr\n[1/s]\n1\n3", 2, "looks like units"),
        ("name,lr\na,1\nb,2\nTotal,3", 2, "looks like a total"),
        ("lr\n1\n2\nthree", 0, "row 3 runs with 'three' for lr"),
        ("lr\n1\n2 048\n3", 0, "row 2 runs with '2 048' for lr"),
        ("lr,pool\nnone,max\n1,mean\n2,sum", 0, ""),
        ("x;lr\n0.1;2.048", 0, ""),
        ("lr" + ",x" * 10_000_000, 2, "more than 1000 columns"),
    ],
    ids=range(10),
)
def test_a_doubt_about_rows_is_named(sim, rows, code, words):
    (sim.folder / "rows.csv").write_text(rows)
    said = sim.run("sweep", "--dry-run", "--rows", "rows.csv", "--", "x", "{lr}", code=code).stderr
    assert words in said if words else said == ""


def test_an_axis_splits_at_no_comma_in_brackets_and_takes_no_stray_one(sim):
    assert (
        sim.out("sweep", "--dry-run", "--grid", "x=[64,128],[256]", "--", "x", "{x}")
        == "x '[64,128]'\nx '[256]'"
    )
    assert "stray comma" in sim.run("sweep", "--grid", "x=1,2,", "--", "x", "{x}", code=2).stderr


@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_a_sweep_of_a_release_opens_whole_and_resumes(sim, release):
    shutil.copytree(ROOT / f"tests/data/stored-{release}/sweep", sim.folder / "old")
    before = sim.json("results", "old")["jobs"]
    assert [(job["parameters"], job["state"], job["exit_status"], job["code"]) for job in before] == [
        ({"n": "1"}, "done", 0, "unknown"),
        ({"n": "2"}, "failed", 1, "unknown"),
        ({"n": "3"}, "done", 0, "unknown"),
    ]
    assert [(sim.folder / job["log"]).read_text() for job in before] == ["job 1\n", "job 2\n", "job 3\n"]
    assert before[2]["results"] == ({"loss": 0.3} if release == "0.2" else {})

    (sim.folder / "train.sh").write_text("echo $1 >>ran")
    report = sim.json("sweep", "--out", "old", "--grid", "n=1..3", "--", "sh", "train.sh", "{n}")
    assert (states(report), lines_of(sim, "ran")) == (["done"] * 3, ["2"])
    assert [(job["log"], job["results"]) for job in report["jobs"][::2]] == [
        (job["log"], job["results"]) for job in before[::2]
    ]
    assert (sim.folder / "old/results-v1.csv").exists() == (release == "0.2")


def test_the_jobs_of_release_0_2_open_whole(sim):
    sim.run("wait", sim.out("submit", "true"))
    folder = sim.folder.joinpath(job_of(sim, "1")["log"]).parent
    shutil.copytree(ROOT / "tests/data/stored-0.2/jobs", folder, dirs_exist_ok=True)
    listed = json.loads((ROOT / "tests/data/stored-0.2/jobs.json").read_text())["jobs"]
    for then, now in zip(listed, sim.json("jobs")["jobs"], strict=True):
        del then["log"]
        assert {key: now[key] for key in then} == then
    assert sim.out("logs", "2") == "oops"
    assert sim.out("submit", "true") == "5"
    assert "Submit its command anew" in sim.run("submit", "--again", "2", code=2).stderr


def test_a_sweep_and_a_job_of_todays_formats_open(sim):
    shutil.copytree(ROOT / "tests/data/stored-0.3/sweep", sim.folder / "kept")
    report = sim.json("results", "kept")
    assert [(job["state"], job["cause"], job["results"]) for job in report["jobs"]] == [
        ("done", None, {"loss": 0.1}),
        ("failed", None, {"loss": 0.2}),
        ("done", None, {"loss": 0.3}),
    ]
    assert [job["parameters"]["n"] for job in report["earlier"]] == ["1", "3"]
    sim.run("wait", sim.out("submit", "true"))
    shutil.copy(ROOT / "tests/data/stored-0.3/2.job", sim.folder.joinpath(job_of(sim, "1")["log"]).parent)
    job = job_of(sim, "2")
    assert (job["state"], job["label"], job["cause"]) == ("failed", "first try", "killed by SIGSEGV")
