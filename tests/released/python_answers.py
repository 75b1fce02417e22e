"""Calls the gpudibs package on the path as a user of the first release would, and prints the results as JSON."""

import json
import warnings
from datetime import timedelta

import gpudibs

REQUESTS = [
    {"count": (2, 3), "by": "power", "mem": "20G", "exclude": [4], "vendor": "nvidia"},
    {"count": "all", "only": "0-3", "idle": True, "tolerate": 3 * 2**30, "for_": ["ops.so"]},
    {"count": 2, "nvlink": True, "per_gpu": 2, "name": "h100", "min_capability": (8, 0)},
    {"max_power": 80, "max_utilization": 50, "max_temperature": 50.0, "min_total": "20G"},
    {"count": 99},
]


def attributes(value):
    found = {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}
    return {name: one for name, one in found.items() if not callable(one)} | {"truth": bool(value)}


def error_of(call):
    """The names of the package's classes that catch what the call raises."""
    try:
        call()
    except Exception as error:
        return {one.__name__: True for one in type(error).__mro__ if one.__name__ in dir(gpudibs)}


def hottest(device):
    seen.update(device)
    return -device["temperature"]


warnings.simplefilter("ignore")
seen = {}
plan = gpudibs.build.plan()
answers = {
    "picks": [gpudibs.pick(**request) for request in REQUESTS],
    "devices": gpudibs.devices(),
    "snapshot": json.loads(gpudibs.snapshot()),
    "pressure": gpudibs.memory_pressure(1),
    "features": dict(gpudibs.Features()),
    "check": gpudibs.check("ops.so", gpu=[(7, 5), "9.0"], driver=580),
    "plan": attributes(plan) | {"reason": bool(plan.reason), "feature_source": bool(plan.feature_source)},
}
with gpudibs.claim(only=2, timeout=timedelta(minutes=1)) as held:
    answers["claim"] = attributes(held)
    answers["errors"] = [
        error_of(lambda: gpudibs.claim(only=2, timeout=0)),
        error_of(lambda: gpudibs.claim(count=99)),
        error_of(lambda: gpudibs.pick(mem="lots")),
    ]
with gpudibs.device_policy(gpu=True, idx=1) as policy:
    answers["policy"] = [policy, gpudibs.resolve_device()]
answers["auto_cuda"] = [
    gpudibs.auto_cuda("power", n=2, exclude=[4], thresholds={"memory_free": 20_000}),
    gpudibs.auto_cuda(exclude=range(2, 99), sort_fn=hottest),
    gpudibs.auto_cuda(exclude=range(99)),
    dict.fromkeys(seen, True),
]
print(json.dumps(answers, default=attributes))
