"""Preparing the Senate corpus, and ten times as much, on two cores."""

import tempfile

import pandas as pd

from benchmarks.common import WORK, alternate
from benchmarks.senate import senate_file, timed_stage


def main():
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        releases = pd.read_parquet(senate_file())
        for copy in range(10):  # a word of its own, so that no text is another's duplicate
            marked = releases.assign(text=releases.text + f" copy{copy}")
            marked.to_parquet(f"{folder}/{copy}.parquet", row_group_size=10_000)
        del releases, marked

        def prepare(files):
            return timed_stage(
                "corpus.prepare_corpus", corpus=f"{folder}/{files}.parquet", unit="state", jobs=2
            )

        alternate({"once": lambda: prepare("0"), "ten times": lambda: prepare("*")}, rounds=2)
