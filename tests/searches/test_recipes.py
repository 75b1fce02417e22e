"""The manual's recipes with the real tools, on eight GPUs of which a colleague holds three."""

import json
import re
import sys
from pathlib import Path

import pytest
from simulator import ROOT, user

PAGE = (ROOT / "docs/research.md").read_text()
NEWEST_OPTUNA = ROOT / "build/searches/newest"

# A training fails if another is on its GPU. It goes on until five GPUs have been used, so five run at once.
MODEL = """
import os, pathlib, sys, time

def train(lr):
    gpu = os.environ["CUDA_VISIBLE_DEVICES"]
    os.mkdir(f"busy-{gpu}")
    with open("used", "a") as used:
        print(gpu, os.getpid(), lr, file=used)
    while len({line.split()[0] for line in pathlib.Path("used").read_text().splitlines()}) < 5:
        time.sleep(0.05)
    os.rmdir(f"busy-{gpu}")
    return abs(lr - 0.01)

if __name__ == "__main__":
    print(train(float(sys.argv[1])))
"""
ESTIMATOR = """
import numpy, sklearn.base
X, y = numpy.zeros((8, 2)), numpy.zeros(8)

class Model(sklearn.base.BaseEstimator):
    def __init__(self, lr=1):
        self.lr = lr
    def fit(self, X, y):
        self.loss_ = train(self.lr)
        return self
    def score(self, X, y):
        return -self.loss_
"""
HYDRA = """
import ctypes, logging, os, hydra
from model import train

@hydra.main(version_base=None, config_path=".", config_name="config")
def main(config):
    logging.info("rate %s", config.lr)
    if config.seed == "fail":
        raise ValueError("loss is NaN")
    if config.seed == "crash":
        ctypes.string_at(0)
    return print(os.environ["GPUDIBS_MEMORY"]) if "GPUDIBS_MEMORY" in os.environ else train(config.lr)

if __name__ == "__main__":
    main()
"""


def recipe(title):
    return re.search(rf'^```\w+ title="{title}"\n(.*?)^```$', PAGE, re.M | re.S)[1]


@pytest.fixture
def lab(sim):
    sim.env["PATH"] = f"{Path(sys.executable).parent}:{sim.env['PATH']}"
    sim.env["TMPDIR"] = str(sim.folder)
    sim.run("hold", "-n", "3", "--only", "1,4,6", "--during", "1h", **user("alice"))
    for name, content in {"model.py": MODEL, "train.py": HYDRA, "config.yaml": "lr: 1\nseed: 1"}.items():
        (sim.folder / name).write_text(content)
    return sim


def shell(lab, script, **options):
    return lab.execute(["sh", "-ec", script], timeout=600, **options)


def python(lab, script, **options):
    (lab.folder / "search.py").write_text(script)
    return shell(lab, "python search.py", **options)


def rates_on_the_five_free_gpus(lab):
    gpus, pids, rates = zip(*map(str.split, (lab.folder / "used").read_text().splitlines()), strict=True)
    assert set(gpus) == set("02357")
    assert len(set(pids)) == len(pids)
    assert [claim["user"] for claim in lab.held()] == ["alice"]
    assert list(lab.folder.glob("gpudibs-executor-*")) == []
    return sorted(map(float, rates))


def test_torch_in_an_executor(lab):
    script = """
import gpudibs, torch
from model import train

class Net(torch.nn.Linear):
    pass

def fit(net, lr):
    train(lr)
    net(torch.ones(2)).sum().backward()
    torch.optim.SGD(net.parameters(), lr).step()
    return net

net = Net(2, 1)
with gpudibs.Executor() as executor:
    for lr, fitted in enumerate(executor.map(fit, [net] * 6, range(6))):
        assert type(fitted) is Net and torch.allclose(fitted.weight, net.weight - lr)
"""
    python(lab, script)
    assert rates_on_the_five_free_gpus(lab) == [*range(6)]


def test_hydra(lab):
    assert "rate 0.001" in shell(lab, recipe("hydra")).stdout
    assert rates_on_the_five_free_gpus(lab) == [0.001, 0.001, 0.01, 0.01, 0.1, 0.1]
    assert "rate 0.001" in next(lab.folder.glob("multirun/*/*/5/train.log")).read_text()
    assert shell(lab, recipe("hydra with a size")).stdout.count(f"{30 * 2**30}\n") == 2


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("seed=fail", 'raise ValueError("loss is NaN")'),
        ("seed=crash", "failed: killed by SIGSEGV"),
        ("hydra.launcher.count=9", "this machine can never give 9 GPUs"),
    ],
)
def test_a_failure_under_hydra_has_its_cause(lab, overrides, words):
    assert words in shell(lab, f"python train.py -m hydra/launcher=gpudibs {overrides}", code=1).stderr


def test_hydras_optuna_sweeper(lab):
    shell(lab, recipe("hydra's sweeper"))
    rates = rates_on_the_five_free_gpus(lab)
    assert len(set(rates)) == 7
    best = min(rates, key=lambda lr: abs(lr - 0.01))
    assert f"lr: {best}" in next(lab.folder.glob("multirun/*/*/optimization_results.yaml")).read_text()


def test_frozen_code_has_hydras_configuration(lab):
    blocker = lab.running("-n", "5")
    job = lab.out("submit", "--freeze", "--mem", "1G", "--", "python", "train.py")
    (lab.folder / "config.yaml").write_text("lr: 2\nseed: 1")
    blocker.end()
    lab.run("wait", job)
    assert "rate 1\n" in lab.out("logs", job)
    assert list(lab.folder.glob("outputs/*/*/train.log"))


def test_optuna(lab):
    shown = python(
        lab, recipe("optuna"), env={"PYTHONPATH": f"{NEWEST_OPTUNA}:{lab.env['PYTHONPATH']}"}
    ).stdout
    rates = rates_on_the_five_free_gpus(lab)
    assert len(set(rates)) == 7
    assert shown == f"{{'lr': {min(rates, key=lambda lr: abs(lr - 0.01))}}}\n"


def test_scikit_learn(lab):
    (lab.folder / "model.py").write_text(MODEL + ESTIMATOR)
    assert python(lab, recipe("joblib")).stdout == "{'lr': 0.01}\n"
    assert rates_on_the_five_free_gpus(lab) == [0.001, 0.001, 0.01, 0.01, 0.1, 0.1]


def test_joblib_with_a_size_one_job_a_generator_and_a_failure(lab):
    script = """
import os, time, pytest, gpudibs.joblib
from joblib import Parallel, delayed, parallel_config

with parallel_config(backend="gpudibs", mem="10G"):
    sizes = Parallel(n_jobs=1, return_as="generator")(delayed(os.getenv)("GPUDIBS_MEMORY") for _ in range(9))
    assert list(sizes) == [str(10 * 2**30)] * 9
    with Parallel() as parallel:
        with pytest.raises(ValueError, match="must be non-negative"):
            parallel(delayed(time.sleep)(seconds) for seconds in (600, -1, 600))
        assert len(gpudibs.status().claims) == 1
        assert parallel([delayed(abs)(-1)]) == [1]
assert gpudibs.jobs() == []
"""
    python(lab, script)


def test_snakemake(lab):
    (lab.folder / "Snakefile").write_text(recipe("Snakefile"))
    shell(lab, "snakemake --cores 8")
    assert len(rates_on_the_five_free_gpus(lab)) == 6
    assert (lab.folder / "loss-0.01.txt").read_text() == "0.0\n"


def test_two_accelerates_at_once(lab):
    (lab.folder / "train.py").write_text("""
import os, pathlib, time, torch.distributed as group
group.init_process_group("gloo")
pathlib.Path("rank-{CUDA_VISIBLE_DEVICES}-{LOCAL_RANK}".format_map(os.environ)).touch()
while len(list(pathlib.Path().glob("rank-*"))) < 4:
    time.sleep(0.05)
group.destroy_process_group()
""")
    config = lab.folder / ".cache/huggingface/accelerate/default_config.yaml"
    config.parent.mkdir(parents=True)
    config.write_text(
        "compute_environment: LOCAL_MACHINE\ndistributed_type: MULTI_GPU\ngpu_ids: 1,4\nnum_processes: 2"
    )
    runs = [lab.spawn(["sh", "-c", recipe("accelerate")], env={"GLOO_SOCKET_IFNAME": "lo"}) for _ in range(2)]
    for run in runs:
        errors = run.communicate(timeout=300)[1]
        assert run.returncode == 0, errors
    ranks = [path.name.split("-")[1:] for path in lab.folder.glob("rank-*")]
    gpus = {mask.split(",")[int(rank)] for mask, rank in ranks}
    assert len(gpus) == 4
    assert gpus < set("02357")


def test_pandas(lab):
    train = """echo "{\\"loss\\": $([ $1 = 9 ] && echo NaN || echo $1$2), \\"seed\\": 0}" >$GPUDIBS_RESULT"""
    (lab.folder / "train.sh").write_text(train)
    for folder, rates in (("base", "1,9"), ("new", "2")):
        grid = ["--grid", f"lr={rates}", "--grid", "seed=1,3"]
        lab.run("sweep", "--out", folder, *grid, "--", "sh", "train.sh", "{lr}", "{seed}")
    checks = """
import pandas
assert list(jobs.sweep) == ["base"] * 4 + ["new"] * 2
written, one = pandas.read_csv("base/results.csv"), gpudibs.results("base").to_pandas()
shared = ["job", "lr", "seed", "loss", "result.seed", "state", "exit_status"]
pandas.testing.assert_frame_equal(one[shared], written[shared])
assert set(one) <= set(written)
print(means[["sweep", "lr", "loss.mean", "loss.count"]].to_json(orient="values"))
"""
    shown = python(lab, recipe("pandas") + checks).stdout
    assert json.loads(shown) == [["base", 1, 12, 2], ["base", 9, None, 2], ["new", 2, 22, 2]]
