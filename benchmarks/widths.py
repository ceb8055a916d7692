"""What ten times as many names, or series in a panel, cost."""

import tempfile

import numpy as np
import pandas as pd

import embias
from benchmarks.common import timed

FILLERS = np.array([a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in "bdgkx"], object)
ATTRIBUTES = ["good", "kind", "bad", "cruel"]


def cost(names, series):
    """Each name has 40 mentions, or each series has 10 in each of 10 years."""
    random, count = np.random.default_rng(0), max(80 * names, 100 * series)
    listed = np.array([first + second for first in FILLERS for second in FILLERS][: 2 * names])
    words = random.choice(FILLERS, (count, 13))
    words[:, 5], words[:, 6] = random.choice(ATTRIBUTES, count), random.choice(listed, count)
    cell = np.arange(count) % (10 * series)
    corpus = pd.DataFrame({"series": [f"s{n}" for n in cell // 10], "year": 2000 + cell % 10})
    corpus = corpus.assign(y=random.normal(size=10 * series)[cell], text=list(map(" ".join, words)))
    lists = [listed[:names].tolist(), listed[names:].tolist(), ATTRIBUTES[:2], ATTRIBUTES[2:]]
    test = {"groups": "targets"} | {
        key: {"words": each} for key, each in zip("xyab", lists, strict=True)
    }
    with tempfile.TemporaryDirectory() as workspace:
        common = {"workspace": workspace, "report": False, "jobs": 1}
        return timed(
            embias.measure, corpus, test=test, unit=["series", "year"], outcome="y", **common
        ).cpu


def main():
    cost(2, 10)  # imports
    for name, sizes in {"names": [(100, 5), (1000, 5)], "series": [(1, 100), (1, 1000)]}.items():
        few, many = (cost(*each) for each in sizes)
        print(
            f"100 {name}: {few:.1f} CPU-s. 1,000: {many:.1f} CPU-s, {many / few:.1f} times as much."
        )
