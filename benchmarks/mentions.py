"""`measure` on the Senate corpus, on one core, against the paper's method and on ten times the text."""

import json
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.common import WORK, shared_data, timed_command
from benchmarks.senate import senate_file

_ASK = """
import json, sys, time, embias
for settings in json.loads(sys.argv[1]):
    start = time.process_time()
    result = embias.run_study(**settings, report=False, jobs=1)
    print(f"  {time.process_time() - start:.1f} CPU-s in this process:", *result.verdicts["verdict"])
"""


def ask(name, workspace, *questions):
    """The cost of a fresh process that asks these questions in turn."""
    base = {
        "corpus": senate_file(),
        "unit": "senator",
        "test": shared_data("wordlists/party-praise.toml"),
        "outcomes": shared_data("outcomes/us_senators.csv"),
        "outcome": "nominate_dim1",
        "estimator": "mentions",
        "workspace": workspace,
    }
    values = json.dumps([base | each for each in questions], default=str)
    cost = timed_command(sys.executable, "-c", _ASK, values)
    disk = sum(file.stat().st_size for file in Path(workspace).rglob("*")) / 1e6
    print(
        f"{name}: CPU {cost.cpu:.1f} s, peak {cost.megabytes:,.0f} MB, disk {disk:,.0f} MB",
        flush=True,
    )


def tenfold(folder):
    """Ten rotations of each text's words, which no check takes for copies of a document."""
    texts = pd.read_parquet(senate_file(), columns=["senator", "text"])
    for copy in range(10):
        turned = [
            f"{text[len(text) * copy // 10 :]} {text[: len(text) * copy // 10]}"
            for text in texts["text"]
        ]
        texts.assign(text=turned).to_parquet(Path(folder, f"{copy}.parquet"))
    return f"{folder}/*.parquet"


def main():
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        ask("first question", f"{scratch}/one", {})
        ask("a further one, in a new process", f"{scratch}/one", {"outcome": "party"})
        ask("two more, in one process", f"{scratch}/one", {"seed": 1}, {"outcome": "caucus"})
        ask("ten times the text", f"{scratch}/ten", {"corpus": tenfold(scratch)})
        ask(
            "the paper's method",
            f"{scratch}/models",
            {"estimator": "models", "engine": "fast", "methods": []},
        )
