"""Readings against nvidia-smi, and ordinals and masks against libcuda."""

import os
import statistics
import sys
import time

from hardware import GPUDIBS, LIBCUDA, MIB, OnHardware


class Readings(OnHardware):
    def smi(self, field):
        lines = self.execute(
            "nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader,nounits"
        ).splitlines()
        return [None if line.startswith("[") else line for line in lines]

    def test_identities(self):
        devices = self.json("snapshot")["devices"]
        for key, field in {
            "index": "index",
            "uuid": "uuid",
            "name": "name",
            "pci_bus_id": "pci.bus_id",
            "compute_capability": "compute_cap",
        }.items():
            ours = [str(one[key]) for one in devices if one["vendor"] == "nvidia"]
            assert ours == self.smi(field), (key, ours, self.smi(field))

    def test_figures(self):
        memory = [
            (f"memory.{key}", lambda gpu, key=key: gpu["memory"][key] / MIB, 2)
            for key in ("total", "free", "used", "reserved")
        ]
        sensors = [
            ("utilization.gpu", lambda gpu: gpu["utilization"], 10),
            ("power.draw", lambda gpu: gpu["power"], 15),
            ("enforced.power.limit", lambda gpu: gpu["power_limit"], 1),
            ("temperature.gpu", lambda gpu: gpu["temperature"], 2),
        ]
        for field, read, drift in memory + sensors:
            before, devices, after = self.smi(field), self.json("snapshot")["devices"], self.smi(field)
            for gpu, *theirs in zip(devices, before, after, strict=False):
                if None not in theirs:
                    with self.subTest(field=field, gpu=gpu["index"]):
                        low, high = sorted(map(float, theirs))
                        assert low - drift <= read(gpu) <= high + drift, (read(gpu), theirs)

    def test_nvidia_smis_own_output_gives_the_same_machine(self):
        live = [
            one["memory"]["total"] // MIB
            for one in self.json("snapshot")["devices"]
            if one["vendor"] == "nvidia"
        ]
        for flags in ([], ["-q", "-x"], ["--query-gpu=index,memory.total", "--format=csv"]):
            (self.folder / "saved").write_text(self.execute("nvidia-smi", *flags) + "\n")
            saved = [
                one["memory"]["total"] // MIB for one in self.json("snapshot", "--from", "saved")["devices"]
            ]
            assert all(abs(a - b) <= 1 for a, b in zip(saved, live, strict=True)), (flags, saved, live)

    def test_a_pick_beside_nvidia_smi(self):
        """The times are printed, not judged."""
        for command in ([GPUDIBS, "pick"], ["nvidia-smi", "--query-gpu=memory.free", "--format=csv"]):
            samples = []
            for _ in range(15):
                start = time.perf_counter()
                assert self.execute(*command)
                samples.append(time.perf_counter() - start)
            print(
                f"\n  {os.path.basename(command[0])}: {statistics.median(samples) * 1000:.1f} ms",
                file=sys.stderr,
            )


class Masks(OnHardware):
    def agree(self, **env):
        ours = [one["uuid"][len("GPU-") :] for one in self.visible(env=env)]
        theirs = self.execute(*LIBCUDA, env=env).split()
        assert ours == theirs, (ours, theirs)

    def test_ordinals(self):
        for order in ("FASTEST_FIRST", "PCI_BUS_ID"):
            self.agree(CUDA_DEVICE_ORDER=order)

    def test_the_grammar(self):
        """It only lists devices, so it may look past the caller's own mask."""
        first, last = (self.visible()[at]["uuid"] for at in (0, -1))
        numbers = [
            "",
            "0",
            "1,0",
            "-1",
            "0,-1,1",
            "0,99,1",
            "0,0",
            "0,1,0",
            "0, 1",
            " 0",
            "0gpu",
            "0-1",
            "+0",
            "-0",
            "0,",
            "0,,1",
            ",0",
            "00",
            "010",
            "0x1",
            "all",
        ]
        uuids = [
            first,
            first[:12],
            first[:4],
            f"{last},{first}",
            f"{first}, {last}",
            f"{first},0",
            f"0,{last}",
            first.lower(),
            first.upper(),
            first[4:],
        ]
        for mask in numbers + uuids:
            with self.subTest(mask=mask):
                self.agree(CUDA_VISIBLE_DEVICES=mask)

    def test_a_job_gets_the_gpu_that_was_claimed(self):
        for gpu in self.visible():
            shown = self.execute(
                GPUDIBS, "run", "--mem", "1M", "--no-wait", "--only", gpu["uuid"], "--", *LIBCUDA
            )
            assert shown == gpu["uuid"][len("GPU-") :], (shown, gpu["uuid"])
