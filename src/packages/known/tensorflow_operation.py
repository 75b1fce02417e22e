"""The matrix product and the convolution that `doctor` tries in tensorflow. import_trial.py calls it."""

from typing import Any

import tensorflow as tf


def compute(matrix: Any, kernel: Any, device: str) -> Any:
    tf.config.set_soft_device_placement(False)  # or it would quietly use the CPU
    with tf.device("CPU:0" if device == "cpu" else "GPU:0"):
        x, k = tf.constant(matrix), tf.constant(kernel)
        convolved = tf.nn.conv2d(x[None, :, :, None], k[:, :, None, None], 1, "VALID")
        return (x @ x).numpy().tolist(), convolved[0, :, :, 0].numpy().tolist()
