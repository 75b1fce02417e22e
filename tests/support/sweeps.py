"""What the tests of background jobs and of local and Slurm sweeps share."""

import json
import sys

from simulator import eventually

AWKWARD = [
    "two words",
    'it\'s "quoted"',
    "$HOME `id` \\n *",
    "line\nbreak\r\n#SBATCH -x",
    "größe 日本",
    "",
    "-{x}",
]


def write_jobs(sim, *lines):
    (sim.folder / "jobs.txt").write_text("\n".join(lines))


def lines_of(sim, name):
    path = sim.folder / name
    return path.read_text().split() if path.exists() else []


def gated(started, gate):
    """A job that adds its pid to one file, and ends once the other exists."""
    return f"echo $$ >>{started}; until [ -e {gate} ]; do sleep 0.02; done"


def allocate_until_sampled(sim, started, memory):
    """Gives the job that wrote `started` memory on GPU 0, and returns once its supervisor has seen that."""
    sim.allocate(0, int(eventually(lambda: lines_of(sim, started))[0]), memory)
    eventually(lambda: memory in [job["peak_memory"] for job in sim.json("results")["jobs"]])


def submit(sim, script, *options, **how):
    return sim.out("submit", *options, "--", "sh", "-c", script, **how)


def job_of(sim, id):
    return next(job for job in sim.json("jobs")["jobs"] if job["id"] == id)


def job_states(sim):
    return states(sim.json("jobs"))


def states(report):
    return [job["state"] for job in report["jobs"]]


def assert_arguments_arrive_unchanged(sim, *options):
    echo = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    report = sim.json(
        "sweep",
        *options,
        "--out",
        "it's a %j $folder",
        "--grid",
        "v=" + ",".join(AWKWARD),
        "--",
        *echo,
        "{v}",
        *AWKWARD[:5],
    )
    assert [json.loads((sim.folder / job["log"]).read_text()) for job in report["jobs"]] == [
        [value, *AWKWARD[:5]] for value in AWKWARD
    ]
