"""The Senate press releases, as the benchmarks use them."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import WORK, shared_data, timed_command
from embias.audit.similarity import cosines_and_ratings, covered_pairs
from embias.core.settings.combined import make_settings
from embias.estimators.models.pieces import recipe_of
from embias.inputs.lexicons import rated_pairs
from embias.trainers.base import Passages


def senate_file():
    return shared_data("corpora/senate_press_releases.parquet")


def releases():
    """Every release, shuffled."""
    return pd.read_parquet(senate_file(), columns=["state", "text"]).sample(frac=1, random_state=0)


def passages_of(texts, tokens=sys.maxsize, length=50):
    """The first `tokens` lower-case words of `texts`, in shuffled passages."""
    passages = []
    for text in texts:
        words = list(map(sys.intern, text.lower().split()[:tokens]))
        passages += [words[start : start + length] for start in range(0, len(words), length)]
        if not (tokens := tokens - len(words)):
            break
    return [passages[place] for place in np.random.default_rng(0).permutation(len(passages))]


def vocabulary(passages):
    """The words that occur ten times, commonest first, and their counts."""
    counts = pd.Series(
        [word for passage in passages for word in passage], dtype=object
    ).value_counts()
    return counts.index[counts >= 10].tolist(), counts[counts >= 10].to_numpy()


def numbered(passages, words):
    index = {word: number for number, word in enumerate(words)}
    return Passages.from_lists([index[w] for w in passage if w in index] for passage in passages)


def recipe(**settings):
    """The product's default recipe, with these changes."""
    return recipe_of(make_settings(settings))


def wordsim(vectors):
    """The cosines of the WordSim-353 pairs that `vectors` has, and their ratings."""
    return cosines_and_ratings(covered_pairs(rated_pairs("wordsim353"), vectors), vectors)


_STAGE = """
import json, pathlib, sys
import embias.{module}
from embias.core.workspace import Study
from embias.study.run import freeze
from embias.core.settings.combined import make_settings
study = Study("benchmark", make_settings(json.loads(sys.argv[1])), pathlib.Path(sys.argv[2]))
embias.{module}.{function}(freeze(study))
"""


def timed_stage(stage, **settings):
    """The cost of a study up to `stage`, in a fresh process and an empty workspace."""
    module, function = stage.split(".")
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as workspace:
        code, values = (
            _STAGE.format(module=module, function=function),
            json.dumps(settings, default=str),
        )
        cost = timed_command(sys.executable, "-c", code, values, workspace)
        disk = sum(file.stat().st_size for file in Path(workspace).rglob("*"))
    print(f"  {stage}: {cost.wall:.1f} s, {disk / 1e6:,.0f} MB of disk", flush=True)
    return cost
