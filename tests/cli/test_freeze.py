"""--freeze."""

import shlex
import sys
from pathlib import Path

import pytest
from simulator import gpu
from sweeps import job_of

PYTHON = shlex.quote(sys.executable)
TRAIN = """\
import os, pathlib, sys
import model, pkg.layers
config = [pathlib.Path(word.split("=")[-1]).read_text() for word in sys.argv[1:] if word.endswith(".yaml")]
data = (pathlib.Path(__file__).parent / "data/rows.csv").read_text()
print("old", model.AGE, pkg.layers.AGE, *config, data, os.getcwd())
"""
FILES = {
    "train.py": TRAIN,
    "model.py": "AGE = 'old'",
    "pkg/__init__.py": "",
    "pkg/layers.py": "AGE = 'old'",
    "pkg/__main__.py": "import train",
    "conf/a.yaml": "old",
    "run.sh": f"export PYTHONPATH=.\n{PYTHON} train.py # old",
    "data/rows.csv": "old",
}


@pytest.fixture
def project(sim):
    """A project, while the only GPU is taken. Its path and the user's home need quoting."""
    sim.set([gpu()])
    sim.env["HOME"] = str(sim.folder / "it's home")
    root = sim.folder / "my project"
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    sim.blocker = sim.running()
    yield root
    sim.run("cancel", "1-99", code=None)


def edit_and_finish(sim, project):
    for name in FILES:
        (project / name).write_text("new" if name.startswith(("data", "conf")) else "raise SystemExit('new')")
    (project / "pkg/layers.py").unlink()
    sim.blocker.end()
    sim.run("wait", code=None)


def copies(sim):
    return list(Path(sim.env["HOME"]).glob(".local/state/gpudibs/*/frozen/*/"))


@pytest.mark.parametrize(
    ("command", "configs"),
    [
        ([sys.executable, "train.py", "--config", "conf/a.yaml", "--base=./conf/a.yaml"], 2),
        ([sys.executable, "{project}/train.py", "{project}/conf/a.yaml"], 1),
        ([sys.executable, "-m", "pkg"], 0),
        (["PYTHONPATH=.", sys.executable, "-c", "import train"], 0),
        (["sh", "run.sh"], 0),
        (
            [
                "bash",
                "-c",
                f"""cd conf && test "$(cat 'a.yaml')" = old && cd .. && {PYTHON} train.py "conf/a.yaml" """,
            ],
            1,
        ),
        (
            [
                sys.executable,
                "-c",
                "import subprocess, sys; subprocess.run([sys.executable, '-u', 'train' + '.py'])",
            ],
            0,
        ),
    ],
    ids=["script", "absolute", "module", "own-path", "shell-script", "line", "child"],
)
def test_a_job_runs_the_old_code_on_todays_data_in_its_own_folder(sim, project, command, configs):
    job = sim.out(
        "submit", "--freeze", "--", *(word.format(project=project) for word in command), cwd=project
    )
    edit_and_finish(sim, project)
    assert sim.out("logs", job) == f"{'old ' * (3 + configs)}new {project}"


def test_an_editable_install_and_the_users_own_sitecustomize(sim, project):
    site = sim.folder / "site"
    site.mkdir()
    (site / "sitecustomize.py").write_text(f"""
import sys, importlib.util
class Editable:
    def find_spec(name, *_):
        if name == "installed":
            return importlib.util.spec_from_file_location(name, {str(project / "pkg/__init__.py")!r})
sys.meta_path.append(Editable)
""")
    script = "import installed.layers; print(installed.layers.AGE)"
    sim.run(
        "submit",
        "--freeze",
        "--",
        sys.executable,
        "-c",
        script,
        cwd=project / "data",
        env={"PYTHONPATH": str(site)},
    )
    sim.execute(["git", "init"], cwd=project)
    sim.run(
        "submit",
        "--freeze",
        "--",
        sys.executable,
        "-c",
        script,
        cwd=project / "data",
        env={"PYTHONPATH": str(site)},
    )
    edit_and_finish(sim, project)
    assert "new" in sim.out("logs", "1")  # with no repository, the project was only the working folder
    assert sim.out("logs", "2") == "old"


def test_only_code_is_copied(sim, project):
    extras = {
        "weights.pt": "0",
        "labels.json": "{}",
        "big.yaml": "#" * 200_000,
        "env/pyvenv.cfg": "",
        "env/lib/six.py": "",
        "ignored/hparams.yaml": "",
        ".gitignore": "ignored\nlocal.py",
        "local.py": "",
        "tracked.json": "{}",
    }
    for name, content in extras.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(content)
    (project / "alias.py").symlink_to("model.py")
    sim.execute(["sh", "-c", "git init && git add tracked.json"], cwd=project)
    sim.run("submit", "--freeze", "--", "true", cwd=project)
    (copy,) = copies(sim)
    found = sim.execute(["find", "-type", "f", "-printf", "%P\n"], cwd=copy / "project").stdout.split()
    assert set(found) == set(FILES) - {"data/rows.csv"} | {"local.py", "tracked.json"}
    assert (copy / "project/alias.py").resolve() == copy / "project/model.py"
    assert (copy / "project/weights.pt").resolve() == project / "weights.pt"


def test_clearing_keeps_what_a_job_wrote_and_what_another_still_needs(sim, project):
    (project / "save.py").write_text(
        "import pathlib\nhere = pathlib.Path(__file__).parent\n"
        "for name in 'pkg/weights', 'model.py', 'data/cache': (here / name).write_text('saved')"
    )
    sim.run("submit", "--freeze", "--", sys.executable, "save.py", cwd=project)
    sim.run(
        "submit",
        "--freeze",
        "--",
        sys.executable,
        "train.py",
        cwd=project,
        env={"PYTHONDONTWRITEBYTECODE": ""},
    )
    edit_and_finish(sim, project)
    assert "it wrote 2 files beside its frozen code" in job_of(sim, "1")["note"]
    assert job_of(sim, "2")["note"] is None

    sim.blocker = sim.running()
    assert sim.out("submit", "--again", "2") == "3"
    sim.run("jobs", "--clear")
    sim.blocker.end()
    sim.run("wait")
    assert sim.out("logs", "3").startswith("old old old")
    sim.run("jobs", "--clear")
    (copy,) = copies(sim)
    kept = {str(path.relative_to(copy)): path.read_text() for path in copy.rglob("*") if not path.is_dir()}
    assert kept == {"project/pkg/weights": "saved", "project/model.py": "saved"}
    assert (project / "data/cache").read_text() == "saved"


def test_a_sweep_runs_the_old_code_and_knows_that_it_did(sim, project):
    (project / "jobs.txt").write_text(f"{PYTHON} train.py conf/a.yaml > result.json\n")
    (project / "result.json").write_text("")
    sim.execute(["sh", "-c", "git init && git add ."], cwd=project)
    sim.run("sweep", "--freeze", "--detach", "--out", "runs/a", "jobs.txt", cwd=project)
    edit_and_finish(sim, project)
    assert (project / "result.json").read_text() == f"old old old old new {project}\n"
    assert [job["code"] for job in sim.json("results", "runs/a", cwd=project)["jobs"]] == ["other"]
    assert "frozen" not in sim.execute(["git", "status", "--short", "-uall"], cwd=project).stdout


def test_unedited_code_counts_as_current(sim, project):
    sim.blocker.end()
    sim.execute(["sh", "-c", "git init && git add ."], cwd=project)
    report = sim.json(
        "sweep", "--freeze", "--grid", "n=1", "--", sys.executable, "train.py", "{n}", cwd=project
    )
    assert [job["code"] for job in report["jobs"]] == ["current"]


def test_a_job_whose_copy_has_gone_does_not_run_the_new_code(sim, project):
    sim.run("submit", "--freeze", "--", sys.executable, "train.py", cwd=project)
    sim.execute(["rm", "-r", *copies(sim)])
    edit_and_finish(sim, project)
    assert "its frozen code" in job_of(sim, "1")["cause"]


def test_a_refused_job_leaves_no_copy(sim, project):
    sim.run("submit", "--freeze", "-n", "2", "--", "true", cwd=project, code=1)
    assert copies(sim) == []
