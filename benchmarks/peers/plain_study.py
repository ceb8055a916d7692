"""The Senate study as one would write it with gensim and pandas: CORPUS OUTCOMES OUTCOME TEST.

It trains what embias trains without the swap null: for each repeat a baseline, and for each state
one model on a whole sample and two on half samples.
"""

import copy
import random
import re
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from gensim.models import Word2Vec

corpus, outcomes, outcome, test = sys.argv[1:]
test = tomllib.loads(Path(test).read_text(encoding="utf-8"))
lists = [[word.lower() for word in test[key]["words"]] for key in "xyab"]

states, share = {}, {}
for state, rows in pd.read_parquet(corpus).groupby("state"):
    texts = [list(map(sys.intern, re.findall(r"\w+", text.lower()))) for text in rows.text]
    states[state] = [
        text[start : start + 50] for text in texts for start in range(0, len(text), 50)
    ]
    first, second = (
        sum(w in names for text in texts for w in text) for names in map(set, lists[2:])
    )
    share[state] = second / (first + second)


def sample(passages, tokens):
    shuffled = random.sample(passages, len(passages))
    return shuffled[: np.searchsorted(np.cumsum([len(p) for p in shuffled]), tokens) + 1]


scores = []
for repeat in range(2):
    pooled = [passage for passages in states.values() for passage in sample(passages, 60_000)]
    random.shuffle(pooled)
    baseline = Word2Vec(pooled, min_count=10, workers=2, seed=repeat)
    for state, passages in states.items():
        middle = len(passages) // 2
        arms = {
            "whole": (passages, 150_000),
            "first": (passages[:middle], 75_000),
            "second": (passages[middle:], 75_000),
        }
        for arm, (source, tokens) in arms.items():
            model, text = copy.deepcopy(baseline), sample(source, tokens)
            model.train(text, total_examples=len(text), epochs=5)
            x, y, a, b = (model.wv.get_mean_vector(words) for words in lists)
            scores.append((state, arm, (x - y) @ (a - b)))

table = pd.DataFrame(scores, columns=["state", "arm", "score"]).pivot_table("score", "state", "arm")
table = table.assign(share=share).join(pd.read_csv(outcomes, index_col="unit")[outcome])
table = (table - table.mean()) / table.std()
for controls in ("", " + share"):
    print("  beta", round(smf.ols(f"{outcome} ~ whole{controls}", table).fit().params["whole"], 2))
