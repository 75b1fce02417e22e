"""Results compare by value, hash, print, copy and pickle."""

import json

import pytest
from simulator import GIB, gpu, used, user, uuid

VALUES = """
        gpudibs.devices()[0],
        gpudibs.devices()[0].memory,
        gpudibs.devices()[0].processes[0],
        gpudibs.pick(),
        gpudibs.pick(count=9),
        gpudibs.pick().picked[0],
        gpudibs.pick().passed_over[0],
        gpudibs.status(),
        gpudibs.status().claims[0],
        gpudibs.status().claims[0].gpus[0],
        gpudibs.status().queue[0],
        gpudibs.doctor()[0],
        gpudibs.check(gpudibs),
        gpudibs.check(gpudibs).gpus[0],
        gpudibs.build.plan(),
        gpudibs.build.Toolkit("/cuda", "nvcc", "12.4", "PATH", "g++", ["include"], ["lib"], ["9.0"], {}, []),
        gpudibs.memory_pressure(),
        gpudibs.feature_list()[0],
        """


@pytest.fixture
def busy(sim):
    """Four GPUs, of which the first has a process and the last has a claim and a waiter."""
    sim.set(used(30, 10, 5, 0), processes=[{"on": uuid(0), "pid": 4242, "memory": 30 * GIB}])
    sim.run("hold", "--during", "1h", **user("alice"))
    sim.waiting(**user("bob"))
    return sim


def test_values_are_equal_and_hash_alike_only_if_they_say_the_same(busy):
    busy.python(f"""
        first, second = ([{VALUES}] for _ in range(2))
        assert first == second
        assert len({{*first, *second}}) == len(first)
        assert all(one != other for one in first for other in first if one is not other)
        assert gpudibs.devices()[0] != gpudibs.devices()[1]
    """)


def test_values_can_be_copied(busy):
    busy.python(f"""
        import copy
        for value in [{VALUES} gpudibs.Features(), gpudibs.DevicePolicy(True, 1)]:
            assert copy.copy(value) == value == copy.deepcopy(value), value
    """)


def test_values_are_the_same_in_another_process_under_every_pickle_protocol(busy):
    values = f"values = [{VALUES} gpudibs.Features(), gpudibs.DevicePolicy(True, 1)]"
    busy.python(f"""
        import pathlib, pickle
        {values}
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            pathlib.Path(f"pickle-{{protocol}}").write_bytes(pickle.dumps(values, protocol))
    """)
    busy.python(f"""
        import pathlib, pickle
        pickles = [pathlib.Path(f"pickle-{{protocol}}") for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
        copies = [pickle.loads(path.read_bytes()) for path in pickles]
        {values}
        for loaded in copies:
            for one, original in zip(loaded, values, strict=True):
                assert (one, str(one), repr(one), bool(one)) == (original, str(original), repr(original), bool(original))
                assert getattr(one, "env", None) == getattr(original, "env", None)
                assert one.__hash__ is None or hash(one) == hash(original)
    """)


def test_errors_keep_their_class_and_message_when_pickled(sim):
    sim.python("""
        import pickle, pytest
        with pytest.raises(gpudibs.InputError) as unknown_feature:
            gpudibs.Features().is_enabled("nothing")
        kinds = gpudibs.Error, gpudibs.InputError, gpudibs.DriverError, gpudibs.NoDeviceError, gpudibs.WaitTimeout
        for error in [unknown_feature.value, *(kind("why") for kind in kinds)]:
            for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
                loaded = pickle.loads(pickle.dumps(error, protocol))
                assert (type(loaded), str(loaded)) == (type(error), str(error))
    """)


def test_a_claim_refuses_to_be_pickled(sim):
    sim.python("""
        import pickle, pytest
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            with pytest.raises(TypeError, match="belongs to its process"):
                pickle.dumps(gpudibs.claim(), protocol)
    """)


def test_a_result_cannot_be_changed(sim):
    sim.python("""
        import pytest
        decision = gpudibs.pick()
        assert isinstance(decision, gpudibs.Decision) and isinstance(decision.picked[0], gpudibs.Picked)
        decision.picked.clear()
        decision.env.clear()
        assert decision == gpudibs.pick()
        for name in ("picked", "env", "unheard_of"):
            pytest.raises(AttributeError, setattr, decision, name, [])
            pytest.raises(AttributeError, delattr, decision, name)
        pytest.raises(TypeError, gpudibs.Decision)
    """)


def test_every_result_is_of_one_kind_of_class(busy):
    busy.python(f"""
        from gpudibs._value import Value
        assert all(isinstance(value, Value) for value in [{VALUES}])
    """)


def test_a_value_is_made_from_its_fields(sim):
    sim.python("""
        import pytest
        assert gpudibs.DeviceProperties("A10", 8, minor=6).uuid is None
        for arguments, keywords in [((), {}), (("A10",), {"name": "A10"}), (("A10",), {"colour": "green"})]:
            pytest.raises(TypeError, gpudibs.DeviceProperties, *arguments, **keywords)
    """)


def test_a_repr_names_the_device(busy):
    shown, _ = busy.evaluate("[repr(gpudibs.devices()[1]), repr(gpudibs.pick().passed_over[0])]")
    assert shown[0] == "Device(index=1, device='cuda:1', name='NVIDIA H100 80GB HBM3')"
    assert shown[1].startswith("PassedOver(index=0, reason='outranked', detail='")


def test_a_name_that_is_not_utf8_is_still_read(sim):
    sim.set([gpu(name="H100 \udcff")])
    name, _ = sim.evaluate("gpudibs.devices()[0].name")
    assert name == sim.json("status")["devices"][0]["name"]


def test_a_gpu_that_cannot_be_named_to_a_child_fails_only_the_env(sim):
    slices = [{"slice": number, "memory": {"total": GIB, "free": GIB}} for number in range(2)]
    devices = [{"name": "NVIDIA A100", "mig": True, "slices": slices}]
    saved = sim.folder / "saved.json"
    saved.write_text(json.dumps({"format": "gpudibs-snapshot", "version": 1, "devices": devices}))
    script = """
        import pickle, pytest, warnings
        warnings.simplefilter("ignore")
        decision = pickle.loads(pickle.dumps(gpudibs.pick(only='0:1')))
        assert decision
        with pytest.raises(gpudibs.InputError, match="UUID"):
            decision.env
    """
    sim.python(script, env={"GPUDIBS_FROM": str(saved)})


def test_a_pick_imports_nothing_from_the_standard_library(sim):
    script = """
        import sys
        before = set(sys.modules)
        gpudibs.pick()
        print([name for name in set(sys.modules) - before if not name.startswith("gpudibs.")])
    """
    assert sim.python(script).stdout == "[]\n"
