"""What gpudibs says through `logging`. It is loaded only once there is something to say."""

import logging


def log_wait(message: str) -> None:
    """Say what a call is waiting for. It is a warning, since `logging` shows nothing less by default."""
    logging.getLogger("gpudibs").warning("gpudibs is %s", message)


def log_notice(sentence: str) -> None:
    """Tell the owner of a claim who is on which GPU."""
    logging.getLogger("gpudibs").warning("gpudibs: %s", sentence)
