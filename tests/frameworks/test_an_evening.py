"""docs/jobs.md, followed with a real training script: submit, close the terminal, and find the best."""

import os
import signal
import sys

from simulator import gpu

TRAIN = """
import json, os, sys, torch
torch.manual_seed(0)
inputs, model = torch.randn(64, 4), torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(model.parameters(), float(sys.argv[1]))
for _ in range(30):
    optimizer.zero_grad()
    loss = (model(inputs) - inputs.sum(1, keepdim=True)).square().mean()
    loss.backward()
    optimizer.step()
print("loss", loss.item())
if "GPUDIBS_RESULT" in os.environ:
    json.dump({"loss": loss.item()}, open(os.environ["GPUDIBS_RESULT"], "w"))
"""


def test_ten_jobs_and_a_sweep_overnight(sim):
    sim.set([gpu()] * 2)
    (sim.folder / "train.py").write_text(TRAIN)
    evening = f"""
        for n in 0 1 2 3 4 5 6 7 8 9; do gpudibs submit -- {sys.executable} train.py 0.0$n; done >/dev/null
        gpudibs sweep --detach --grid lr=0.001,0.2,1000 -- {sys.executable} train.py {{lr}}
        sleep 900
    """
    terminal = sim.spawn(["sh", "-c", evening])
    assert terminal.stdout.readline() == "11\n"
    os.killpg(terminal.pid, signal.SIGHUP)
    sim.run("wait", timeout=800)
    assert sim.out("logs", "10").startswith("loss ")
    assert [line.split()[1] for line in sim.out("results", "--sort", "loss").splitlines()] == [
        "lr",
        "0.2",
        "0.001",
        "1000",
    ]
