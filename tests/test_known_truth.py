"""The artefact, the checks that catch it, and a small calibration, where the truth is known."""

import re

import numpy as np
import pandas as pd
import pytest
from studies import QUICK

import embias
from embias.calibration.scenarios import SUITES
from embias.core.settings.combined import make_settings
from embias.estimators.models.pieces import recipe_of
from embias.methods.swapping import assign_roles
from embias.trainers.table import check_recipe

FAST = {"engine": "fast", "keep_vectors": "needed", "jobs": 1, "report": False, "repeats": 2}
FAST |= {"estimator": "models", "methods": ()}


def test_text_with_no_bias_shows_a_large_one_and_the_swap_null_shows_it_too(tmp_path):
    made = embias.simulate("null", units=20, passages=3000, shares=(0.01, 0.2))
    units = embias.run_study(
        made.corpus,
        test="race-names",
        workspace=tmp_path,
        sample_size=20_000,
        baseline_size=1_200_000,
        **FAST,
    ).units
    assert units["effect_size"].mean() > 0.5
    assert abs(units["corrected_score"].mean()) < units["score"].mean() / 2


def test_a_planted_strength_is_recovered(tmp_path):
    made = embias.simulate("planted", units=30, passages=3000, through="both", shares=(0.3, 0.5))
    units = embias.run_study(made.corpus, test="race-names", workspace=tmp_path, **FAST).units
    for estimate in ("corrected_score", "log_odds_ratio", "context_valence"):
        # With 30 units, chance gives 0.46 one time in two hundred.
        assert units[estimate].corr(made.outcomes["true_strength"]) > 0.46


def test_a_small_calibration(tmp_path):
    result = embias.calibrate(workspace=tmp_path, corpora=3, jobs=1)
    rates = result.rates.set_index(["scenario", "method", "finding"])
    assert rates.at[("null", "mean_difference", "survives"), "found"] <= 1
    assert rates.at[("null", "mean_difference", "level differs from zero"), "found"] <= 1
    assert rates["corpora"].eq(3).all()
    planted = result.trials.query("kind == 'planted' and method == 'log_odds_ratio'")
    assert planted["r_strength"].mean() > 0.5
    assert (tmp_path / "reports/calibration/quick/rates.csv").exists()


def test_every_scenario_asks_for_a_model_that_can_be_trained():
    scenarios = [scenario for suite in SUITES.values() for scenario in suite]
    recipes = [recipe_of(make_settings(scenario.settings)) for scenario in scenarios]
    for recipe in recipes:
        check_recipe(recipe)
    assert {recipe.model for recipe in recipes} == {"cbow", "skipgram", "fasttext", "glove"}


def test_a_study_is_calibrated_at_its_own_size_and_rate_of_mentions(tmp_path, capsys):
    made = embias.simulate(units=12, passages=300, name_rate=0.5, leaning_name_rate=0.5)
    made.corpus.to_csv(tmp_path / "texts.csv")
    lines = ["[own]", "corpus = texts.csv", *(f"{name} = {value}" for name, value in QUICK.items())]
    (tmp_path / "settings.ini").write_text("\n".join(lines))
    result = embias.calibrate(
        "own", settings=tmp_path / "settings.ini", workspace=tmp_path, corpora=1, repeats=1
    )
    assert result.trials.query("main")["kind"].tolist() == ["null", "unrelated", "planted"]
    rate = float(re.search(r"a mention in ([\d.]+)%", capsys.readouterr().err)[1])
    assert rate == pytest.approx(50, abs=4)


@pytest.fixture(scope="module")
def releases(shared):
    return pd.read_parquet(shared / "data/corpora/senate_press_releases.parquet").sample(
        frac=0.15, random_state=0
    )


def test_units_dealt_at_random_agree_between_repeats_but_are_not_reliable(tmp_path, releases):
    from embias.runner.interface import make_study
    from embias.study.run import freeze
    from embias.weat import scores_of

    dealt = releases.assign(unit=np.arange(len(releases)) % 200)
    values = {name: value for name, value in FAST.items() if name != "report"}
    study = make_study(
        "dealt",
        tmp_path,
        values | {"corpus": dealt, "swap_null": False, "baseline_size": 1_000_000},
    )
    reliability = scores_of(freeze(study)).reliability
    assert abs(reliability.halves) < 2.58 / np.sqrt(200)
    assert reliability.agreement > 2.58 / np.sqrt(200)


@pytest.mark.parametrize(
    ("first", "second", "pairs"),
    [
        (["him", "his", "John"], ["her", "hers", "Amy"], [{"his", "her"}, {"John", "Amy"}]),
        (["him", "his"], ["her"], [{"his", "her"}]),
        (["he", "him"], ["she", "her"], [{"he", "she"}, {"him", "her"}]),
        (["his"], ["hers"], [{"his", "hers"}]),
    ],
)
def test_the_swap_null_never_puts_an_object_pronoun_in_a_possessives_place(first, second, pairs):
    roles = assign_roles(first, second)
    for word, role in roles.items():
        partners = next((pair for pair in pairs if word in pair), {word})
        assert {other for other in roles if roles[other] == role} == partners


def test_a_corpus_too_small_for_most_listed_words_is_still_calibrated(tmp_path):
    trials = embias.calibrate(suite="sizes", corpora=1, workspace=tmp_path, jobs=1).trials
    assert trials.set_index("scenario").at["10,000 words", "p"] > 0
