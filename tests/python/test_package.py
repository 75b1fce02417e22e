import sys

import pytest
from simulator import BUILD, GIB, ROOT, USABLE, used, uuid


def test_pick(sim):
    sim.set(used(70, 10, 0))
    script = f"""
        decision = gpudibs.pick(count=2, mem="20G")
        assert [(one.index, one.device, one.uuid) for one in decision.picked] == [(2, "cuda:2", "{uuid(2)}"), (1, "cuda:1", "{uuid(1)}")]
        assert [(one.index, one.reason) for one in decision.passed_over] == [(0, "memory")]
        assert decision.env["CUDA_VISIBLE_DEVICES"] == "2,1"
        assert len(gpudibs.pick(count=(1, 3), mem=20 * 2**30, exclude=[2], min_capability=(8, 0)).picked) == 1
        assert not gpudibs.pick(count=4)
        print(decision)
    """
    assert "GPU 0  memory       9.2 GiB is free" in sim.python(script).stdout


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ("mem=20", "mem: '20' has no unit"),
        ("mem=float('inf')", "InputError: mem: 'inf'"),
        ("by='\\udc80'", "InputError: by: "),
        ("memory='1G'", "is not an option"),
    ],
)
def test_a_bad_keyword(sim, keywords, words):
    assert words in sim.python(f"gpudibs.pick({keywords})", code=1).stderr


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("auto_cuda(n='2')", "n must be a number of devices, not '2'"),
        ("auto_cuda(n=None)", "n must be a number of devices, not None"),
        ("auto_cuda(exclude=3)", "exclude must be a list or a set, not 3"),
        ("auto_cuda(exclude=[1.5])", "a device must be a name"),
        ("auto_cuda(thresholds=5)", "thresholds must be a dict"),
        ("auto_cuda(thresholds={'memory_free': '2G'})", "a threshold must be a number"),
        ("claim(timeout=[])", "timeout must be seconds"),
        ("claim(on_wait=True)", "on_wait must be a function"),
        ("hold(during=[])", "during must be seconds, a timedelta or a string"),
        ("hold(during=1, timeout=[])", "timeout must be seconds"),
        ("hold(during=1, on_wait=True)", "on_wait must be a function"),
        ("hold(pid='12')", "pid must be a process id, not '12'"),
        ("release(12)", "id must be a Hold or a string, not 12"),
        ("release(None)", "id must be a Hold or a string, not None"),
        ("memory_pressure([0])", "a device must be a name like 'cuda:0', or its ordinal, not [0]"),
        ("memory_pressure().is_below_free_ratio('0.1')", "minimum must be a number"),
        ("MemoryInfo(1.5, 3)", "'float' object cannot be interpreted as an integer"),
        ("Features().is_enabled(None)", "a feature's name must be a string"),
        ("resolve_device(0)", "policy must be a DevicePolicy"),
        ("build.plan(cuda_major='12')", "cuda_major must be a number"),
    ],
)
def test_a_wrong_type_is_named(sim, call, words):
    assert f"TypeError: {words}" in sim.python(f"gpudibs.{call}", code=1).stderr


def test_devices_are_those_inside_the_mask(sim):
    sim.set(used(0, 1, 2))
    listed, _ = sim.evaluate(
        "[[d.index, d.ordinal, d.memory.free] for d in gpudibs.devices()]",
        env={"CUDA_VISIBLE_DEVICES": "2,0"},
    )
    assert listed == [[2, 0, USABLE - 2 * GIB], [0, 1, USABLE]]


def test_errors_are_also_standard_ones(sim):
    pairs = {
        "InputError": "ValueError",
        "DriverError": "RuntimeError",
        "NoDeviceError": "RuntimeError",
        "WaitTimeout": "TimeoutError",
    }
    for ours, standard in pairs.items():
        assert sim.evaluate(f"[issubclass(gpudibs.{ours}, base) for base in ({standard}, gpudibs.Error)]")[
            0
        ] == [True, True]


def test_import_loads_only_the_extension(sim):
    script = "import atexit, sys; before = set(sys.modules); import gpudibs; print(sorted(set(sys.modules) - before))"
    assert sim.execute([sys.executable, "-S", "-c", script]).stdout == "['gpudibs', 'gpudibs._core']\n"
    assert sim.calls() == []


def test_the_extension_exports_one_symbol(sim):
    (extension,) = (BUILD / "python/gpudibs").glob("_core*.so")
    assert sim.execute(["nm", "-D", "--defined-only", "-j", extension]).stdout.split() == ["PyInit__core"]


def test_the_stubs_match_the_extension(sim):
    stubtest = [sys.executable, "-m", "mypy.stubtest", "gpudibs._core", "--concise"]
    stubtest += ["--mypy-config-file", ROOT / "pyproject.toml"]
    findings = sim.execute(stubtest, env={"MYPYPATH": str(ROOT / "python")}, code=1).stdout.splitlines()
    true_of_all_nanobind = (
        "metaclass differs",
        "__init__ is inconsistent",
        "is not a function",
        "disjoint base",
    )
    assert findings
    assert [line for line in findings if not any(words in line for words in true_of_all_nanobind)] == []


def test_an_error_has_its_cause_and_remedy_as_fields(sim):
    sim.python("""
        import pickle
        try:
            gpudibs.pick(mem=20)
        except gpudibs.InputError as raised:
            error = pickle.loads(pickle.dumps(raised))
        assert (error.cause, error.remedy) == ("mem: '20' has no unit", "Write 20G or 20M")
        assert str(error) == f"{error.cause}. {error.remedy}"
    """)


def test_what_is_written_from_the_options_and_the_descriptions_is_current(sim):
    sim.execute([sys.executable, ROOT / "scripts/write_generated.py", "--check"])
