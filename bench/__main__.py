"""Runs the benchmarks that are named, or all of them. docs/performance.md has the figures."""

import subprocess
import sys
import tempfile

import checks
import executor
import picks
import sweep_jobs
import usage
from simulator import BUILD, Simulator

import claims
import packages

PARTS = {
    "picks": picks.run,
    "claims": claims.run,
    "watching": claims.run_watching,
    "queue": lambda sim: subprocess.run([BUILD / "bin/bench_queue"], check=True),
    "sweeps": sweep_jobs.run,
    "executor": executor.run,
    "usage": usage.run,
    "check": checks.run,
    "packages": packages.run,
}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"no benchmark is called {unknown.pop()}: choose from {', '.join(PARTS)}")
for name in sys.argv[1:] or PARTS:
    # The claims folder is in memory, as it is by default. A job that was killed may still be logging its end.
    with (
        tempfile.TemporaryDirectory(dir="/dev/shm") as claims_folder,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        sim = Simulator(folder, claims=claims_folder + "/claims")
        try:
            PARTS[name](sim)
        finally:
            sim.stop_all()
