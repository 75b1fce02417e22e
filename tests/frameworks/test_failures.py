"""A sweep of a real torch script, with a job that fails in each way. The driver and the kernel's count are simulated."""

import json
import sys

from simulator import GIB, LOST, eventually, gpu
from sweeps import lines_of

TRAIN = """
import ctypes, json, os, pathlib, signal, sys, time
import torch

fault = sys.argv[1]
model = torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
data = torch.randn(64, 4)
for step in range(50):
    optimizer.zero_grad()
    loss = model(data).square().mean()
    loss.backward()
    optimizer.step()
json.dump({"loss": loss.item()}, open(os.environ["GPUDIBS_RESULT"], "w"))
torch.save(model.state_dict(), os.path.join(os.environ["GPUDIBS_JOB_DIR"], "model.pt"))

if fault in ("neighbour", "gpu"):
    pathlib.Path(fault).write_text(os.environ["CUDA_VISIBLE_DEVICES"])
    while not os.path.exists(fault + ".go"):
        time.sleep(0.05)
if fault in ("memory", "neighbour"):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
if fault == "gpu":
    raise RuntimeError("CUDA error: unspecified launch failure")
if fault == "host":
    pathlib.Path("sysroot/proc/vmstat").write_text("oom_kill 1")
    os.kill(os.getpid(), signal.SIGKILL)
if fault == "signal":
    ctypes.string_at(0)
if fault == "time":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    time.sleep(900)
if fault == "shape":
    model(torch.randn(3, 5))
"""


def test_the_table_is_true_in_every_row(sim):
    kinds = {
        "none": None,
        "memory": "gpu_memory",
        "neighbour": "gpu_memory_shared",
        "host": "host_memory",
        "signal": "signal",
        "gpu": "gpu_fault",
        "time": "time_limit",
        "shape": "exception",
    }
    (sim.folder / "train.py").write_text(TRAIN)
    sim.write_system({"proc/vmstat": "oom_kill 0"})
    grid = ["--grid", "fault=" + ",".join(kinds), "--", sys.executable, "train.py", "{fault}"]
    sweep = sim.start("sweep", "--json", "-j2", "--time-limit", "60", *grid)

    neighbour = sim.spawn(["cat"])
    sim.allocate(int(*eventually(lambda: lines_of(sim, "neighbour"), 300)), neighbour.pid, 70 * GIB)
    (sim.folder / "neighbour.go").touch()
    faulty = int(*eventually(lambda: lines_of(sim, "gpu"), 300))
    sim.set([gpu(fail={"*": LOST}) if index == faulty else gpu() for index in range(8)])
    (sim.folder / "gpu.go").touch()

    out, errors = sweep.communicate()
    assert out.startswith("{"), f"exit {sweep.returncode}\n{out}\n{errors}"
    jobs = {job["parameters"]["fault"]: job for job in json.loads(out)["jobs"]}
    assert {fault: job["cause_kind"] for fault, job in jobs.items()} == kinds
    assert [job["state"] for job in jobs.values()] == ["done"] + ["failed"] * 7
    assert "mat1 and mat2 shapes" in jobs["shape"]["cause"]
    assert (sim.folder / jobs["none"]["dir"] / "model.pt").exists()
