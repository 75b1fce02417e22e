"""The matrix product and the convolution that `doctor` tries in cupy. import_trial.py calls it."""

from typing import Any

import cupy


def compute(matrix: Any, kernel: Any, device: str) -> Any:
    x, k = cupy.array(matrix), cupy.array(kernel)
    # cupy has no cuDNN. These sums make it compile kernels, which is what fails in a broken install.
    starts = range(len(x) - len(k) + 1)
    convolved = [[float((x[i : i + len(k), j : j + len(k)] * k).sum()) for j in starts] for i in starts]
    return (x @ x).tolist(), convolved
