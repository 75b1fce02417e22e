"""Ids, dependencies, running jobs again, and outlasting a logout."""

import fcntl
import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest
from simulator import eventually, gpu, is_alive, kill_at_once, not_under_qemu, user
from sweeps import gated, job_of, job_states, lines_of, states, submit, write_jobs

pytestmark = not_under_qemu("it makes up a process's own start time, by which jobs are found")

# A job that notes its GPU, and lasts until a second such job runs beside it.
MEET = "echo $CUDA_VISIBLE_DEVICES >>ran; until [ $(wc -l <ran) = 2 ]; do sleep 0.02; done"


def test_a_sweeps_jobs_have_ids(sim):
    write_jobs(
        sim,
        "echo one",
        f"echo two; {gated('started', 'go')}",
        "touch ran",
        "touch ran too",
        "echo $GPUDIBS_JOB",
    )
    id = sim.out("sweep", "--detach", "-j1", "--label", "rates", "jobs.txt")
    submit(sim, "echo follows", "--after", f"{id}.5")
    eventually(lambda: lines_of(sim, "started") and "running 1/5" in sim.out("jobs"))
    assert "[rates] gpudibs sweep jobs.txt" in sim.out("jobs")
    eventually(lambda: "Job 1: 1 running, about " in sim.out("jobs"))
    assert sim.out("logs", "1.1-2") == "one\ntwo"
    sim.run("cancel", "1.2-4")
    waited = sim.json("wait", "1.1-5", "1-2", code=1)["jobs"]
    assert [job["state"] for job in waited] == ["done", *["cancelled"] * 3, "done", "failed", "done"]
    assert (sim.out("logs", "1.5"), sim.out("logs"), (sim.folder / "ran").exists()) == (
        "1.5",
        "follows",
        False,
    )
    assert "sweep 1 has 5 jobs" in sim.run("logs", "1.6", code=2).stderr
    (sim.folder / "go").touch()
    assert sim.json("sweep", "jobs.txt")["skipped"] == 2


def test_a_sweep_in_the_foreground_is_listed_only_while_it_runs(sim):
    write_jobs(sim, gated("started", "go"))
    sweep = sim.start("sweep", "jobs.txt")
    eventually(lambda: lines_of(sim, "started"))
    assert job_of(sim, "1")["progress"]["total"] == 1
    sim.run("wait")
    (sim.folder / "go").touch()
    assert (sweep.wait(), job_states(sim)) == (0, [])


def test_a_detached_sweep_is_written_down_before_the_command_returns(sim):
    first = submit(sim, gated("started", "go") + "; false")
    write_jobs(sim, MEET, f"true; {MEET}")
    sim.run("sweep", "--detach", "--after-any", first, "jobs.txt")
    write_jobs(sim, "echo other >>ran")
    assert "another sweep is using" in sim.run("sweep", "--detach", "jobs.txt", code=2).stderr
    assert "can't write" in sim.run("sweep", "--detach", "--out", "jobs.txt/x", "jobs.txt", code=2).stderr
    sim.run("sweep", "--detach", "--after", first, "-", input="touch never")
    assert states(sim.json("results", "gpudibs-sweep-jobs")) == ["waiting"] * 2
    (sim.folder / "go").touch()
    sim.run("wait", code=1)
    assert (job_states(sim), sorted(lines_of(sim, "ran"))) == (["failed", "done", "cancelled"], ["0", "1"])


def test_a_submitted_job_has_retries_a_result_and_a_folder(sim):
    script = 'echo x >>$GPUDIBS_JOB_DIR/tries; n=$(wc -l <$GPUDIBS_JOB_DIR/tries); echo {\\"n\\": $n} >$GPUDIBS_RESULT; [ $n = 3 ]'
    assert (
        sim.json("submit", "--retries", "2", "--time-limit", "1h30m", "sh", "-c", script)["jobs"][0]["id"]
        == "1"
    )
    (job,) = sim.json("wait")["jobs"]
    assert job["results"] == {"n": 3}
    sim.run("jobs", "--clear")
    assert lines_of(sim, job["dir"] + "/tries") == ["x"] * 3
    sim.run("run", "sh", "-c", 'echo {} >$GPUDIBS_RESULT && test -d "$GPUDIBS_JOB_DIR"')


def restart(sim):
    kill_at_once([*sim.supervisors(), *lines_of(sim, "started")])
    eventually(lambda: not {"running", "waiting"} & set(job_states(sim)))


def test_after_a_restart_again_queues_what_was_interrupted(sim):
    sim.set([gpu()])
    (sim.folder / "work").mkdir()
    sim.run("wait", submit(sim, "echo done >>order"))
    submit(sim, gated("started", "go") + "; echo a$NEW >>order")
    submit(sim, "echo b$GPUDIBS_MEMORY$PWD >>../order", "--mem", "70G", cwd=sim.folder / "work")
    submit(sim, "echo c >>order", "--after", "3", "--after", "1")
    sim.run("sweep", "--detach", "--after", "4", "--grid", "n=d", "--", "sh", "-c", "echo {n} >>order")
    eventually(lambda: lines_of(sim, "started"))
    restart(sim)

    (sim.folder / "bin").mkdir()
    shutil.copy("/bin/sh", sim.folder / "bin/sh")
    refusal = sim.run("submit", "--again", code=2, env={"PATH": f"{sim.folder}/bin:/usr/bin"}).stderr
    assert f"would now run {sim.folder}/bin/sh" in refusal
    assert sim.out("submit", "--again", env={"NEW": "!"}, cwd="/").split() == ["2", "3", "4", "5"]
    (sim.folder / "go").touch()
    sim.run("wait")
    assert lines_of(sim, "order") == ["done", "a!", f"b{70 * 2**30}{sim.folder}/work", "c", "d"]
    assert (sim.out("submit", "--again"), sim.out("submit", "--again", "1")) == ("", "6")


def test_again_with_first_moves_a_waiting_job_and_keeps_what_depends_on_it(sim):
    sim.set([gpu()])
    holder = sim.running(**user("bob"))
    for name in "abc":
        submit(sim, f"echo {name} >>order")
    submit(sim, "echo d >>order", "--after", "3")
    assert "With --first" in sim.run("submit", "--again", "3", code=2).stderr
    sim.run("submit", "--again", "--first", "2-3")
    assert [job["place"] for job in sim.json("jobs")["jobs"]] == [3, 1, 2, None]
    holder.end()
    sim.run("wait")
    assert lines_of(sim, "order")[:2] == ["b", "c"]


def test_a_waiting_job_whose_folder_was_made_anew_runs_in_the_new_one(sim):
    first = submit(sim, gated("started", "go"))
    for name in ("cloned", "gone"):
        (sim.folder / name).mkdir()
        submit(sim, "cat file", "--after", first, cwd=sim.folder / name)
        (sim.folder / name).rmdir()
    (sim.folder / "cloned").mkdir()
    (sim.folder / "cloned/file").write_text("new")
    (sim.folder / "go").touch()
    assert "its working folder" in sim.run("wait", code=1).stderr
    assert (job_states(sim), sim.out("logs", "2")) == (["done", "done", "failed"], "new")


def test_ctrl_c_during_submit_leaves_a_job_exactly_if_its_id_was_printed(sim):
    printed = []
    for step in range(60):
        process = sim.start("submit", "true")
        time.sleep(step * 0.0003)
        os.killpg(process.pid, signal.SIGINT)
        printed += process.communicate()[0].split()
    assert [job["id"] for job in sim.json("wait")["jobs"]] == printed


def test_submit_says_when_it_waits_for_the_next_id(sim):
    sim.run("wait", submit(sim, "true"))
    with Path(job_of(sim, "1")["log"]).with_name("last-id").open() as counter:
        fcntl.flock(counter, fcntl.LOCK_EX)
        process = sim.start("submit", "true")
        assert "to unlock" in process.stderr.readline()
    assert process.communicate()[0] == "2\n"


def test_jobs_that_manage_jobs_hold_no_gpu_and_do_not_wait_for_themselves(sim):
    first = submit(sim, "true")
    sim.run("submit", "gpudibs", "wait")
    sim.run("submit", "--after", first, "gpudibs", "sweep", "--grid", "n=1,2", "--", "sh", "-c", MEET, "{n}")
    sim.run("wait")
    assert sorted(job["gpus"] for job in sim.json("results")["jobs"]) == ["0", "1"]
    assert "would wait for itself" in sim.out("logs", "-f", submit(sim, "gpudibs wait $GPUDIBS_JOB"))


@pytest.mark.parametrize(("gpus", "given"), [(2, "1"), (1, "0")])
def test_a_follow_up_takes_another_gpu_where_there_is_one(sim, gpus, given):
    sim.set([gpu()] * gpus)
    submit(sim, "gpudibs wait $(gpudibs submit true)")
    sim.run("wait")
    assert job_of(sim, "2")["gpus"] == given


def test_a_command_can_begin_with_variables(sim):
    assert sim.out("logs", "-f", sim.out("submit", "MODE=offline", "printenv", "MODE")) == "offline"
    assert sim.out("run", "MODE=offline", "printenv", "MODE") == "offline"
    assert "--only" in sim.run("submit", "CUDA_VISIBLE_DEVICES=0", "true", code=2).stderr


def test_release_takes_no_jobs_id_for_a_hold(sim):
    sim.run("hold", "--during", "1h")
    assert all("gpudibs cancel" in sim.run("release", digit, code=2).stderr for digit in "0123456789")
    assert len(sim.held()) == 1


@pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("unshare"), reason="it needs root, and a home of its own for root"
)
def test_root_makes_nothing_in_another_users_home(sim):
    home = sim.folder / "alice"
    home.mkdir()
    os.chown(home, 12345, 12345)
    (sim.folder / "root").mkdir()
    script = "mount --bind root ~root || exit 77; gpudibs wait $(gpudibs submit true)"
    result = sim.execute(["unshare", "--mount", "sh", "-c", script], env={"HOME": str(home)}, code=None)
    if result.returncode == 77 or "unshare failed" in result.stderr:
        pytest.skip("this machine allows no mounts")
    assert (result.returncode, list(home.iterdir())) == (0, [])
    assert (sim.folder / "root/.local/state/gpudibs").exists()


@pytest.mark.parametrize(
    ("group", "kills", "lingers", "expected"),
    [
        ("session-3.scope", False, False, ""),
        ("session-3.scope", True, False, "warned"),
        ("session-3.scope", True, True, "moved"),
        ("user@0.service/app.slice/term.scope", False, False, "warned"),
        ("user@0.service/app.slice/term.scope", True, True, ""),
    ],
)
def test_a_job_is_kept_from_systemds_logout_or_that_is_said(sim, group, kills, lingers, expected):
    name = sim.execute(["id", "-un"]).stdout.strip()
    sim.write_system(
        {"proc/self/cgroup": f"0::/user.slice/{group}\n"}
        | ({f"var/lib/systemd/linger/{name}": ""} if lingers else {})
    )
    programs = {
        "busctl": f"echo b {json.dumps(kills)}; echo as 0; echo as 1 '\"backup\"'",
        "systemd-run": 'echo "$1 $2" >moved; while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    }
    for program, script in programs.items():
        (sim.folder / program).write_text("#!/bin/sh\n" + script)
        (sim.folder / program).chmod(0o755)
    said = sim.run("submit", "true", env={"PATH": f"{sim.folder}:{sim.env['PATH']}"}).stderr
    sim.run("wait")
    assert ("loginctl enable-linger" in said) == (expected == "warned")
    assert lines_of(sim, "moved") == (["--user", "--scope"] if expected == "moved" else [])


def test_of_two_who_queue_a_job_again_only_one_does(sim):
    sim.run("wait", submit(sim, f"[ -e second ] || exit 1; {gated('started', 'go')}"), code=1)
    (sim.folder / "second").touch()
    callers = [sim.start("submit", "--again", "1") for _ in range(6)]
    assert sorted(caller.wait() for caller in callers) == [0, 2, 2, 2, 2, 2]


def test_a_dependency_that_was_queued_again_counts_as_it_is_now(sim):
    submit(sim, gated("started", "go"))
    submit(sim, "test -e mended")
    submit(sim, "true", "--after", "1-2")
    sim.run("wait", "2", code=1)
    (sim.folder / "mended").touch()
    sim.run("submit", "--again", "2")
    (sim.folder / "go").touch()
    sim.run("wait")


def test_an_id_reaches_no_job_of_another_sweep_in_the_same_folder(sim):
    write_jobs(sim, f"[ -e second ] || exit 0; {gated('started', 'go')}")
    sim.run("wait", sim.out("sweep", "--detach", "jobs.txt"))
    sim.run(
        "wait", sim.out("sweep", "--detach", "--again", "--after", submit(sim, "false"), "jobs.txt"), code=1
    )
    assert states(sim.json("wait", "3.1", code=1)) == ["cancelled"]
    (sim.folder / "second").touch()
    sim.run("sweep", "--detach", "--again", "jobs.txt")
    eventually(lambda: lines_of(sim, "started"))
    sim.run("cancel", "1.1", "1")
    (sim.folder / "go").touch()
    sim.run("wait", "4")


def test_a_sweep_is_cancelled_after_its_folder_has_moved_and_its_jobs_supervisors_are_killed(sim):
    write_jobs(sim, f"echo here; {gated('started', 'go')}")
    sim.run("sweep", "--detach", "--out", "before", "jobs.txt")
    (pid,) = eventually(lambda: lines_of(sim, "started"))
    (sim.folder / "before").rename(sim.folder / "after")
    eventually(lambda: sim.out("logs", "1.1", code=None) == "here")
    (record,) = (sim.folder / "after/running").iterdir()
    progress = json.loads(record.read_text().splitlines()[0])
    kill_at_once([progress["supervisor"]["pid"], progress["standby"]["pid"]])
    sim.run("cancel", "1")
    assert not is_alive(pid)
