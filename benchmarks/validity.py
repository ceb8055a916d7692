"""How each reader agrees with people's labels, and what a model's labels do for the Senate question."""

import time
from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import embias
from benchmarks.common import WORK, shared_data
from embias.core.settings.labels import DEFAULT_READER
from embias.estimators.labels.reader import TONE, EntailmentReader, nearby, read_passages
from embias.estimators.mentions import leans, weights

SMALL_READER = "hf:MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
SENATE = "corpora/senate_press_releases.parquet"


@cache
def labelled(name):
    """A labelled set, with the text on each side of its target. A higher `label` is kinder."""
    table = pd.read_parquet(shared_data(f"labelled/{name}.parquet"))
    if name == "reddit":
        table = table.assign(label=-table["hostility"], split="reddit")
    spans = list(zip(table["text"], table["start"], table["end"], strict=True))
    return table.assign(
        before=[" ".join(f"{text[:start]}X".split())[:-1] for text, start, _ in spans],
        after=[" ".join(f"X{text[end:]}".split())[1:] for text, _, end in spans],
    )


def leans_of(table, more=(), **settings):
    """Each target's lean by the lists of praise and blame, with `more` texts to fit vectors on."""
    lists = embias.load_test(shared_data("wordlists/party-praise.toml"))
    test = {"groups": "targets", "x": "xtarget", "a": lists.a.words, "b": lists.b.words}
    texts = pd.DataFrame({"text": [*(table["before"] + " xtarget " + table["after"]), *more]})
    result = embias.measure(texts, test=test, workspace=WORK, report=False, jobs=1, **settings)
    return result.mentions.set_index("row")["lean"].reindex(range(len(table))).fillna(0).to_numpy()


def plain_leans(table, more):
    """With every word of the window alike, however near or common."""
    with patch.object(leans, "nearness", np.ones), patch.object(weights, "_COMMON", 1e3):
        return leans_of(table, more)


def model_labels(table, source):
    passages = list(map(nearby, table["before"], table["after"]))
    start = time.process_time()
    labels = read_passages(passages, EntailmentReader(source, TONE), WORK / "readings")
    rate = len(passages) / (time.process_time() - start)
    print(f"  {source}: {rate:.0f} mentions a CPU-second, if they were not cached", flush=True)
    return labels


def agreement():
    more = pd.read_parquet(shared_data(SENATE))["text"].sample(20_000, random_state=0)
    vader, rows = SentimentIntensityAnalyzer(), []
    for name in ("news", "reddit"):
        table = labelled(name)
        passages = map(nearby, table["before"], table["after"])
        readers = pd.DataFrame(
            {
                "lean": leans_of(table),
                "lean, larger corpus": leans_of(table, more),
                "the same, words alike": plain_leans(table, more),
                "the same, window 10": leans_of(table, more, window=10),
                "VADER": [vader.polarity_scores(text)["compound"] for text in passages],
            }
        )
        for split, part in table.groupby("split"):
            row = readers.corrwith(part["label"]).rename(split)
            if split != "train":
                part = part.sample(500, random_state=0) if name == "reddit" else part
                for source in (DEFAULT_READER, SMALL_READER):
                    row[source] = np.corrcoef(model_labels(part, source), part["label"])[0, 1]
            rows.append(row)
    print(pd.concat(rows, axis=1).round(2).to_string(), flush=True)


def senate():
    outcomes = shared_data("outcomes/us_senators.csv")
    result = embias.measure(
        shared_data(SENATE),
        test=shared_data("wordlists/party-praise.toml"),
        unit="senator",
        outcomes=outcomes,
        outcome="nominate_dim1",
        reader="default",
        reader_budget=5000,
        workspace=WORK,
        report=False,
        jobs=1,
    )
    units = result.units.merge(pd.read_csv(outcomes), left_on="unit", right_on="senator")
    print(result.summary(), f"\n{units['corrected'].count()} senators, r with ideology:")
    print(units[["association", "corrected"]].corrwith(units["nominate_dim1"]).round(3))


def main():
    agreement()
    senate()
