"""Why the frequency control finds effects in corpora whose association is unrelated to the outcome.

The association moves a group's observed share, so holding that share fixed ties the association to
the true share, and through it to the outcome. The true strength, which needs no model, shows this.
A negative strength reverses the association, and with it the direction of the other biases.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from joblib import Parallel, delayed

from embias import simulate
from embias.calibration.scenarios import SUITES
from embias.estimators.models.regressions import join_scores, weigh
from embias.methods.verdict import ALPHA
from embias.runner.interface import make_study
from embias.study.run import freeze
from embias.weat import scores_of

SCENARIO = next(scenario for scenario in SUITES["errors"] if scenario.name == "unrelated")
CORPORA = 30


def findings(strength: float, seed: int) -> dict[str, float]:
    simulation = simulate(**SCENARIO.simulation | {"strength": strength}, seed=seed)
    values = {"corpus": simulation.corpus, "outcomes": simulation.outcomes, "outcome": "outcome"}
    values |= {"test": "race-names", "engine": "fast", "keep_vectors": "needed", "jobs": 1}
    with tempfile.TemporaryDirectory() as folder:
        study = make_study("unrelated", Path(folder), values | SCENARIO.settings | {"seed": seed})
        joined = join_scores(scores_of(freeze(study)))
        units, verdict = joined.scores.units, weigh(joined)[1][0].row
        controlled = joined.regress(joined.targets[0], units["score"], "frequency").fit
    truth = simulation.outcomes.set_index("unit").join(units["group_share"])

    def true_strength_given(share: str) -> float:
        columns = sm.add_constant(truth[["true_strength", share]])
        return sm.OLS(truth["outcome"], columns).fit().pvalues["true_strength"]

    p_values = {
        "true strength, given the true share": true_strength_given("true_share"),
        "true strength, given the observed share": true_strength_given("group_share"),
        "plain WEAT": verdict["plain_p"],
        "paper's control": controlled.p,
        "the verdict's strict regression alone": verdict["strict_p"],
    }
    found = {name: p < ALPHA for name, p in p_values.items()}
    return found | {"survives": verdict["verdict"] == "survives", "strength": strength}


def main() -> None:
    strengths = np.repeat([2.0, -2.0, 1.0, -1.0, 0.5, -0.5], CORPORA)
    rows = Parallel(n_jobs=-1)(
        delayed(findings)(strength, seed) for seed, strength in enumerate(strengths)
    )
    print(f"Findings in {CORPORA} corpora of each strength")
    print(pd.DataFrame(rows).groupby("strength").sum().T.to_string())
