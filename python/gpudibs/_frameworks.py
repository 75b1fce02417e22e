"""From a device string to a framework's own device object."""

import warnings
from collections.abc import Callable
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
    """TensorFlow takes memory on every GPU that it can see when it starts."""
    try:
        config.set_visible_devices(gpus, "GPU")
    except RuntimeError:
        warnings.warn(
            "TensorFlow has already started, so it keeps all the GPUs that it saw. Call select_device first",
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


_CONVERTERS: dict[str, Callable[[Any, str], Any]] = {"torch": _torch, "jax": _jax, "tensorflow": _tensorflow}


def select_device(framework: str, policy: DevicePolicy | None = None) -> Any:
    """Return the policy's device as 'torch', 'jax' or 'tensorflow' has it; the CPU, with a warning, if it can't use the GPU."""
    if framework not in _CONVERTERS:
        raise _core.InputError(f"{framework!r} is not a framework: choose from {', '.join(_CONVERTERS)}")
    module, convert = import_module(framework), _CONVERTERS[framework]
    device = resolve(policy)
    try:
        return convert(module, device)
    except _UnusableError as why:
        warnings.warn(
            f"Using the CPU: this machine has {device}, but {framework} {module.__version__} can't use it: {why}. See `gpudibs doctor`",
            stacklevel=2,
        )
        return convert(module, "cpu")
