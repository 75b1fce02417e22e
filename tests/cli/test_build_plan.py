"""The plan's rules, on stand-ins for toolkits that can't all be installed. tests/frameworks uses the real nvcc."""

import pytest
from simulator import MISMATCH, ROOT, gpu

SM = {
    "11.5": "80 86 87 50 75",
    "12.9": "50 75 80 86 89 90 100 101 103 120",
    "13.0": "75 80 86 89 90 100 110 103 120 121",
}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def toolkit(root, version="13.0", newest_gcc=99):
    script(
        root / "bin/nvcc",
        f"""case $1 in
        --version) echo 'Cuda compilation tools, release {version}, V{version}.1';;
        --list-gpu-code) printf 'sm_%s\\n' {SM[version]};;
        --dryrun) echo '#$ INCLUDES="-I{root}/include"  ' >&2;;
        -ccbin) [ "$2" != "$BROKEN_COMPILER" ] || {{ echo 'functional: error: parameter packs'; exit 1; }};;
        esac""",
    )
    script(root / "include/cuda_runtime.h", "")
    script(root / "include/crt/host_config.h", f"#if __GNUC__ > {newest_gcc}\n#if (__clang_major__ >= 3)")
    return str(root)


@pytest.fixture
def plan(sim):
    sim.env["CUDA_HOME"] = toolkit(sim.folder / "cuda 13")
    return lambda **env: sim.json("build-plan", env=env)


def test_a_toolkit_and_gpus(sim, plan):
    sim.set([gpu(major=12), gpu(major=8, minor=6), gpu(major=8, minor=6), gpu()])
    decision = plan(CUDA_DEVICE_ORDER="PCI_BUS_ID", CUDA_VISIBLE_DEVICES="0,1,2")
    assert (decision["cuda"], decision["architectures"], decision["defines"]) == (
        True,
        ["8.6", "12.0+PTX"],
        ["WITH_CUDA"],
    )
    assert "-gencode=arch=compute_120,code=compute_120" in decision["nvcc_flags"]
    assert decision["toolkit"]["include_dirs"] == [f"{sim.folder}/cuda 13/include"]
    assert sim.evaluate("gpudibs.build.plan().toolkit.version")[0] == "13.0"
    assert not plan(FORCE_CPU="1", FORCE_CUDA="1")["cuda"]


@pytest.mark.parametrize("driver", [{"gpus": []}, {"gpus": [gpu()], "fail": {"nvmlInit_v2": MISMATCH}}])
def test_no_gpu_at_build_time(sim, plan, driver):
    sim.set(**driver)
    assert "CPU build: CUDA 13.0 works, but no GPU is visible" in sim.out("build-plan")
    assert "FORCE_CUDA=1" in plan()["reason"]
    assert "only 1 counts" in plan(FORCE_CUDA="yes")["warnings"][0]
    assert plan(FORCE_CUDA="1")["architectures"] == ["7.5", "8.0", "9.0", "10.0", "11.0", "12.0+PTX"]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("TORCH_CUDA_ARCH_LIST", "12.0+PTX  9.0a,8.0;10.0f;", "8.0 9.0a 10.0f 12.0+PTX"),
        ("TORCH_CUDA_ARCH_LIST", "Ampere;8.0", "8.0 8.6+PTX"),
        ("CUDAARCHS", "80-real;90a;120-virtual", "8.0 9.0a+PTX 12.0-virtual"),
        ("CUDAARCHS", "native", "9.0+PTX"),
    ],
)
def test_lists(plan, name, value, expected):
    assert plan(**{name: value})["architectures"] == expected.split()


def test_a_bad_list(sim, plan):
    assert (
        "CUDAARCHS: '8.0a' is not an architecture"
        in sim.run("build-plan", code=2, env={"CUDAARCHS": "8.0a"}).stderr
    )


def test_a_wrong_variable_is_reported(sim, plan):
    script(sim.folder / "broken/bin/nvcc", "echo no licence; exit 1")
    good = sim.env["CUDA_HOME"]
    for home, words in ((f":{good}", "there is no"), ("broken", "does not run: 'no licence'")):
        decision = plan(CUDA_HOME=home, CUDA_PATH=good)
        assert decision["toolkit"]["found_by"] == "CUDA_PATH"
        assert "CUDA_HOME is set, but" in decision["warnings"][0]
        assert words in decision["warnings"][0]


def test_with_no_toolkit_only_force_cuda_is_an_error(sim):
    env = {
        "PATH": "/none",
        "CUDAARCHS": "80",
    }  # with no compiler, whatever toolkit this machine has can't work
    assert "CPU build: no CUDA toolkit works" in sim.out("build-plan", env=env)
    message = sim.run("build-plan", code=1, env=env | {"FORCE_CUDA": "1"}).stderr
    assert all(place in message for place in ("PATH: no nvcc", "pip: ", "/opt/cuda/bin/nvcc"))


def test_what_the_toolkit_cannot_build(sim, plan):
    decision = plan(CUDA_HOME=toolkit(sim.folder / "old", "11.5"))
    assert decision["architectures"] == ["8.7+PTX"]
    assert "can't build for 9.0" in decision["warnings"][0]
    assert plan(TORCH_CUDA_ARCH_LIST="5.0 8.0")["architectures"] == ["8.0"]
    assert "older toolkit" in plan(TORCH_CUDA_ARCH_LIST="5.0")["reason"]
    older = toolkit(sim.folder / "12", "12.9")
    assert plan(CUDA_HOME=older, CUDAARCHS="130")["architectures"] == ["12.0+PTX"]


def test_a_toolkit_that_the_driver_can_run_is_preferred(sim, plan):
    sim.set([gpu()], version="550.54.14", cuda=12040)
    assert "will not run on this machine's driver" in plan()["warnings"][0]
    toolkit(sim.folder / "site/nvidia/cu12", "12.9")
    found = plan(CUDA_HOME="", CONDA_PREFIX=sim.env["CUDA_HOME"], PYTHONPATH=f"{sim.folder}/site")["toolkit"]
    assert (found["version"], found["found_by"]) == ("12.9", "pip")


def test_a_compiler_that_is_too_new(sim, plan):
    script(sim.folder / "bin/g++-7", "echo '#define __GNUC__ 7'")
    decision = plan(CUDA_HOME=toolkit(sim.folder / "strict", newest_gcc=7), PATH=f"/usr/bin:{sim.folder}/bin")
    assert f"-ccbin={sim.folder}/bin/g++-7" in decision["nvcc_flags"]
    assert "supports 7 at most" in decision["warnings"][0]


@pytest.mark.parametrize(
    ("version", "asked", "built"), [("13.0", "10.1a", "11.0a"), ("12.9", "11.0", "10.1")]
)
def test_thor_is_built_under_the_toolkits_name_for_it(sim, plan, version, asked, built):
    decision = plan(CUDA_HOME=toolkit(sim.folder / "other", version), TORCH_CUDA_ARCH_LIST=asked)
    assert decision["architectures"] == [built]
    assert f"is called {built[:4]} in CUDA {version}" in decision["warnings"][0]


def test_a_listed_compiler_that_does_not_work(sim, plan):
    script(sim.folder / "bin/g++-7", "echo '#define __GNUC__ 7'")
    script(sim.folder / "bin/gcc-7", "")
    sim.env |= {"BROKEN_COMPILER": "/usr/bin/g++", "PATH": f"{sim.folder}/bin:/usr/bin"}
    decision = plan()
    assert "can't compile with /usr/bin/g++ (functional: error: parameter packs)" in decision["warnings"][0]
    variables = variables_of_build(sim)
    assert (
        variables["CXX"] == variables["CUDAHOSTCXX"] == decision["toolkit"]["host_compiler"] != "/usr/bin/g++"
    )
    assert variables["CC"] == variables["CXX"].replace("g++", "gcc")


def variables_of_build(sim, **env):
    return dict(line.split("=", 1) for line in sim.out("build-plan", "--", "env", env=env).splitlines())


def install_torch(sim, cuda):
    script(sim.folder / "site/torch/version.py", f"__version__ = '2.6.0'\ncuda = {cuda!r}")
    script(sim.folder / "site/torch/__init__.py", "")
    sim.env["PYTHONPATH"] = str(sim.folder / "site")


def test_a_command_gets_the_plan(sim, plan):
    sim.set([gpu(major=12), gpu(major=8, minor=6)])
    variables = variables_of_build(sim, MAX_JOBS="3")
    expected = {
        "FORCE_CUDA": "1",
        "TORCH_CUDA_ARCH_LIST": "8.6;12.0+PTX",
        "CUDAARCHS": "86-real;120",
        "CMAKE_BUILD_PARALLEL_LEVEL": "3",
    }
    assert {name: variables[name] for name in expected} == expected
    assert variables["PATH"].startswith(f"{variables['CUDA_HOME']}/bin:")
    assert "CXX" not in variables
    assert "FORCE_CUDA" not in variables_of_build(sim, FORCE_CPU="1")
    sim.run("build-plan", "--", "sh", "-c", "exit 7", code=7)
    sim.run("build-plan", "--", "no-such-program", code=127)
    assert "MAX_JOBS" in sim.run("build-plan", code=2, env={"MAX_JOBS": "all"}).stderr


def test_no_more_compilers_than_memory_allows(sim, plan):
    sim.write_system({"proc/meminfo": "MemTotal: 8000000 kB\nMemAvailable: 5000000 kB\n"})
    assert (plan()["jobs"], plan(MAX_JOBS="9")["jobs"]) == (1, 9)


def test_the_installed_torch_counts(sim, plan):
    install_torch(sim, "12.4")
    assert "torch 2.6.0 was built with CUDA 12.4, and refuses" in plan()["warnings"][0]
    refusal = sim.run("build-plan", "--", "touch", "started", code=1).stderr
    assert "cuda-toolkit=12.4" in refusal
    assert not (sim.folder / "started").exists()
    script(sim.folder / "plain/setup.py", "")
    sim.run("build-plan", "--", "ls", "plain")
    older = toolkit(sim.folder / "site/nvidia/cu12", "12.9")
    assert variables_of_build(sim)["CUDA_HOME"] == older
    install_torch(sim, None)
    assert "CPU build: torch 2.6.0 has no CUDA support" in sim.run("build-plan", "--", "true").stderr


@pytest.mark.parametrize(("options", "warned"), [([], True), (["--no-build-isolation"], False)])
def test_an_isolated_build_fetches_another_torch(sim, plan, options, warned):
    install_torch(sim, "13.0")
    script(sim.folder / "pip", "")
    said = sim.run("build-plan", "--", "./pip", "install", "ops", *options).stderr
    assert ("may not load with your torch 2.6.0" in said) == warned


@pytest.mark.parametrize(
    ("command", "option"),
    [
        (["./pip", "install", "ops", "build"], "--no-build-isolation"),
        (["./py", "-m", "build"], "--no-isolation"),
    ],
)
def test_the_option_against_isolation_is_the_commands_own(sim, plan, command, option):
    install_torch(sim, "13.0")
    script(sim.folder / command[0], "")
    assert f"Add {option}" in sim.run("build-plan", "--", *command).stderr


def test_the_hpc_sdks_libraries(sim, plan):
    release = sim.folder / "hpc_sdk/Linux_x86_64/25.9"
    for file in ("lib64/libcublas.so", "include/cublas_v2.h"):
        script(release / "math_libs/13.0" / file, "")
    decision = plan(CUDA_HOME=toolkit(release / "cuda/13.0"))
    assert decision["toolkit"]["libraries"] == {"cublas": f"{release}/math_libs/13.0/lib64/libcublas.so"}
    assert f"-I{release}/math_libs/13.0/include" in set(decision["nvcc_flags"]) & set(
        decision["compile_flags"]
    )


def test_a_machine_with_rocm(sim):
    sim.set([])
    sim.plant(ROOT / "tests/data/amd/mi300.txt")
    script(sim.sysroot / "opt/rocm/bin/hipcc", "")
    variables = variables_of_build(sim)
    assert (variables["ROCM_HOME"], variables["PYTORCH_ROCM_ARCH"]) == (
        f"{sim.sysroot}/opt/rocm",
        "gfx90a;gfx942",
    )
    install_torch(sim, "13.0")
    assert "has no ROCm support" in sim.run("build-plan", "--", "true", code=1).stderr
