"""The real gpudibs.exe and extension, under wine."""

import contextlib
import json
import os
import re
import shutil

import build_wheels
import pytest
from simulator import GIB, HANG, NOT_LOADED, ROOT, gpu, used, uuid
from wheelhouse import NEWEST_PYTHON, call

COMPILER = "x86_64-w64-mingw32-g++-posix"
every_python = pytest.mark.parametrize("windows", [*build_wheels.PYTHONS, NEWEST_PYTHON], indirect=True)


@contextlib.contextmanager
def moved(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
    try:
        yield
    finally:
        shutil.move(target, source)


def test_the_binaries_need_only_what_windows_has(windows):
    package = windows.prefix / "Lib/site-packages/gpudibs"
    for binary in (windows.command, package / "lib/gpudibs_c.dll", *package.glob("*.pyd")):
        needed = re.findall(r"dll name: (\S+)", call("x86_64-w64-mingw32-objdump", "-p", binary).lower())
        assert "kernel32.dll" in needed
        assert set(needed) <= {"advapi32.dll", "kernel32.dll", "msvcrt.dll", "shell32.dll", "python3.dll"}


def test_a_pick_obeys_the_request_and_the_mask(windows):
    windows.set(used(9, 1, 5))
    assert windows.out("pick") == "1"
    assert windows.out("pick", "-n", "2", "--mem", "20G") == "1,2"
    assert windows.reasons(env={"CUDA_VISIBLE_DEVICES": "0,2"})[1] == "hidden"
    assert "no GPU fits" in windows.run("pick", "--mem", "100G", code=1).stderr
    assert "--mem" in windows.run("pick", "--mem", "lots", code=2).stderr


def test_the_answers_are_those_of_linux(windows, sim):
    windows.set([gpu(used=9 * GIB, name="NVIDIA GeForce RTX 4090"), gpu(ecc_errors=2), gpu(utilization=90)])
    for command in (["pick", "--explain"], ["pressure"], ["status", "--demo"], ["--help"]):
        assert windows.out(*command) == sim.out(*command)
    ours, theirs = (json.loads(one.out("snapshot")) for one in (windows, sim))
    assert ours["devices"] == theirs["devices"]


def test_under_wddm_a_process_has_unknown_memory(windows):
    """Windows lists the desktop's programs as computing too, and gives no memory for any."""
    script = f"""
        import json, os
        with open(os.environ["SIM_SCENARIO"], "ab") as scenario:
            for fields in ("", "graphics=1\\t"):
                scenario.write(f"process\\ton={uuid(0)}\\tpid={{os.getpid()}}\\t{{fields}}\\n".encode())
        (process,) = gpudibs.status().devices[0].processes
        print(json.dumps([process.memory, process.name, process.user == os.getlogin(), bool(gpudibs.pick(idle=True))]))
    """
    windows.set([gpu(used=2 * GIB, display=1)])
    assert json.loads(windows.python(script).stdout) == [None, "python.exe", True, True]
    assert windows.json("status")["devices"][0]["processes"][0]["memory"] is None
    assert "0 B" not in windows.out("status", "--processes")


def test_nvml_is_loaded_only_from_the_systems_folders(windows):
    nvml = windows.wine.system32 / "nvml.dll"
    on_path = {"WINEPATH": f"Z:{windows.folder}/on-path"}
    for folder in (windows.folder, windows.prefix / "Scripts", windows.folder / "on-path"):
        with moved(nvml, folder / "nvml.dll"):
            assert "no NVIDIA driver is installed" in windows.run("pick", code=1, env=on_path).stderr
    with moved(nvml, windows.wine.drive / "Program Files/NVIDIA Corporation/NVSMI/nvml.dll"):
        assert windows.out("pick") == "0"


def test_a_broken_driver_gets_advice_for_windows(windows):
    windows.set(used(1), fail={"nvmlInit_v2": NOT_LOADED, "nvmlInitWithFlags": NOT_LOADED})
    said = windows.run("pick", code=3).stderr
    assert "Device Manager" in said
    assert "sudo" not in said
    device, (warning,) = windows.evaluate("gpudibs.auto_cuda()")
    assert device == "cpu"
    assert "Device Manager" in warning
    saved = "Failed to initialize NVML: Driver/library version mismatch\n"
    assert "kernel module" in windows.run("pick", "--from", "-", input=saved, code=3).stderr


def test_a_hung_gpu_hides_no_other_and_holds_no_process(windows):
    windows.set([gpu(delay={"*": HANG}), gpu()])
    windows.env["GPUDIBS_DRIVER_TIMEOUT"] = "2"
    assert windows.reasons() == {0: "faulty"}
    assert windows.evaluate("gpudibs.pick().picked[0].index")[0] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_saved_machine_with_any_name_and_encoding(windows, encoding):
    windows.set([gpu(used=9 * GIB), gpu(name="Gräfik 卡")])
    saved = windows.folder / "données 機械" / "снимок 😀.json"
    saved.parent.mkdir()
    text = windows.out("snapshot").replace("\n", "\r\n")
    saved.write_bytes((("\ufeff" if encoding.endswith("be") else "") + text).encode(encoding))
    windows.set(used(1, 9))
    path = str(saved.relative_to(windows.folder)).replace("/", "\\")
    assert windows.json("pick", "--from", path)["picked"][0]["name"] == "Gräfik 卡"
    assert windows.out("pick", env={"GPUDIBS_FROM": path}) == uuid(1)
    assert windows.out("pick", "--from", "-", input=text) == uuid(1)
    assert windows.evaluate("gpudibs.pick().picked[0].index", env={"GPUDIBS_FROM": path})[0] == 1


def test_no_gpu_is_a_mask_that_a_shell_can_set(windows):
    assert windows.out("pick", "--mem", "100G", "--fallback") == "-1"
    assert "CUDA_VISIBLE_DEVICES=-1" in windows.out("pick", "--mem", "100G", "--fallback", "--format", "env")
    assert windows.run("pick", "--fallback", env={"CUDA_VISIBLE_DEVICES": "-1"}).stdout == "-1\n"


def test_only_an_administrator_can_write_the_house_rules(windows):
    windows.set(used(9, 1, 5))
    rules = windows.folder / "règles.json"
    rules.write_text('{"reserved": {"1": "out for repair"}}')
    assert windows.out("pick", env={"GPUDIBS_SITE": rules.name}) == "2"
    with moved(rules, windows.wine.drive / "etc/gpudibs.json"):
        assert windows.out("pick", cwd=windows.wine.drive) == "1"
    with moved(rules, windows.wine.drive / "Program Files/gpudibs/etc/gpudibs.json"):
        assert windows.out("pick") == "2"


def test_packages_on_a_network_share_and_in_a_users_folder(windows):
    def cudnn(**env):
        (found,) = (one for one in windows.json("features", env=env)["features"] if one["name"] == "CUDNN")
        return found["enabled"]

    library = windows.folder / "cudnn64_9.dll"
    library.touch()
    assert not cudnn()
    with moved(
        library,
        windows.wine.drive.parent / "dosdevices/unc/lab/home/蛇/Lib/site-packages/torch/lib/cudnn64_9.dll",
    ):
        assert cudnn(VIRTUAL_ENV="\\\\lab\\home\\蛇")
    (roaming,) = windows.wine.drive.glob("users/*/AppData/Roaming")
    with moved(library, roaming / "Python/Python312/site-packages/torch/lib/cudnn64_9.dll"):
        assert cudnn()
        assert not cudnn(PYTHONNOUSERSITE="1")


def test_a_file_that_cannot_be_read_is_named(windows):
    assert (
        "can't read né\\où.json: No such file" in windows.run("pick", "--from", "né\\où.json", code=2).stderr
    )
    assert "Is a directory" in windows.run("pick", "--from", ".", code=2).stderr


@every_python
def test_python(windows):
    windows.set(used(9, 1, 5))
    windows.python("""
        import os, threading
        assert gpudibs.auto_cuda() == "cuda:1"
        assert gpudibs.resolve_device() == "cuda:1"
        with gpudibs.device_policy(False):
            assert gpudibs.resolve_device() == "cpu"
        gpudibs.set_device_policy(True, 2)
        found = []
        thread = threading.Thread(target=lambda: found.append(gpudibs.resolve_device()))
        thread.start(); thread.join()
        assert found == ["cuda:2"]
        assert gpudibs.memory_pressure(0).memory_info.free_bytes == 81080 * 2**20 - 9 * 2**30
        assert gpudibs.Features().is_enabled("CUDA")
        os.environ["CUDA_VISIBLE_DEVICES"] = "0,2"
        assert [one.index for one in gpudibs.pick(count=2).picked] == [2, 0]
        try:
            gpudibs.pick(mem="lots")
        except gpudibs.InputError as error:
            assert "lots" in error.cause
        else:
            raise AssertionError
        [getattr(gpudibs, name) for name in gpudibs.__all__]
    """)


def test_cuda_is_asked_for_its_order_in_a_child(windows):
    windows.set(
        [gpu(name="slow", speed=1, major=8), gpu(name="fast", speed=2, used=9 * GIB)], log=f"Z:{windows.log}"
    )
    (device, pid), warnings = windows.evaluate("gpudibs.auto_cuda(), __import__('os').getpid()")
    assert (device, warnings) == ("cuda:1", [])
    (asker,) = (one for one, function in windows.calls() if function == "cuInit")
    assert asker != pid
    assert list(windows.prefix.rglob("gpudibs.exe")) == [windows.prefix / "Scripts/gpudibs.exe"]


def test_python_and_a_dll_share_one_policy(windows):
    package = windows.prefix / "Lib/site-packages/gpudibs"
    source = ROOT / "tests/python/extension.cpp"
    call(
        COMPILER,
        "-std=c++20",
        "-shared",
        "-static",
        "-Wl,--exclude-libs,ALL",
        f"-I{package}/include",
        source,
        package / "lib/libgpudibs.a",
        "-o",
        windows.folder / "extension.dll",
    )
    windows.python("""
        import ctypes
        extension = ctypes.CDLL("./extension.dll")
        extension.resolve.restype = ctypes.c_char_p
        gpudibs.set_device_policy(False)
        assert extension.resolve() == b"cpu"
        with gpudibs.device_policy(True, 3):
            assert extension.resolve() == b"cuda:3"
        extension.set_policy(True, 5)
        assert gpudibs.get_device_policy() == gpudibs.DevicePolicy(True, 5)
    """)


def test_the_c_interface_shares_the_policy_too(windows):
    windows.python("""
        import ctypes
        library = ctypes.CDLL(gpudibs.__path__[0] + "/lib/gpudibs_c.dll")
        assert library.gpudibs_set_device_policy(b"cuda:3", None) == 0
        assert gpudibs.get_device_policy() == gpudibs.DevicePolicy(True, 3)
    """)


def test_features_are_found_by_the_names_of_their_dlls(windows):
    def enabled(**options):
        return {one["name"] for one in windows.json("features", **options)["features"] if one["enabled"]}

    assert {"CUDA", "CPU_SSE2", "GPU_BF16"} <= enabled()
    assert not {"CUDNN", "CUDA_RTC", "TENSORRT"} & enabled()
    site = "venv/Lib/site-packages"
    for path in (
        f"{site}/torch/lib/cudnn64_9.dll",
        f"{site}/nvidia/cuda_nvrtc/bin/nvrtc64_120_0.dll",
        "tools/nvinfer_plugin_10.dll",
    ):
        (windows.folder / path).parent.mkdir(parents=True)
        (windows.folder / path).touch()
    env = {"VIRTUAL_ENV": f"Z:{windows.folder}/venv", "WINEPATH": f"Z:{windows.folder}/tools"}
    assert {"CUDNN", "CUDA_RTC", "TENSORRT"} & enabled(env=env) == {"CUDNN", "CUDA_RTC"}
    (windows.folder / "tools/nvinfer_10.dll").touch()
    assert "TENSORRT" in enabled(env=env)


def test_doctor_finds_a_healthy_machine_healthy_and_says_what_it_left_out(windows):
    findings = windows.json("doctor")["findings"]
    assert {one["severity"] for one in findings} == {"ok", "note"}
    assert "a new process can start computing" in [one["evidence"] for one in findings]
    assert {one["area"] for one in findings if "WSL2" in (one["remedy"] or "")} == {"claims", "python"}


@pytest.mark.parametrize(("cuda", "warned"), [("None", True), ("'12.8'", False)])
def test_doctor_warns_of_a_torch_without_cuda(windows, cuda, warned):
    torch = windows.folder / "venv/Lib/site-packages/torch"
    torch.mkdir(parents=True)
    (torch / "__init__.py").touch()
    (torch / "version.py").write_text(f"__version__ = '2.9.0'\ncuda: Optional[str] = {cuda}\n")
    expected = [
        "torch 2.9.0 has no CUDA support, so it will not use the GPUs -> Install a CUDA build from PyTorch's own index"
    ]
    assert windows.warnings_of_doctor("--python", "venv") == (expected if warned else [])


def test_a_toolkit_is_found_but_the_plan_is_for_the_cpu(windows):
    nvcc = windows.folder / "CUDA v13.0/bin/nvcc.exe"
    nvcc.parent.mkdir(parents=True)
    stand_in = '#include <stdio.h>\nint main(int n, char** a) { puts(a[1][2] == 118 ? "release 13.0, V13" : "sm_75\\nsm_90"); }'
    call(COMPILER, "-x", "c", "-", "-static", "-o", nvcc, input=stand_in)
    windows.env["CUDA_PATH"] = f"Z:{nvcc.parents[1]}".replace("/", "\\")
    plan = windows.json("build-plan")
    assert (plan["cuda"], plan["toolkit"]["version"]) == (False, "13.0")
    assert "Microsoft's compiler" in plan["reason"]
    assert "WSL2" in windows.run("build-plan", code=1, env={"FORCE_CUDA": "1"}).stderr
    assert windows.warnings_of_doctor() == []
    windows.set([gpu()], version="535.54", cuda=12020)
    assert "what it builds will not run here" in windows.warnings_of_doctor()[0]


@pytest.mark.parametrize(
    "command",
    [
        "run -- anything",
        "hold --during 1m",
        "release a",
        "extend a 1m",
        "submit -- python",
        "jobs",
        "usage",
        "wait",
        "logs 1",
        "cancel 1",
        "sweep --grid n=1..2 -- python {n}",
        "sweep --on slurm --grid n=1 -- python {n}",
        "sweep --detach --grid n=1 -- python {n}",
        "check torch",
    ],
)
def test_what_windows_lacks_points_to_wsl2(windows, command):
    before = set(windows.folder.iterdir())
    assert "WSL2" in windows.run(*command.split(), code=125 if command.startswith("run") else 2).stderr
    assert set(windows.folder.iterdir()) == before


def test_a_claim_in_python_points_to_wsl2(windows):
    assert "WSL2" in windows.python("gpudibs.claim()", code=1).stderr


def test_a_console_gets_colours_and_any_character(windows):
    windows.set([gpu(used=70 * GIB, name="Gräfik")])
    ours, theirs = os.openpty()
    windows.spawn(["wine", windows.command, "status"], stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    drawn = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while chunk := terminal.read(65536):
            drawn += chunk
    assert "Gräfik" in drawn.decode()
    assert "█" in drawn.decode()
    assert re.search(rb"\[3[123]m", drawn), drawn
    assert "\x1b" not in windows.out("status")
