"""Preparing the Senate corpus, and ten times as much, on two cores.

If EMBIAS_BENCHMARK_RELEASE names another checkout, the two are compared on one core instead.
"""

import os
import sys
import tempfile
from functools import partial

import pandas as pd

from benchmarks.common import ROOT, WORK, alternate, timed_command
from benchmarks.senate import senate_file

_PREPARE = """
import sys
try:
    from embias.study.preparing import prepare_corpus
except ImportError:  # where the release has it
    from embias.corpus import prepare_corpus
from embias.runner.interface import make_study
values = {"corpus": sys.argv[1], "unit": "state", "jobs": sys.argv[3]}
prepare_corpus(make_study("a", sys.argv[2], values))
"""


def with_checkout(checkout, corpus=None, jobs=1):
    with tempfile.TemporaryDirectory(dir=WORK) as workspace:
        command = [
            sys.executable,
            "-P",
            "-c",
            _PREPARE,
            corpus or senate_file(),
            workspace,
            str(jobs),
        ]
        return timed_command(*command, PYTHONPATH=str(checkout))


def main():
    WORK.mkdir(exist_ok=True)
    if release := os.environ.get("EMBIAS_BENCHMARK_RELEASE"):
        checkouts = {"release": release, "this checkout": ROOT}
        alternate(
            {name: partial(with_checkout, path) for name, path in checkouts.items()}, rounds=3
        )
        return
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        releases = pd.read_parquet(senate_file())
        for copy in range(10):  # a word of its own, so that no text is another's duplicate
            marked = releases.assign(text=releases.text + f" copy{copy}")
            marked.to_parquet(f"{folder}/{copy}.parquet", row_group_size=10_000)
        del releases, marked

        def prepare(files):
            return with_checkout(ROOT, f"{folder}/{files}.parquet", jobs=2)

        alternate({"once": lambda: prepare("0"), "ten times": lambda: prepare("*")}, rounds=2)
