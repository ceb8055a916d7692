"""Do the two engines differ from each other more than two seeds of gensim do?"""

from itertools import combinations, product

import numpy as np

from benchmarks.common import spread
from benchmarks.senate import numbered, passages_of, recipe, releases, vocabulary, wordsim
from embias.inputs.matching import match_test
from embias.inputs.wordlists import load_test
from embias.methods.association import mean_difference
from embias.methods.vectors import Vectors
from embias.trainers.table import train

EACH = 20_000
SEEDS = {"gensim": range(8), "fast": range(8, 16)}


def main():
    states = [passages_of(rows.text, 2 * EACH) for _, rows in releases().groupby("state")]
    pooled = [passage for state in states for passage in state[::2]]
    pooled = [pooled[place] for place in np.random.default_rng(0).permutation(len(pooled))]
    words, counts = vocabulary(pooled)
    baseline, units = numbered(pooled, words), [numbered(state[1::2], words) for state in states]
    match = match_test(load_test("gender-career"), set(words))

    def run(engine, seed):
        chosen = recipe(engine=engine)
        start = train(baseline, words, counts, chosen, seed)
        cosines, ratings = wordsim(Vectors(words, start["vectors"]))
        continued = (
            train(unit, words, counts, chosen, 100 * seed + n, start)
            for n, unit in enumerate(units)
        )
        scores = [
            mean_difference(match.lists(Vectors(words, unit["vectors"]))) for unit in continued
        ]
        return np.corrcoef(cosines, ratings)[0, 1], cosines, np.array(scores)

    runs = {engine: [run(engine, seed) for seed in seeds] for engine, seeds in SEEDS.items()}
    print(f"{len(units)} states of about {EACH:,} tokens, and as many again each in the baseline")
    for engine, results in runs.items():
        similarity, _, scores = zip(*results, strict=True)
        print(
            f"{engine}: WordSim-353 r {spread(similarity)}, mean score {spread(np.mean(scores, 1))},",
            end=" ",
        )
        print(f"SD between states {spread(np.std(scores, 1, ddof=1))}")
    pairs = {f"{engine}, {engine}": list(combinations(runs[engine], 2)) for engine in runs}
    pairs["gensim, fast"] = list(product(*runs.values()))
    for name, both in pairs.items():
        cosines, scores = (
            np.array([one[part] - other[part] for one, other in both]) for part in (1, 2)
        )
        gaps = {
            "pair cosines": cosines,
            "states' scores": scores,
            "states' scores about their mean": scores - scores.mean(axis=1, keepdims=True),
        }
        for what, gap in gaps.items():
            print(f"{name}: RMS difference of {what} {spread(np.mean(gap**2, 1) ** 0.5, '.4f')}")
