"""The matrix product and the convolution that `doctor` tries in onnxruntime. import_trial.py calls it."""

from typing import Any

import numpy
import onnxruntime


def field(number: int, *parts: bytes) -> bytes:
    """A protobuf field that holds text or a message, of under 128 bytes."""
    content = b"".join(parts)
    return bytes([number << 3 | 2, len(content)]) + content


def model() -> bytes:
    """An ONNX model with the outputs p = MatMul(x, x) and c = Conv(x, k). The onnx package may be absent."""
    floats = field(2, field(1, b"\x08\x01"))
    graph = [
        field(1, field(1, b"x"), field(1, b"x"), field(2, b"p"), field(4, b"MatMul")),
        field(1, field(1, b"x"), field(1, b"k"), field(2, b"c"), field(4, b"Conv")),
        field(2, b"trial"),
        *(field(11, field(1, name), floats) for name in (b"x", b"k")),
        *(field(12, field(1, name), floats) for name in (b"p", b"c")),
    ]
    return b"\x08\x07" + field(7, *graph) + field(8, b"\x10\x0d")  # IR version 7, and operator set 13


def compute(matrix: Any, kernel: Any, device: str) -> Any:
    provider = "CPUExecutionProvider" if device == "cpu" else "CUDAExecutionProvider"
    if device != "cpu" and hasattr(onnxruntime, "preload_dlls"):
        onnxruntime.preload_dlls()
    session = onnxruntime.InferenceSession(model(), providers=[provider])
    session.disable_fallback()
    if provider not in session.get_providers():
        raise RuntimeError("onnxruntime could not start its CUDA provider, and fell back on the CPU")
    x, k = (numpy.array([[values]], "float32") for values in (matrix, kernel))
    return [output[0, 0].tolist() for output in session.run(None, {"x": x, "k": k})]
