"""Several sweeps' results, and their means."""

import statistics

import pytest

# Its third argument is added to the loss. lr=9 diverges with seed 2, and lr=5 fails with seed 3.
TRAIN = """
case $1-$2 in 9-2) loss=NaN ;; 5-3) echo '{"loss": 1000}' >$GPUDIBS_RESULT; exit 1 ;; *) loss=$(($1 * $2 * $2 + $3)) ;; esac
[ $2 = 1 ] && extra=', "warmup": 7'
echo "{\\"loss\\": $loss, \\"name\\": \\"x\\"$extra}" >$GPUDIBS_RESULT
"""


@pytest.fixture
def sweeps(sim):
    (sim.folder / "train.sh").write_text(TRAIN)
    for folder, rates, offset in (("base", "9,5,1", "0"), ("new", "1", "10")):
        grid = ["--grid", f"lr={rates}", "--grid", "seed=1..3"]
        sim.run("sweep", "--out", folder, *grid, "--", "sh", "train.sh", "{lr}", "{seed}", offset, code=None)
    return sim


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_several_folders_are_one_table(sweeps):
    table = sweeps.out("results", "base", "new", "--sort=-loss")
    assert rows(table)[:2] == [
        ["sweep", "job", "lr", "seed", "loss", "name", "warmup", "state"],
        ["base", "3", "9", "3", "81", "x", "-", "done"],
    ]
    assert ["new", "1", "1", "1", "11", "x", "7", "done"] in rows(table)
    jobs = sweeps.json("results", "base", "new")["jobs"]
    assert [job["sweep"] for job in jobs] == ["base"] * 9 + ["new"] * 3
    assert all((sweeps.folder / job["log"]).exists() for job in jobs)


def test_a_mean_counts_only_jobs_that_are_done_and_hides_no_divergence(sweeps):
    assert rows(sweeps.out("results", "base", "new", "--mean", "seed", "--sort", "loss")) == [
        ["sweep", "lr", "loss", "warmup", "done"],
        ["base", "1", "4.66667", "±", "4.04", "7", "(of", "1)", "3/3"],
        ["new", "1", "14.6667", "±", "4.04", "7", "(of", "1)", "3/3"],
        ["base", "9", "NaN", "7", "(of", "1)", "3/3"],
        ["base", "5", "12.5", "±", "10.6", "7", "(of", "1)", "2/3"],
    ]
    group = sweeps.json("results", "base", "new", "--mean", "seed,sweep")["groups"][2]
    losses = [1, 4, 9, 11, 14, 19]
    assert (group["parameters"], group["count"]["loss"]) == ({"lr": "1"}, 6)
    assert group["mean"]["loss"] == pytest.approx(statistics.mean(losses))
    assert group["std"]["loss"] == pytest.approx(statistics.stdev(losses))


def test_a_mean_of_different_code_is_said_to_be(sweeps):
    assert "different code" not in sweeps.run("results", "base", "--mean", "seed").stderr
    (sweeps.folder / "train.sh").write_text("echo '{\"loss\": 0}' >$GPUDIBS_RESULT")
    grid = ["--grid", "lr=1", "--grid", "seed=1..4"]
    sweeps.run("sweep", "--out", "new", *grid, "--", "sh", "train.sh", "{lr}", "{seed}", "10")
    assert "different code" in sweeps.run("results", "new", "--mean", "seed").stderr


def test_mistakes_are_named(sweeps):
    assert "Choose from lr, seed" in sweeps.run("results", "base", "--mean", "loss", code=2).stderr
    assert "./base is named twice" in sweeps.run("results", "base", "./base", code=2).stderr
    assert "nowhere is not a sweep's folder" in sweeps.run("results", "base", "nowhere", code=2).stderr
