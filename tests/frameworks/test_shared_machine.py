"""Real frameworks beside each other."""

import sys

from simulator import GIB, gpu

RANK = """
import os, pathlib, time, torch.distributed as group
group.init_process_group("gloo")
pathlib.Path("port-" + os.environ["MASTER_PORT"]).touch()
while len(list(pathlib.Path().glob("port-*"))) < 2:
    time.sleep(0.05)
group.destroy_process_group()
"""


def test_two_torchruns_at_once(sim):
    (sim.folder / "rank.py").write_text(RANK)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "rank.py"]
    runs = [sim.start("run", "--", *torchrun, env={"GLOO_SOCKET_IFNAME": "lo"}) for _ in range(2)]
    for run in runs:
        errors = run.communicate(timeout=300)[1]
        assert run.returncode == 0, errors


def capped(sim, framework, before, after):
    sim.set([gpu(total=80 * GIB, reserved=0)])
    script = f"import gpudibs, os, {framework}\n{before}\nassert gpudibs.cap_memory({framework!r}) == {20 * GIB}\n{after}"
    return sim.out("run", "--mem", "20G", "--", sys.executable, "-c", script)


# No framework can start on the simulated driver, so the calls are checked against the real signatures.
def test_torch_is_capped(sim):
    before = "from unittest.mock import create_autospec\ntorch.cuda.device = create_autospec(torch.cuda.device)\ncall = torch.cuda.set_per_process_memory_fraction = create_autospec(torch.cuda.set_per_process_memory_fraction)"
    assert capped(sim, "torch", before, "print(call.call_args_list)") == "[call(0.25, 0)]"


def test_jax_is_capped(sim):
    after = "from jaxlib import xla_client\noptions = xla_client.generate_pjrt_gpu_plugin_options()\nprint(options['memory_fraction'], options['preallocate'])"
    assert capped(sim, "jax", "", after) == "0.25 False"


def test_tensorflow_is_capped(sim):
    before = "from unittest.mock import create_autospec\nconfig = tensorflow.config\nconfig.list_physical_devices = lambda kind: [kind]\ncall = config.set_logical_device_configuration = create_autospec(config.set_logical_device_configuration)"
    assert capped(sim, "tensorflow", before, "print(call.call_args.args[1][0].memory_limit)") == "20480"
