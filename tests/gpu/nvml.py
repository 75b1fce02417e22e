"""Asks the real NVML, in a process of its own. It prints each call's status, value and time as JSON."""

import ctypes
import json
import struct
import time
from pathlib import Path

nvml = ctypes.CDLL("libnvidia-ml.so.1")
FIELDS = {"ecc_errors": 4, "retirement_pending": 31, "remap_pending": 144}
NOT_FOUND = 13
answers = {}


def open_devices():
    links = [one.readlink() for one in Path("/proc/self/fd").iterdir() if one.exists()]
    return sorted({one.name for one in links if str(one).startswith("/dev/nvidia")})


def ask(function, *arguments, label=None, value=lambda: None):
    start = time.perf_counter()
    status = getattr(nvml, function)(*arguments) if hasattr(nvml, function) else NOT_FOUND
    took = round((time.perf_counter() - start) * 1000, 3)
    answers[label or function] = {"status": status, "ms": took, "value": value() if status == 0 else None}


def ask_for_struct(function, size, layout, *before, head=0, label=None):
    """`head` is the struct's first word, and `layout` picks the members to show."""
    data = ctypes.create_string_buffer(struct.pack("I", head), size)
    ask(function, *before, data, label=label, value=lambda: struct.unpack_from(layout, data))


def ask_for_pids(function, gpu):
    count, data = ctypes.c_uint(256), ctypes.create_string_buffer(256 * 24)

    def pids():
        return [pid for (pid,) in struct.iter_unpack("I20x", data)][: count.value]

    ask(function, gpu, ctypes.byref(count), data, value=pids)


gpu = ctypes.c_void_p()
ask("nvmlInit_v2", value=open_devices)
ask("nvmlDeviceGetHandleByIndex_v2", 0, ctypes.byref(gpu), value=open_devices)
for name, field in FIELDS.items():
    ask_for_struct("nvmlDeviceGetFieldValues", 40, "28xiI", gpu, 1, head=field, label=name)  # status, value
ask_for_struct("nvmlDeviceGetCurrentClocksEventReasons", 8, "Q", gpu)
ask_for_struct("nvmlDeviceGetCurrentClocksThrottleReasons", 8, "Q", gpu)
ask_for_struct("nvmlDeviceGetGpuFabricInfo", 28, "16xi4xB", gpu)  # status, state
ask_for_struct("nvmlDeviceGetGpuFabricInfoV", 36, "20xi4xB", gpu, head=36 | 2 << 24)
ask_for_struct("nvmlDeviceGetGridLicensableFeatures_v4", 860, "iI", gpu)  # supported, count
ask_for_struct("nvmlDeviceGetPersistenceMode", 4, "i", gpu)
ask_for_struct("nvmlDeviceGetNumaNodeId", 4, "I", gpu)
ask_for_pids("nvmlDeviceGetComputeRunningProcesses_v2", gpu)
ask_for_pids("nvmlDeviceGetMPSComputeRunningProcesses_v2", gpu)
ask("nvmlShutdown", value=open_devices)
ask("nvmlInit_v2", label="nvmlInit_v2 again")
print(json.dumps(answers))
