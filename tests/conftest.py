import signal

import pytest
from simulator import Simulator

# A shell starts a background job with Ctrl-C ignored, and every Python that a test starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # likewise under nohup


@pytest.fixture
def sim(tmp_path):
    simulator = Simulator(tmp_path)
    yield simulator
    simulator.stop_all()
