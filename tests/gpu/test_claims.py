"""Claims against real allocations. They take a quarter of the emptiest GPU's free memory."""

import subprocess

from hardware import GPUDIBS, LIBCUDA, MIB, OnHardware


class Claims(OnHardware):
    def setUp(self):
        super().setUp()
        gpu = max(self.visible(), key=lambda one: one["memory"]["free"])
        self.only = ["--only", gpu["uuid"]]
        self.uuid = gpu["uuid"]
        self.eighth = gpu["memory"]["free"] // 8 // MIB

    def start(self, *command, env=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        job = subprocess.Popen(
            [*command, *LIBCUDA, str(2 * self.eighth * MIB)], env=self.env | (env or {}), text=True, **pipes
        )
        self.addCleanup(job.communicate)
        self.addCleanup(job.kill)
        assert job.stdout.readline() == "ready\n"
        return job

    def allocate(self, job):
        print(file=job.stdin, flush=True)
        assert job.stdout.readline() == "0\n"

    def fits(self, eighths):
        return bool(
            self.json("pick", *self.only, "--mem", f"{int(eighths * self.eighth)}M", code=None)["picked"]
        )

    def test_a_promise_counts_before_it_is_allocated_and_never_goes_missing(self):
        job = self.start(GPUDIBS, "run", *self.only, "--mem", f"{3 * self.eighth}M", "--")
        assert (self.fits(4), self.fits(5.5)) == (True, False)
        self.allocate(job)
        assert not self.fits(5.5)
        if not any(job.pid == process["pid"] for gpu in self.visible() for process in gpu["processes"]):
            self.skipTest(
                "the driver does not list this container's pids, so the promise counts twice for a while"
            )
        assert self.fits(4)

    def test_a_killed_jobs_memory_goes_to_the_next(self):
        request = [GPUDIBS, "run", *self.only, "--mem", f"{7 * self.eighth}M", "--timeout", "30", "--"]
        job = self.start(*request)
        self.allocate(job)
        assert not self.fits(2)
        job.kill()
        self.allocate(self.start(*request))

    def test_an_outsider_makes_a_gpu_busy(self):
        outsider = self.start(env={"CUDA_VISIBLE_DEVICES": self.uuid})
        self.allocate(outsider)
        self.execute(GPUDIBS, "run", *self.only, "--tolerate", "100M", "--no-wait", "--", "true", code=124)
        assert not self.fits(7)
