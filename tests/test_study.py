"""A whole study: against gensim and statsmodels called directly, and against its promises."""

import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from studies import QUICK, arguments, corpus, outcomes, study, trained

import embias
from embias.runner.cli import main
from embias.runner.interface import make_study
from embias.study.run import freeze
from embias.training import models_of


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("study")


@pytest.fixture(scope="module")
def units(workspace):
    return study(workspace).units


def test_scores_are_gensims_own_cosines_averaged_over_repeats(workspace, units):
    from gensim.models import KeyedVectors

    models, scores = (
        models_of(freeze(make_study("study", workspace, QUICK | {"corpus": corpus()}))),
        [],
    )
    for repeat in range(2):
        keyed = KeyedVectors(16)
        matrix = models.unit_matrix(repeat, "simulated-03", "real", slice(None))
        keyed.add_vectors(list(models.baseline(repeat).words), matrix)
        x, y, a, b = (
            [word.lower() for word in entry.words if word.lower() in keyed]
            for entry in embias.load_test("race-names").lists.values()
        )
        s = {
            w: keyed.distances(w, b).mean(dtype=float) - keyed.distances(w, a).mean(dtype=float)
            for w in x + y
        }
        scores.append(np.mean([s[w] for w in x]) - np.mean([s[w] for w in y]))
    assert units.set_index("unit").at["simulated-03", "score"] == pytest.approx(
        np.mean(scores), abs=2e-7
    )


def test_group_share_is_counted_in_the_whole_text(units):
    test, texts = embias.load_test("race-names"), corpus().groupby("unit")["text"].agg(" ".join)
    first, second = (
        texts.map(lambda t, e=entry: sum(w in e.words for w in t.split()))
        for entry in (test.a, test.b)
    )
    assert units["group_share"].tolist() == pytest.approx((second / (first + second)).tolist())


@pytest.mark.parametrize(
    ("settings", "terms", "options"),
    [
        ({}, "", {}),
        ({"errors": "hc3", "weights": "respondents"}, "", {"cov_type": "HC3"}),
        (
            {"errors": "newey-west", "time": "year", "lags": 2},
            "",
            {"cov_type": "HAC", "cov_kwds": {"maxlags": 2}},
        ),
        (
            {"errors": "cluster", "cluster": "region", "fixed_effects": "region"},
            "+ C(region)",
            {"cov_type": "cluster"},
        ),
    ],
)
def test_regressions_agree_with_statsmodels(workspace, units, settings, terms, options):
    table = outcomes()
    table.loc[3, "income"] = None
    controls = {"standard": ["income"] if terms else ["income", "region"]}
    result = study(workspace, outcomes=table, outcome="outcome", controls=controls, **settings)
    ours = result.regressions.query("predictor == 'score'").set_index("controls")
    for name, columns in ({"none": [], "frequency": ["group_share"]} | controls).items():
        data = units.merge(table).dropna(subset=columns).sort_values("year")
        data[["y", "x"]] = data[["outcome", "score"]].apply(lambda c: (c - c.mean()) / c.std())
        weights = data["respondents"] if "weights" in settings else 1
        groups = {"cov_kwds": {"groups": pd.factorize(data["region"])[0]}} if terms else {}
        formula = " + ".join(["y ~ x", *columns]) + terms
        fit = smf.wls(formula, data, weights=weights).fit(use_t=True, **options, **groups)
        expected = [
            fit.params["x"],
            fit.bse["x"],
            *fit.conf_int().loc["x"],
            fit.pvalues["x"],
            fit.nobs,
        ]
        assert ours.loc[
            name, ["beta", "se", "ci_low", "ci_high", "p", "n"]
        ].tolist() == pytest.approx(expected)


def test_a_panel_is_joined_on_both_columns_and_takes_them_as_fixed_effects(tmp_path):
    def as_panel(frame):
        number = frame.pop("unit").str[-2:].astype(int)
        return frame.assign(state=(number % 4).map("S{}".format), wave=2000 + number // 4)

    table = as_panel(outcomes())
    panel = {"unit": ["state", "wave"], "fixed_effects": ["state", "wave"], "repeats": 1}
    errors = {"errors": "newey-west", "time": "wave", "cluster": "state", "lags": 1}
    result = study(
        tmp_path, as_panel(corpus()), outcomes=table[::-1], outcome="outcome", **panel, **errors
    )
    data = (
        table.assign(unit=table["state"] + " | " + table["wave"].astype(str))
        .merge(result.units)
        .sort_values("unit")
    )
    options = {"groups": pd.factorize(data["state"])[0], "maxlags": 1}
    fit = smf.ols("outcome ~ score + C(state) + C(wave)", data).fit(
        cov_type="hac-panel", cov_kwds=options
    )
    scale = data["score"].std() / data["outcome"].std()
    expected = [fit.params["score"] * scale, fit.bse["score"] * scale, 14]
    assert result.regressions.loc[0, ["beta", "se", "n"]].tolist() == pytest.approx(expected)


def test_outcomes_are_binned_into_the_corpus_periods(tmp_path):
    texts = corpus().assign(unit=lambda frame: 1803 + 10 * frame["unit"].str[-2:].astype(int))
    settings = {"period": "decade", "outcome": "outcome", "repeats": 1, "swap_null": False}
    yearly = pd.DataFrame({"unit": range(1810, 1950), "outcome": np.sin(range(140))})
    with pytest.raises(embias.InputError, match="'1810' twice"):
        study(tmp_path, texts, outcomes=yearly, **settings)
    result = study(
        tmp_path, texts, outcomes=yearly[5::10].set_index("unit", drop=False), **settings
    )
    expected = np.corrcoef(result.units["score"], yearly["outcome"][5::10])[0, 1]
    assert result.regressions.at[0, "beta"] == pytest.approx(expected)


def test_the_verdicts_reliability_is_that_within_fixed_effects(workspace, units):
    result = study(workspace, outcomes=outcomes(), outcome="outcome", fixed_effects="region")
    halves = units[["first_half_score", "second_half_score"]]
    r = (halves - halves.groupby(outcomes()["region"]).transform("mean")).corr().iloc[0, 1]
    assert result.verdicts.at[0, "reliability"] == pytest.approx(max(0, 2 * r / (1 + r)))


def test_a_unit_that_never_mentions_a_group_is_named(tmp_path):
    texts, quick = corpus(), {"repeats": 1, "swap_null": False}
    texts.loc[:299, "text"] = texts["text"][:300].str.replace(r"[A-Z]\S+", "", regex=True)
    assert "simulated-01" in study(tmp_path, texts, **quick).summary()


def test_results_depend_neither_on_jobs_nor_on_the_order_of_rows(tmp_path, units):
    shuffled = corpus().sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(study(tmp_path, shuffled, jobs=2).units, units, check_exact=True)


def test_keeping_only_the_needed_vectors_changes_no_result(tmp_path, workspace, units):
    pd.testing.assert_frame_equal(study(tmp_path, keep_vectors="needed").units, units)
    sizes = [
        min(path.stat().st_size for path in root.glob("data/*/unit/*/real.npy"))
        for root in (tmp_path, workspace)
    ]
    assert sizes[0] < sizes[1] / 10


def test_new_outcomes_and_attribute_words_retrain_nothing(workspace, units, tmp_path):
    before, test = trained(workspace), embias.load_test("race-names")
    words = {"x": ("peace", "good"), "y": ("war", "debt")}
    changed = test.model_copy(
        update={k: test.lists[k].model_copy(update={"words": w}) for k, w in words.items()}
    )
    result = study(workspace, test=changed, outcomes=outcomes(), outcome=["outcome", "other"])
    assert before and trained(workspace) == before
    assert (result.units["score"] != units["score"]).all()
    assert result.verdicts["outcome"].tolist() == ["outcome", "other"]
    plain = result.regressions.query("predictor == 'score' and controls == 'none'")["p"]
    assert result.verdicts["plain_p"].min() == pytest.approx(min(1, 2 * plain.min()))  # Holm


def test_a_run_killed_during_training_resumes_to_the_same_result(tmp_path, units):
    command = [
        sys.executable,
        "-c",
        "from embias.runner.cli import main; main()",
        *arguments(tmp_path),
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while len(trained(tmp_path)) < 8 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    survivors = trained(tmp_path)
    resumed = study(tmp_path, tmp_path / "texts.csv")
    assert 8 <= len(survivors) < len(trained(tmp_path))
    assert survivors.items() <= trained(tmp_path).items()
    pd.testing.assert_frame_equal(resumed.units, units, check_exact=True)


def test_sampling_by_documents_drops_small_units(tmp_path):
    result = study(
        tmp_path, corpus()[250:], sample_by="documents", sample_size=200, repeats=1, swap_null=False
    )
    assert result.units.dropna(subset="score")["unit"].tolist() == outcomes()["unit"][1:].tolist()
    assert "corrected_score" not in result.units


def test_a_list_that_misses_the_vocabulary_stops_the_study_before_any_unit(tmp_path):
    with pytest.raises(embias.InputError, match=r"No word of the list .* Lower min_count"):
        study(tmp_path, min_count=200)
    assert not list(tmp_path.glob("data/*/unit"))


@pytest.mark.parametrize(
    ("settings", "files", "message"),
    [
        ({"repeets": 2}, {}, "no setting 'repeets'. Did you mean 'repeats'?"),
        ({"unit": "units"}, {}, "no column 'units'. Did you mean 'unit'?"),
        ({"unit": "text"}, {}, "both the unit and the text"),
        ({"outcome": "outcom"}, {}, "no column 'outcom'. Did you mean 'outcome'?"),
        ({"test": "race-name"}, {}, "Did you mean 'race-names'?"),
        ({"score": "efect_size"}, {}, "Did you mean 'effect_size'?"),
        ({"sample_size": 10**6}, {}, "Lower sample_size"),
        ({"errors": "cluster"}, {}, "Set cluster = COLUMN"),
        ({"author_cap": 0.5}, {}, "Set author too"),
        ({"errors": "newey-west", "time": "year", "cluster": "region", "lags": 4}, {}, "no series"),
        ({}, {"texts.csv": "unit,text\n"}, "is empty"),
        ({}, {"texts.csv": "unit,text\na,...\n"}, "all dropped (no words: 1)"),
        (
            {},
            {"outcomes.csv": "unit,outcome\nsimulated_01,1\nx,2\n"},
            "Did you mean 'simulated_01'?",
        ),
        ({}, {"outcomes.csv": outcomes().assign(outcome=1).to_csv()}, "is constant"),
        ({}, {"outcomes.csv": pd.concat([outcomes()] * 2).to_csv()}, "'simulated-01' twice"),
        (
            {"controls": "all: income, region"},
            {"outcomes.csv": outcomes()[:6].to_csv()},
            "too few units for the controls 'all'",
        ),
    ],
)
def test_a_mistake_exits_2_before_any_training(
    tmp_path, monkeypatch, capsys, settings, files, message
):
    monkeypatch.setattr(sys, "argv", ["embias", *arguments(tmp_path, **settings)])
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(SystemExit) as ending:
        main()
    assert ending.value.code == 2
    assert message in capsys.readouterr().err
    assert not trained(tmp_path)
