"""`profile` and `words` on the Senate corpus: their cost, their error rate, and people's ratings."""

import resource
import sys
import time

import numpy as np
import pandas as pd

import embias
from benchmarks.common import WORK, shared_data, timed_command
from embias.estimators.profiles.lists import built_in_attributes

ATTRIBUTES = built_in_attributes()
WHERE = {"workspace": WORK / "profile", "report": False, "jobs": 1}


def senate():
    return shared_data("corpora/senate_press_releases.parquet")


def seconds(job, *arguments, **settings):
    start = time.process_time()
    result = job(senate(), *arguments, **settings, **WHERE)
    return result, time.process_time() - start


def commonest(most):
    """The commonest identities of one word. A phrase would cost a loop a new reference each time."""
    names = pd.read_csv(shared_data("labelled/identities.csv"))["group"]
    counts = embias.words(
        senate(), list(names[names.str.isalpha()]), quote_text=False, **WHERE
    ).counts
    return counts.nlargest(most, "count")["word"].tolist()


def cost():
    test, groups = shared_data("wordlists/party-praise.toml"), commonest(250)
    asked = {"unit": "senator", "outcomes": shared_data("outcomes/us_senators.csv"), "test": test}
    seconds(embias.measure, **asked, outcome="party")
    further = seconds(embias.measure, **asked, outcome="nominate_dim1")[1]
    looking = seconds(embias.words, ["secretary", "pilot", "nurs*", "small business"])[1]
    result, whole = seconds(embias.profile, groups=groups, attributes=list(ATTRIBUTES))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"CPU-s: a further question {further:.1f}, words {looking:.1f}, "
        f"{len(result.overall):,} cells {whole:.1f}. Peak {peak:.1f} GB"
    )


def against_a_loop():
    groups, high, low = commonest(100), *(pole.words for pole in ATTRIBUTES["evaluation"].poles)
    cells = seconds(embias.profile, groups=groups, attributes="evaluation", quote_text=False)[
        0
    ].overall
    tests = ({"groups": "targets", "x": [group], "a": high, "b": low} for group in cells["group"])
    alone = [
        seconds(embias.measure, test=test, quote_text=False)[0].overall.at[0, "association"]
        for test in tests
    ]
    print(
        f"100 cells against separate runs: r = {np.corrcoef(cells['association'], alone)[0, 1]:.4f}"
    )


def against_ratings():
    ratings = shared_data("labelled/identities.csv")
    result = seconds(
        embias.profile, ratings=ratings, attributes=["evaluation", "potency"], quote_text=False
    )[0]
    print(result.ratings.query("rating == attribute").round(3).T.to_string())
    cells = result.overall.query("attribute == 'evaluation' and not rare").set_index("group")
    gaps = cells["association"].rank(pct=True) - result.rated["evaluation"][cells.index].rank(
        pct=True
    )
    print("Far too low:", *gaps.nsmallest(8).index, "\nFar too high:", *gaps.nlargest(8).index)


def at_random(tables=100, groups=12):
    """Made-up names take the place of random words in every twelfth release: 10 to 1,000 each."""
    random, texts = np.random.default_rng(1), pd.read_parquet(senate())["text"][::12].str.split()
    words = np.concatenate(texts.to_list(), dtype=object)
    names = np.array([f"zq{number}x" for number in range(tables * groups)])
    planted = np.repeat(names, np.geomspace(10, 1000, groups).astype(int).tolist() * tables)
    words[random.choice(len(words), len(planted), replace=False)] = planted
    corpus = WORK / "planted.parquet"
    pd.DataFrame(
        {"text": map(" ".join, np.split(words, texts.str.len().cumsum()[:-1]))}
    ).to_parquet(corpus)
    asked = {"attributes": list(ATTRIBUTES), "quote_text": False} | WHERE
    found = [
        embias.profile(corpus, groups=list(row), **asked).overall
        for row in names.reshape(tables, -1)
    ]
    wrong = sum((cells["p_adjusted"] < 0.05).any() for cells in found)
    p = pd.concat(found)["p"].dropna()
    print(
        f"{wrong} of {tables} tables have a finding. "
        f"Of {len(p):,} cells, {(p < 0.05).mean():.1%} have p < 0.05"
    )


def main():
    WORK.mkdir(exist_ok=True)
    for part in (cost, against_a_loop, against_ratings, at_random):
        timed_command(sys.executable, "-c", f"from {__name__} import *; {part.__name__}()")
