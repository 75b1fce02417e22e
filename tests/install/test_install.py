from pathlib import Path

import pytest
from simulator import BUILD, ROOT, used


def test_a_build_from_source(sim, venv, wheel, tool):
    tool(venv / "bin/pip", "install", wheel)
    sim.set(used(9, 1, 5))
    env = {"PATH": f"{venv}/bin", "PYTHONPATH": ""}
    assert (venv / "bin/gpudibs").read_bytes().startswith(b"\x7fELF")
    assert sim.execute(["gpudibs", "pick"], env=env).stdout == "1\n"
    assert (
        sim.execute(["python", "-c", "import gpudibs; print(gpudibs.auto_cuda())"], env=env).stdout
        == "cuda:1\n"
    )
    for path in ("man/man1/gpudibs.1", "bash-completion/completions/gpudibs", "zsh/site-functions/_gpudibs"):
        assert "pick" in (venv / "share" / path).read_text()
    assert list(venv.glob("lib/*/site-packages/gpudibs/py.typed"))
    assert list(venv.glob("lib/*/site-packages/hydra_plugins/gpudibs_launcher.py"))
    assert not list(venv.rglob("libnvidia*"))


@pytest.mark.parametrize("target", [False, True], ids=["venv", "target"])
def test_the_package_finds_the_one_command_without_path(sim, venv, wheel, tool, target):
    root = sim.folder / "target" if target else venv
    tool(venv / "bin/pip", "install", *(["--target", root] if target else []), wheel)
    assert not list(root.rglob("gpudibs/gpudibs"))
    holding = [venv / "bin/python", "-c", "import gpudibs; gpudibs.hold(during='10m')"]
    sim.execute(holding, env={"PATH": "/usr/bin:/bin", "PYTHONPATH": str(root) if target else ""})
    (pid,) = sim.supervisors()
    assert Path(f"/proc/{pid}/exe").resolve() == root / "bin/gpudibs"


@pytest.mark.parametrize("example", ["setuptools", "cmake"])
def test_as_a_build_requirement(sim, venv, wheel, repository, tool, example):
    tool(
        venv / "bin/pip",
        "install",
        "--find-links",
        wheel.parent,
        repository / "examples" / example,
        env={"FORCE_CPU": "1"},
    )
    sim.execute([venv / "bin/python", "-c", "import squares; assert squares.total(3) == (14, 'cpu')"])
    assert "FORCE_CPU=1 is set" in sim.out("check", "squares", env={"VIRTUAL_ENV": str(venv)})


def test_cmake_package(sim, tmp_path, tool):
    tool("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    tool(
        "cmake",
        "-S",
        ROOT / "examples/cpp",
        "-B",
        tmp_path / "build",
        f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix",
    )
    tool("cmake", "--build", tmp_path / "build", "-j", "2")
    sim.set(used(70, 1, 5))
    output = sim.execute([tmp_path / "build/pick"]).stdout
    assert output.startswith("picked GPUs 1, 2\n")
    assert output.endswith("auto_cuda: cuda:1\n")
    # Its share leaves GPU 1, which is the last idle one.
    assert sim.execute([tmp_path / "build/claim"]).stdout == "cudaSetDevice(2)\n"
    scoped, outer, pressure, *features = sim.execute([tmp_path / "build/runtime"]).stdout.splitlines()
    assert (scoped, outer, features) == ("cuda:1", "cpu", ["CUDA is usable: 1", "built with GREETING: 1"])
    assert pressure.endswith("FreeRatio=0.115 CC=sm_90 low")
