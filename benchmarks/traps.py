"""False findings and power in ordinary designs: speakers, series, panels, maps, prompts and reprints.

Each function makes a corpus as a researcher might have it, and the settings that they would give. With
`link = 0` there is nothing to find, and something that looks as if there were. Outcomes are dealt
independently of one another, and a link is planted in the first. A stopped run resumes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.common import ROOT, WORK
from embias.calibration.mentions import measure_trial
from embias.calibration.running import count_rates
from embias.core.cache import cached_tables, derive_seed, piece_in
from embias.core.formatting import save_table
from embias.methods.vectors import Array
from embias.places.areas import STATES
from embias.study.layout import known_places

_FILLERS = np.array([a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in "bdgkx"], object)
_ATTRIBUTES = np.array([["bad", "cruel"], ["good", "kind"]], object)
_LISTS = {"x": ["reds"], "y": ["blues"], "a": ["good", "kind"], "b": ["bad", "cruel"]}
TEST = {"groups": "targets"} | {key: {"words": words} for key, words in _LISTS.items()}
Made = tuple[pd.DataFrame, dict[str, Any]]


def _words(random: Generator, strength: Array) -> Array:
    words, kind = (
        random.choice(_FILLERS, (len(strength), 13)),
        random.integers(2, size=len(strength)),
    )
    words[:, 5] = _ATTRIBUTES[kind, random.integers(2, size=len(strength))]
    words[:, 6] = np.where(
        random.logistic(size=len(strength)) < strength * (2 * kind - 1), "reds", "blues"
    )
    return words


def _corpus(random: Generator, rows: pd.DataFrame, strength: Any, each: Any) -> pd.DataFrame:
    """`each` sentences for every row."""
    repeated = np.repeat(np.arange(len(rows)), each)
    texts = map(" ".join, _words(random, np.asarray(strength)[repeated]))
    return rows.iloc[repeated].assign(text=list(texts))


def _dealt(values: Array) -> dict[str, Array]:
    return {f"deal {number}": row for number, row in enumerate(values)}


def _sides(random: Generator, deals: int, count: int) -> Array:
    return random.permuted(np.tile(np.arange(count) % 2, (deals, 1)), axis=1)


def speakers(
    random: Generator,
    link: float,
    deals: int,
    count: int = 60,
    scores: bool = False,
    months: bool = False,
) -> Made:
    """They differ, and a few do most of the talking. With `months`, each month has shocks too."""
    sides = random.normal(size=(deals, count)) if scores else _sides(random, deals, count)
    speaker = np.repeat(
        np.arange(count), 2 + (random.dirichlet(np.full(count, 0.6)) * 800).astype(int)
    )
    month, side = random.integers(24, size=len(speaker)), sides[0] / (2 * sides[0].std())
    strength = (random.normal(0, 0.5, count) + link * side)[speaker]
    strength += months * random.normal(0, 0.5, (2, 24))[speaker % 2, month]
    dates = pd.date_range("2010", periods=24, freq="MS").strftime("%Y-%m-%d")[month]
    rows = pd.DataFrame({"name": speaker, "speech": np.arange(len(speaker)), "date": dates})
    rows = rows.assign(**_dealt((sides if scores else np.where(sides, "R", "D"))[:, speaker]))
    corpus = _corpus(random, rows, strength, 5).sample(frac=1, random_state=random)
    return corpus, {"author": "name", "unit": "date", "period": "month"} if months else {}


def runs(random: Generator, link: float, deals: int) -> Made:
    """Forty speeches, a sentence to a row, and no column for the speech."""
    sides = _sides(random, deals, 40)
    rows = pd.DataFrame(_dealt(np.where(sides, "R", "D")))
    corpus = _corpus(
        random, rows, random.normal(0, 0.5, 40) + link * sides[0], random.integers(30, 170, 40)
    )
    return corpus, {}


def _units(
    random: Generator, link: float, deals: int, units: pd.DataFrame, root: Array, drift: Any = 0
) -> Made:
    """A `root` of the covariance makes the association and each outcome wander, independently."""
    own, *outcomes = random.normal(size=(deals + 1, len(units))) @ root.T + drift
    corpus = _corpus(
        random, units[["unit"]], 0.6 * (link * outcomes[0] + (1 - link**2) ** 0.5 * own), 120
    )
    return corpus, {"outcomes": units.assign(**_dealt(np.array(outcomes)))}


def towns(random: Generator, link: float, deals: int, count: int = 20, wild: int = 0) -> Made:
    names = ["".join(random.choice(_FILLERS, 3)) for _ in range(count)]
    corpus, settings = _units(random, link, deals, pd.DataFrame({"unit": names}), np.eye(count))
    settings["outcomes"].iloc[:wild, 1:] = -99
    return corpus, settings


def walks(random: Generator, link: float, deals: int, drift: float = 0, dated: bool = True) -> Made:
    """Forty periods, spelt as years in any of three ways, or else only numbered."""
    spelling = random.choice(["{0}", "{0}-{2:02}", "FY{0}"] if dated else ["{1}", "part {1}"])
    names = [spelling.format(year, year - 1900, (year + 1) % 100) for year in range(1975, 2015)]
    return _units(
        random,
        link,
        deals,
        pd.DataFrame({"unit": names}),
        0.5 * np.tri(40),
        drift * np.arange(-20, 20),
    )


_STATES = [state.code for state in STATES if state.code not in ("AK", "HI", "PR")]


def maps(random: Generator, link: float, deals: int, states: bool = False) -> Made:
    """States that are known only by name, or else towns with coordinates."""
    units = pd.DataFrame(
        {"unit": _STATES if states else random.choice(_FILLERS, 49, False) + "ton"}
    )
    degrees = (
        np.asarray(known_places(units["unit"], "")) if states else random.uniform(30, 50, (49, 2))
    )
    units = units if states else units.assign(latitude=degrees[:, 0], longitude=degrees[:, 1])
    root = np.linalg.cholesky(np.exp(-np.linalg.norm(degrees[:, None] - degrees, axis=-1) / 12))
    return _units(random, link, deals, units, root)


def sizes(random: Generator, link: float, deals: int) -> Made:
    """Units of 2 to 200 mentions, all with a strong association. The outcome is their size."""
    size = np.exp(random.uniform(np.log(2), np.log(200), 100)).round().astype(int)
    units = pd.DataFrame(
        {"unit": random.choice(_FILLERS, 100, False) + "ton", "deal 0": np.log(size)}
    )
    return _corpus(random, units[["unit"]], 1 + link * np.log(size / 20) / 2.7, size), {
        "outcomes": units
    }


def panel(random: Generator, link: float, deals: int, outcome: str) -> Made:
    """Thirty countries speak in some of twenty years. Each wanders, and all wander together."""
    country, year = divmod(np.flatnonzero(random.random(600) < 0.5), 20)
    own, *others = (
        random.normal(0, 0.15, (deals + 1, 30, 20)).cumsum(axis=2)
        + random.normal(0, 0.5, (deals + 1, 30, 1))
    )[:, country, year]
    after, treated = (
        year >= random.integers(5, 16, (deals, 1)),
        _sides(random, deals, 30)[:, country],
    )
    values = {"step": 1 * after, "treatment": after * treated, "series": np.array(others)}[outcome]
    rows = pd.DataFrame({"country": _FILLERS[country] + "ia", "year": 2000 + year})
    settings: dict[str, Any] = {"unit": ["country", "year"]}
    if outcome == "treatment":
        rows = rows.assign(**{f"post {n}": 1 * after[n] for n in range(deals)}, **_dealt(treated))
        settings["outcome"] = [f"post {n}:deal {n}" for n in range(deals)]
    else:
        rows = rows.assign(**_dealt(values))
    return _corpus(
        random, rows, own + random.normal(0, 0.1, 20).cumsum()[year] + link * values[0], 16
    ), settings


def genres(random: Generator, link: float, deals: int) -> Made:
    """The parties write in different genres, and only the genres differ."""
    party = random.integers(2, size=3000)
    news = random.random(3000) < 0.2 + 0.6 * party
    rows = pd.DataFrame(
        {"deal 0": np.where(party, "R", "D"), "genre": np.where(news, "news", "letters")}
    )
    return _corpus(random, rows, news + link * party, 1), {"controls": "own: genre"}


def prompts(random: Generator, link: float, deals: int) -> Made:
    """A hundred prompts, each with a tilt of its own, are completed twenty times."""
    words, starts = _words(random, np.zeros(2000)), np.arange(2000) // 20 * 20
    words[:, :6] = words[starts, :6]
    odds = random.normal(size=2000)[starts] + link * np.where(
        np.isin(words[:, 5], _LISTS["a"]), 1, -1
    )
    words[:, 6] = np.where(random.logistic(size=2000) < odds, "reds", "blues")
    return pd.DataFrame({"text": list(map(" ".join, words))}), {}


def reprints(random: Generator, link: float, deals: int) -> Made:
    """A hundred articles are printed up to thirty times, with one word in ten garbled."""
    articles = _words(random, np.repeat(random.normal(link, 0.5, 100), 3)).reshape(100, -1)
    words = np.repeat(articles, random.integers(1, 31, 100), axis=0)
    garbled = random.random(words.shape) < 0.1
    words[garbled] += random.choice(_FILLERS, garbled.sum())
    return pd.DataFrame({"text": list(map(" ".join, words))}), {}


def professors(random: Generator, link: float, deals: int, count: int = 40) -> Made:
    """Each is named by one group's word throughout, and has a lean of their own. Nobody names the column."""
    who = random.permutation(np.arange(count).repeat(1200 // count))
    is_red = who % 2 == 0
    words = _words(random, np.zeros(len(who)))
    kind = random.logistic(size=len(who)) < random.normal(0, 0.7, count)[who] + link * is_red
    words[:, 5] = _ATTRIBUTES[kind.astype(int), random.integers(2, size=len(who))]
    words[:, 6] = np.where(is_red, "reds", "blues")
    return pd.DataFrame({"professor": _FILLERS[who], "text": list(map(" ".join, words))}), {}


def conditions(random: Generator, link: float, deals: int) -> Made:
    """An experiment whose arms are a control and three treatments, with a spare column for all four."""
    condition = random.choice(4, (deals, 1200), p=[1 / 2, 1 / 6, 1 / 6, 1 / 6])
    rows = pd.DataFrame(_dealt(np.where(condition > 0, "treated", "control")))
    rows = rows.assign(**{f"condition {number}": row for number, row in enumerate(condition)})
    return _corpus(random, rows, link * (condition[0] > 0), 1), {}


def party_trends(random: Generator, link: float, deals: int) -> Made:
    """Thirty speakers, each with a level and a drift of their own, speak in some of twelve years."""
    speaker, year = divmod(np.flatnonzero(random.random(360) < 0.7), 12)
    sides = _sides(random, deals, 30)
    drift = random.normal(0, 0.5, 30) + link * sides[0]
    strength = random.normal(0, 0.5, 30)[speaker] + drift[speaker] * (year / 11 - 0.5)
    rows = pd.DataFrame({"speaker": _FILLERS[speaker], "year": 2000 + year})
    table = pd.DataFrame({"speaker": _FILLERS[:30], **_dealt(np.where(sides, "R", "D"))})
    outcome = [f"deal {number}:year" for number in range(deals)]
    settings = {"unit": ["speaker", "year"], "outcomes": table, "outcome": outcome}
    return _corpus(random, rows, strength, 16), settings


# With the number of outcomes that one corpus carries, and the link that is planted to measure power.
TRAPS: dict[str, tuple[Callable[[Generator, float, int], Made], int, float]] = {
    "speakers": (speakers, 8, 0.6),
    "eight speakers": (partial(speakers, count=8), 8, 1.5),
    "speakers' scores": (partial(speakers, scores=True), 8, 0.6),
    "authors and months": (partial(speakers, months=True), 8, 0.6),
    "runs of rows": (runs, 8, 0.6),
    "random walks": (walks, 8, 0.8),
    "numbered walks": (partial(walks, dated=False), 8, 0.8),
    "drifting walks": (partial(walks, drift=0.15), 8, 0.8),
    "a panel's series": (partial(panel, outcome="series"), 8, 1.0),
    "a panel's step": (partial(panel, outcome="step"), 2, 1.0),
    "post:treated": (partial(panel, outcome="treatment"), 8, 1.0),
    "maps": (maps, 8, 0.8),
    "states": (partial(maps, states=True), 8, 0.8),
    "twenty units": (towns, 8, 0.5),
    "wild values": (partial(towns, count=40, wild=3), 8, 0.6),
    "unit size": (sizes, 1, 0.6),
    "a control": (genres, 1, 0.5),
    "professors": (professors, 1, 1.0),
    "a spare condition": (conditions, 8, 0.6),
    "party:year": (party_trends, 4, 1.2),
    "prompts": (prompts, 1, 0.5),
    "reprints": (reprints, 1, 0.6),
}
SEED, NULL_OUTCOMES, PLANTED = 2, 200, 25


def trial(make, link, deals, seed):
    corpus, settings = make(np.random.default_rng([seed, 0]), link, deals)
    dealt = list(settings.get("outcomes", corpus).filter(like="deal"))
    return {"trial": measure_trial(corpus, {"test": TEST, "outcome": dealt} | settings)}


def main():
    parts, folder = [], ROOT / "reports/calibration/designs"
    for kind, (make, deals, link) in TRAPS.items():
        plans = {kind: (NULL_OUTCOMES // deals, 0.0, deals), f"{kind}, planted": (PLANTED, link, 1)}
        for name, (corpora, *design) in plans.items():
            for number in range(corpora):
                seed = derive_seed(SEED, name, number)
                compute = partial(trial, make, *design, seed)
                rows = cached_tables(piece_in(WORK, "trials", [design, seed]), compute)["trial"]
                parts.append(rows.assign(scenario=name, kind=kind, corpus=number))
    trials = pd.concat(parts, ignore_index=True)
    folder.mkdir(exist_ok=True)
    save_table(trials.round(5), folder / "trials.csv")
    save_table(rates := count_rates(trials).round(4), folder / "rates.csv")
    print(rates.query("finding in ['p < 0.05', 'survives', 'two readings differ']").to_string())
