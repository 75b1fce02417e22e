"""Repeated calls in one process. picks.py runs it, and reads its JSON."""

import json
import timeit
from collections.abc import Callable
from functools import partial

import gpudibs
import nvitop
import pynvml
from measure import interleaved


def seconds_each(call: Callable[[], object]) -> float:
    return timeit.timeit(call, number=5) / 5


pynvml.nvmlInit()
CALLS: dict[str, Callable[[], object]] = {
    "auto_cuda()": partial(gpudibs.auto_cuda, fallback=False),
    "memory_pressure()": gpudibs.memory_pressure,
    "a bare NVML call": partial(pynvml.nvmlDeviceGetMemoryInfo, pynvml.nvmlDeviceGetHandleByIndex(0)),
    "nvitop.select_devices()": partial(nvitop.select_devices, min_count=1, max_count=1),
}
print(json.dumps(interleaved({name: partial(seconds_each, call) for name, call in CALLS.items()}, rounds=50)))
