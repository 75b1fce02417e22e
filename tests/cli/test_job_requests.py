"""Jobs with no GPU, the order of --only, and what a job's command shows of itself."""

import pytest
from simulator import used, user

SHOW_MASK = ["sh", "-c", 'echo "[${CUDA_VISIBLE_DEVICES-all}]"']


def test_jobs_with_no_gpu_chain_around_one_with_a_gpu(sim):
    sim.set(used(0))
    holder = sim.running(**user("alice"))
    prepare = sim.out("submit", "-n", "0", *SHOW_MASK)
    train = sim.out("submit", "--after", prepare, *SHOW_MASK)
    report = sim.out("submit", "-n", "0", "--after", train, *SHOW_MASK)
    (prepared,) = sim.json("wait", prepare)["jobs"]
    assert (prepared["state"], prepared["wants"], prepared["gpus"]) == ("done", "no GPU", None)
    holder.end()
    sim.run("wait")
    assert [sim.out("logs", job) for job in (prepare, train, report)] == ["[]", "[0]", "[]"]


def test_a_job_with_no_gpu_needs_no_driver(sim):
    assert sim.run("run", "-n", "0", *SHOW_MASK).stdout == "[]\n"
    sim.run("wait", sim.out("submit", "-n", "0", "true"))
    assert sim.calls() == []


@pytest.mark.parametrize("outer", ["run", "submit"])
def test_a_job_with_no_gpu_can_submit_one_with_a_gpu(sim, outer):
    sim.set(used(0))
    inner = """gpudibs wait $(gpudibs submit sh -c 'echo $CUDA_VISIBLE_DEVICES >got')"""
    sim.run(outer, "-n", "0", "sh", "-c", inner)
    sim.run("wait")
    assert (sim.folder / "got").read_text() == "0\n"


def test_a_job_with_no_gpu_can_be_queued_again(sim):
    job = sim.out("submit", "-n", "0", "sh", "-c", 'echo "[$CUDA_VISIBLE_DEVICES]" >>got; false')
    sim.run("wait", job, code=1)
    sim.run("wait", sim.out("submit", "--again", job), code=1)
    assert (sim.folder / "got").read_text() == "[]\n[]\n"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("submit -n 0 --mem 1G true", "--mem means nothing for a job with no GPU"),
        ("submit -n 0 --time-limit 1h true", "no claim that could end early"),
        ("submit -n 0-2 true", "is not a count"),
        ("pick -n 0", "Give it to `submit` or `run`"),
        ("hold -n 0 --during 1h", "Give it to `submit` or `run`"),
        ("sweep -n 0 --grid a=1 -- echo {a}", "Give it to `submit` or `run`"),
    ],
)
def test_what_a_count_of_0_does_not_go_with(sim, command, words):
    assert words in sim.run(*command.split(), code=2).stderr


def test_only_is_an_order_of_preference_among_gpus_that_rank_alike(sim):
    sim.set(used(0, 0, 0, 0.25, 30))
    assert sim.out("pick", "--only", "4,3,1,0", "-n", "all") == "3,1,0,4"
    assert sim.out("pick", "--only", "3,0-2", "-n", "3") == "3,0,1"
    assert [sim.running("--only", "3,1,0").gpus() for _ in range(3)] == ["3", "1", "0"]


@pytest.mark.parametrize(
    ("words", "script", "env", "has_port"),
    [
        ("--nnodes 1", "", {}, True),
        ("--nnodes 2", "", {}, False),
        ("--nnodes=1:4", "", {}, False),
        ("", "", {"PET_NNODES": "2"}, False),
        ("", "true --nnodes=1", {}, True),
        ("", 'true --nnodes "$NODES"', {}, False),
    ],
)
@pytest.mark.parametrize("command", ["run", "submit"])
def test_only_a_job_on_one_machine_gets_a_port_of_its_own(sim, command, words, script, env, has_port):
    sim.running()
    (sim.folder / "job.sh").write_text(f"{script}\necho ${{PET_MASTER_PORT-default}} >port\n")
    sim.run(command, "sh", "job.sh", *words.split(), env=env)
    sim.run("wait")
    assert ((sim.folder / "port").read_text() != "default\n") == has_port
