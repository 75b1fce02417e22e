"""Our verdicts against what really happens on import. The GPUs are given by options."""

import json
import os
import re
import shutil
import subprocess

import pytest
from environments.catalogue import BROKEN, HEALTHY, SUSPECT
from environments.install import FOLDER, UV, UV_SETTINGS, install
from simulator import BUILD

A100 = json.dumps(
    {
        "format": "gpudibs-snapshot",
        "version": 1,
        "driver": {"version": "580.65.06"},
        "devices": [{"index": 0, "compute_capability": "8.0", "memory": {"total": 2**35, "used": 0}}],
    }
)


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


def run(case, prefix, *command, **more):
    env = {name: value.format(extra=prefix / "extra") for name, value in case.env.items()}
    env |= {"PATH": f"{prefix}/bin:{UV.parent}:{os.environ['PATH']}"} | UV_SETTINGS
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True, cwd=prefix, **more)


def trial(case, prefix, after="true"):
    script = f'{{ {after}; }} >/dev/null 2>&1 && exec "$0" -c "$1"'
    done = run(
        case, prefix, "sh", "-c", script, prefix / "bin/python", case.trial or f"import {case.package}"
    )
    return done.returncode, done.stdout + done.stderr


def ask(case, prefix, *words, **more):
    done = run(
        case, prefix, BUILD / "bin/gpudibs", *words, "--python", prefix / "bin/python", "--json", **more
    )
    assert done.returncode in (0, 1), done.stderr
    return done.returncode, json.loads(done.stdout)


def check(case, prefix):
    code, answer = ask(case, prefix, "check", case.package, "--gpu", "8.0", "--driver", "580")
    return code, answer["targets"][0]


def doctor(case, prefix):
    code, answer = ask(case, prefix, "doctor", "--from", "-", input=A100)
    return code, [one for one in answer["findings"] if one["severity"] in ("warning", "error")]


@each(BROKEN)
def test_a_broken_environment_gets_its_cause(case):
    prefix = install(case)
    assert case.error in trial(case, prefix)[1]

    fatal = case.severity == "error"
    code, report = check(case, prefix)
    assert (code, report["load"]["verdict"]) == ((1, "wont-load") if fatal else (0, "loads"))
    said = f"{report['load']['detail']} {report['load']['remedy']}" if fatal else " ".join(report["warnings"])
    assert [name for name in case.names if name not in said] == [], said

    if not case.for_gpus:
        return
    code, findings = doctor(case, prefix)
    said = " ".join(
        f"{one['evidence']} {one['remedy']}" for one in findings if one["severity"] == case.severity
    )
    assert [name for name in case.names if name not in said] == [], said
    assert code == fatal


@each([case for case in BROKEN if case.curable and case.severity == "error"])
def test_the_remedy_works_as_it_is_pasted(case):
    prefix = FOLDER / f"{case.name}.mended"
    shutil.rmtree(prefix, ignore_errors=True)
    shutil.copytree(install(case), prefix, symlinks=True, copy_function=os.link)
    remedy = re.search("`(.*?)`", check(case, prefix)[1]["load"]["remedy"])[1]
    code, printed = trial(case, prefix, after=remedy)
    assert code == 0, f"{remedy}\n{printed}"
    assert not case.error or case.error not in printed
    shutil.rmtree(prefix)


@each(HEALTHY + SUSPECT)
def test_an_environment_that_works_raises_no_alarm(case):
    prefix = install(case)
    code, printed = trial(case, prefix)
    assert code == 0, printed

    code, report = check(case, prefix)
    assert (code, report["load"]["verdict"]) == (0, "loads"), report["load"]
    code, findings = doctor(case, prefix)
    assert code == 0, findings
    if case in HEALTHY:
        assert [one for one in findings if one["area"] not in case.warned] == []


@pytest.mark.parametrize(
    ("environment", "target", "gpu", "driver", "verdict"),
    [
        ("torch-2.2", "torch", "8.0", "470", "wont-run"),
        ("torch-2.11", "torch", "7.0", "580", "wont-run"),
        ("torch-2.11", "bitsandbytes", "8.6", "535", "wont-run"),
        ("torch-2.11", "bitsandbytes", "12.0", "580", "native"),
        ("torch-2.11", "nvidia/cu13/lib/libcufft.so.12", "8.0", "535", "wont-run"),
        ("torch-2.6", "nvidia/cublas/lib/libcublasLt.so.12", "8.0", "580", "native"),
        ("torch-2.6", "nvidia-cudnn-cu12", "8.6", "580", "native"),
        ("jax", "jax", "8.0", "580", "jit"),
        ("jax", "jax", "8.0", "470", "wont-run"),
        ("many-packages", "cupy", "12.0", "580", "jit"),
        ("conda", "cupy", "8.0", "470", "wont-run"),
        ("many-packages", "faiss", "9.0", "580", "wont-run"),
    ],
)
def test_the_code_that_counts_is_judged(environment, target, gpu, driver, verdict):
    (case,) = [one for one in HEALTHY if one.name == environment]
    prefix = install(case)
    target = next(prefix.glob(f"lib/*/site-packages/{target}")) if "/" in target else target
    (report,) = ask(case, prefix, "check", target, "--no-import", "--gpu", gpu, "--driver", driver)[1][
        "targets"
    ]
    assert report["gpus"][0]["verdict"] == verdict, report["gpus"]
