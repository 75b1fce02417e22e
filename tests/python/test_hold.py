import signal

import pytest
from simulator import GIB, eventually, gpu, used, user


@pytest.mark.parametrize("during", ["7200", "'2h'", "timedelta(hours=2)"])
def test_a_hold_outlives_its_process(sim, during):
    sim.set(used(30, 0))
    script = f"""
        from datetime import timedelta
        held = gpudibs.hold(during={during}, mem="60G")
        print(held.id, held.decision.picked[0].index)
    """
    printed = sim.python(script).stdout
    (claim,) = sim.held()
    assert printed == f"{claim['id']} 1\n"
    assert (claim["kind"], claim["gpus"][0]["memory"]) == ("hold", 60 * GIB)
    assert claim["until"] - claim["since"] == pytest.approx(7200)


@pytest.mark.parametrize("name", ["held", "held.id", "held.id[:4]", "pickle.loads(pickle.dumps(held))"])
def test_release_ends_a_hold(sim, name):
    sim.python(f"""
        import pickle
        held = gpudibs.hold(during="1h")
        assert [claim.id for claim in gpudibs.status().claims] == [held.id]
        gpudibs.release({name})
    """)
    assert sim.held() == []


def test_release_refuses_another_users_hold(sim):
    held = sim.out("hold", "--during", "1h", **user("alice"))
    failure = sim.python(f"gpudibs.release({held!r})", code=1, **user("bob")).stderr
    assert f"InputError: claim {held} belongs to alice" in failure


def test_a_hold_on_a_process_ends_with_it(sim):
    process = sim.spawn(["sleep", "600"])
    sim.allocate(2, process.pid, 5 * GIB)
    assert sim.evaluate(f"gpudibs.hold(pid={process.pid}).decision.picked[0].index") == (2, [])
    assert [claim["kind"] for claim in sim.held()] == ["process"]
    process.kill()
    eventually(lambda: not sim.held())


def test_a_hold_waits_as_a_claim_does(sim):
    sim.set([gpu()])
    sim.running(**user("alice"))
    assert "WaitTimeout" in sim.python("gpudibs.hold(during=60, timeout=0)", code=1).stderr
    waiter = sim.start_python("gpudibs.hold(during=60, on_wait=print)")
    assert waiter.stdout.readline() == "waiting for 1 GPU: place 1 in the queue\n"
    waiter.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in waiter.communicate()[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "hold needs during or pid"),
        ("during=60, pid=os.getpid()", "give during or pid, not both"),
        ("timeout=60, pid=os.getpid()", "give timeout or pid, not both"),
        ("count=1, pid=os.getpid()", "give count or pid, not both"),
        ("during=0", "a hold must last more than 0 seconds"),
    ],
)
def test_bad_arguments_are_refused(sim, arguments, words):
    assert f"InputError: {words}" in sim.python(f"import os; gpudibs.hold({arguments})", code=1).stderr


def test_a_warning_that_is_an_error_leaves_no_hold(sim):
    assert "DeviceWarning" in sim.python("gpudibs.hold(during=60, exclude=[99])", code=1).stderr
    assert sim.held() == []
