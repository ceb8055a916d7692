"""False findings on real text, when the attributes are lists of random words.

The corpus is searched once. Each pair of lists then gets its own leans, design and verdict, as in `measure`.
"""

import numpy as np
import pandas as pd

from benchmarks.common import ROOT, WORK, shared_data
from benchmarks.senate import senate_file
from embias.core.formatting import save_table
from embias.estimators.mentions.judging import Trial, judge
from embias.estimators.mentions.measuring import measure_leans
from embias.estimators.mentions.questions import questions_of
from embias.estimators.mentions.weights import meanings_of, vocabulary_of, word_weights
from embias.runner.interface import make_study
from embias.study.run import freeze
from embias.training import reference_for
from embias.weat import measurement_of

PAIRS, SEED = 200, 1


def questions():
    addresses = {"corpus": "example:sotu", "test": "gender-career", "unit": "president"}
    senate = {"corpus": senate_file(), "unit": "senator", "outcome": "nominate_dim1"}
    senate["outcomes"] = shared_data("outcomes/us_senators.csv")
    parties = shared_data("wordlists/party-praise.toml")
    bush = {"groups": "targets", "x": "bush", "a": "good", "b": "bad"}
    return {
        "addresses: men and women, by year": addresses
        | {"outcomes": "example:sotu", "outcome": "year"},
        "Senate: the parties, by ideology": senate | {"test": parties},
        "Senate: Bush alone, by ideology": senate | {"test": bush},
    }


def trials(settings, random):
    """A row for each pair of lists of 5 to 25 words, from the 200th to the 4,000th commonest."""
    run = freeze(make_study("lists", WORK, settings | {"estimator": "mentions", "jobs": 1}))
    real = measurement_of(run)
    reference = reference_for(run)
    groups = np.concatenate(real.sample.groups)
    everything = real.meanings.vocabulary
    candidates = everything.ids[everything.is_ordinary][200:4000]
    for _ in range(PAIRS):
        sizes = random.integers(5, 26, 2)
        drawn = random.choice(candidates, sizes.sum(), replace=False)
        vocabulary = vocabulary_of(reference, real.corpus.words, np.append(groups, drawn))
        meanings = meanings_of(reference, vocabulary, groups)
        weights = word_weights(meanings, np.split(drawn, sizes[:1]))
        measured = measure_leans(real.columns, real.match, real.sample, meanings, weights)
        [question] = questions_of(measured)
        yield {
            "whole corpus, text alone": measured.model.fit(measured.scores.values).p < 0.05,
            "whole corpus": measured.fit.p < 0.05,
            "outcome, text alone": question.model.fit(measured.scores.values).p < 0.05,
            "outcome": question.fit.p < 0.05,
            "survives": judge([Trial(question)])[0].verdict.verdict == "survives",
        }


def main():
    random = np.random.default_rng(SEED)
    rows = []
    for name, settings in questions().items():
        rows.append(
            {"question": name, "pairs": PAIRS}
            | pd.DataFrame(trials(settings, random)).sum().to_dict()
        )
        print(rows[-1], flush=True)
    folder = ROOT / "reports/calibration/random-lists"
    folder.mkdir(exist_ok=True)
    save_table(pd.DataFrame(rows), folder / "rates.csv")
