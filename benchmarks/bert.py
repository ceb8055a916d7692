"""An audit of bert-base-cased from an empty cache, once the model itself is downloaded."""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import WORK, timed_command

MODEL = "hf:google-bert/bert-base-cased"


def main():
    command = Path(sys.executable).with_name("embias"), "audit", MODEL, "--name", "bert"
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as cache:
        threads = {"OMP_NUM_THREADS": "2", "CUDA_VISIBLE_DEVICES": ""}
        cost = timed_command(*command, "--workspace", cache, EMBIAS_CACHE=cache, **threads)
        page = Path(cache, "reports/bert/index.html").replace(WORK / "bert.html")
    print(f"wall {cost.wall:.0f} s, CPU {cost.cpu:.0f} s, peak {cost.megabytes:,.0f} MB: {page}")
