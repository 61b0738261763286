"""Times whole `wayhold` processes on the sample, in turns with Python importing its two drivers.

./run python benchmarks/commands.py
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict

from scratch import scratch_settings

from wayhold.service import Settings

TURNS = 9
BATCH = 100
WEEK = "2 people, Seattle to 3 cities in Texas, 6 nights from May 3, $5,000"
MONTH = "Seattle to Austin, Dallas, Houston, Denver, Phoenix and Miami, 30 nights from May 3"
SIZES = {"7 days": WEEK, "31 days": MONTH}


def measure(settings: Settings) -> None:
    def run(*words: str, stdin: str = "") -> tuple[float, str]:
        began = time.perf_counter()
        env = os.environ | settings.to_env()
        ran = subprocess.run(
            words, env=env, input=stdin, capture_output=True, text=True, check=True
        )
        return time.perf_counter() - began, ran.stdout

    commands = {"baseline": [sys.executable, "-c", "import temporalio.client, asyncpg"]}
    for size, text in SIZES.items():
        trip = json.loads(run("wayhold", "plan", text, "--format", "json")[1])["id"]
        for words in (["plan", text], ["show", trip], ["history", trip], ["resume", trip]):
            commands[f"{words[0]}, {size}"] = ["wayhold", *words]
        commands[f"audit verify, {size}"] = ["wayhold", "audit", "verify", "--trip", trip]
    commands["plan, infeasible"] = [
        "sh",
        "-c",
        'wayhold plan "$0"; [ $? = 3 ]',
        WEEK.replace("5,0", "5"),
    ]

    lines = "".join(
        json.dumps({"query": WEEK.replace("May 3", f"May {n % 25 + 1}")}) + "\n"
        for n in range(BATCH)
    )
    batch, answers = run("wayhold", "plan", "--batch", "-", stdin=lines)
    held = sum(json.loads(line)["status"] == "held" for line in answers.splitlines())
    commands[f"list, over {BATCH} trips"] = ["wayhold", "list"]

    seconds = defaultdict(list)
    for _ in range(TURNS):
        for size, text in SIZES.items():
            trip = json.loads(run("wayhold", "plan", text, "--format", "json")[1])["id"]
            seconds[f"revise, {size}"].append(run("wayhold", "revise", trip, "add a person")[0])
            for command in ("confirm", "cancel"):
                seconds[f"{command}, {size}"].append(run("wayhold", command, trip, "--yes")[0])
        for name, words in commands.items():
            seconds[name].append(run(*words)[0])
    base = statistics.median(seconds["baseline"])
    for name, taken in seconds.items():
        median = statistics.median(taken)
        print(f"{name:<24}{median * 1e3:>7.0f} ms{median / base:>7.2f}×")
    print(f"A batch of {BATCH} 7-day trips: {held} held, {BATCH / batch:.1f} a second")


async def main() -> None:
    async with scratch_settings() as settings:
        await asyncio.to_thread(measure, settings)


if __name__ == "__main__":
    asyncio.run(main())
