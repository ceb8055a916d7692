"""A first question on 35 million words with punctuation, beside quanteda's first steps towards it.

quanteda only tokenises, counts pairs and finds the mentions. `Rscript` must be on the PATH, as from
`micromamba create -n quanteda -c conda-forge r-quanteda`.
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import embias
from benchmarks.common import PEERS, WORK, alternate, shared_data, timed_command
from benchmarks.jobs import first_question
from benchmarks.punctuated import punctuated_file


def main():
    if not shutil.which("Rscript"):
        sys.exit(__doc__)
    test = embias.load_test(shared_data("wordlists/party-praise.toml"))
    texts = pd.read_parquet(punctuated_file(), columns=["text"])["text"]
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        lines = Path(folder, "texts.txt")
        lines.write_text("\n".join(texts.str.replace(r"\s+", " ", regex=True)), encoding="utf-8")
        command = ["Rscript", PEERS / "quanteda.R", lines, *test.x.words, *test.y.words]
        alternate({"embias": first_question, "quanteda": partial(timed_command, *command)}, 1)
