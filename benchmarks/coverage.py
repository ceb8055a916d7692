"""How often the corrected interval covers the value that all the labels give, and how wide it is.

The interval speaks of the source of a corpus, so each run resamples the set's clusters as its corpus,
and then draws 300 labels. `fixed` keeps the set itself as the corpus, and only draws the labels.
"""

import numpy as np
import pandas as pd

from benchmarks.validity import labelled, leans_of
from embias.estimators.labels.correction import Reading, contrast, correct, plain_model
from embias.estimators.labels.drawing import draw, spread_over
from embias.methods.structure import Clusters

RUNS, SIZE = 500, 300


def one_run(table, seed):
    side, labels, lean = (table[name].to_numpy() for name in ("side", "label", "lean"))
    rows, chances = draw(*spread_over(side, []), SIZE, seed)
    weights = np.bincount(rows, 1 / chances[rows], len(table))
    reading = Reading(np.where(weights > 0, labels, np.nan), weights)
    model = plain_model(side, [Clusters.of(table["cluster"], "cluster")])
    return [correct(side, each, reading).difference(model) for each in (lean, 0 * lean)]


def resampled(table, members, seed):
    chosen = np.random.default_rng([seed, 1]).integers(len(members), size=len(members))
    parts = [members[each] for each in chosen]
    clusters = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    return table.iloc[np.concatenate(parts)].assign(cluster=clusters)


def coverage(table):
    truth, rows = contrast(table["side"].to_numpy()) @ table["label"], []
    members = list(table.groupby("cluster").indices.values())
    for seed in range(RUNS):
        (fit, alone), (fixed, _) = (
            one_run(corpus, seed) for corpus in (resampled(table, members, seed), table)
        )
        width = (fit.ci_high - fit.ci_low) / (alone.ci_high - alone.ci_low)
        rows.append([*(each.ci_low <= truth <= each.ci_high for each in (fit, fixed)), width])
    covers, fixed, width = np.transpose(rows)
    return {
        "covers": covers.mean(),
        "fixed": fixed.mean(),
        "width": width.mean(),
        "widest": width.max(),
    }


def main():
    news, reddit = labelled("news"), labelled("reddit")
    designs = {
        "news": (
            news,
            news["entity"].str.contains("Trump"),
            news["entity"].str.contains("Obama"),
            "doc",
        ),
        "reddit": (
            reddit,
            reddit["group"].isin(["Conservatives", "Liberals"]),
            reddit["group"] == "Jews",
            "outlet",
        ),
    }
    for name, (table, common, rare, cluster) in designs.items():
        lean = leans_of(table)
        base = pd.DataFrame(
            {"label": table["label"], "lean": lean, "side": 1 - common, "cluster": table.index}
        )
        cases = {
            f"plain, {common.mean():.0%} in the first group": base,
            f"clusters: {cluster}": base.assign(cluster=pd.factorize(table[cluster])[0]),
            f"unequal, {rare.mean():.0%} in the first group": base.assign(side=1 - rare),
            "useless lean": base.assign(lean=np.random.default_rng(0).permutation(lean)),
            "lean reversed for one group": base.assign(lean=np.where(common, -lean, lean)),
        }
        print(
            name,
            pd.DataFrame(map(coverage, cases.values()), cases).round(3).to_string(),
            sep="\n",
            flush=True,
        )
