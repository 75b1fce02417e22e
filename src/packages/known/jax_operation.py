"""The matrix product and the convolution that `doctor` tries in jax. import_trial.py calls it."""

from typing import Any

import jax


def compute(matrix: Any, kernel: Any, device: str) -> Any:
    with jax.default_device(jax.devices(device)[0]):
        x, k = jax.numpy.array(matrix), jax.numpy.array(kernel)
        return (x @ x).tolist(), jax.lax.conv(x[None, None], k[None, None], (1, 1), "VALID")[0, 0].tolist()
