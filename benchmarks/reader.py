"""The reader's speed in 16 bits and in 32, on one core, and how far its labels move.

EMBIAS_BENCHMARK_READER names another model than the default, as hf:NAME.
"""

import os
from functools import partial

import numpy as np
import torch

import embias
from benchmarks.common import WORK, alternate, timed
from embias.core.settings.labels import DEFAULT_READER
from embias.estimators.labels.reader import TONE, EntailmentReader

PASSAGES = 32


def main():
    torch.set_num_threads(1)
    source = os.environ.get("EMBIAS_BENCHMARK_READER", DEFAULT_READER)
    sheet = embias.measure("example:sotu", workspace=WORK / "reader", report=False).sample(PASSAGES)
    readers = {name: EntailmentReader(source, TONE) for name in ("as chosen", "32 bits")}
    readers["32 bits"].model.model = type(readers["32 bits"].model.model).from_pretrained(
        source.removeprefix("hf:"), dtype=torch.float32
    )
    passages = [readers["32 bits"].passage(*text.split("[[X]]")) for text in sheet["passage"]]
    print(f"{source}, {PASSAGES} passages. Chosen: {readers['as chosen'].model.model.dtype}")
    labels = {}

    def read(name):
        labels[name] = readers[name].as_labels(readers[name].read(passages))

    alternate({name: partial(timed, read, name) for name in readers}, rounds=2)
    short, full = labels.values()
    print(
        f"Labels move by {np.abs(short - full).max():.3f} at most; r = {np.corrcoef(short, full)[0, 1]:.5f}"
    )
