"""Gets a result of each documented class from the gpudibs package, and prints what it finds as JSON.

Its argument is `python_types.json`, which names the classes and their attributes.
"""

import copy
import json
import pickle
import sys
from pathlib import Path

import gpudibs


def results():
    """Instances of each class, on the `in_use` machine."""
    status, decision = gpudibs.status(), gpudibs.pick()
    report, pressure, plan = gpudibs.check("ops.so"), gpudibs.memory_pressure(0), gpudibs.build.plan()
    devices = [*status.devices, *gpudibs.devices()]
    return {
        "Decision": [decision],
        "Picked": decision.picked,
        "PassedOver": decision.passed_over,
        "Claim": [gpudibs.claim(only=2, mem="1G")],
        "Hold": [gpudibs.hold(during="1m", only=2, mem="1G")],
        "Device": devices,
        "Memory": [device.memory for device in devices],
        "Process": [process for device in devices for process in device.processes],
        "Job": gpudibs.jobs(),
        "Status": [status],
        "ClaimStatus": status.claims,
        "HeldGpu": [gpu for claim in status.claims for gpu in claim.gpus],
        "WaiterStatus": status.queue,
        "HostStatus": gpudibs.status_of_hosts("up", "down"),
        "UserUsage": gpudibs.usage(),
        "Finding": gpudibs.doctor(),
        "DevicePolicy": [gpudibs.get_device_policy(), gpudibs.DevicePolicy(gpu=True, idx=1)],
        "MemoryPressureSnapshot": [pressure],
        "MemoryInfo": [pressure.memory_info],
        "DeviceProperties": [pressure.device_properties],
        "Feature": gpudibs.feature_list(),
        "CheckReport": [report],
        "CheckedGpu": report.gpus,
        "LoadReport": [report.load],
        "Plan": [plan],
        "Toolkit": [plan.toolkit],
    }


def type_of(values):
    """Such as `list[int]`. None counts only where there is no other value."""
    values = [value for value in values if value is not None]
    name = " | ".join(sorted({type(value).__name__ for value in values})) or "None"
    items = [item for value in values if isinstance(value, list | tuple) for item in value]
    return f"{name}[{type_of(items)}]" if items else name


def is_read_only(value, attribute):
    try:
        setattr(value, attribute, getattr(value, attribute))
    except AttributeError:
        return True
    return False


def check_is_a_value(value, attributes):
    for twin in (copy.copy(value), copy.deepcopy(value), pickle.loads(pickle.dumps(value))):
        assert (twin, hash(twin), str(twin)) == (value, hash(value), str(value)), value
        assert all(getattr(twin, name) == getattr(value, name) for name in attributes), value
    assert all(is_read_only(value, name) for name in attributes), value


documented = json.loads(Path(sys.argv[1]).read_text())
found = {}
for name, values in results().items():
    home = gpudibs.build if name in ("Plan", "Toolkit") else gpudibs
    assert all(isinstance(value, getattr(home, name)) for value in values), name
    found[name] = {key: type_of(getattr(value, key) for value in values) for key in documented[name]}
    if name not in ("Claim", "DevicePolicy"):
        check_is_a_value(values[0], documented[name])
print(json.dumps(found))
