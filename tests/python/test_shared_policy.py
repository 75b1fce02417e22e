"""Python and each C++ extension have a copy of the library, and all of them one device policy."""

import shutil
import sys
import textwrap

import pytest
from simulator import BUILD, GIB, used

EXTENSION = BUILD / "tests/libextension.so"

LOAD = f"""
import ctypes
def load(path="{EXTENSION}"):
    library = ctypes.CDLL(path)
    library.resolve.restype = ctypes.c_char_p
    return library
"""


def script(source):
    return [sys.executable, "-uc", LOAD + textwrap.dedent(source)]


@pytest.mark.parametrize("first", ["import gpudibs; gpudibs.get_device_policy()", "load().resolve()"])
def test_a_policy_that_one_sets_reaches_the_other(sim, first):
    sim.execute(
        script(f"""
            {first}
            import gpudibs
            extension = load()
            gpudibs.set_device_policy(False)
            assert extension.resolve() == b"cpu"
            extension.set_policy(True, 5)
            assert gpudibs.get_device_policy() == gpudibs.DevicePolicy(True, 5)
        """)
    )


def test_all_resolve_to_the_gpu_that_the_first_chose(sim):
    sim.set(used(9, 1))
    shutil.copy(EXTENSION, sim.folder / "another.so")
    process = sim.spawn(
        script("""
            print(load().resolve().decode()); input()
            import gpudibs
            print(gpudibs.resolve_device(), load("./another.so").resolve().decode(), gpudibs.auto_cuda())
        """)
    )
    assert process.stdout.readline() == "cuda:1\n"
    sim.allocate(1, process.pid, 60 * GIB)
    assert process.communicate("\n")[0] == "cuda:1 cuda:1 cuda:0\n"


def test_overrides_reach_both_and_stay_with_their_thread_or_task(sim):
    sim.execute(
        script("""
            import asyncio, gpudibs
            from concurrent.futures import ThreadPoolExecutor
            extension = load()
            async def task(idx):
                with gpudibs.device_policy(True, idx):
                    await asyncio.sleep(0)
                    return extension.resolve()
            async def both():
                return await asyncio.gather(task(1), task(2))
            assert asyncio.run(both()) == [b"cuda:1", b"cuda:2"]

            seen = []
            def look():
                seen.extend([gpudibs.resolve_device(), ThreadPoolExecutor().submit(gpudibs.resolve_device).result()])
            extension.call_on_gpu(3, ctypes.CFUNCTYPE(None)(look))
            assert [*seen, gpudibs.resolve_device()] == ["cuda:3", "cuda:0", "cuda:0"]
        """)
    )


def test_setting_the_policy_again_and_again_leaks_nothing(sim):
    sim.execute(
        script("""
            class Heap(ctypes.Structure):
                _fields_ = [("before", ctypes.c_size_t * 7), ("in_use", ctypes.c_size_t), ("after", ctypes.c_size_t * 2)]
            mallinfo = ctypes.CDLL(None).mallinfo2
            mallinfo.restype = Heap
            extension = load()
            def heap_after(rounds):
                for _ in range(rounds):
                    extension.set_policy(True, -1)
                    assert extension.resolve() == b"cpu"
                return mallinfo().in_use
            start = heap_after(100)
            assert heap_after(2000) - start < 2000 * 16
        """),
        env={"GPUDIBS_FROM": ":demo", "CUDA_VISIBLE_DEVICES": ""},
    )
