"""The functions, classes and errors of the Python package that the last release documented."""

import json
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_results_have_their_attributes_and_types_and_are_values(sim, in_use):
    ssh = sim.folder / "ssh"
    ssh.write_text('#!/bin/sh\ncase "$*" in *down*) exit 255;; esac\nexec gpudibs status --json\n')
    ssh.chmod(0o755)
    types = HERE / "python_types.json"
    path = f"{sim.folder}:{sim.env['PATH']}"
    found = sim.execute([sys.executable, HERE / "python_values.py", types], env={"PATH": path}).stdout
    assert json.loads(found) == json.loads(types.read_text())


def test_the_functions_take_their_arguments(sim, nvidia):
    sim.python("""
        import pathlib
        from datetime import timedelta

        def picks(**request):
            return [gpu.index for gpu in gpudibs.pick(**request).picked]

        assert picks(count=(2, 3), by="power", mem="20G", exclude=[4], vendor="nvidia") == [0, 2, 1]
        assert picks(count="all", only="0-3", idle=True, tolerate=3 * 2**30, for_=["ops.so"]) == [2, 0]
        assert picks(count=2, nvlink=True, per_gpu=2, name="h100", min_capability=(8, 0)) == [4, 1]
        assert picks(max_power=80, max_utilization=50, max_temperature=50.0, min_total="20G") == [4]
        assert picks(mem="20G", spread=True) == [4] and picks(mem="20G", pack=True) == [0]
        assert not gpudibs.pick(count=99)

        terms = dict(label="x", yield_=True, grace=1, time_limit="1h", release_if_idle=timedelta(hours=1))
        with gpudibs.claim(only=2, timeout=60, on_wait=print, on_yield=print, fallback=False, **terms) as held:
            assert gpudibs.resolve_device() == held.device == "cuda:2"
        held.release()
        hold = gpudibs.hold(during="1h", pid=None, timeout=60, on_wait=print, only=4)
        assert gpudibs.extend(id=hold, by="1h") > gpudibs.status().claims[0].since + 7000
        gpudibs.release(id=hold.id)

        job = gpudibs.submit(command=["echo", "hello"], first=True, after=None)
        assert [one.state for one in gpudibs.wait(job)] == ["done"] and gpudibs.logs(job=job) == "hello\\n"
        gpudibs.cancel(gpudibs.submit(["sleep", "600"], after=job))
        gpudibs.wait()
        assert gpudibs.clear_jobs() == 2

        assert gpudibs.auto_cuda("power", 2, True, [4], {"memory_free": 20_000}, None) == ["cuda:0", "cuda:2"]
        keys = "index name uuid memory_free memory_total memory_usage mem utilization util power_draw temperature"
        def hottest(device):
            assert set(keys.split()) <= set(device)
            return -device["temperature"]
        assert gpudibs.auto_cuda(criteria="memory", n=1, exclude=range(2, 99), sort_fn=hottest) == "cuda:0"

        gpudibs.set_device_policy(gpu=True, idx=1)
        assert gpudibs.resolve_device() == "cuda:1"
        assert not gpudibs.check("ops.so", gpu=[(7, 5), "9.0"], driver=580, python=None).ok
        assert gpudibs.doctor(python=None) and gpudibs.feature_list(gpudibs) and gpudibs.Features()["CUDA"].enabled
        assert '"gpudibs-snapshot"' in gpudibs.snapshot() and "gpudibs_" in gpudibs.prometheus()
        assert gpudibs.is_mps_available() is False and gpudibs.__version__
        assert pathlib.Path(gpudibs.build.get_include()).name == "include"
        assert all(map(callable, [gpudibs.cap_memory, gpudibs.select_device, gpudibs.build.extension]))
        assert callable(gpudibs.build.cmdclass)
    """)


def test_errors_have_their_bases_and_attributes(sim):
    sim.python("""
        import pickle

        held = gpudibs.claim(only=2)
        for call, name, base in [
            (lambda: gpudibs.pick(mem="lots"), gpudibs.InputError, ValueError),
            (lambda: gpudibs.claim(count=99), gpudibs.NoDeviceError, RuntimeError),
            (lambda: gpudibs.claim(only=2, timeout=0), gpudibs.WaitTimeout, TimeoutError),
        ]:
            try:
                call()
            except gpudibs.Error as error:
                twin = pickle.loads(pickle.dumps(error))
                assert isinstance(twin, name) and isinstance(twin, base)
                assert (twin.cause, twin.remedy, str(twin)) == (error.cause, error.remedy, str(error))
            else:
                raise AssertionError(name)
        assert issubclass(gpudibs.DriverError, gpudibs.Error) and issubclass(gpudibs.DriverError, RuntimeError)
    """)
