"""What Grid Engine and Torque have granted, where they set no mask."""

import socket

import pytest
from simulator import used, uuid


@pytest.fixture(autouse=True)
def machine(sim):
    sim.set(used(0, 2, 0, 1))


def picked(sim, **env):
    result = sim.run("pick", "-n", "all", env=env)
    return result.stdout.strip(), result.stderr


@pytest.mark.parametrize(
    "env",
    [
        {"SGE_HGR_gpu": "1 3"},
        {"SGE_HGR_gpu_card": "gpu3 gpu1", "SGE_HGR_gpu_mem": "2", "SGE_HGR_licence": "0"},
        {"SGE_HGR_NVIDIA_GPUS": "GPU1 GPU3", "SGE_HGR_gpu_type": "h100"},
        {"SGE_HGR_gpu": f"{uuid(1)} {uuid(3)}", "SGE_HGR_TASK_gpu": "1 3"},
    ],
)
def test_grid_engines_ids_are_a_fence(sim, env):
    assert picked(sim, **env) == ("3,1", "")
    assert sim.running(env=env).gpus() == "3"
    assert sim.out("pick", "--format", "device", "--only", "1", env=env) == "cuda:1"  # CUDA still shows all
    assert "it is outside SGE_HGR_" in sim.run("pick", "--explain", env=env).stderr


@pytest.mark.parametrize("value", ["1.000000", "1 4", "first", "", "GPU-1"])
def test_a_grant_that_names_no_gpus_is_a_warning(sim, value):
    gpus, warning = picked(sim, SGE_HGR_gpu=value)
    assert gpus == "0,2,3,1"
    assert "SGE_HGR_gpu" in warning


def test_grants_that_disagree_are_a_warning(sim):
    assert "SGE_HGR_gpu=1 SGE_HGR_gpus=2" in picked(sim, SGE_HGR_gpu="1", SGE_HGR_gpus="2")[1]


@pytest.mark.parametrize("value", ["1 5 6 7", "4.000000"])
def test_a_job_that_sees_as_many_as_it_was_granted_has_them_all(sim, value):
    assert picked(sim, SGE_HGR_gpu=value) == ("0,2,3,1", "")


def test_a_mask_or_a_saved_machine_comes_first(sim):
    assert picked(sim, SGE_HGR_gpu="1", CUDA_VISIBLE_DEVICES="2") == ("2", "")
    assert sim.out("pick", "--from", "-", input=sim.out("snapshot"), env={"SGE_HGR_gpu": "1"}) == "0"


def test_torques_file_names_this_nodes_gpus(sim):
    here = socket.gethostname().partition(".")[0]
    path = sim.folder / "gpus"
    path.write_text(f"{here}-gpu-2-gpu0\r\n{here}-gpu1\r\n\r\n{here.upper()}.cluster.example-gpu3")
    assert picked(sim, PBS_GPUFILE=str(path)) == ("3,1", "")
    path.write_text("elsewhere-gpu1\n")
    assert "PBS_GPUFILE" in picked(sim, PBS_GPUFILE=str(path))[1]
    assert "PBS_GPUFILE" in picked(sim, PBS_GPUFILE=str(sim.folder / "missing"))[1]


def test_ranks_stay_within_the_grant(sim):
    env = {"SGE_HGR_gpu": "1 3", "LOCAL_WORLD_SIZE": "2"}
    devices = [sim.evaluate("gpudibs.resolve_device()", env=env | {"LOCAL_RANK": rank}) for rank in "01"]
    assert devices == [("cuda:1", []), ("cuda:3", [])]
    assert "outside SGE_HGR_gpu" in sim.python("gpudibs.memory_pressure(0)", env=env, code=1).stderr
