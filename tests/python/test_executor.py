"""gpudibs.Executor."""

import os
import signal
import stat
import sys

import pytest
from simulator import GIB, eventually, gpu, is_alive, python_script, user
from sweeps import job_states, lines_of

PRELUDE = """
import concurrent.futures, os, pathlib, pickle, sys, time

def until(name):
    while not os.path.exists(name):
        time.sleep(0.01)

def stay(gate="never"):
    with open("started", "a") as file:
        print(os.getpid(), file=file)
    until(gate)
    return os.environ["CUDA_VISIBLE_DEVICES"]
"""


@pytest.fixture(autouse=True)
def temporary(sim):
    (sim.folder / "tmp").mkdir()
    sim.env["TMPDIR"] = str(sim.folder / "tmp")
    return sim.folder / "tmp"


def program(sim, source):
    (sim.folder / "search.py").write_text(PRELUDE + python_script(source))
    return [sys.executable, "-u", "-W", "error", "search.py"]


def run(sim, source, **options):
    return sim.execute(program(sim, source), **options)


def started(sim, count):
    eventually(lambda: len(lines_of(sim, "started")) >= count)
    return lines_of(sim, "started")


def assert_nothing_is_left(sim, temporary):
    eventually(lambda: not sim.supervisors())
    assert [pid for pid in lines_of(sim, "started") if is_alive(pid)] == []
    assert (sim.held(), job_states(sim), list(temporary.iterdir())) == ([], [], [])


def test_calls_take_the_free_gpus_and_show_as_one_sweep(sim, temporary):
    sim.run("hold", "-n", "3", "--only", "0,1,2", "--during", "1h", **user("alice"))
    caller = sim.spawn(
        program(
            sim,
            """
            with gpudibs.Executor(label="mine") as executor:
                print(*executor.map(stay, ["go"] * 12))
            """,
        )
    )
    started(sim, 5)
    eventually(lambda: sim.json("jobs")["jobs"][0]["progress"]["running"] == 5)
    (job,) = sim.json("jobs")["jobs"]
    assert (job["command"], job["label"]) == (["gpudibs", "sweep", "search.py"], "mine")
    eventually(lambda: sim.json("jobs")["jobs"][0]["progress"]["total"] == 12)
    assert len(lines_of(sim, "started")) == 5
    files = [path for path in temporary.glob("*/calls/*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert [stat.S_IMODE(path.stat().st_mode) for path in temporary.iterdir()] == [0o700]

    (sim.folder / "go").touch()
    masks = caller.communicate()[0].split()
    assert (sorted(masks[:5]), set(masks), len(masks)) == (list("34567"), set("34567"), 12)
    assert len(set(lines_of(sim, "started"))) == 12
    sim.run("release", sim.held()[0]["id"], **user("alice"))
    assert_nothing_is_left(sim, temporary)


def test_a_call_is_as_it_was_submitted_and_its_output_comes_back(sim):
    (sim.folder / "inner").mkdir()
    (sim.folder / "inner/helper.py").write_text("def where(): import os; return os.getcwd()")
    result = run(
        sim,
        """
        import dataclasses

        @dataclasses.dataclass
        class Point:
            x: int

        def speak(point):
            print("größe", point.x)
            print("careful", file=sys.stderr)
            return point

        with gpudibs.Executor(jobs=1) as executor:
            point, calls = Point(0), []
            for point.x in range(3):
                calls.append(executor.submit(speak, point))
            assert [call.result() for call in calls] == [Point(0), Point(1), Point(2)]
            sys.path.insert(0, os.path.abspath("inner"))
            os.chdir("inner")
            import helper
            assert executor.submit(helper.where).result() == os.getcwd()
            assert executor.submit(bytes.upper, b"x" * 10**7).result() == b"X" * 10**7
            assert executor.submit(lambda: lambda: 7).result()() == 7
        """,
    )
    assert (result.stdout, result.stderr) == ("größe 0\ngröße 1\ngröße 2\n", "careful\n" * 3)


def test_each_failure_is_only_its_calls(sim):
    result = run(
        sim,
        """
        import ctypes, threading, traceback

        class Awkward(Exception):
            def __init__(self, one, two):
                super().__init__(f"{one} and {two}")

        class Unloadable:
            def __reduce__(self):
                return int, ("x",)

        def fail(error, *words):
            raise error(*words)

        cases = [
            ((fail, ValueError, "loss is NaN"), ValueError, "in fail\\n    raise error(*words)"),
            ((fail, Awkward, 1, 2), gpudibs.CallError, "Awkward: 1 and 2"),
            ((lambda: fail(ValueError, threading.Lock()),), gpudibs.CallError, "raised ValueError: <unlocked"),
            ((sys.exit, 3), gpudibs.CallError, "raised SystemExit: 3"),
            ((lambda: ctypes.string_at(0),), gpudibs.CallError, "failed: killed by SIGSEGV"),
            ((os._exit, 0), gpudibs.CallError, "failed: it exited with status 0"),
            ((len, threading.Lock()), pickle.PicklingError, "the call can't be pickled: cannot pickle '_thread.lock'"),
            ((lambda: threading.Lock(),), pickle.PicklingError, "result can't be pickled: cannot pickle '_thread.lock'"),
            ((Unloadable,), pickle.UnpicklingError, "can't be unpickled: ValueError"),
        ]
        with gpudibs.Executor() as executor:
            calls = [executor.submit(*call) for call, _, _ in cases]
            for call, (_, kind, words) in zip(calls, cases):
                shown = "".join(traceback.format_exception(call.exception()))
                assert type(call.exception()) is kind and words in shown, shown
            assert executor.submit(abs, -1).result() == 1
        """,
    )
    assert result.stderr == ""


def test_a_call_that_is_stopped_has_no_result_whatever_it_returns(sim):
    script = """
        import signal

        def save_and_return():
            signal.signal(signal.SIGTERM, lambda *_: pathlib.Path("told").touch())
            return stay("told")

        with gpudibs.Executor(time_limit=3) as executor:
            executor.submit(save_and_return).result()
    """
    assert "CallError: call 1.1 failed: it reached its time limit" in run(sim, script, code=1).stderr


def test_a_call_that_raises_is_not_run_again_unless_asked(sim):
    run(
        sim,
        """
        def attempt(name):
            with open(name, "a") as file:
                file.write("x")
            assert os.environ["CUDA_VISIBLE_DEVICES"] == "0"

        with gpudibs.Executor(only=[0, 1]) as executor:
            executor.submit(stay, "go")
            until("started")
            concurrent.futures.wait([executor.submit(attempt, "once") for _ in range(4)])
            pathlib.Path("go").touch()
        with gpudibs.Executor(only=1, retries=2) as executor:
            assert isinstance(executor.submit(attempt, "thrice").exception(), AssertionError)
        """,
    )
    assert (lines_of(sim, "once"), lines_of(sim, "thrice")) == (["xxxx"], ["xxx"])


def test_cancel_leaves_the_queue(sim, temporary):
    sim.set([gpu()])
    run(
        sim,
        """
        with gpudibs.Executor() as executor:
            first, second, third = (executor.submit(stay, "go") for _ in range(3))
            until("started")
            while not gpudibs.status().queue:
                time.sleep(0.01)
            assert (first.cancel(), second.cancel(), second.cancel()) == (False, True, True)
            assert concurrent.futures.wait([second]).done == {second}
            gpudibs.cancel(executor.id + ".3")
            concurrent.futures.wait([third])
            assert third.cancelled()
            while gpudibs.status().queue:
                time.sleep(0.01)
            gpudibs.cancel(executor.id + ".1")
            assert "was cancelled" in str(first.exception())
        """,
    )
    assert len(lines_of(sim, "started")) == 1
    assert_nothing_is_left(sim, temporary)


def test_a_call_runs_exactly_if_its_cancel_was_too_late(sim):
    run(
        sim,
        """
        with gpudibs.Executor() as executor:
            refused = []
            for number in range(60):
                call = executor.submit(os.mkdir, f"ran-{number}")
                time.sleep(number / 3000)
                if not call.cancel():
                    refused.append(f"ran-{number}")
        assert sorted(refused) == sorted(path.name for path in pathlib.Path().glob("ran-*"))
        """,
    )


@pytest.mark.parametrize(
    "ending",
    [
        "with executor: calls[0].result()",
        "with executor: time.sleep(600)",
        "executor.shutdown()",
        "time.sleep(600)",
        "pass",
    ],
)
def test_ctrl_c_leaves_nothing(sim, temporary, ending):
    sim.set([gpu()] * 2)
    source = f"executor = gpudibs.Executor()\ncalls = [executor.submit(stay) for _ in range(5)]\n{ending}"
    caller = sim.spawn(program(sim, source))
    started(sim, 2)
    caller.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in caller.communicate()[1]
    assert_nothing_is_left(sim, temporary)
    assert len(lines_of(sim, "started")) == 2


def test_the_callers_death_leaves_nothing(sim, temporary):
    sim.set([gpu()] * 2)
    caller = sim.spawn(program(sim, "list(gpudibs.Executor().map(stay, ['never'] * 5))"))
    started(sim, 2)
    os.killpg(caller.pid, signal.SIGKILL)
    assert_nothing_is_left(sim, temporary)


def test_a_caller_that_becomes_another_program_leaves_nothing(sim, temporary):
    sim.spawn(
        program(
            sim,
            "executor = gpudibs.Executor(); executor.submit(stay); until('started'); os.execlp('cat', 'cat')",
        )
    )
    started(sim, 1)
    assert_nothing_is_left(sim, temporary)


def test_the_death_of_the_sweeps_process_fails_the_calls_and_leaves_nothing(sim, temporary):
    sim.set([gpu()])
    source = """
        with gpudibs.Executor() as executor:
            print(pathlib.Path(f"/proc/self/task/{os.getpid()}/children").read_text())
            for call in [executor.submit(stay) for _ in range(2)]:
                print(call.exception())
    """
    caller = sim.spawn(program(sim, source))
    started(sim, 1)
    (helper,) = {int(pid) for pid in caller.stdout.readline().split()} & set(sim.supervisors())
    os.kill(helper, signal.SIGKILL)
    assert caller.stdout.read().count("failed: the process that runs the sweep was killed") == 2
    assert_nothing_is_left(sim, temporary)


def test_a_program_that_just_ends_waits_for_its_calls_and_keeps_their_files(sim):
    run(
        sim,
        """
        def save():
            path = pathlib.Path(os.environ["GPUDIBS_JOB_DIR"], "weights")
            path.write_text("1")
            os.symlink(path, "weights")

        gpudibs.Executor().submit(save)
        """,
    )
    assert (sim.folder / "weights").read_text() == "1"


def test_a_forked_child_does_not_disturb_the_calls(sim):
    run(
        sim,
        """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        with gpudibs.Executor() as executor:
            call = executor.submit(stay, "go")
            if os.fork() == 0:
                try:
                    executor.submit(abs, 1)
                except RuntimeError:
                    sys.exit(0)
                os._exit(1)
            assert os.wait()[1] == 0
            pathlib.Path("go").touch()
            assert call.result()
            assert executor.submit(abs, -2).result() == 2
        """,
    )


def test_sizes_are_learnt(sim):
    sim.set([gpu()])
    source = """
        def needs(size):
            share = int(os.environ["GPUDIBS_MEMORY"])
            if share < size:
                raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
            return share

        with gpudibs.Executor(mem="auto") as executor:
            executor.submit(stay, "go").result()
            print(*executor.map(needs, [1, 6 * 2**30]))
    """
    caller = sim.spawn(program(sim, source))
    sim.allocate(0, int(started(sim, 1)[0]), 4 * GIB)
    eventually(
        lambda: any('"peak_memory"' in path.read_text() for path in sim.folder.glob("tmp/*/running/*.job"))
    )
    (sim.folder / "go").touch()
    assert caller.communicate()[0].split() == [str(5 * GIB), str(10 * GIB)]


def test_inside_a_job_the_calls_share_its_gpus(sim):
    command = program(sim, "print(*sorted(set(gpudibs.Executor().map(stay, ['.'] * 6))))")
    assert set(sim.out("run", "-n", "2", "--only", "4,6", "--", *command).split()) <= {"4", "6"}


def test_a_long_wait_says_what_it_waits_for(sim):
    sim.set([gpu()])
    sim.run("hold", "--during", "1h", **user("alice"))
    caller = sim.spawn(program(sim, "gpudibs.Executor().submit(abs, 1).result()"))
    assert "waiting for 1 GPU: place 1 in the queue, and should start within 1h" in caller.stderr.readline()


@pytest.mark.parametrize(
    ("keywords", "words"),
    [("count=9", "NoDeviceError"), ("memory=1", "memory is not an option"), ("jobs=0", "at least 1")],
)
def test_a_bad_request_is_refused_at_once(sim, temporary, keywords, words):
    assert words in run(sim, f"gpudibs.Executor({keywords})", code=1).stderr
    assert_nothing_is_left(sim, temporary)


def test_without_cloudpickle_only_importable_functions_run(sim):
    source = """
        sys.modules["cloudpickle"] = None
        with gpudibs.Executor() as executor:
            assert executor.submit(abs, -1).result() == 1
            executor.submit(stay).result()
    """
    assert (
        "stay can't be imported by another process, so it needs cloudpickle"
        in run(sim, source, code=1).stderr
    )


@pytest.mark.parametrize(
    "waiting",
    [
        "async def main(): await asyncio.gather(*map(asyncio.wrap_future, calls))\nasyncio.run(main())",
        "with concurrent.futures.ThreadPoolExecutor() as pool: [pool.submit(call.result) for call in calls]",
        "try: concurrent.futures.wait(calls)\nexcept KeyboardInterrupt: sys.exit(130)",
    ],
    ids=["asyncio", "threads", "caught"],
)
def test_a_terminals_ctrl_c_leaves_nothing_however_the_program_waits(sim, temporary, waiting):
    sim.set([gpu()] * 2)
    source = (
        "import asyncio\nexecutor = gpudibs.Executor()\ncalls = [executor.submit(stay) for _ in range(5)]\n"
    )
    caller = sim.spawn(program(sim, source + waiting))
    started(sim, 2)
    os.killpg(caller.pid, signal.SIGINT)
    caller.communicate()
    assert_nothing_is_left(sim, temporary)


def test_at_a_prompt_ctrl_c_is_for_what_runs_at_that_moment(sim):
    run(
        sim,
        """
        import signal
        sys.ps1 = ">>> "
        os.setpgid(0, 0)
        with gpudibs.Executor() as executor:
            call = executor.submit(stay, "go")
            until("started")
            try:
                os.killpg(0, signal.SIGINT)
                time.sleep(600)
            except KeyboardInterrupt:
                executor.submit(os.mkdir, "go").result()
            assert call.result()
        """,
    )


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_call_can_give_a_pool_a_function_of_the_script(sim, method):
    source = f"""
        import multiprocessing

        def run(x):
            return x * x

        def main():
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                return pool.map(run, [2, 3])

        if __name__ == "__main__":
            print(gpudibs.Executor().submit(main).result())
    """
    assert run(sim, source).stdout == "[4, 9]\n"


def test_an_exit_in_a_callback_or_a_deleted_folder_disturbs_no_call(sim):
    run(
        sim,
        """
        os.mkdir("gone")
        os.chdir("gone")
        with gpudibs.Executor(jobs=1) as executor:
            os.chdir("..")
            os.rmdir("gone")
            executor.submit(stay, "go").add_done_callback(sys.exit)
            later = executor.submit(abs, -1)
            os.mkdir("go")
            assert later.result() == 1
        """,
    )
