"""Reading a corpus: 35 million words with punctuation, ten times as many, and one long document.

If EMBIAS_BENCHMARK_RELEASE names another checkout, the two take turns on the same input instead.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.common import ROOT, WORK, alternate, timed_command
from benchmarks.punctuated import punctuated_file
from benchmarks.senate import senate_file

LONG_DOCUMENT = 45_000_000  # characters

# Each program gets a corpus and a workspace.
_PREPARE = """
import sys
from embias.runner.interface import make_study
from embias.study.preparing import prepare_corpus
prepare_corpus(make_study("a", sys.argv[2], {"corpus": sys.argv[1], "unit": "state", "jobs": 1}))
"""
_MEASURE = """
import sys, embias
embias.measure(sys.argv[1], test="gender-career", workspace=sys.argv[2], report=False, jobs=1)
"""


def cost(program, corpus, checkout=ROOT):
    """What a program costs in a new process and an empty workspace, with its imports."""
    with tempfile.TemporaryDirectory(dir=WORK) as workspace:
        command = [sys.executable, "-P", "-c", program, corpus, workspace]
        return timed_command(*command, PYTHONPATH=str(checkout))


def write_long_document(folder):
    texts = pd.read_parquet(punctuated_file(), columns=["text"])["text"]
    Path(folder, "long.txt").write_text("\n\n".join(texts)[:LONG_DOCUMENT], encoding="utf-8")


def write_ten_copies(folder):
    releases = pd.read_parquet(punctuated_file())
    for copy in range(10):  # a word of its own, so that no text is another's duplicate
        marked = releases.assign(text=releases["text"] + f" copy{copy}")
        marked.to_parquet(Path(folder, f"{copy}.parquet"), row_group_size=10_000)


def against_release(release):
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        write_long_document(folder)
        work = {
            "Reading text with punctuation": (_PREPARE, punctuated_file()),
            "Reading the Senate corpus": (_PREPARE, senate_file()),
            "Measuring one long document": (_MEASURE, folder),
        }
        for title, (program, corpus) in work.items():
            print(title)
            checkouts = {"this checkout": ROOT, "release": release}
            runs = {name: partial(cost, program, corpus, path) for name, path in checkouts.items()}
            alternate(runs, rounds=3)


def at_scale():
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        write_ten_copies(folder)
        sizes = {"once": "0", "ten times": "*"}
        runs = {
            name: partial(cost, _PREPARE, f"{folder}/{files}.parquet")
            for name, files in sizes.items()
        }
        alternate(runs, rounds=2)


def main():
    WORK.mkdir(exist_ok=True)
    release = os.environ.get("EMBIAS_BENCHMARK_RELEASE")
    if release:
        against_release(release)
    else:
        at_scale()
