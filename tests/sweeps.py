"""What the tests of local and Slurm sweeps share."""

import json
import sys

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
