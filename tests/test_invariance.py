"""What must change no number: the rows' order, the units' names, and columns that mean nothing."""

import numpy as np
import pandas as pd
import pytest
from talk import BAD, FILLERS, GOOD, TEST, speeches

import embias

RANDOM = np.random.default_rng(0)
NAMES = [first + second for first, second in zip(FILLERS[:24], FILLERS[::-1], strict=False)]
PEOPLE = pd.DataFrame({"speaker": NAMES, "party": ["D", "R"] * 12, "age": RANDOM.normal(50, 9, 24)})
PEOPLE["strength"] = RANDOM.normal(size=24) + (PEOPLE["party"] == "R")
CORPUS = speeches(PEOPLE, 8).drop(columns="strength")
# Three texts were also put out under a name from the other party.
CORPUS = pd.concat([CORPUS, CORPUS[8:11].assign(text=CORPUS["text"][:3].array)], ignore_index=True)


def renamed(corpus, order, spell):
    names = corpus.sort_values(order)["speaker"].unique()
    return corpus.assign(speaker=corpus["speaker"].map({n: spell(i) for i, n in enumerate(names)}))


def with_spare_columns(corpus, random):
    spare = {f"noise {size}": random.integers(size, size=len(corpus)) for size in (2, 5, 12, 40)}
    spare |= {f"blank {number}": 0 for number in range(55)}
    return corpus.assign(**spare, side=corpus["party"], label=corpus["speaker"] + "!")


CHANGES = {
    "shuffled": lambda corpus, random: corpus.sample(frac=1, random_state=random),
    "sorted": lambda corpus, random: corpus.sort_values(["party", "age"], ascending=False),
    "numbered by party": lambda corpus, random: renamed(
        corpus, ["party", "age"], lambda i: 101 + i
    ),
    "numbered like years": lambda corpus, random: renamed(corpus, "age", lambda i: 1990 + i),
    "renamed": lambda corpus, random: renamed(corpus, "age", lambda i: f"{FILLERS[i]}son"),
    "spare columns": with_spare_columns,
}


def numbers(*tables):
    return np.concatenate([each.select_dtypes("number").to_numpy().ravel() for each in tables])


def measured(corpus, usual, **settings):
    result = embias.measure(corpus, test=TEST, **settings, **usual)
    units = result.units.sort_values("association")[["association", "association_se"]]
    return result.verdicts["verdict"].tolist(), numbers(result.overall, result.verdicts, units)


def labelled(corpus, usual):
    plain = embias.measure(corpus, test=TEST, outcome="party", **usual)
    rows = plain.mentions.query("counted")
    labels = rows[["mention"]].assign(label=rows["passage"].str.len() % 3 + rows["lean"].round())
    result = embias.measure(corpus, test=TEST, outcome="party", labels=labels, **usual)
    return result.verdicts["verdict"].tolist(), numbers(result.labelled)


def profiled(corpus, usual):
    cells = embias.profile(
        corpus, groups=["reds", "blues"], attributes={"tone": (GOOD, BAD)}, **usual
    ).overall
    return cells["stands_out"].tolist(), numbers(cells)


def compared(corpus, usual):
    effects = embias.compare(corpus, word="reds", by="party", **usual).effects
    return effects["finding"].tolist(), numbers(effects[["angle", "p"]])


JOBS = {
    "parties": lambda corpus, usual: measured(corpus, usual, outcome="party"),
    "units": lambda corpus, usual: measured(
        corpus, usual, unit="speaker", outcome=["age", "party"]
    ),
    "labels": labelled,
    "profile": profiled,
    "compare": compared,
}


@pytest.mark.parametrize("job", JOBS)
def test_no_estimate_and_no_verdict_changes(tmp_path, job):
    usual = {"workspace": tmp_path, "report": False, "jobs": 1, "quote_text": False}
    verdicts, expected = JOBS[job](CORPUS, usual)
    for name, change in CHANGES.items():
        theirs, found = JOBS[job](change(CORPUS, np.random.default_rng(1)), usual)
        assert theirs == verdicts, name
        assert np.allclose(found, expected, rtol=1e-5, atol=1e-7, equal_nan=True), name
