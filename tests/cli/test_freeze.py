"""--freeze."""

import shlex
import sys
import tempfile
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
    "run.sh": f'PYTHONPATH=.; export "PYTHONPATH=.:lib"\n{PYTHON} train.py # old',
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
    submit = ["submit", "--freeze", "--", sys.executable, "-c", script]
    sim.env["PYTHONPATH"] = str(site)
    sim.run(*submit, cwd=project / "data")
    sim.execute(["git", "init"], cwd=project)
    sim.run(*submit, cwd=project / "data")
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
    sim.run("cancel", "1")
    sim.run("jobs", "--clear")
    assert (copies(sim), (project / "alias.py").readlink()) == ([], Path("model.py"))


def test_a_job_finds_later_data_and_its_files_reach_the_project(sim, project):
    (project / "run.sh").write_text(
        '''cd "$(dirname "$0")"; mkdir ckpt; cat pkg/prepared.txt >ckpt/last; ln -s "$PWD/ckpt/last" ckpt/latest
        echo 2 >draft; mv draft best.pt; echo 3 >"$1"'''
    )
    for name in ("best.pt", "metrics.yaml"):
        (project / name).write_text("stale")
    job = sim.out("submit", "--freeze", "--", "sh", "run.sh", "metrics.yaml", cwd=project)
    (project / "pkg/prepared.txt").write_text("1\n")
    sim.blocker.end()
    sim.run("wait")
    assert job_of(sim, job)["note"] is None
    sim.run("jobs", "--clear")
    assert copies(sim) == []
    assert [(project / name).read_text() for name in ("ckpt/latest", "best.pt", "metrics.yaml")] == [
        "1\n",
        "2\n",
        "3\n",
    ]


def test_a_file_that_a_job_renames_to_keep_it_is_not_replaced(sim, project):
    (project / "run.sh").write_text('cd "$(dirname "$0")"; mv best.pt former.pt; echo 2 >best.pt')
    (project / "best.pt").write_text("1")
    sim.blocker.end()
    sim.run("wait", sim.out("submit", "--freeze", "--", "sh", "run.sh", cwd=project))
    assert (project / "former.pt").read_text() == "1"
    assert Path(job_of(sim, "1")["note"].split("such as ")[1]).read_text() == "2\n"


def test_files_reach_a_project_on_another_file_system(sim, project):
    (project / "run.sh").write_text('cd "$(dirname "$0")"; echo 1 >weights; ln -s weights latest')
    sim.blocker.end()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as state:
        sim.execute(
            ["sh", "-c", "gpudibs wait $(gpudibs submit --freeze -- sh run.sh)"],
            cwd=project,
            env={"XDG_STATE_HOME": state},
        )
    assert (project / "latest").is_symlink()
    assert (project / "latest").read_text() == "1\n"


def test_what_is_made_for_the_job_is_not_frozen(sim, project):
    for name, content in {"stats.yaml": "stale", "made.yaml": "stale", ".gitignore": "stats.yaml"}.items():
        (project / name).write_text(content)
    sim.execute(["git", "init"], cwd=project)
    line = 'echo fresh >made.yaml; cat made.yaml stats.yaml; cat "$1/a.yaml"; echo "$3"'
    options = ["--config-dir", "conf", "--config-name", "conf/a.yaml"]
    job = sim.out("submit", "--freeze", "--", "sh", "-c", line, *options, cwd=project)
    (project / "stats.yaml").write_text("fresh\n")
    edit_and_finish(sim, project)
    assert sim.out("logs", job) == "fresh\nfresh\noldconf/a.yaml"


def test_clearing_keeps_what_a_job_wrote_and_what_another_still_needs(sim, project):
    (project / "save.py").write_text(
        "import pathlib\nhere = pathlib.Path(__file__).parent\n"
        "for name in 'model.py', 'data/cache': (here / name).write_text('saved')"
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
    assert "1 file that it wrote beside its frozen code could not go" in job_of(sim, "1")["note"]
    assert "new" in (project / "model.py").read_text()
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
    assert kept == {"project/model.py": "saved"}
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
