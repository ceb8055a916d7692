"""`measure` against a calculation of its own, planted effects of every shape, and real text."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from talk import BAD, FILLERS, GOOD, TEST, lists, measure, speakers, speech, speeches, table

import embias

TEXTS = speeches(speakers())


def test_the_association_is_a_difference_of_leans_worked_out_by_hand(tmp_path):
    words = [*FILLERS, *GOOD, *BAD, "reds", "blues"]
    matrix = np.random.default_rng(1).normal(size=(len(words), 4))
    transform = np.random.default_rng(2).normal(size=(4, 4))
    np.save(tmp_path / "transform.npy", transform)
    texts = speeches(speakers(4, 0, 1))
    given = {"reference": embias.Vectors(words, matrix), "transform": tmp_path / "transform.npy"}
    overall = measure(tmp_path, texts, unit="speaker", **given).overall.iloc[0]

    vectors = pd.DataFrame(matrix, words)
    directions = vectors.div(np.linalg.norm(matrix, axis=1), axis=0)
    along = vectors @ transform.T @ (directions.loc[GOOD].mean() - directions.loc[BAD].mean())
    tokens = pd.Series(" ".join(texts["text"]).split())
    along = (along - along[tokens].mean()) / (0.001 + tokens.value_counts(normalize=True))
    weight = (along - along[tokens].mean()) / along[tokens].std(ddof=0)
    weight[GOOD], weight[BAD], weight[["reds", "blues"]] = 8, -8, 0
    nearness = 1.1 - np.abs(np.arange(-6, 7)) / 10
    rows = pd.DataFrame(
        (number, row.speaker, word == "reds", weight[split[at - 6 : at + 7]] @ nearness)
        for number, row in enumerate(texts.itertuples())
        for split in [row.text.split()]
        for at, word in enumerate(split)
        if word in ("reds", "blues")
    ).set_axis(["document", "speaker", "first", "lean"], axis=1)
    standard = rows["lean"] / rows["lean"].std(ddof=0)
    design = pd.get_dummies(rows["speaker"], dtype=float).assign(first=rows["first"] * 1.0)
    fit = sm.OLS(standard.clip(standard.mean() - 3, standard.mean() + 3), design).fit(
        cov_type="cluster", cov_kwds={"groups": rows["document"]}
    )
    assert overall["mentions"] == len(rows) == 400 and overall["clusters"] == 80
    assert overall["association"] == pytest.approx(fit.params["first"], rel=1e-4)
    assert overall["se"] > 0.97 * fit.bse["first"]  # the words can only add to it


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("absent", ["", "y", "b", "yb"])
def test_a_whole_corpus_with_any_lists(tmp_path, sign, absent):
    test = TEST.model_copy(update=dict.fromkeys(absent))
    texts = speeches(pd.DataFrame({"strength": [2.0 * sign]}), 150)
    overall = measure(tmp_path, texts, test=test).overall
    assert len(overall) == (1 if "y" in absent else 3)
    assert overall.at[0, "association"] * sign > 0 and overall.at[0, "p"] < 0.01


def test_units_against_an_outcome_and_its_controls_in_the_corpus(tmp_path):
    region = np.array(list("NS"))[np.arange(len(TEXTS)) // 20 % 2]
    result = measure(
        tmp_path,
        TEXTS.assign(region=region),
        unit="speaker",
        outcome=["strength", "party"],
        controls="place: region",
    )
    assert result.verdicts["verdict"].tolist() == ["survives"] * 2
    assert result.verdicts.loc[1, ["level", "against"]].tolist() == ["R", "D"]
    assert result.units["association"].corr(speakers()["strength"]) > 0.9
    assert set(result.regressions["controls"]) == {"none", "place", "frequency"}
    assert set(result.drivers.query("result == 'strength'")["word"][:6]) == {*GOOD, *BAD}

    points = table(result, "points").query("outcome == 'strength'")
    fit = sm.WLS(points["x"], sm.add_constant(points["y"]), points["weight"]).fit(cov_type="HC2")
    ours = result.regressions.iloc[0]
    assert ours["beta"] == pytest.approx(fit.params["y"]) and ours["se"] > 0.999 * fit.bse["y"]


@pytest.mark.parametrize(
    ("settings", "resampled"),
    [({}, "speaker"), ({"unit": "party"}, "speaker"), ({"independent": "document"}, "document")],
)
def test_the_documents_of_two_parties(tmp_path, settings, resampled):
    result = measure(tmp_path, TEXTS, outcome="party", **settings)
    verdict, groups = result.verdicts.iloc[0], result.groups.set_index("level")["association"]
    assert (verdict["verdict"], verdict["resampled"]) == ("survives", resampled)
    assert verdict["beta"] == pytest.approx(groups["R"] - groups["D"]) and verdict["beta"] > 1


def test_three_parties_of_which_one_differs(tmp_path):
    parties = pd.DataFrame({"party": ["Green", "Labour", "Tory"], "strength": [0, 0, 1.5]})
    result = measure(tmp_path, speeches(parties, 60), outcome="party", reference_level="party=tory")
    verdict = result.verdicts.iloc[0]
    assert (verdict["verdict"], verdict["against"]) == ("survives", "Tory") and verdict["beta"] < 0
    assert verdict["p_adjusted"] == pytest.approx(3 * verdict["p"])
    differences = table(result, "differences")
    assert (differences["p_adjusted"] < 0.05).tolist() == [False, True, True]


def test_speakers_differ_but_parties_dealt_at_random_do_not(tmp_path):
    random = np.random.default_rng(0)
    deals = {f"deal {n}": random.permutation(speakers()["party"]).repeat(20) for n in range(12)}
    found = [
        (result.regressions.query("controls == 'none'")["p"] < 0.05).sum()
        for settings in ({}, {"independent": "document"})
        for result in [measure(tmp_path, TEXTS.assign(**deals), outcome=list(deals), **settings)]
    ]
    assert found[0] <= 2 < found[1]  # documents are the wrong thing to resample here


def test_two_texts_allow_no_test_but_have_estimates(tmp_path):
    texts = speeches(speakers(2), 1, sentences=200)
    result = measure(tmp_path, texts, outcome="party")
    assert (
        result.verdicts.at[0, "verdict"] == "too_noisy"
        and result.verdicts.at[0, "code"] == "few_clusters"
    )
    assert np.sign(result.units["association"]).tolist() == [-1, 1]
    assert result.units["association_se"].isna().all() and np.isnan(result.verdicts.at[0, "p"])


def test_a_unit_with_few_mentions_has_a_wide_interval_and_little_weight(tmp_path):
    texts = speeches(speakers(16, 0, 0.2))[18:]
    result = measure(tmp_path, texts, unit="speaker", outcome="strength")
    errors, weights = result.units["association_se"], table(result, "points")["weight"]
    assert errors[0] > 2 * errors[1:].max() and weights[0] < weights[1:].min() / 2


def test_a_footer_is_no_evidence(tmp_path):
    texts = speeches(speakers(16, 0, 0).assign(party=list("DR") * 8))
    texts.loc[texts["party"] == "R", "text"] += (
        " paid for by good kind wise reds who stand against all that is wrong"
    )
    result = measure(tmp_path, texts, unit="speaker", outcome="party")
    assert result.verdicts.at[0, "p"] > 0.05 and result.overall.at[0, "p"] > 0.05
    assert result.overall.loc[0, ["mentions", "distinct"]].tolist() == [1760, 1601]


def test_how_often_a_group_is_named_is_no_association(tmp_path):
    random, odds = np.random.default_rng(0), np.linspace(-3, 3, 16).repeat(40)
    texts = pd.DataFrame(
        {
            "unit": np.arange(16).repeat(40),
            "odds": odds,
            "text": [speech(random, 0, odds=each) for each in odds],
        }
    )
    assert measure(tmp_path, texts, outcome="odds").verdicts.at[0, "p"] > 0.05


@pytest.mark.parametrize(
    "settings", [{"unit": "year"}, {"outcome": "year"}, {"unit": ["speaker", "year"]}]
)
def test_a_trend_is_recovered_in_years(tmp_path, settings):
    years = pd.DataFrame({"year": range(1990, 2020), "strength": np.linspace(-0.6, 0.6, 30)})
    texts = speeches(years, 30).assign(speaker=list("ab") * 450)
    trend = table(measure(tmp_path, texts, **settings), "trend").iloc[0]
    assert trend["ci_low"] > 0 and trend["p_any_change"] < 0.05 and trend["periods"] == 30
    assert 0.5 < trend["slope"] / (1.2 / 29) < 1.2  # a lean is a noisy sign of its sentence's kind


def test_years_counted_from_another_origin_are_still_time(tmp_path):
    years = pd.DataFrame({"year": range(1990, 2020), "strength": np.linspace(-1, 1, 30)})
    texts = speeches(years.assign(since=years["year"] - 1990).drop([3, 11]))
    assert (
        measure(tmp_path, texts, unit="year", outcome="since").verdicts.at[0, "verdict"]
        == "survives"
    )


def test_units_that_name_one_group_only_are_not_compared(tmp_path):
    lone = speeches(speakers(70)[3:], 1, odds=50)
    result = measure(tmp_path, pd.concat([speeches(speakers(3)), lone]), unit="speaker")
    assert result.units["association"].count() == len(table(result, "differences")) == 3


def test_leaving_a_word_out_is_measuring_without_it(tmp_path):
    settings = {"unit": "speaker", "outcome": "strength"}
    left = table(measure(tmp_path, TEXTS, **settings), "left_out").query("word == 'kind'")
    again = measure(
        tmp_path, TEXTS, test=lists(x=["reds"], y=["blues"], a=["good", "wise"], b=BAD), **settings
    )
    expected = [again.overall.at[0, "association"], again.verdicts.at[0, "beta"]]
    assert left["estimate"].tolist() == pytest.approx(expected)


def test_quote_text_keeps_the_corpus_out_of_every_table(tmp_path):
    result = measure(tmp_path, TEXTS, unit="speaker", outcome="party", quote_text=False)
    written = " ".join(path.read_text() for path in result.folder.glob("*.csv"))
    assert "cruel" in written and not [word for word in FILLERS if word in written]


def test_a_further_question_reads_and_fits_nothing(tmp_path):
    TEXTS.to_csv(tmp_path / "texts.csv", index=False)
    measure(tmp_path, tmp_path / "texts.csv", unit="speaker")
    measure(
        tmp_path,
        tmp_path / "texts.csv",
        name="more",
        outcome="party",
        test=lists(x=["blues"], a=BAD),
    )
    for made in ("texts/*/tokens.npy", "reference/*"):
        assert len(list(tmp_path.glob(f"data/.shared/{made}"))) == 1


def test_a_study_goes_on_without_models_where_they_cannot_answer(tmp_path):
    settings = {"outcome": "party", "test": TEST, "workspace": tmp_path, "report": False}
    assert embias.run_study(TEXTS, **settings).verdicts.at[0, "verdict"] == "survives"
    with pytest.raises(embias.InputError, match=r"compares units|too few units"):
        embias.run_study(TEXTS, estimator="models", **settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"outcome": "prty"}, "Did you mean 'party'"),
        ({"independent": "speker"}, "Did you mean 'speaker'"),
        ({"outcome": "party", "where": "party == 'R'"}, "constant"),
        ({"outcome": "party", "reference_level": "party=Whig"}, "no value 'Whig'"),
        ({"test": lists(x=["greens"], a=GOOD)}, "never uses them"),
        ({"transform": "missing.npy"}, "Set reference too"),
    ],
)
def test_a_mistake_is_named(tmp_path, settings, message):
    with pytest.raises(embias.InputError, match=message):
        measure(tmp_path, TEXTS, **settings)


@pytest.fixture(scope="module")
def senate(shared, tmp_path_factory):
    workspace, data = tmp_path_factory.mktemp("senate"), shared / "data"
    return lambda **settings: measure(
        workspace, data / "corpora/senate_press_releases.parquet", **settings
    )


def test_senators_praise_their_own_party(senate, shared):
    outcomes = shared / "data/outcomes/us_senators.csv"
    result = senate(
        unit="senator",
        test=shared / "data/wordlists/party-praise.toml",
        outcomes=outcomes,
        outcome=["nominate_dim1", "party", "caucus"],
    )
    joined = result.units.merge(pd.read_csv(outcomes), left_on="unit", right_on="senator")
    assert joined["association"].corr(joined["nominate_dim1"]) >= 0.77
    assert result.verdicts["verdict"].tolist() == ["survives"] * 3


def test_senators_names_are_too_noisy_and_a_note_names_them(senate, shared):
    outcomes = shared / "data/outcomes/us_states.csv"
    result = senate(unit="state", test="race-names", outcomes=outcomes, outcome="iat_d_2010_2014")
    assert result.verdicts.at[0, "code"] == "faulty_lists" and "lamar" in result.summary().lower()
