"""The matrix product and the convolution that `doctor` tries in torch. import_trial.py calls it."""

from typing import Any

import torch


def compute(matrix: Any, kernel: Any, device: str) -> Any:
    x, k = (torch.tensor(values, device=device) for values in (matrix, kernel))
    return (x @ x).tolist(), torch.nn.functional.conv2d(x[None, None], k[None, None])[0, 0].tolist()
