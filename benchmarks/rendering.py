"""What a report adds to a small run: `embias measure` on the example texts, with one and without.

Set EMBIAS_BENCHMARK_RELEASE to another checkout of embias to time that beside this one.
"""

import os
import sys
from pathlib import Path

from benchmarks.common import ROOT, WORK, spread, timed_command

ROUNDS = 7


def measure(checkout, *options):
    program = "from embias.runner.cli import main; main()"
    examples = ROOT / "data/examples"
    question = [examples / "texts.csv", "--test", examples / "test.toml", "--unit", "district"]
    command = ["measure", *question, "--workspace", WORK / f"rendering-{checkout.name}", *options]
    # -P, or the working directory's embias would stand before the one on PYTHONPATH.
    return timed_command(sys.executable, "-P", "-c", program, *command, PYTHONPATH=str(checkout))


def main():
    checkouts = {"this": ROOT}
    if os.environ.get("EMBIAS_BENCHMARK_RELEASE"):
        checkouts["the release"] = Path(os.environ["EMBIAS_BENCHMARK_RELEASE"])
    added = {name: {"wall": [], "CPU": []} for name in checkouts}
    for checkout in checkouts.values():
        measure(checkout)  # fills the cache
    for _ in range(ROUNDS):
        for name, checkout in checkouts.items():
            with_report = measure(checkout)
            without = measure(checkout, "--no-report")
            added[name]["wall"].append(with_report.wall - without.wall)
            added[name]["CPU"].append(with_report.cpu - without.cpu)
    for name, clocks in added.items():
        for clock, seconds in clocks.items():
            ratios = [
                theirs / ours for theirs, ours in zip(seconds, added["this"][clock], strict=True)
            ]
            print(
                f"{name}: a report adds {spread(seconds)} s of {clock} time, ratio {spread(ratios)}"
            )
