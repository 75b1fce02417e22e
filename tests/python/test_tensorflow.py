"""`select_device` against a stand-in for a TensorFlow that has GPUs, written from tf.config's manual."""

import pytest
from simulator import used

STAND_IN = """
import types
__version__ = "0"
test = types.SimpleNamespace(is_built_with_gpu_support=lambda: True)

class config:
    visible, started = ["physical 0", "physical 1", "physical 2"], False

    def list_physical_devices(kind):
        return ["physical 0", "physical 1", "physical 2"]

    def get_visible_devices(kind):
        return config.visible

    def set_visible_devices(devices, kind):
        if config.started and devices != config.visible:
            raise RuntimeError("Visible devices cannot be modified after being initialized")
        config.visible = devices

    def list_logical_devices(kind):
        config.started = True
        return [f"{kind}:{at}" for at in range(len(config.visible) if kind == "GPU" else 1)]
"""
SELECT = "gpudibs.select_device('tensorflow')"
CONFIG = "__import__('tensorflow').config"


@pytest.fixture(autouse=True)
def machine(sim):
    (sim.folder / "tensorflow.py").write_text(STAND_IN)
    sim.set(used(9, 1, 5))


def test_it_is_confined_to_the_chosen_gpu(sim):
    assert sim.evaluate(f"[{SELECT}, {SELECT}, {CONFIG}.visible]") == (["GPU:0", "GPU:0", ["physical 1"]], [])


def test_it_is_confined_to_none_for_the_cpu(sim):
    assert sim.evaluate(f"[{SELECT}, {CONFIG}.visible]", env={"GPUDIBS_DEVICE": "cpu"}) == (["CPU:0", []], [])


def test_once_it_has_started_there_is_a_warning(sim):
    (_, device), (warning,) = sim.evaluate(f"[{CONFIG}.list_logical_devices('CPU'), {SELECT}]")
    assert (device, "already started" in warning) == ("GPU:1", True)


def test_another_gpu_is_not_passed_off_as_the_one_asked_for(sim):
    devices, warnings = sim.evaluate(
        f"[{SELECT}, gpudibs.select_device('tensorflow', gpudibs.DevicePolicy(True, 0))]"
    )
    assert devices == ["GPU:0", "CPU:0"]
    assert any("started without that GPU" in warning for warning in warnings)
