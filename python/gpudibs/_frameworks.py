"""From a device string to a framework's own device object, and from a claim to its own limit on memory."""

import os
import warnings
from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any

from . import _core
from ._policy import DevicePolicy, resolve


class _UnusableError(Exception):
    """The framework can't use a GPU that the machine has."""


def _ordinal(device: str, count: int) -> int:
    ordinal = int(device.partition(":")[2] or 0)
    if ordinal >= count:
        raise _UnusableError(f"it sees {count} GPUs")
    return ordinal


def _torch(torch: Any, device: str) -> Any:
    if device == "mps" and not torch.backends.mps.is_available():
        raise _UnusableError("its MPS back end is not available")
    if device.startswith("xpu"):
        if not (hasattr(torch, "xpu") and torch.xpu.is_available()):
            raise _UnusableError("its XPU back end is not available")
        _ordinal(device, torch.xpu.device_count())
    if device.startswith("cuda"):
        if not torch.backends.cuda.is_built():
            raise _UnusableError("it is a CPU-only build")
        if not torch.cuda.is_available():
            raise _UnusableError("it can't start CUDA")
        _ordinal(device, torch.cuda.device_count())
    return torch.device(device)


def _jax(jax: Any, device: str) -> Any:
    if device == "cpu":
        return jax.devices("cpu")[0]
    try:
        gpus = jax.local_devices(backend="METAL" if device == "mps" else "gpu")
    except RuntimeError as error:
        raise _UnusableError(f"it is a CPU-only build, or its GPU plug-in failed ({error})") from error
    return gpus[_ordinal(device, len(gpus))]


def _confine_tensorflow(config: Any, gpus: list[Any]) -> None:
    """Hide the other GPUs from TensorFlow, which takes memory on every GPU that it can see when it starts."""
    try:
        config.set_visible_devices(gpus, "GPU")
    except RuntimeError:
        warnings.warn(
            "TensorFlow has already started, so it keeps all the GPUs that it saw. Call select_device first",
            _core.FrameworkWarning,
            stacklevel=4,
        )


def _tensorflow(tensorflow: Any, device: str) -> Any:
    config = tensorflow.config
    if device == "cpu":
        _confine_tensorflow(config, [])
        return config.list_logical_devices("CPU")[0]
    if device != "mps" and not tensorflow.test.is_built_with_gpu_support():
        raise _UnusableError("it is a CPU-only build")
    gpus = config.list_physical_devices("GPU")
    chosen = gpus[_ordinal(device, len(gpus))]
    _confine_tensorflow(config, [chosen])
    visible = config.get_visible_devices("GPU")
    if chosen not in visible:
        raise _UnusableError("it has started without that GPU")
    return config.list_logical_devices("GPU")[visible.index(chosen)]


def _cupy(cupy: Any, device: str) -> Any:
    if device == "cpu":
        return None
    try:
        return cupy.cuda.Device(_ordinal(device, cupy.cuda.runtime.getDeviceCount()))
    except cupy.cuda.runtime.CUDARuntimeError as error:
        raise _UnusableError(f"it can't start CUDA ({error})") from error


def _onnxruntime(onnxruntime: Any, device: str) -> list[Any]:
    on_cpu = ["CPUExecutionProvider"]
    if device == "cpu":
        return on_cpu
    for name in ["CoreML"] if device == "mps" else ["CUDA", "MIGraphX", "ROCM"]:
        provider = f"{name}ExecutionProvider"
        if provider in onnxruntime.get_available_providers():
            return [
                (provider, {} if device == "mps" else {"device_id": int(device.partition(":")[2])}),
                *on_cpu,
            ]
    raise _UnusableError("it is a CPU-only build")


_CONVERTERS: dict[str, Callable[[Any, str], Any]] = {
    "torch": _torch,
    "jax": _jax,
    "tensorflow": _tensorflow,
    "cupy": _cupy,
    "onnxruntime": _onnxruntime,
}


def _import(framework: str, known: Collection[str]) -> Any:
    if framework not in known:
        raise _core.InputError(f"{framework!r} is not a framework: choose from {', '.join(known)}")
    return import_module(framework)


def select_device(framework: str, policy: DevicePolicy | str | None = None) -> Any:
    """Return the policy's device as a framework has it; the CPU, with a warning, if it can use no GPU.

    framework: 'torch', 'jax', 'tensorflow', 'cupy', whose CPU is None, or 'onnxruntime', which gets its providers.
    """
    module, convert = _import(framework, _CONVERTERS), _CONVERTERS[framework]
    device = resolve(policy, module if getattr(module, "__file__", None) else [])
    try:
        return convert(module, device)
    except _UnusableError as why:
        warnings.warn(
            f"Using the CPU: this machine has {device}, but {framework} {module.__version__} can't use it: {why}. See `gpudibs doctor`",
            _core.FrameworkWarning,
            stacklevel=2,
        )
        return convert(module, "cpu")


def _cap_torch(torch: Any, limit: int, totals: dict[int, int]) -> None:
    """Older releases of torch make the GPU current to cap it, and give it a context, which takes memory."""
    if _core.local_rank() is not None and len(totals) > 1:
        own = _core.parse_device(resolve(None, []))[1]
        totals = {ordinal: total for ordinal, total in totals.items() if ordinal == own} or totals
    for ordinal, total in totals.items():
        with torch.cuda.device(ordinal):
            torch.cuda.set_per_process_memory_fraction(min(limit / total, 1.0), ordinal)


def _cap_jax(_jax: Any, limit: int, totals: dict[int, int]) -> None:
    """Set jax's memory fraction, which it reads at its first use of a GPU. It refuses both of the variable's names at once."""
    if "XLA_CLIENT_MEM_FRACTION" not in os.environ:
        os.environ.setdefault(
            "XLA_PYTHON_CLIENT_MEM_FRACTION", f"{min(limit / max(totals.values()), 1.0):.6f}"
        )


def _cap_tensorflow(tensorflow: Any, limit: int, totals: dict[int, int]) -> None:
    config = tensorflow.config
    capped = [config.LogicalDeviceConfiguration(memory_limit=limit // 2**20)]
    for ordinal, gpu in enumerate(config.list_physical_devices("GPU")):
        if ordinal in totals:
            config.set_logical_device_configuration(gpu, capped)


_CAPS = {"torch": _cap_torch, "jax": _cap_jax, "tensorflow": _cap_tensorflow}


def cap_memory(framework: str, claim: _core.Claim | None = None) -> int | None:
    """Make 'torch', 'jax' or 'tensorflow' keep to the size of a claim; by default that of `run` or `pin`.

    Call it before the framework first uses a GPU. Returns the bytes, or None if the claim has no size.
    """
    module = _import(framework, _CAPS)
    if claim is None:
        given = os.environ.get("GPUDIBS_MEMORY") or "0"
        if not given.isdecimal():
            raise _core.InputError(f"GPUDIBS_MEMORY: {given!r} is not a number of bytes")
        limit = int(given)
    else:
        limit = claim.memory or 0
    claimed = None if claim is None else {one.uuid for one in claim.decision.picked}
    gpus = [one for one in (_core.devices() if limit else []) if claimed is None or one.uuid in claimed]
    if any(one.vendor == "intel" for one in gpus):
        raise _core.InputError("cap_memory can't limit the memory of Intel's GPUs")
    totals = {one.ordinal: one.memory.total for one in gpus if one.ordinal is not None and one.memory.total}
    if not totals:
        return None
    _CAPS[framework](module, limit, totals)
    return limit
