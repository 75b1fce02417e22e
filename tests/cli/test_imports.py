"""`check` and `doctor` import packages for real: where they may, and whatever the package then does."""

import json
import os
import pty
import signal

import pytest
from libraries import Site
from simulator import GIB, eventually, gpu, is_alive, not_under_qemu, uuid

pytestmark = not_under_qemu("Python is the host's")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")

NOBODY = 65534
# It leaves a child in its own group, and a daemon in another session. Both write their pids.
FORKS = """
import os, time
for daemon in False, True:
    ready, tell = os.pipe()
    if os.fork() == 0:
        if daemon:
            os.setsid()
            if os.fork():
                os._exit(0)
        with open("pids", "a") as pids:
            print(os.getpid(), file=pids)
        os.write(tell, b"1")
        time.sleep(999)
    os.read(ready, 1)
"""
# The least of torch that doctor's operations use. WRONG spoils the product.
TORCH = """
import os
from types import SimpleNamespace as Space

class Tensor(list):
    def __getitem__(self, at): return self if isinstance(at, tuple) else super().__getitem__(at)
    def tolist(self): return list(self)
    def __matmul__(self, other):
        wrong = "WRONG" in os.environ
        return Tensor([sum(map(float.__mul__, row, column)) + wrong for column in zip(*other)] for row in self)

def tensor(values, device):
    with open("devices", "a") as devices:
        print(device, os.environ["CUDA_VISIBLE_DEVICES"], file=devices)
    return Tensor(values)

def conv2d(x, k):
    at = lambda i, j: sum(x[i + a][j + b] * k[a][b] for a in range(3) for b in range(3))
    return Tensor([at(i, j) for j in range(6)] for i in range(6))

nn = Space(functional=Space(conv2d=conv2d))
"""


@pytest.fixture
def site(sim):
    return Site(sim)


@pytest.fixture
def marker(sim, site):
    """The file that importing the installed package `marks` writes."""
    site.package("marks", "1.0", f"open('{sim.folder}/marked', 'w')", requires=["torch"])
    install_torch(site)
    return sim.folder / "marked"


def install_torch(site):
    site.install(
        "torch", "2.6.0", site.write("torch/__init__.py", TORCH), site.library("torch/lib/libtorch_cuda.so")
    )


def pids(sim):
    return (sim.folder / "pids").read_text().split() if (sim.folder / "pids").exists() else []


def test_a_verdict_says_whether_it_was_tried(sim, site, marker):
    assert "loads (predicted)" in sim.out("check", "marks", "--python", site.python, "--no-import")
    assert "marks 1.0 loads (predicted)" in sim.out("doctor", "--python", site.python, "--no-import")
    sim.run("pick", "--for", "marks", env={"VIRTUAL_ENV": str(site.prefix)})
    assert not site.check(site.folder / "marks")["load"]["tried"]
    assert not marker.exists()
    assert "loads (tried)" in sim.out("check", "marks", "--python", site.python)
    assert marker.exists()


def test_a_script_that_is_not_installed_is_never_run(sim, site):
    (sim.folder / "train.py").write_text("open('trained', 'w')")
    for variables in {}, {"PYTHONPATH": str(sim.folder)}:
        assert "not an installed package" in site.check("train", env=variables)["load"]["detail"]
    assert not (sim.folder / "trained").exists()


def assert_nothing_is_run(site, marker, exposed, **options):
    load = site.check("marks", **options)["load"]
    assert (load["verdict"], load["tried"]) == ("loads", False)
    assert load["detail"].endswith(f"another user can write to {exposed}")
    assert any(str(exposed) in one["evidence"] for one in site.findings(**options))
    assert not marker.exists()


@pytest.mark.parametrize("path", ["", "bin", "lib", "pyvenv.cfg", "{site}", "{site}/torch/__init__.py"])
def test_nothing_is_run_where_all_can_write(site, marker, path):
    exposed = site.prefix / path.format(site=site.folder)
    exposed.chmod(0o777)
    assert_nothing_is_run(site, marker, exposed)


@needs_root
@pytest.mark.parametrize("path", ["", "{site}/marks"])
def test_root_runs_nothing_of_another_users(site, marker, path):
    exposed = site.prefix / path.format(site=site.folder)
    os.chown(exposed, NOBODY, -1)
    assert_nothing_is_run(site, marker, exposed)


@needs_root
def test_only_a_group_with_other_members_counts(site, marker):
    site.folder.chmod(0o775)
    assert site.check("marks")["load"]["tried"]
    marker.unlink()
    os.chown(site.folder, -1, NOBODY)
    assert_nothing_is_run(site, marker, site.folder)


def test_a_link_is_followed_to_where_others_can_write(sim, site, marker):
    (sim.folder / "open/hook").mkdir(parents=True)
    (sim.folder / "open").chmod(0o777)
    (site.folder / "hook").symlink_to(sim.folder / "open/hook")
    assert_nothing_is_run(site, marker, sim.folder / "open")


def test_the_python_path_must_be_the_users_own_too(sim, site, marker):
    (sim.folder / "open").mkdir()
    (sim.folder / "open").chmod(0o1777)
    assert_nothing_is_run(site, marker, sim.folder / "open", env={"PYTHONPATH": "open"})


def test_a_current_folder_that_others_can_write_to_is_left_out(sim, site):
    site.package("plain", "1.0", "import colorsys")
    (sim.folder / "open").mkdir()
    (sim.folder / "open").chmod(0o1777)
    for name in "colorsys", "__future__", "linecache":
        (sim.folder / f"open/{name}.py").write_text(f"open('{sim.folder}/marked', 'w')")
    load = site.check("plain", cwd=sim.folder / "open")["load"]
    assert (load["verdict"], load["tried"]) == ("loads", True)
    assert "the current folder was left out" in load["detail"]
    assert not (sim.folder / "marked").exists()


@pytest.mark.parametrize("way", ["current folder on the path", "archive", "import hook"])
def test_every_way_to_code_is_examined(sim, site, marker, way):
    exposed = sim.folder / {"archive": "old.egg", "import hook": "project/lib/mine.py"}.get(way, "helper.py")
    exposed.parent.mkdir(parents=True, exist_ok=True)
    exposed.touch()
    exposed.chmod(0o666)
    if way == "import hook":
        site.install(
            "mine", "1.0", site.write("mine_finder.py", f"MAPPING = {{'mine': '{exposed.parent}/mine'}}")
        )
        origin = {"url": f"file://{sim.folder}/project", "dir_info": {"editable": True}}
        site.write("mine-1.0.dist-info/direct_url.json", json.dumps(origin))
    else:
        site.write("more.pth", str(exposed if way == "archive" else sim.folder))
    assert_nothing_is_run(site, marker, exposed)


def test_a_projects_data_neither_stops_an_import_nor_is_imported(sim, site):
    (sim.folder / "data").mkdir()
    (sim.folder / "data").chmod(0o777)
    (sim.folder / "data/planted.py").write_text("open('marked', 'w')")
    site.package("plain", "1.0")
    site.package("curious", "1.0", "import data.planted")
    assert site.check("plain")["load"]["detail"].endswith("imports it")
    assert site.check("curious")["load"]["detail"].endswith("data, which is not an installed package")
    assert not (sim.folder / "marked").exists()


def test_an_nvcc_in_an_environment_that_others_can_write_to_is_not_run(sim, site, marker):
    site.write(site.prefix / "bin/nvcc", f"#!/bin/sh\ntouch {marker}").chmod(0o777)
    assert "nvcc was not run" in " ".join(
        sim.out("doctor", "--no-import", env={"CONDA_PREFIX": str(site.prefix)}).split()
    )
    site.package("marks", "1.0")
    sim.run("doctor", env={"CONDA_PREFIX": str(site.prefix)})
    assert not marker.exists()


def test_an_interpreter_that_is_another_users_script_is_not_run(sim, site, marker):
    site.python.unlink()
    site.python.write_text(f"#!/bin/sh\ntouch {marker}")
    site.python.chmod(0o777)
    site.check("marks")
    assert not marker.exists()


def test_the_import_has_no_input_no_terminal_and_no_gpu(site):
    source = """
        import os, sys
        assert sys.stdin.read() == "" and sys.argv == ["-c"]
        assert os.environ["CUDA_VISIBLE_DEVICES"] == ""
        try:
            open("/dev/tty")
        except OSError:
            pass
        else:
            raise SystemExit("it has a terminal")
    """
    site.package("quiet", "1.0", source)
    assert site.check("quiet", input="typed")["load"]["verdict"] == "loads"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            "import ctypes\nctypes.string_at(0)",
            "Python was killed by SIGSEGV, at bad/__init__.py:2 (bad 1.0)",
        ),
        (
            "import os\nprint('why', flush=True)\nos.abort()",
            'killed by SIGABRT, after printing "why", at bad/__init__.py:3',
        ),
        ("import os\nprint('CUDA not available', flush=True)\nos.abort()", "killed by SIGABRT"),
        ("import os\nos._exit(0)", "Python exited with status 0"),
        ("raise SystemExit('no')", "SystemExit: no, at bad/__init__.py:1"),
        ("def (", "SyntaxError"),
    ],
)
def test_a_crash_is_a_result(sim, site, source, words):
    site.package("bad", "1.0", source)
    assert words in site.verdict("bad")[0]
    assert list(sim.folder.glob("core*")) == []


def test_a_hang_is_a_result_and_leaves_nothing_running(sim, site):
    site.package("bad", "1.0", FORKS + "while True: print('spam' * 999)")
    detail, remedy = site.verdict("bad", env={"GPUDIBS_IMPORT_TIMEOUT": "3"})
    assert detail.startswith("it did not finish within 3")
    assert "bad/__init__.py:15" in detail
    assert "GPUDIBS_IMPORT_TIMEOUT" in remedy
    assert list(map(is_alive, pids(sim))) == [False, False]


def test_a_package_that_forks_loads_and_leaves_nothing_running(sim, site):
    site.package("forks", "1.0", FORKS + "os.fork()")
    assert site.check("forks")["load"]["verdict"] == "loads"
    assert list(map(is_alive, pids(sim))) == [False, False]


NOTE_WATCHER = "import os; open('watcher', 'w').write(open(f'/proc/{os.getppid()}/cmdline').read())"


def test_an_import_is_watched_by_a_fresh_process(sim, site):
    """A fork could inherit a lock from the thread of a borrowed GPU's claim, and then hang for ever."""
    site.package("plain", "1.0", NOTE_WATCHER)
    assert site.check("plain")["load"]["tried"]
    assert (sim.folder / "watcher").read_text().split("\0")[:2] == [sim.command, "supervise"]


@pytest.mark.parametrize("impostor", [None, "#!/bin/sh\nexit 2\n"])
def test_without_a_program_that_answers_a_fork_watches_the_import(sim, site, impostor):
    sim.command = sim.renamed_command(impostor)
    site.package("plain", "1.0", NOTE_WATCHER)
    load = site.check("plain", env={"PATH": "/usr/bin:/bin"})["load"]
    assert (load["verdict"], load["tried"]) == ("loads", True)
    assert (sim.folder / "watcher").read_text().split("\0")[:2] == [sim.command, "check"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_a_check_that_is_stopped(sim, site, number):
    site.package(
        "forks", "1.0", FORKS + "print(os.getpid(), file=open('pids', 'a'), flush=True); time.sleep(999)"
    )
    check = sim.start("check", "forks", "--python", site.python)
    eventually(lambda: len(pids(sim)) == 3)
    check.send_signal(number)
    eventually(lambda: not any(map(is_alive, pids(sim))))


@pytest.mark.parametrize("end", ["raise ValueError(noise)", "os.abort()", "pass"])
def test_a_packages_text_garbles_nothing(sim, site, end):
    noise = r"noise = '\x1b[2J\x1b]0;title\x07\r\x9b\udcff\nend'; os.write(1, os.fsencode(noise[:-4]))"
    site.package("loud", "1.0", f"import os; {noise}; {end}", requires=["torch"])
    install_torch(site)
    for command in ["check", "loud"], ["doctor"]:
        result = sim.run(*command, "--python", site.python, code=end != "pass")
        assert all(line.isprintable() for line in (result.stdout + result.stderr).split("\n"))


def test_a_dotted_name(site):
    site.package("big", "1.0", "defined = 1")
    site.write("big/good.py")
    site.write("big/bad.py", "1 / 0")
    for name in "big", "big.good", "big.defined":
        assert site.check(name)["load"]["verdict"] == "loads"
    assert site.verdict("big.bad")[0].startswith("ZeroDivisionError")
    assert "No module named 'big.gone'; big 1.0 is installed" in site.verdict("big.gone")[0]
    assert site.check("big.gone", "--no-import")["load"]["verdict"] == "not-checked"


@pytest.mark.parametrize(
    ("name", "source", "verdict"),
    [
        ("Model", "1 / 0", "wont-load"),
        ("Trainer", "1 / 0", "wont-load"),
        ("Rare", "1 / 0", "loads"),
        ("Model", "import plots", "loads"),
    ],
)
def test_the_main_names_of_a_lazy_package_are_asked_for(site, name, source, verdict):
    lazy = f"""
        def __dir__(): return ["{name}"]
        def __getattr__(name):
            if name != "{name}": raise AttributeError(name)
            import lazy.trainer
    """
    site.package("lazy", "1.0", lazy, description=">>> from lazy import Model")
    site.write("lazy/trainer.py", source)
    load = site.check("lazy")["load"]
    assert load["verdict"] == verdict
    assert (f"`from lazy import {name}` fails" in load["detail"]) == (verdict == "wont-load")


def test_an_import_that_wants_a_gpu_gets_a_free_one_or_is_no_fault(sim, site):
    source = """
        import os
        if not os.environ["CUDA_VISIBLE_DEVICES"]:
            raise RuntimeError("0 active drivers ([]). There should only be one.")
    """
    site.package("kernels", "1.0", source)
    sim.set([gpu()])
    assert site.check("kernels")["load"]["tried"]
    sim.running()
    load = site.check("kernels")["load"]
    assert (load["verdict"], load["tried"]) == ("loads", False)
    assert load["detail"].endswith("no GPU is free")


def test_a_bare_test_for_a_gpu_is_no_fault_either(sim, site):
    sim.set([])
    site.package("kernels", "1.0", "class cuda: is_available = bool\nassert cuda.is_available()")
    assert "its import needs a GPU" in site.check("kernels")["load"]["detail"]


def test_the_import_overrules_a_prediction_that_is_wrong(site):
    hidden = site.library("hidden/libdep.so.1")
    source = (
        f"import ctypes as c; load = getattr(c, 'CD' 'LL'); load('{hidden}'); load(__path__[0] + '/_C.so')"
    )
    site.install("sly", "1.0", site.library("sly/_C.so", "", [hidden]), site.write("sly/__init__.py", source))
    assert site.check("sly", "--no-import")["load"]["verdict"] == "wont-load"
    report = site.check("sly")
    assert (report["load"]["verdict"], [one for one in report["warnings"] if "libdep" in one]) == (
        "loads",
        [],
    )


def test_what_opens_only_on_first_use_is_still_predicted(site):
    kernels = site.library("late/_C.so", "", [site.library("away/libcublas.so.99")])
    site.install("late", "1.0", kernels, site.opener("late"))
    load = site.check("late")["load"]
    assert (load["verdict"], load["tried"]) == ("wont-load", False)
    assert load["detail"].startswith("it imports, but late/_C.so (late 1.0) needs libcublas.so.99")


def test_python_tries_a_package_with_its_own_sys_path(sim, site):
    site.package("bad", "1.0", "1 / 0")
    script = f"""
        import sys
        sys.path.append("{site.folder}")
        for load in gpudibs.check("bad").load, gpudibs.check("bad", no_import=True).load:
            print(load.verdict, load.tried)
        assert "bad" not in sys.modules
    """
    assert sim.python(script).stdout.split() == ["wont-load", "True", "loads", "False"]


def test_doctor_imports_the_frameworks_and_the_packages_at_the_top(site):
    install_torch(site)
    site.package("middle", "1.0", requires=["torch"])
    site.package("top", "1.0", requires=["middle"])
    site.package("optional", "1.0", requires=["torch; extra == 'torch'"])
    site.package("unrelated", "1.0", requires=["torch; extra == 'test'"])
    assert {one["area"] for one in site.findings() if one["tried"]} == {"torch", "top", "optional"}


def operations(site, **options):
    return [one for one in site.findings(**options) if " on " in one["evidence"] and one["area"] == "torch"]


def test_doctor_computes_on_a_free_gpu_and_never_on_a_held_one(sim, site):
    install_torch(site)
    sim.set([gpu(), gpu()])
    sim.running("--only", "0")
    (finding,) = operations(site)
    assert (finding["severity"], finding["evidence"]) == (
        "ok",
        "torch 2.6.0 multiplies and convolves correctly on GPU 1",
    )
    assert set((sim.folder / "devices").read_text().splitlines()) <= {"cuda 1", f"cuda {uuid(1)}"}

    (sim.folder / "devices").unlink()
    sim.running("--mem", "1G", "--only", "1")
    (finding,) = operations(site)
    assert finding["severity"] == "note"
    assert finding["evidence"].endswith("on the CPU; it was not tried on a GPU, since no GPU is free")
    assert set((sim.folder / "devices").read_text().splitlines()) == {"cpu "}


def test_a_wrong_result_is_an_error(site):
    install_torch(site)
    (finding,) = operations(site, env={"WRONG": "1"})
    assert finding["severity"] == "error"
    assert "its matrix product gives a wrong result" in finding["evidence"]


@pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="it takes two cores")
@pytest.mark.parametrize("limit", [None, "proc/meminfo", "sys/fs/cgroup/memory.max"])
def test_imports_run_side_by_side_where_memory_allows(sim, site, limit):
    sim.write_system({"proc/meminfo": f"MemAvailable: {64 * 2**20} kB\n"})
    if limit:
        sim.write_system({limit: f"MemAvailable: {3 * 2**20} kB\n" if "proc" in limit else f"{3 * GIB}\n"})
    site.install("triton", "3.0", site.write("triton/__init__.py"))
    for name, other in ("a", "b"), ("b", "a"):  # each ends only if the other has begun
        waits = f"import os, time\nopen('{name}.began', 'w')\nwhile not os.path.exists('{other}.began'): time.sleep(0.01)"
        site.package(name, "1.0", waits, requires=["triton"])
    errors = site.complaints(env={"GPUDIBS_IMPORT_TIMEOUT": "2" if limit else "90"})
    assert [one["area"] for one in errors] == (["a"] if limit else [])


def test_doctor_shows_its_progress_on_a_terminal(sim, site, marker):
    terminal, theirs = pty.openpty()
    doctor = sim.start("doctor", "--python", site.python, stderr=theirs)
    shown = b""
    while b"trying" not in shown:
        shown += os.read(terminal, 4096)
    assert doctor.wait() == 0
    assert "trying" not in doctor.stdout.read()
    os.close(terminal)
    os.close(theirs)
