"""One repeat of 214 units of 50,000 short texts: a tenth of van Loon et al.'s sample."""

import tempfile

import numpy as np
import pandas as pd

from benchmarks.common import WORK
from benchmarks.senate import releases, timed_stage

UNITS, TEXTS, WORDS = 214, 50_000, 13


def main():
    texts = [
        " ".join(words[start : start + WORDS])
        for words in map(str.split, releases().text)
        for start in range(0, len(words) - WORDS, WORDS)
    ]
    texts, random = pd.Series(texts), np.random.default_rng(0)
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        # The corpus is too small to give each unit texts of its own, so units overlap.
        for unit in range(UNITS):
            drawn = texts.iloc[random.choice(len(texts), TEXTS, replace=False)]
            pd.DataFrame({"unit": f"unit {unit}", "text": drawn}).to_parquet(
                f"{folder}/{unit}.parquet", index=False
            )
        del texts
        settings = {
            "corpus": f"{folder}/*.parquet",
            "preset": "van-loon",
            "jobs": 2,
            "estimator": "models",
        }
        smaller = {"sample_size": TEXTS, "repeats": 1, "engine": "fast", "keep_vectors": "needed"}
        for stage in ("corpus.corpus_of", "weat.scores_of"):
            cost = timed_stage(stage, **settings, **smaller)
            print(
                f"to {stage}: wall {cost.wall:.0f} s, CPU {cost.cpu:.0f} s, peak {cost.megabytes:,.0f} MB"
            )
