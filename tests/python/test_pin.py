"""pin(), claim_async() and the pytest plug-in."""

import sys

import pytest
from simulator import GIB, eventually, gpu, python_script, used, user, uuid


def test_pin_makes_the_claimed_gpu_device_zero(sim):
    sim.set(used(20, 20, 0))
    sim.python(f"""
        import ctypes, os
        claim = gpudibs.pin()
        assert (os.environ["CUDA_VISIBLE_DEVICES"], claim.device, claim.ordinal) == ("2", "cuda:0", 0)
        cuda, found = ctypes.CDLL("libcuda.so.1"), ctypes.create_string_buffer(16)
        assert cuda.cuInit(0) == cuda.cuDeviceGetUuid_v2(found, 0) == 0
        assert found.raw.hex() == {uuid(2)[4:].replace("-", "")!r}
        assert gpudibs.pin(count=2) is claim and gpudibs.resolve_device() == "cuda:0"
        del claim
        assert len(gpudibs.status().claims) == 1
    """)


def test_pin_refuses_once_cuda_has_started(sim):
    errors = sim.python("import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0); gpudibs.pin()", code=1).stderr
    assert "has already started in this process" in errors
    sim.python("import ctypes; ctypes.CDLL('libcuda.so.1'); gpudibs.pin()")


def test_tasks_wait_without_blocking_the_loop_and_each_has_its_own_device(sim):
    sim.set([gpu()] * 2)
    sim.python("""
        import asyncio
        busy = set()
        async def work():
            async with gpudibs.claim_async() as claim:
                assert claim.device not in busy
                busy.add(claim.device)
                await asyncio.sleep(0.2)
                assert gpudibs.resolve_device() == claim.device
                busy.remove(claim.device)
            assert claim.released
        async def main():
            await asyncio.gather(*(work() for _ in range(5)))
            with await gpudibs.claim_async(count=2) as both:
                assert len(both.devices) == 2
        asyncio.run(main())
    """)


def test_cancelling_leaves_the_queue(sim):
    sim.set([gpu()])
    sim.running()
    result = sim.python("""
        import asyncio
        async def main():
            task = asyncio.create_task(gpudibs.claim_async())
            while not gpudibs.status().queue:
                await asyncio.sleep(0.01)
            task.cancel()
            await asyncio.wait([task])
            print(task.cancelled(), gpudibs.status().queue)
            (error,) = await asyncio.gather(gpudibs.claim_async(timeout=0), return_exceptions=True)
            print(type(error).__name__)
        asyncio.run(main())
    """)
    assert (result.stdout, result.stderr) == ("True []\nWaitTimeout\n", "")


def pytest_command(sim, *options, test="pass"):
    """Each process that runs tests notes in `seen` the mask and size that it had as it imported conftest.py."""
    python_script("")
    (sim.folder / "conftest.py").write_text(
        "import os\nGIVEN = os.getenv('CUDA_VISIBLE_DEVICES'), os.getenv('GPUDIBS_MEMORY')\n"
    )
    (sim.folder / "test_it.py").write_text(
        f"import conftest, os\nprint(*conftest.GIVEN, file=open('seen', 'a', 1))\ndef test_it(): {test}\n"
    )
    return [sys.executable, "-m", "pytest", "-p", "gpudibs.pytest_plugin", *options]


def seen_by_tests(sim):
    return sorted((sim.folder / "seen").read_text().splitlines())


def run_pytest(sim, *options, code=0):
    result = sim.execute(pytest_command(sim, *options), code=code)
    return result.stderr if code else seen_by_tests(sim)


@pytest.mark.parametrize(
    ("options", "seen"),
    [
        ("--gpudibs -p no:xdist", ["0 None"]),
        ("--gpudibs -n 2", ["0 None", "1 None"]),
        ("--gpudibs -n 3 --gpudibs-mem 10G", [f"{index} {10 * GIB}" for index in (0, 0, 1)]),
        ("--gpudibs -n 2 --gpudibs-per-gpu 2", [f"{index} {40 * GIB}" for index in (0, 1)]),
        ("--gpudibs -n 3 --gpudibs-per-gpu 5", [f"{index} {16 * GIB}" for index in (0, 0, 1)]),
        ("--gpudibs -n 3 --gpudibs-per-gpu 4 --gpudibs-mem 1G", [f"{index} {GIB}" for index in (0, 0, 1)]),
        ("--gpudibs -n 4 --gpudibs-mem 50%", [f"{index} {40 * GIB}" for index in (0, 0, 1, 1)]),
    ],
)
def test_each_pytest_worker_gets_a_gpu(sim, options, seen):
    sim.set([gpu(total=80 * GIB, reserved=0)] * 2)
    assert run_pytest(sim, *options.split()) == seen


def test_two_pytest_runs_each_take_all_their_gpus_at_once(sim):
    sim.set([gpu()] * 4)
    holders = [sim.running() for _ in range(4)]
    command = pytest_command(sim, "--gpudibs", "-n", "3")
    runs = [sim.spawn(command, **user(name)) for name in ("alice", "bob")]
    for run in runs:
        assert "waiting for 3 GPUs" in run.stderr.readline()
    for holder in holders:
        holder.end()
        eventually(lambda pid=holder.pid: pid not in [claim["pid"] for claim in sim.held()])
    assert [run.wait() for run in runs] == [0, 0]
    assert len(seen_by_tests(sim)) == 6


def test_pytest_waits_for_as_few_gpus_as_hold_its_workers_shares(sim):
    sim.set([gpu(total=80 * GIB, reserved=0)] * 2)
    holders = [sim.running() for _ in range(2)]
    run = sim.spawn(pytest_command(sim, "--gpudibs", "-n", "2", "--gpudibs-mem", "1.5G"))
    assert "waiting for 3.0 GiB on 1 GPU" in run.stderr.readline()
    holders[1].end()
    assert run.wait() == 0
    assert seen_by_tests(sim) == [f"1 {3 * GIB // 2}"] * 2


def test_pytest_with_no_workers_says_what_it_waits_for(sim):
    sim.set([gpu()])
    sim.running()
    assert "waiting for 1 GPU" in sim.spawn(pytest_command(sim, "--gpudibs")).stderr.readline()


def test_a_crashed_workers_gpu_goes_to_its_replacement(sim):
    sim.set([gpu()])
    command = pytest_command(sim, "--gpudibs", "-n", "1", test="os._exit(1)\ndef test_next(): pass")
    assert "1 failed, 1 passed" in sim.execute(command, code=1).stdout
    assert seen_by_tests(sim) == ["0 None"] * 2


def test_more_workers_than_gpus_is_an_error_and_no_deadlock(sim):
    sim.set([gpu()])
    assert "too few for so many workers" in run_pytest(sim, "--gpudibs", "-n", "2", code=4)


def test_without_the_flag_the_plugin_does_nothing(sim):
    assert run_pytest(sim, "-n", "1") == ["None None"]
    assert sim.calls() == []
