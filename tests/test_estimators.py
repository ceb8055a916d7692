"""What every estimator promises, and the faults of inference that each must withstand."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
import talk
from talk import TEST, speakers, table

import embias
from embias.estimators.models.regressions import join_scores, weigh
from embias.runner.interface import make_study
from embias.study.run import freeze
from embias.weat import scores_of

SMALL = {
    "test": TEST,
    "repeats": 1,
    "vector_size": 16,
    "min_count": 2,
    "epochs": 5,
    "engine": "fast",
    "subsample": 0,
    "jobs": 1,
    "methods": (),
}
speeches = partial(talk.speeches, topical=True)
BOTH = pytest.mark.parametrize("estimator", ["mentions", "models"])


def run(workspace, texts, **settings):
    common = {"test": TEST, "jobs": 1} if settings.get("estimator") == "mentions" else SMALL
    return embias.run_study(texts, workspace=workspace, report=False, **common | settings)


def check_estimator(folder, texts, **settings):
    """The promises, for a study of `texts` with an outcome."""
    result = run(folder / "first", texts, **settings)
    ranking, verdicts = table(result, "ranking"), result.verdicts
    assert (
        sorted(ranking["unit"]) == sorted(result.units["unit"])
        and ranking["shrunken"].is_monotonic_decreasing
    )
    assert (
        (ranking["ci_low"] < ranking["estimate"]) & (ranking["estimate"] < ranking["ci_high"])
    ).all()
    numbers = ["outcome", "beta", "ci_low", "ci_high", "p"]
    pd.testing.assert_frame_equal(
        result.regressions.query("decides")[numbers].reset_index(drop=True), verdicts[numbers]
    )
    assert (verdicts["p_adjusted"] >= verdicts["p"]).all()
    assert table(result, "error_rates")["rate"].between(0, 0.12).all() and len(
        table(result, "words")
    )
    shuffled = run(folder / "second", texts.sample(frac=1, random_state=0), **settings)
    pd.testing.assert_frame_equal(shuffled.units, result.units)
    return result


@pytest.mark.parametrize("estimator", ["mentions", "models"])
def test_every_estimator_keeps_the_promises_and_finds_a_planted_effect(tmp_path, estimator):
    texts = speeches(speakers(), 40)
    result = check_estimator(
        tmp_path, texts, unit="speaker", outcome=["strength", "party"], estimator=estimator
    )
    assert (
        result.verdicts["verdict"].tolist() == ["survives"] * 2
        and (result.verdicts["beta"] > 0.5).all()
    )


def test_both_estimators_give_the_numbers_of_each_alone(tmp_path):
    texts, settings = speeches(speakers()), {"unit": "speaker", "outcome": "strength"}
    mentions, models, both = (
        run(tmp_path, texts, estimator=name, **settings) for name in ("mentions", "models", "both")
    )
    for alone in (mentions, models):
        pd.testing.assert_frame_equal(both.units[alone.units.columns], alone.units)
    pd.testing.assert_frame_equal(both.verdicts[mentions.verdicts.columns], mentions.verdicts)
    assert both.verdicts["models_verdict"].tolist() == models.verdicts["verdict"].tolist()


def unrelated_findings(workspace, units, outcomes, **settings):
    """How many of the outcomes the deciding regression relates to the units, before any correction."""
    columns = {f"outcome {number}": values for number, values in enumerate(outcomes)}
    given = {"outcomes": units.drop(columns="strength").assign(**columns), "outcome": list(columns)}
    rows = run(workspace, speeches(units), **given, **settings).regressions
    own = (rows["predictor"] == "association") & (rows["controls"] == "none")
    plain = rows["p"][own | (rows["controls"] == "none_cautious")]
    naive = [abs(np.corrcoef(units["strength"], values)[0, 1]) > 0.33 for values in outcomes]
    assert len(plain) == len(outcomes) and sum(naive) >= 10  # the trap is there
    assert not np.isnan(plain).any()
    return (plain < 0.05).sum()


@pytest.mark.parametrize(
    ("estimator", "settings"), [("mentions", {}), ("models", {"period": "year"})]
)
def test_unrelated_random_walks(tmp_path, estimator, settings):
    walks = np.random.default_rng(0).normal(0.5, size=(31, 36)).cumsum(axis=1)
    units = pd.DataFrame(
        {"year": range(1980, 2016), "strength": (walks[0] - walks[0].mean()) / walks[0].std()}
    )
    assert (
        unrelated_findings(tmp_path, units, walks[1:], unit="year", estimator=estimator, **settings)
        <= 4
    )


@BOTH
def test_an_unrelated_panel(tmp_path, estimator):
    random, (country, year) = np.random.default_rng(0), divmod(np.arange(36), 6)
    values = random.normal(size=(31, 6))[:, country] + 0.2 * random.normal(size=(31, 36))
    units = pd.DataFrame(
        {"country": np.array(list("abcdef"))[country], "year": 2000 + year, "strength": values[0]}
    )
    assert (
        unrelated_findings(
            tmp_path, units, values[1:], unit=["country", "year"], estimator=estimator
        )
        <= 4
    )


@BOTH
def test_fixed_effects_of_one_unit_are_no_evidence(tmp_path, estimator):
    units = speakers(24).assign(
        region=["large"] * 22 + ["lone", "lonely"], noise=np.random.default_rng(0).normal(size=24)
    )
    settings = {
        "errors": "cluster",
        "cluster": "region",
        "fixed_effects": "region",
        "estimator": estimator,
    }
    try:
        result = run(tmp_path, speeches(units), unit="speaker", outcome="noise", **settings)
    except embias.InputError as error:
        assert "1 clusters that no fixed effect absorbs" in str(error)
    else:
        assert (
            result.verdicts.at[0, "verdict"] == "too_noisy" and result.regressions["p"].isna().all()
        )


def reliability(result):
    return result.verdicts.filter(like="reliability").iloc[0, 0]


@BOTH
def test_reliability_is_that_of_the_regressions_units(tmp_path, estimator):
    units = speakers(44).assign(
        strength=[-3] * 6 + [0] * 32 + [3] * 6, noise=np.random.default_rng(0).normal(size=44)
    )
    every, alike = (
        run(
            tmp_path,
            speeches(units),
            unit="speaker",
            outcomes=rows,
            outcome="noise",
            estimator=estimator,
        )
        for rows in (units, units[6:38])
    )
    assert reliability(every) > 0.7 and reliability(alike) < 0.5


@BOTH
def test_copies_under_other_authors_and_links_are_not_reliability(tmp_path, estimator):
    units = speakers(32, 0, 0).assign(noise=np.random.default_rng(0).normal(size=32))
    texts = pd.concat([speeches(units, 6)] * 10, ignore_index=True)
    texts["text"] += [f" https://example.org/{number}" for number in texts.index]
    result = run(
        tmp_path,
        texts.assign(by=texts.index),
        unit="speaker",
        author="by",
        outcome="noise",
        estimator=estimator,
    )
    assert reliability(result) < 0.5


@BOTH
def test_one_wild_outcome_is_named_and_erases_nothing(tmp_path, estimator):
    units = speakers().assign(income=lambda rows: 40 + 5 * rows["strength"])
    units.loc[7, "income"] *= 1000
    verdict = run(
        tmp_path, speeches(units, 40), unit="speaker", outcome="income", estimator=estimator
    ).verdicts.iloc[0]
    assert (verdict["verdict"], verdict["n"]) == ("survives", 15) and "speaker 07" in verdict[
        "wild"
    ]


def test_the_models_verdict_needs_the_plain_regression_too(tmp_path):
    """An outcome that only the frequency control uncovers is no finding."""
    values = SMALL | {"corpus": speeches(speakers(24)), "unit": "speaker", "outcome": "strength"}
    joined = join_scores(scores_of(freeze(make_study("veto", tmp_path, values))))
    score, share = joined.scores.units["score"], np.random.default_rng(0).uniform(0.1, 0.9, 24)
    share = share - (score - score.mean()) * (np.cov(share, score)[0, 1] / score.var())
    hidden = pd.DataFrame({"strength": share + 0.1 * share.std() * score / score.std()})
    units = joined.scores.units.assign(group_share=share, corrected_score=score)
    [finding] = weigh(
        replace(
            joined,
            scores=replace(joined.scores, units=units),
            outcomes=replace(joined.outcomes, values=hidden),
        )
    )[1]
    assert finding.numbers["strict_p"] < 0.001 and finding.verdict.verdict != "survives"


def test_a_unit_too_small_for_a_model_is_still_in_the_figure_of_the_regression(tmp_path):
    texts, settings = speeches(speakers())[15:], {"unit": "speaker", "outcome": "strength"}
    both, models = (
        run(tmp_path, texts, sample_size=1000, estimator=e, **settings) for e in ("both", "models")
    )
    assert (both.units["score"].count(), len(both.units), len(both.points)) == (15, 16, 16)
    assert models.units["why"].tolist() == ["too_small"] + [""] * 15
