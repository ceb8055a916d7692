"""Does the swap null hold for pronouns and kin terms, with and without roles?

Every gendered word in Senate press releases is given a gender at random, keeping its grammatical
role. The text then has no association with gender, so a sound null leaves a level of zero.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.common import shared_data
from embias import load_test
from embias.methods.swapping import ENGLISH_ROLES
from embias.runner.interface import make_study
from embias.study.run import freeze
from embias.weat import scores_of

CORPORA, UNITS, TOKENS = 24, 24, 50_000
MALE = ["he", "him", "his", "man", "men", "male", "boy", "brother", "son", "father", "uncle"]
FEMALE = [
    "she",
    "her",
    "her",
    "woman",
    "women",
    "female",
    "girl",
    "sister",
    "daughter",
    "mother",
    "aunt",
]
PAIRS = [*zip(MALE, FEMALE, strict=True), ("grandfather", "grandmother")]
PAIR_OF = {word: pair for pair in PAIRS for word in pair} | {"hers": ("his", "hers")}


def deal_genders(texts: pd.Series, seed: int) -> pd.DataFrame:
    """Units of random documents, whose female share of gendered words runs from 5% to 50%."""
    random = np.random.default_rng(seed)
    pool, rows = iter(texts.sample(frac=1, random_state=seed)), []
    for unit, share in enumerate(np.linspace(0.05, 0.5, UNITS)):
        tokens = 0
        while tokens < 1.1 * TOKENS:
            words = next(pool).lower().split()
            dealt = [PAIR_OF[w][int(random.random() < share)] if w in PAIR_OF else w for w in words]
            rows.append((unit, " ".join(dealt)))
            tokens += len(words)
    return pd.DataFrame(rows, columns=["unit", "text"])


def levels(corpus: pd.DataFrame, seed: int) -> list[tuple[str, float, float, float]]:
    test = load_test("gender-career")
    nulls = {
        "within roles": test,
        "him, his, her and hers as one role": test.model_copy(
            update={"roles": (*ENGLISH_ROLES, ("him", "his", "her", "hers"))}
        ),
        "all words alike": test.model_copy(update={"roles": (test.x.words + test.y.words,)}),
    }
    values = {"corpus": corpus, "seed": seed, "sample_size": TOKENS}
    values |= {"engine": "fast", "repeats": 2, "keep_vectors": "needed", "jobs": 1}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, chosen in nulls.items():
            units = scores_of(
                freeze(make_study("dealt", Path(folder), values | {"test": chosen}))
            ).units
            with_share = units["corrected_score"].corr(units["group_share"])
            rows.append((name, units["score"].mean(), units["corrected_score"].mean(), with_share))
    return rows


def main() -> None:
    path = shared_data() / "corpora" / "senate_press_releases.parquet"
    texts = pd.read_parquet(path, columns=["text"])["text"]
    trials = Parallel(n_jobs=-1)(
        delayed(levels)(deal_genders(texts, seed), seed) for seed in range(CORPORA)
    )
    rows = [row for trial in trials for row in trial]
    table = pd.DataFrame(rows, columns=["null", "score", "corrected level", "r with share"])
    print(table.groupby("null").agg(["mean", "sem"]).round(4).to_string())
