"""Runs in WEFE's environment: `scores LISTS.npz` or `p_value LISTS.npz DRAWS`. Prints JSON."""

import json
import sys
import time

import numpy as np
from gensim.models import KeyedVectors
from wefe.metrics import ECT, MAC, RIPA, RND, RNSB, WEAT
from wefe.query import Query
from wefe.word_embedding_model import WordEmbeddingModel

arrays = np.load(sys.argv[2])
words = {key: [f"{key}{row}" for row in range(len(arrays[key]))] for key in "xyab"}
vectors = KeyedVectors(arrays["x"].shape[1], dtype=np.float64)
for key, own in words.items():
    vectors.add_vectors(own, arrays[key])
x, y, a, b = words.values()


def run(metric, targets, attributes, field="result", **options):
    query = Query(targets, attributes)
    return float(
        metric().run_query(query, WordEmbeddingModel(vectors, "vectors"), **options)[field]
    )


def p_value(draws):
    wall, cpu = time.perf_counter(), time.process_time()
    run(WEAT, [x, y], [a, b], calculate_p_value=True, p_value_iterations=draws)
    return time.perf_counter() - wall, time.process_time() - cpu


def scores():
    exact = {"solver": "liblinear", "tol": 1e-10, "max_iter": 10_000}
    return {
        "statistic": run(WEAT, [x, y], [a, b]),
        "effect_size": run(WEAT, [x, y], [a, b], "effect_size"),
        "rnd": run(RND, [x, y], [b], normalize=True) - run(RND, [x, y], [a], normalize=True),
        "rnsb": run(RNSB, [x, y], [a, b], holdout=False, estimator_params=exact),
        "mac": run(MAC, [x, y], [a, b]),
        "ect": run(ECT, [x, y], [a + b]),
        "ripa": run(RIPA, [x, y], [a]) - run(RIPA, [x, y], [b]),
        "ripa, one pair": run(RIPA, [x[:1], y[:1]], [a]) - run(RIPA, [x[:1], y[:1]], [b]),
    }


print(json.dumps(scores() if sys.argv[1] == "scores" else p_value(int(sys.argv[3]))))
