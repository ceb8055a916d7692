"""What the benchmarks share: their data, their clocks and WEFE's environment."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "benchmarks" / ".work"
PEERS = ROOT / "benchmarks" / "peers"


def shared_data(name=""):
    """A file of the benchmark data, which docs/performance.md describes."""
    path = Path(os.environ.get("EMBIAS_BENCHMARK_DATA", ROOT.parent / "shared" / "data"), name)
    if not path.exists():
        sys.exit(f"{path} is missing. See 'Data' in docs/performance.md.")
    return path


def wefe_python():
    """The Python of an environment that holds WEFE, which needs an older numpy than ours."""
    python = WORK / "wefe" / "bin" / "python"
    if not list((WORK / "wefe").glob("lib/*/site-packages/wefe")):
        subprocess.run([sys.executable, "-m", "venv", WORK / "wefe"], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "wefe==1.0.1"], check=True)
    return python


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float = 0


def timed(function, *arguments, **options):
    """The cost of a call in this process."""
    wall, cpu = time.perf_counter(), time.process_time()
    function(*arguments, **options)
    return Cost(time.perf_counter() - wall, time.process_time() - cpu)


def highest_memory(process):
    """The most that one process has held so far, in bytes, by Linux's own record. Elsewhere 0."""
    with suppress(OSError):
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return 1024 * int(line.split()[1])
    return 0


def timed_command(*command, **environment):
    """The cost of a command. Memory is the peak of the sum over all its processes."""
    wall, before, peak = time.perf_counter(), os.times(), 0
    with psutil.Popen(list(map(str, command)), cwd=ROOT, env=os.environ | environment) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            peak = max(peak, highest_memory(process))  # samples can miss a short peak
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{command} failed")
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Cost(time.perf_counter() - wall, cpu, peak / 1e6)


def spread(values, form=".3g"):
    """The median, then the range."""
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def alternate(contenders, rounds):
    """Run each in turn, `rounds` times. Print its costs, and their ratios to the first's."""
    costs = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            costs[name].append(run())
    ours = next(iter(costs.values()))
    for name, own in costs.items():
        wall, cpu, memory = zip(*own, strict=True)
        peak = f", peak {max(memory):,.0f} MB" if max(memory) else ""
        print(f"{name}: wall {spread(wall)} s, CPU {spread(cpu)} s{peak}")
        if own is not ours:
            ratios = [(a.wall / b.wall, a.cpu / b.cpu) for a, b in zip(own, ours, strict=True)]
            wall, cpu = (spread(column, ",.1f") for column in zip(*ratios, strict=True))
            print(f"  ratio: wall {wall}, CPU {cpu}", flush=True)
    return costs
