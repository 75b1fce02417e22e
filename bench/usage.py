"""Summing a busy lab's year."""

import json
import random
import time

from measure import duration, heading, show
from simulator import Simulator
from usage_lines import HOUR, usage_line


def run(sim: Simulator) -> None:
    heading("Usage")
    claims, users = 1_000_000, 20
    folder = sim.folder / "usage"
    folder.mkdir()
    sim.write_system({"etc/gpudibs.json": json.dumps({"usage_log": str(folder)})})
    chance = random.Random(1)
    for user in range(users):
        lines = (
            usage_line(
                f"user{user}",
                1_767_225_600_000 + chance.randrange(8760 * HOUR),
                chance.randrange(HOUR // 8),
                f"{chance.randrange(8):08x}:1000",
            )
            for _ in range(claims // users)
        )
        (folder / f"{user}.usage").write_text("".join(lines))
    start = time.perf_counter()
    counted = sum(one["claims"] for one in sim.json("usage")["users"])
    show(f"{counted:,} claims", duration(time.perf_counter() - start))
