"""The device policy in a process's children and ranks."""

import sys

import pytest
from simulator import gpu, used, user

WORKERS = """
import multiprocessing, os, subprocess, sys
import gpudibs

def ask():
    return gpudibs.resolve_device()

def in_child():
    if sys.argv[1] in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
            return pool.apply(ask)
    command = [sys.executable, "-c", "import gpudibs; print(gpudibs.resolve_device())"]
    return subprocess.check_output(command, text=True, env=os.environ.copy() if sys.argv[1] == "copy" else None).strip()

if __name__ == "__main__":
    in_child()  # a fork server now has the old environment
    print(ask(), in_child(), in_child())
    gpudibs.set_device_policy(False)
    print(in_child())
    gpudibs.set_device_policy(True, 2)
    print(in_child())
    gpudibs.set_device_policy(True)
    with gpudibs.claim(only=3):
        print(in_child())
    print(in_child())
"""


@pytest.mark.parametrize("how", ["fork", "spawn", "forkserver", "subprocess", "copy"])
def test_children_keep_the_policy_and_the_choice(sim, how):
    sim.set(used(0, 0, 0, 0))
    (sim.folder / "parent.py").write_text(WORKERS)
    own, *children = sim.execute([sys.executable, "parent.py", how]).stdout.split()
    assert children == [own, own, "cpu", "cuda:2", "cuda:3", own]


@pytest.mark.parametrize(
    ("policy", "mask", "device"),
    [("gpu", "2,1", "cuda:1"), ("gpu:1", "1,0", "cuda:0"), ("gpu", "0,2", "cuda:1")],
)
def test_a_child_with_another_mask(sim, policy, mask, device):
    sim.set(used(9, 1, 5))
    printed = sim.python(f"""
        import os, subprocess, sys
        gpudibs.set_device_policy("{policy}")
        assert gpudibs.resolve_device() == "cuda:1"
        child = [sys.executable, "-c", "import gpudibs; print(gpudibs.resolve_device())"]
        subprocess.run(child, env=os.environ | {{"CUDA_VISIBLE_DEVICES": "{mask}"}})
    """).stdout
    assert printed == device + "\n"


def device_of(sim, env, call="gpudibs.resolve_device()"):
    device, warnings = sim.evaluate(call, env={name: str(value) for name, value in env.items()})
    assert warnings == []
    return device


@pytest.mark.parametrize(
    ("rank", "size"),
    [
        ("LOCAL_RANK", "LOCAL_WORLD_SIZE"),
        ("LOCAL_RANK", "LOCAL_SIZE"),
        ("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
        ("MPI_LOCALRANKID", "MPI_LOCALNRANKS"),
        ("MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"),
        ("PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"),
    ],
)
def test_eight_ranks_on_four_gpus(sim, rank, size):
    sim.set(used(9, 0, 5, 7))
    assert [device_of(sim, {rank: number, size: 8}) for number in (2, 7)] == ["cuda:2", "cuda:3"]
    assert device_of(sim, {rank: 4, size: 8}, "gpudibs.auto_cuda()") == "cuda:0"
    assert device_of(sim, {rank: 4, size: 8}, "gpudibs.auto_cuda(exclude=[3])") == "cuda:1"


def test_slurms_figures(sim):
    sim.set(used(0, 50, 50))
    step = {"SLURM_LOCALID": 1, "SLURM_STEP_TASKS_PER_NODE": "2(x3),1"}
    assert device_of(sim, step | {"SLURM_NODEID": 2}) == "cuda:1"
    assert device_of(sim, step | {"SLURM_NODEID": 3}) == "cuda:0"
    assert device_of(sim, {"SLURM_LOCALID": 1, "SLURM_NODEID": 0}) == "cuda:0"  # as under sbatch
    assert device_of(sim, step | {"SLURM_NODEID": 0, "LOCAL_RANK": 2, "LOCAL_WORLD_SIZE": 3}) == "cuda:2"
    assert device_of(sim, step | {"SLURM_NODEID": 0, "CUDA_VISIBLE_DEVICES": 2}) == "cuda:0"


def test_ranks_keep_off_a_colleagues_claim_and_a_faulty_gpu(sim):
    sim.set([gpu(), gpu(recovery=1), gpu(), gpu()])
    sim.running("--only", "0", **user("bo"))
    ranks = [{"MPI_LOCALRANKID": number, "MPI_LOCALNRANKS": 2} for number in (0, 1)]
    assert [device_of(sim, rank) for rank in ranks] == ["cuda:2", "cuda:3"]
