"""The first read of a large GloVe text file, against gensim's loader."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import WORK, alternate, timed_command

ROWS, SIZE = 100_000, 300
OURS = "import sys; from embias.inputs.vectors import load_vectors; load_vectors(sys.argv[1])"
GENSIM = (
    "import sys; from gensim.models import KeyedVectors; "
    "KeyedVectors.load_word2vec_format(sys.argv[1], no_header=True)"
)


def main():
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        # Random numbers, printed to five significant digits as GloVe's are.
        numbers = np.random.default_rng(0).normal(0, 0.4, (5000, SIZE))
        rows = [" ".join(f"{number:.5g}" for number in row) for row in numbers]
        with (file := Path(folder, "glove.txt")).open("w") as stream:
            stream.writelines(f"word{row} {rows[row % len(rows)]}\n" for row in range(ROWS))
        print(f"{ROWS:,} rows of {SIZE}, {file.stat().st_size / 1e6:,.0f} MB; imports are included")

        def ours(cache):
            return timed_command(sys.executable, "-c", OURS, file, EMBIAS_CACHE=cache)

        def first_read():
            with tempfile.TemporaryDirectory(dir=folder) as cache:
                return ours(cache)

        gensim = sys.executable, "-c", GENSIM, file
        alternate({"embias": first_read, "gensim": lambda: timed_command(*gensim)}, rounds=2)
        print(f"embias, later reads: {[ours(folder) for _ in range(2)][1].wall:.2f} s")
