import pytest
from simulator import GIB, LOST, MISMATCH, gpu, used


def test_the_policy_is_a_checked_value(sim):
    sim.python("""
        from gpudibs import DevicePolicy, get_device_policy, set_device_policy
        get_device_policy().gpu = False
        assert get_device_policy() == DevicePolicy(True, None)
        set_device_policy(False, 2)
        assert get_device_policy() == DevicePolicy(False, 2)
        assert gpudibs.resolve_device() == "cpu"
    """)
    assert sim.calls() == []
    for call in ("DevicePolicy(1, None)", "DevicePolicy(True, '0')", "set_device_policy(1)"):
        assert "TypeError" in sim.python(f"gpudibs.{call}", code=1).stderr


@pytest.mark.parametrize(("value", "device"), [("cpu", "cpu"), ("gpu", "cuda:0"), ("GPU:3", "cuda:3")])
def test_the_starting_policy(sim, value, device):
    assert sim.evaluate("gpudibs.resolve_device()", env={"GPUDIBS_DEVICE": value}) == (device, [])


def test_a_bad_starting_policy(sim):
    assert (
        "GPUDIBS_DEVICE: 'gpu:x' is not a device"
        in sim.python("gpudibs.get_device_policy()", code=1, env={"GPUDIBS_DEVICE": "gpu:x"}).stderr
    )


def test_an_override_is_for_its_thread_or_task(sim):
    sim.python("""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor
        async def task(idx):
            with gpudibs.device_policy(gpu=True, idx=idx):
                await asyncio.sleep(0)
                return gpudibs.resolve_device()
        async def both():
            return await asyncio.gather(task(1), task(2))
        assert asyncio.run(both()) == ["cuda:1", "cuda:2"]
        with gpudibs.device_policy(False):
            assert gpudibs.resolve_device() == "cpu"
            assert ThreadPoolExecutor().submit(gpudibs.resolve_device).result() == "cuda:0"
        assert gpudibs.get_device_policy().gpu
    """)


def test_the_best_gpu_is_chosen_once(sim):
    sim.set(used(9, 1))
    process = sim.start_python("""
        print(gpudibs.resolve_device()); input()
        gpudibs.set_device_policy(True)
        print(gpudibs.resolve_device(), gpudibs.auto_cuda())
    """)
    assert process.stdout.readline() == "cuda:1\n"
    sim.allocate(1, process.pid, 60 * GIB)
    assert process.communicate("\n")[0] == "cuda:1 cuda:0\n"


@pytest.mark.parametrize(
    ("ranks", "mask", "device"), [(2, "0,1", "cuda:1"), (2, "5", "cuda:0"), (1, "0,1", "cuda:0")]
)
def test_under_torchrun(sim, ranks, mask, device):
    env = {"LOCAL_WORLD_SIZE": str(ranks), "LOCAL_RANK": "1", "CUDA_VISIBLE_DEVICES": mask}
    assert sim.evaluate("gpudibs.resolve_device()", env=env) == (device, [])


def test_a_rank_keeps_its_own_gpu_even_if_that_is_faulty(sim):
    sim.set([gpu(), gpu(recovery=1)])
    device, warnings = sim.evaluate(
        "gpudibs.resolve_device()", env={"LOCAL_WORLD_SIZE": "2", "LOCAL_RANK": "1"}
    )
    assert device == "cuda:1"
    assert warnings[-1].startswith("The GPU of rank 1 is faulty")


@pytest.mark.parametrize(("idx", "why"), [(7, "sees 3 GPUs"), (-1, "sees 3 GPUs"), (2, "bus")])
def test_an_unusable_idx_gives_the_best_gpu(sim, idx, why):
    sim.set([*used(9, 1), gpu(fail={"nvmlDeviceGetMemoryInfo_v2": LOST})])
    device, warnings = sim.evaluate(f"gpudibs.resolve_device(gpudibs.DevicePolicy(True, {idx}))")
    assert device == "cuda:1"
    assert warnings[-1].startswith(f"Using cuda:1 in place of GPU {idx}")
    assert why in warnings[-1]


@pytest.mark.parametrize("idx", [None, 0])
def test_with_no_gpu_the_warning_names_the_cause(sim, idx):
    def cause(**options):
        device, (warning,) = sim.evaluate(
            f"gpudibs.resolve_device(gpudibs.DevicePolicy(True, {idx}))", **options
        )
        assert device == "cpu"
        return warning

    assert "CUDA_VISIBLE_DEVICES=''" in cause(env={"CUDA_VISIBLE_DEVICES": ""})
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    assert "version" in cause()
    sim.set([])
    assert "finds no GPU" in cause()
