"""AMD's GPUs, on sysfs trees that were written from the kernel's and ROCm's sources, and two captured ones."""

import os

import pytest
from simulator import BUILD, GIB, MIB, MISMATCH, NOT_LOADED, ROOT, gpu, used, user

FIRST, SECOND = "GPU-abcdef0123456789", "GPU-abcdef012345678a"
NVIDIA_CARD = {"sys/bus/pci/devices/a/vendor": "0x10de\n", "sys/bus/pci/devices/a/class": "0x030000\n"}


def plant(sim, *names, nvidia=False):
    if not nvidia:
        sim.set([])
    for name in names:
        sim.plant(ROOT / f"tests/data/amd/{name}.txt")


def shown(sim, **masks):
    devices = sim.json("snapshot", env={f"{name}_VISIBLE_DEVICES": value for name, value in masks.items()})[
        "devices"
    ]
    return [index for _, index in sorted((one["ordinal"], one["index"]) for one in devices if one["visible"])]


def masks_of_job(sim, *request, **options):
    return sim.out(
        "run",
        *request,
        "sh",
        "-c",
        'echo "$ROCR_VISIBLE_DEVICES/$HIP_VISIBLE_DEVICES/$CUDA_VISIBLE_DEVICES"',
        **options,
    )


def test_the_readings(sim):
    plant(sim, "mi300")
    busy, idle, bare = sim.json("snapshot")["devices"]
    expected = {
        "vendor": "amd",
        "name": "AMD Instinct MI300X",
        "uuid": FIRST,
        "gfx": "gfx942",
        "multiprocessors": 304,
        "pci_bus_id": "00000000:05:00.0",
        "utilization": 97,
        "power": 612,
        "power_limit": 750,
        "temperature": 71,
        "processes": [{"pid": 4242, "type": "compute", "memory": 100 * GIB}],
    }
    assert {key: busy[key] for key in expected} == expected
    assert (busy["memory"]["free"], idle["processes"]) == (92 * GIB, [])
    assert [bare[key] for key in ("name", "uuid", "utilization", "power", "temperature")] == [
        "AMD gfx90a",
        None,
        None,
        None,
        None,
    ]
    assert bare["memory"]["free"] is None
    assert sim.out("pick", "-n", "all") == "1,0,2"
    assert sim.out("pick", "-n", "2", "--nvlink") == "0,2"
    assert sim.out("pick", "-n", "all", "--from", "-", input=sim.out("snapshot")) == "1,0,2"


@pytest.mark.parametrize(
    ("value", "rocr", "hip"),
    [
        ("2,0", [2, 0], [2, 0]),
        ("", [], []),
        ("0,7,1", [0], [0]),
        ("0,x,1", [0], [0]),
        ("0,0,1", [0], [0, 1]),
        (" 1 , 2", [1, 2], []),
        ("+1", [1], []),
        ("01", [1], []),
        ("0x2", [2], []),
        ("1gpu", [], []),
        (f"{SECOND},0", [1, 0], [1, 0]),
        (SECOND.upper(), [1], []),
        ("GPU-abcdef", [], [0]),
        ("GPU-XX", [], []),
    ],
)
def test_the_filters(sim, value, rocr, hip):
    plant(sim, "mi300")
    assert (shown(sim, ROCR=value), shown(sim, HIP=value), shown(sim, CUDA=value)) == (rocr, hip, hip)


def test_the_filters_stack(sim):
    plant(sim, "mi300")
    assert shown(sim, ROCR="2,1", HIP="1") == [1]
    assert shown(sim, ROCR="1", CUDA="1") == []
    assert shown(sim, HIP="2", CUDA="0") == [2]
    (sim.sysroot / "dev/dri/renderD136").unlink()
    assert shown(sim, ROCR="0") == [1]


def test_jobs_claims_sweeps_and_pressure(sim):
    plant(sim, "mi300")
    assert masks_of_job(sim, env={"ROCR_VISIBLE_DEVICES": "1,0"}) == "1,0/0/0"
    assert masks_of_job(sim, "--uuid") == f"/{SECOND}/{SECOND}"
    assert [sim.running().gpus() for _ in range(2)] == ["1", "2"]
    assert masks_of_job(sim, "--no-wait", "--fallback", env={"HIP_VISIBLE_DEVICES": "1"}) == "//"
    assert sim.json("sweep", "--mem", "10G", "-", input="true")["jobs"][0]["gpus"] == "0"
    assert "47.9% free" in sim.out("pressure")


def test_from_python(sim):
    plant(sim, "mi300")
    both = "[gpudibs.auto_cuda(), gpudibs.memory_pressure(1).memory_info.free_bytes]"
    assert sim.evaluate(both, env={"HIP_VISIBLE_DEVICES": "1,0"}) == (["cuda:0", 92 * GIB], [])


def test_partitions(sim):
    plant(sim, "partitions")
    devices = sim.json("snapshot")["devices"]
    assert [(one["name"][-6:], one["memory"]["free"] / GIB) for one in devices] == [
        ("MI300X", 95.5),
        ("MI300X", 96),
    ]
    assert [sim.running("--uuid").gpus() for _ in devices] == ["1", "0"]


@pytest.mark.parametrize(("index", "hidden_node"), [(0, 3), (1, 2)])
def test_a_partition_has_the_same_key_where_the_other_is_hidden(sim, index, hidden_node):
    plant(sim, "partitions")
    sim.running("--only", index, "--mem", "90G", **user("alice"))
    (sim.sysroot / f"sys/class/kfd/kfd/topology/nodes/{hidden_node}/properties").unlink()
    assert sim.reasons("--idle") == {0: "claimed"}
    assert sim.out("pick", "--mem", "1G") == "0"
    assert sim.json("snapshot")["devices"][0]["memory"]["total"] == 96 * GIB


@pytest.mark.uninstrumented
def test_a_hung_card_is_passed_over_and_costs_one_thread(sim):
    plant(sim, "mi300")
    env = {
        "LD_PRELOAD": str(BUILD / "sim/libhung_files.so"),
        "SIM_HUNG_FOLDER": "renderD128/device/",
        "GPUDIBS_DRIVER_TIMEOUT": "2",
    }
    assert sim.reasons("-n", "all", env=env) == {1: "faulty"}
    script = """
        import os, time
        print({gpudibs.auto_cuda() for _ in range(4)})
        while len(os.listdir("/proc/self/task")) > 2:  # a joined thread stays listed for a moment
            time.sleep(0.01)
    """
    assert sim.python(script, env=env).stdout == "{'cuda:0'}\n"


def test_a_file_that_would_block_is_an_unknown_reading(sim):
    plant(sim, "mi300")
    path = sim.sysroot / "sys/class/drm/renderD128/device/mem_info_vram_used"
    path.unlink()
    os.mkfifo(path)
    assert sim.out("pick") == "0"


def test_an_apu_alone_has_the_hosts_memory(sim):
    plant(sim, "ryzen")
    assert "120 GiB free (unified memory)" in sim.run("pick", "--explain").stderr.replace(".0", "")


def test_a_desktop_with_an_nvidia_card_and_a_ryzen(sim):
    sim.set(used(30))
    plant(sim, "ryzen", nvidia=True)
    assert sim.reasons("-n", "all") == {1: "vendor"}
    assert sim.reasons("--idle") == {0: "busy", 1: "vendor"}
    assert sim.run("pick", env={"CUDA_VISIBLE_DEVICES": "0"}).stderr == ""
    assert masks_of_job(sim, "--mem", "1G") == "//0"
    assert masks_of_job(sim, "--vendor", "amd") == "/0/"
    sim.set([gpu()], fail={"nvmlInit_v2": MISMATCH})
    sim.run("pick", code=3)
    assert sim.out("pick", "--vendor", "amd") == "0"
    sim.remove_driver()
    sim.write_system(NVIDIA_CARD)
    assert "no working driver" in sim.run("pick", code=3).stderr


def test_discrete_gpus_of_both_vendors(sim):
    sim.set(used(70))
    plant(sim, "mi300", "ryzen", nvidia=True)
    assert sim.out("pick", "-n", "all", "--format", "index") == "0"
    assert sim.out("pick", "-n", "all", "--format", "index", "--vendor", "amd") == "3,2,4"
    assert sim.out("pick", "--only", "1", "--format", "index") == "1"
    sim.set([], fail={"nvmlInit_v2": NOT_LOADED})
    assert sim.out("pick") == "2"


def test_opencl_obeys_the_pick(sim):
    plant(sim, "mi300")
    show = ["sh", "-c", "echo $GPU_DEVICE_ORDINAL/$HIP_VISIBLE_DEVICES"]
    assert sim.out("run", *show, env={"ROCR_VISIBLE_DEVICES": "2,0,1", "GPU_DEVICE_ORDINAL": "0"}) == "2/2"


NODES = "sys/class/kfd/kfd/topology/nodes"


def add_node(sim, number, properties, pool=None, links=(), **card):
    """`links` are (node, weight, bandwidth), and `card` gives the files of its PCI device."""
    sim.set([])
    files = {
        f"{NODES}/{number}/properties": f"simd_count 4\ndrm_render_minor {number}\nlocation_id {number << 8}\n{properties}\n",
        f"{NODES}/{number}/gpu_id": str(number),
        "dev/kfd": "",
        f"dev/dri/renderD{number}": "",
    }
    if pool:
        files[f"{NODES}/{number}/mem_banks/0/properties"] = f"heap_type 1\nsize_in_bytes {pool}\n"
    for peer, weight, bandwidth in links:
        files[f"{NODES}/{number}/io_links/{peer}/properties"] = (
            f"type 11\nnode_to {peer}\nweight {weight}\nmax_bandwidth {bandwidth}\n"
        )
    sim.write_system(
        files | {f"sys/class/drm/renderD{number}/device/{name}": str(value) for name, value in card.items()}
    )


def totals_and_free(sim):
    return [
        (one["memory"]["total"] / GIB, one["memory"]["free"] / GIB) for one in sim.json("snapshot")["devices"]
    ]


STRIX_HALO = "gfx_target_version 110501"


@pytest.mark.parametrize("pool", [96 * GIB, None], ids=["from KFD", "from the card"])
def test_an_apu_with_a_large_carve_out_has_that(sim, pool):
    add_node(
        sim,
        1,
        STRIX_HALO,
        pool,
        mem_info_vram_total=96 * GIB,
        mem_info_vram_used=6 * GIB,
        mem_info_gtt_total=16 * GIB,
    )
    sim.write_system({"proc/meminfo": f"MemTotal: {32 * MIB} kB\nMemAvailable: {20 * MIB} kB\n"})
    assert totals_and_free(sim) == [(96, 90)]
    assert sim.reasons("--idle") == {0: "busy"}


def test_an_apu_with_a_small_carve_out_has_its_share_of_the_host(sim):
    add_node(sim, 1, STRIX_HALO, 64 * GIB, mem_info_vram_total=GIB // 2, mem_info_gtt_used=4 * GIB)
    sim.write_system({"proc/meminfo": f"MemAvailable: {100 * MIB} kB\n"})
    assert totals_and_free(sim) == [(64, 60)]
    sim.write_system({"sys/class/kfd/kfd/proc/77/vram_1": str(14 * GIB)})
    assert totals_and_free(sim) == [(64, 50)]
    sim.write_system({"proc/meminfo": f"MemAvailable: {20 * MIB} kB\n"})
    assert totals_and_free(sim) == [(64, 20)]


def test_each_mi300a_has_its_own_nodes_memory(sim):
    sim.write_system({"proc/meminfo": f"MemTotal: {496 * MIB} kB\nMemAvailable: {300 * MIB} kB\n"})
    for node, free in enumerate([115, 5, 60, 100]):
        add_node(
            sim, node + 4, f"device_id {0x74A0}", 120 * GIB, numa_node=node, mem_info_vram_total=120 * GIB
        )
        figures = {"MemFree": free, "Active(file)": 2, "Inactive(file)": 6}
        meminfo = "".join(f"Node {node} {name}: {amount * MIB} kB\n" for name, amount in figures.items())
        sim.write_system({f"sys/devices/system/node/node{node}/meminfo": meminfo})
    assert totals_and_free(sim) == [(120, 120), (120, 13), (120, 68), (120, 108)]


def test_xgmi_goes_by_weight_and_then_by_bandwidth(sim):
    to_first = {2: (30, 400_000), 3: (15, 0), 4: (15, 50_000), 5: (15, 200_000)}
    add_node(sim, 1, "", GIB, [(node, *link) for node, link in to_first.items()])
    for node, link in to_first.items():
        add_node(sim, node, "", GIB, [(1, *link)])
    snapshot = sim.out("snapshot")
    for last in 4, 3, 2:
        request = ["pick", "-n", "2", "--only", f"0-{last}"]
        assert sim.out(*request) == sim.out(*request, "--from", "-", input=snapshot) == f"0,{last}"


def plant_capture(sim, name):
    path = ROOT.parent / f"shared/captures/rocm-k8s-device-plugin/{name}.txt"
    if not path.exists():
        pytest.skip("../shared/captures is not here")
    sim.set([])
    sim.plant(path)
    sim.write_system({"dev/kfd": ""} | {f"dev/dri/renderD{minor}": "" for minor in range(128, 192)})


def test_a_real_machine_with_two_xgmi_groups(sim):
    plant_capture(sim, "mi210-xgmi-pcie")
    assert sim.out("pick", "-n", "4", "--exclude", "1") == "4,5,6,7"
    sim.run("pick", "-n", "5", "--nvlink", code=1)


def test_a_real_machine_with_partitions(sim):
    plant_capture(sim, "mi308x-partitions")
    assert len(sim.json("snapshot")["devices"]) == 32
    for count in 2, 4:
        picked = sim.json("pick", "-n", count, "--exclude", "1-3")["picked"]
        assert len({one["uuid"][:20] for one in picked}) == 1
