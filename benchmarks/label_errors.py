"""False findings and units' coverage, when the lean rises with an outcome and the labels do not."""

import contextlib
import io
import tempfile

import numpy as np
import pandas as pd

import embias

RUNS, PAPERS = 100, 40
TEST = {"groups": "targets", "x": "reds", "y": "blues", "a": "kind", "b": "cruel"}
FILLERS = [first + second for first in "bcdfgklmnp" for second in ("ax", "ix", "ox", "ux", "ey")]


def corpus_of(random, size=6000):
    """Papers of very different sizes. The Reds are named amid kind words more as `slant` rises."""
    paper = random.choice(PAPERS, size, p=random.dirichlet(np.full(PAPERS, 2)))
    slant, red = random.random(PAPERS)[paper], random.random(size) < 0.75
    kind = random.random(size) < np.where(red, slant, 0.5)
    words = random.choice(FILLERS, (size, 14)).astype(object)
    words[:, 6], words[:, 7] = np.where(red, "reds", "blues"), np.where(kind, "kind", "cruel")
    table = pd.DataFrame({"text": list(map(" ".join, words)), "paper": paper, "slant": slant})
    # The lean predicts a label within a paper, and says nothing of how papers differ.
    return table.assign(paper="p" + table["paper"].astype(str)), kind - np.where(red, slant, 0.5)


def main():
    random, rows = np.random.default_rng(0), []
    corpus, tone = corpus_of(random)
    with tempfile.TemporaryDirectory() as workspace, contextlib.redirect_stderr(io.StringIO()):
        for unit in ("paper", None):
            asked = {"test": TEST, "unit": unit, "outcome": "slant", "workspace": workspace}
            plain = embias.measure(corpus, report=False, jobs=1, **asked)
            row_of = plain.mentions.set_index("mention")["row"]
            for seed in range(RUNS):
                sheet = plain.sample(300, seed)
                sheet["label"] = tone[row_of[sheet["mention"]]] + random.normal(0, 0.4, 300)
                result = embias.measure(corpus, labels=sheet, report=False, jobs=1, **asked)
                units = result.units.dropna(subset="corrected")
                covered = units["corrected_low"] * units["corrected_high"] < 0
                found = result.verdicts["verdict"][0] == "survives"
                rows.append((unit or "none", found, covered.mean(), plain.verdicts["verdict"][0]))
    table = pd.DataFrame(rows, columns=["unit", "false findings", "units covered", "the lean"])
    print(table.groupby(["unit", "the lean"]).mean().round(3))
