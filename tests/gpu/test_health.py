"""Health, MPS and the file cache, against NVML itself and nvidia-smi. What a driver leaves open is printed."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hardware import GPUDIBS, HERE, LIBCUDA, MIB, OnHardware

# Success, not supported, no permission and no such function. Any other means that we ask wrongly.
UNDERSTOOD = {0, 3, 4, 13}


def tell(text):
    print(f"\n  {text}", end="", file=sys.stderr)


class FirstGpu(OnHardware):
    def nvml(self):
        return json.loads(self.execute(sys.executable, HERE / "nvml.py"))

    def gpu(self, *arguments):
        return self.json("snapshot", *arguments)["devices"][0]


class Health(FirstGpu):
    def test_each_call_is_understood(self):
        """The values of the first two and of the shutdown are the files in /dev that are then open."""
        answers = self.nvml()
        for call, answer in answers.items():
            tell(f"{call}: status {answer['status']} in {answer['ms']} ms, {answer['value']}")
        assert {answer["status"] for answer in answers.values()} <= UNDERSTOOD

    def test_the_signs_are_nvmls(self):
        answers, gpu = self.nvml(), self.gpu()
        causes = " ".join(warning["cause"] for warning in gpu["warnings"])
        signs = {"ecc_errors": "ECC", "retirement_pending": "retirement", "remap_pending": "remapping"}
        for field, word in signs.items():
            status, value = answers[field]["value"] or (3, 0)
            assert (word in causes) == (status == 0 and value > 0), (field, causes)

    def test_the_signs_are_nvidia_smis(self):
        (self.folder / "saved").write_text(self.execute("nvidia-smi", "-q", "-x"))
        live, saved = self.gpu(), self.gpu("--from", "saved")
        tell(f"warnings: {live['warnings']}, problems: {live['problems']}")
        assert (live["warnings"], live["problems"]) == (saved["warnings"], saved["problems"])

    def test_no_gpu_stays_open(self):
        request = [GPUDIBS, "run", "--mem", "1M", "--", "sh", "-c", "echo; exec cat"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(request, env=self.env, **pipes) as job:
            assert job.stdout.readline() == b"\n"
            assert not [
                one for one in Path(f"/proc/{job.pid}/fd").iterdir() if "nvidia" in str(one.resolve())
            ]
        left = self.nvml()["nvmlShutdown"]["value"]
        assert not [name for name in left if re.fullmatch(r"nvidia\d+", name)], left

    def test_a_watch_keeps_the_driver_open_in_its_reader_alone(self):
        def holds_a_gpu(pid):
            return any("/dev/nvidia" in str(one.resolve()) for one in Path(f"/proc/{pid}/fd").iterdir())

        request = [GPUDIBS, "status", "--watch", "--json", "--interval", "0.1"]
        with subprocess.Popen(request, env=self.env, stdout=subprocess.PIPE) as watch:
            try:
                frames = [json.loads(watch.stdout.readline())["devices"][0] for _ in range(4)]
                assert len({(one["uuid"], one["memory"]["total"]) for one in frames}) == 1
                readers = Path(f"/proc/{watch.pid}/task/{watch.pid}/children").read_text().split()
                assert not holds_a_gpu(watch.pid)
                assert frames[-1]["warnings"] or any(map(holds_a_gpu, readers))
            finally:
                watch.kill()

    def test_the_file_cache_is_that_of_the_gpus_node(self):
        node, cache = self.nvml()["nvmlDeviceGetNumaNodeId"]["value"], self.gpu()["memory"]["cache"]
        if node is None:
            assert cache is None
            self.skipTest("this GPU's memory is no NUMA node")
        text = Path(f"/sys/devices/system/node/node{node[0]}/meminfo").read_text()
        sizes = {key: int(size) * 1024 for key, size in re.findall(r"(\S+): +(\d+) kB", text)}
        files = sizes["Active(file)"] + sizes["Inactive(file)"]
        tell(f"cache {cache}, file lists {files}, FilePages {sizes['FilePages']}, tmpfs {sizes['Shmem']}")
        if Path(f"/sys/devices/system/node/node{node[0]}/cpulist").read_text().strip():
            assert cache is None
        else:
            assert cache <= files + 64 * MIB


class Mps(FirstGpu):
    def test_a_client_is_listed_once(self):
        """The daemon is private to this test, and the GPU's mode stays as it is."""
        control = shutil.which("nvidia-cuda-mps-control") or self.skipTest("MPS is not installed")
        folder = tempfile.mkdtemp(dir=self.folder)
        self.env |= {"CUDA_MPS_PIPE_DIRECTORY": folder, "CUDA_MPS_LOG_DIRECTORY": folder}
        self.env["CUDA_VISIBLE_DEVICES"] = self.gpu()["uuid"]
        subprocess.run([control, "-d"], env=self.env, check=True)
        self.addCleanup(subprocess.run, [control], input=b"quit\n", env=self.env, timeout=60)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([*LIBCUDA, str(MIB)], env=self.env, **pipes) as client:
            assert client.stdout.readline() == b"ready\n"
            answers, gpu = self.nvml(), self.gpu()
        plain, clients = (
            answers[f"nvmlDeviceGet{kind}ComputeRunningProcesses_v2"]["value"] or [] for kind in ("", "MPS")
        )
        tell(f"the client is {client.pid}; the plain list has {plain}, and that of MPS {clients}")
        listed = [process["pid"] for process in gpu["processes"] if process["type"] != "graphics"]
        assert sorted(listed) == sorted({*plain, *clients})
        if clients != [client.pid]:
            self.skipTest("the driver does not list this container's pids")
        assert gpu["mps_server"]
