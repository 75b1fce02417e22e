from simulator import HANG, gpu

BRIDGED = [gpu(nvlinks=",".join([str(peer)] * 4)) for peer in (2, 3, 0, 1)]


def test_the_best_connected_set_wins_unless_a_criterion_is_given(sim):
    sim.set(BRIDGED)
    assert sim.out("pick", "-n", "2") == "0,2"
    assert sim.reasons("-n", "2") == {1: "topology", 3: "outranked"}
    assert sim.out("pick", "-n", "2", "--by", "memory") == "0,1"
    assert sim.out("pick", "-n", "2", "--by", "memory", "--nvlink") == "0,2"
    assert sim.out("pick", "-n", "2-4", "--nvlink") == "0,2"
    assert sim.evaluate("gpudibs.auto_cuda(n=2)")[0] == ["cuda:0", "cuda:1"]
    assert "NVLink" in sim.run("pick", "-n", "3", "--nvlink", code=1).stderr


def test_a_run_waits_for_linked_gpus(sim):
    sim.set(BRIDGED)
    first, _ = sim.running(), sim.running()
    linked = sim.waiting("-n", "2", "--nvlink")
    first.end()
    assert linked.gpus() == "0,2"


def test_without_nvlink_a_switch_beats_a_numa_node(sim):
    sim.set([gpu(numa=0), gpu(numa=1), gpu(numa=0), gpu(numa=1, pcie_switch=1), gpu(numa=1, pcie_switch=1)])
    assert sim.out("pick", "-n", "2") == "3,4"
    assert sim.out("pick", "-n", "2", "--exclude", "4") == "0,2"


def test_links_are_in_the_snapshot(sim):
    sim.set([gpu(nvswitch=18), gpu(), gpu(nvswitch=18, numa=1)])
    assert sim.json("snapshot")["devices"][0]["links"][1] == {
        "peer": 2,
        "nvlinks": 18,
        "nvswitch": True,
        "pcie": "system",
        "weight": None,
        "bandwidth": None,
    }
    assert sim.out("pick", "-n", "2", "--nvlink", "--from", "-", input=sim.out("snapshot")) == "0,2"


def test_a_hang_costs_only_the_links(sim):
    sim.set([gpu(delay={"nvmlDeviceGetNvLinkState": HANG}), gpu(), gpu()])
    result = sim.run("pick", "-n", "2", env={"GPUDIBS_DRIVER_TIMEOUT": "3"})
    assert result.stdout == "0,1\n"
    assert "how the GPUs are linked" in result.stderr


def test_behind_an_nvswitch_the_pcie_path_still_counts(sim):
    sim.set([gpu(nvswitch=18, numa=node) for node in (0, 1, 0, 1)])
    assert sim.out("pick", "-n", "2") == "0,2"
