"""False findings on real text, with senators dealt to parties at random, and with users' own vectors."""

import tempfile

import numpy as np
import pandas as pd
from gensim.models import Word2Vec

import embias
from benchmarks.common import shared_data
from benchmarks.senate import senate_file

EACH = 100  # deals in one call. Their p-values are counted before Holm's correction.


def dealt(releases, deals, random, **settings):
    codes, names = pd.factorize(releases["senator"])
    test, found = shared_data("wordlists/party-praise.toml"), []
    for _ in range(deals // EACH):
        sides = {f"deal {n}": random.choice(["A", "B"], len(names))[codes] for n in range(EACH)}
        with tempfile.TemporaryDirectory() as workspace:
            corpus = pd.concat([releases, pd.DataFrame(sides, releases.index)], axis=1)
            common = {"test": test, "workspace": workspace, "report": False, "jobs": 1}
            found += (
                embias.measure(corpus, outcome=list(sides), **common, **settings)
                .verdicts["p"]
                .tolist()
            )
    counts = {level: int((np.array(found) < level).sum()) for level in (0.05, 0.01, 0.001)}
    print(f"{len(found)} deals with {settings}: p is below {counts}", flush=True)


def own_vectors(releases, corpora, random):
    """Vectors are trained on some releases, and given with those, and then with as many others."""
    refused = {"the same text": 0, "other text": 0}
    for _ in range(corpora):
        texts = releases["text"].sample(100, random_state=random).str.lower()
        vectors = Word2Vec(texts[:50].str.split(), vector_size=20, epochs=1, workers=1).wv
        for name, rows in zip(refused, (texts[:50], texts[50:]), strict=True):
            test = {"groups": "targets", "x": {"words": ["senator"]}, "a": {"words": ["support"]}}
            with tempfile.TemporaryDirectory() as workspace:
                try:
                    embias.measure(
                        rows.to_frame(),
                        test=test,
                        reference=vectors,
                        workspace=workspace,
                        report=False,
                        jobs=1,
                    )
                except embias.InputError as error:
                    refused[name] += "this very text" in str(error)
    print(f"Of {corpora} sets of vectors, refused with {refused}")


def main():
    releases, random = (
        pd.read_parquet(senate_file()).astype({"date": str}),
        np.random.default_rng(2),
    )
    releases = releases[releases["text"].str.contains(r"(?i)\b(?:republicans?|democrats?|gop)\b")]
    dealt(releases, 1000, random)
    dealt(releases, 1000, random, author="senator", unit="date", period="month")
    own_vectors(releases, 200, random)
