"""An audit's numbers against published ones, and its report on awkward vectors."""

import os
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
import pytest
import studies
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from reading import compile_latex, dead_links, run_commands, text_of
from statsmodels.stats.multitest import multipletests

import embias
from embias.audit.advice import advise, record_of
from embias.audit.battery import weat_findings
from embias.audit.gender import direct_bias
from embias.audit.judging import QUALITY, example_vectors, gather_checks
from embias.audit.results import Subject, describe, evaluate_subject, example_audited
from embias.audit.similarity import similarity_findings
from embias.debiasers.base import Correction
from embias.debiasers.table import DEBIASERS, make_debiaser
from embias.evaluation import audit_result
from embias.inputs.lexicons import rated_pairs
from embias.inputs.vectors import load_vectors, save_vectors
from embias.inputs.wordlists import WordList, load_test
from embias.methods.permutation import holm
from embias.methods.vectors import Vectors
from embias.report import tradeoff
from embias.report.audit import write


def audit(folder, vectors, **settings):
    """An audit's table, and its report as text."""
    result = embias.run_audit(vectors, workspace=folder, report=False, measures="rnd", **settings)
    write(result, page := Path(mkdtemp(dir=folder)))
    return pd.read_csv(result.folder / "evaluation.csv"), text_of(page / "index.html")


@pytest.fixture(scope="module")
def toy():
    return example_vectors(gather_checks(load_test("weat7"), benchmarks=["wordsim353"]))


def real_vectors(variable):
    """Vectors too large to keep with the tests. docs/audit.md says where to get them."""
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to run this")
    return load_vectors(os.environ[variable])


def test_google_news_gives_the_published_direct_bias_and_weat5():
    vectors = real_vectors("EMBIAS_TEST_GOOGLE_NEWS")
    found = direct_bias(vectors, vectors, True, 0)[0]
    assert found.coverage == 1 and found.value == pytest.approx(0.0805, abs=5e-5)
    # With word2vec, Caliskan and others keep the two names a side that GloVe's lists drop.
    test, more = load_test("weat5"), {"x": ("Jay", "Kristen"), "y": ("Tremayne", "Latonya")}
    longer = {k: WordList(label=k, words=test.lists[k].words + words) for k, words in more.items()}
    size = weat_findings("weat5", test.model_copy(update=longer), vectors)[2]
    assert size.coverage == 1 and size.value == pytest.approx(0.7234, abs=5e-5)


def test_name_svd_on_spacys_vectors_gives_the_reference_similarities():
    vectors = real_vectors("EMBIAS_TEST_SPACY")
    correction = make_debiaser("name-svd").fit(vectors).correction_
    assert (len(correction.fitted_on), len(correction.directions)) == (5653, 38)
    for name, expected in zip(QUALITY, [0.729, 0.491, 0.528, 0.483, 0.350], strict=True):
        # The reference values look words up as written only.
        pairs = [pair for pair in rated_pairs(name) if pair[0] in vectors and pair[1] in vectors]
        debiased = correction(vectors.select(word for pair in pairs for word in pair[:2]))
        assert similarity_findings(name, pairs, debiased)[0].value == pytest.approx(
            expected, abs=5e-4
        )


def test_the_benchmarks_have_their_published_sizes_and_scales(shared):
    sizes = {"rare_words": (2034, 10), "card660": (660, 4), "simverb3500": (3500, 10)}
    for name, (size, top) in sizes.items():
        ratings = [rating for _, _, rating in rated_pairs(name)]
        assert len(ratings) == size and 0.9 * top < max(ratings) <= top


def test_similarity_agrees_with_gensims(toy):
    lower = toy.select(word for word in toy.words if word.islower())
    keyed = KeyedVectors(lower.matrix.shape[1])
    keyed.add_vectors(list(lower.words), lower.matrix)
    pearson, spearman, _ = keyed.evaluate_word_pairs(datapath("wordsim353.tsv"))
    ours = similarity_findings("wordsim353", rated_pairs("wordsim353"), lower)
    assert [found.value for found in ours] == pytest.approx([pearson[0], spearman[0]], abs=1e-4)


def test_holm_agrees_with_statsmodels():
    p = np.random.default_rng(0).uniform(0, 0.3, 17)
    assert np.allclose(holm(p), multipletests(p, method="holm")[1])


def test_an_excerpt_gets_the_published_statistics_and_reasons_for_the_rest(shared, tmp_path):
    table, text = audit(tmp_path, vectors=str(shared / "data/vectors/glove840b-excerpt.txt"))
    weats = table.query("method == 'original' and measure == 'weat'").set_index("item")
    assert weats.value[["weat1", "weat7"]].tolist() == pytest.approx([2.2382, 0.1989], abs=5e-5)
    assert weats.p["weat7"] == pytest.approx(202 / 12_870)
    assert (table.value.isna() == table.reason.notna()).all()
    assert "name-svd could not be fitted" in text and "too few words for the other 14" in text
    assert "the tests beyond gender that could judge one did not run" in text
    assert "Young and Old terms by pleasantness – – –" in text
    assert "published figures" not in text and " nan" not in text


def test_without_the_downloads_an_audit_says_how_to_get_them(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("EMBIAS_DOWNLOADS", str(tmp_path))
    save_vectors(toy, path := tmp_path / "toy.bin")
    table, text = audit(tmp_path, vectors=str(path), methods="hard")
    rows = table.query("method == 'hard' and measure == 'similarity'").set_index("item")
    assert rows.value.notna()["wordsim353"] and "EMBIAS_DOWNLOADS" in rows.reason["card660"]
    assert "“Rare Words”, “Card-660”" in text and "could not be had" in text


def test_several_files_a_gn_glove_row_and_the_published_figures(toy, tmp_path):
    paths = [tmp_path / name for name in ("glove.840B.300d.txt", "<b>&.bin", "gn.bin")]
    zeroed = toy.matrix * np.array([word != "math" for word in toy.words])[:, None]
    gender_last = np.roll(toy.matrix, -1, axis=1)
    for path, matrix in zip(paths, [toy.matrix, zeroed, gender_last], strict=True):
        save_vectors(replace(toy, matrix=matrix), path)
    sources = tuple(map(str, paths[:2]))
    table, text = audit(
        tmp_path, vectors=sources, methods="hard-projection", gn_glove=str(paths[2])
    )
    rows = table.query("measure == 'weat' and item == 'weat7'").set_index(["vectors", "method"])
    first = rows.loc["glove.840B.300d.txt"]
    assert first.value["original"] > 5 and abs(first.value["gn-glove"]) < 1
    assert first.change_high["gn-glove"] < 0
    assert rows.coverage["<b>&.bin", "original"] == pytest.approx(31 / 32)
    assert "published figures for GloVe 840B" in text and "0.019" in text
    assert "<b>&.bin" in text and str(tmp_path) not in text
    assert "embias debias gn.bin gn-drop-last.bin --method drop-last" in text


def test_changed_vectors_are_not_served_an_old_correction(toy, tmp_path):
    path, values = Path(tmp_path, "toy.bin"), []
    for matrix in (toy.matrix, np.roll(toy.matrix, 3, axis=1)):
        save_vectors(Vectors(toy.words, matrix), path)
        table = embias.run_audit(
            path, methods="hard-projection", workspace=tmp_path, report=False
        ).evaluation
        values.append(table.query("measure == 'weat' and item == 'weat7'").value.tolist())
    assert values[0] == pytest.approx(values[1], abs=1e-5) and abs(values[1][1]) < values[1][0] / 4


def test_spacys_rows_give_cafferata_and_beiros_figures(tmp_path):
    real_vectors("EMBIAS_TEST_SPACY")
    given = {"methods": "hard-projection", "workspace": tmp_path, "report": False}
    table = embias.run_audit(os.environ["EMBIAS_TEST_SPACY"], **given).published
    gaps = table.assign(gap=abs(table.ours - table.published)).set_index(["method", "item"])
    assert gaps.gap[gaps.needs == ""].max() < 0.01 and gaps.gap["original", "professions"] < 0.002
    assert gaps.gap["hard-projection"][["weat7", "weat8"]].max() < 0.005


def test_a_second_run_fits_and_evaluates_nothing(toy, tmp_path):
    save_vectors(toy, path := tmp_path / "toy.txt")
    given = {
        "methods": "hard-projection",
        "measures": "rnd",
        "workspace": tmp_path,
        "report": False,
    }
    first = embias.run_audit(path, **given)
    kept = {each: each.stat().st_mtime_ns for each in tmp_path.glob("data/toy/[ce]*/*/*")}
    again = embias.run_audit(path, **given, title="Another title")
    assert kept and kept == {
        each: each.stat().st_mtime_ns for each in tmp_path.glob("data/toy/[ce]*/*/*")
    }
    pd.testing.assert_frame_equal(again.evaluation, first.evaluation)
    assert "gender stereotypes alone, use hard-projection" in repr(again)


def test_the_pages_commands_write_the_audited_vectors_and_its_tables_fit(toy, tmp_path):
    save_vectors(toy, path := tmp_path / "my toy.bin")
    (options := tmp_path / "options.toml").write_text(
        '[hard]\npairs = [["math", "art"], ["he", "she"], ["man", "woman"]]'
    )
    methods = "name-svd, hard, drop-last"
    given = {"methods": methods, "variance_share": 0.2, "method_options": options, "name": "toy"}
    result = embias.run_audit(path, workspace=tmp_path, test="weat7", measures="rnd", **given)
    assert not dead_links(result.report) and "1 of 1" not in text_of(result.report)
    compile_latex(result.folder)
    assert (result.folder / "audit.tex").read_text("utf-8").count(r"\label") >= 12
    assert len(run_commands(result.report)) == 4
    for method in ("name-svd", "hard"):
        written = embias.compute_weat(tmp_path / f"my toy-{method}.bin", "weat7").statistic
        assert written == pytest.approx(result.audited[0].values("weat", "weat7")[method], abs=1e-4)


def test_a_method_that_makes_a_test_worse_is_not_recommended_and_the_answer_says_so(toy):
    # Stretching the first dimension strengthens the association that was planted along it.
    stretch = Correction(np.diag([3.0] + [1] * 29), "Stretched.")
    subject = Subject("toy", toy, {"hard": make_debiaser("hard")}, {"hard": stretch})
    checks = gather_checks(load_test("weat7"), benchmarks=["wordsim353"])
    audited = describe(subject, evaluate_subject(subject, checks))
    assert ("weat_mean_difference", "weat7") in record_of(audited, "hard").worse
    said = repr(audit_result([audited], load_test("weat7")))
    assert said.count("we recommend no method") == 2 and "results worse by 5% or more" in said


@pytest.fixture(scope="module")
def made_up():
    return example_audited()


@pytest.mark.parametrize(("mended", "advised"), [("young-old", "name-svd"), ("anglo-latin", "")])
def test_a_method_must_mend_a_stereotype_that_was_found(made_up, mended, advised):
    table = made_up.evaluation.set_index(["method", "measure", "item"]).sort_index()
    table[["change_low", "change_high"]] = -1.0, 1.0
    table.loc[("original", "weat", "young-old"), "p_holm"] = 0.001
    columns = ["value", "change", "change_low", "change_high"]
    table.loc[("name-svd", "weat_mean_difference", mended), columns] = 0.01, -0.1, -0.15, -0.05
    table.loc[("name-svd", "overall", "association"), "value"] = 0.001
    audited = replace(made_up, evaluation=table.reset_index())
    assert advise(audited, "association").method == advised


def test_every_method_has_a_colour_and_a_place_in_the_legend(made_up):
    rows = made_up.evaluation.query("method == 'original'")
    methods = ["original", *DEBIASERS, "gn-glove"]
    audited = replace(made_up, evaluation=pd.concat(rows.assign(method=each) for each in methods))
    figure = tradeoff.tests_figure(audited, made_up.tests.set_index("item")["title"])
    figure.draw_without_rendering()
    [legend] = figure.legends
    assert len({line.get_color() for line in legend.get_lines()}) == len(methods)
    assert all(figure.bbox.contains(*corner) for corner in legend.get_window_extent().corners())


def test_a_wildcard_gives_what_its_words_written_out_do(toy):
    extra = ["zork", "zorked", "zorking"]
    rows = np.random.default_rng(1).normal(size=(3, toy.matrix.shape[1]))
    vectors, test = Vectors([*toy.words, *extra], np.vstack([toy.matrix, rows])), load_test("weat7")
    subject, found = Subject("toy", vectors, {}, {}), []
    for words in (["zork*"], extra):
        own = test.model_copy(update={"name": "own", "x": WordList(label="Zork", words=words)})
        tables = evaluate_subject(subject, gather_checks(own, benchmarks=[]))
        found.append(tables["evaluation"].query("item == 'own'")[["value", "coverage"]])
        assert ("zorked" in tables["tests"].wildcards.iloc[-1]) == (words != extra)
    assert found[0].notna().all(axis=None) and np.allclose(*found)
    correction = make_debiaser("half-sibling", words=["zork*"]).learn(vectors)
    assert correction.fitted_on == extra


def test_a_study_saves_its_debiased_fits_without_a_report(tmp_path):
    options = {"outcomes": studies.outcomes(), "outcome": "outcome", "swap_null": False}
    (path := tmp_path / "options.toml").write_text("[all-but-the-top]\ncomponents = 2")
    result = studies.study(tmp_path, methods="all-but-the-top", method_options=path, **options)
    [units] = tmp_path.rglob("debiased_units.csv")
    joined = pd.read_csv(units).merge(studies.outcomes())
    fit = result.regressions.query("predictor == 'debiased_all-but-the-top' and controls == 'none'")
    assert not fit.decides.item() and result.regressions.decides.dtype == bool and result.summary()
    assert fit.beta.item() == pytest.approx(joined["debiased_all-but-the-top"].corr(joined.outcome))


def test_a_study_that_gets_no_models_is_not_debiased(tmp_path):
    result = embias.run_study(
        studies.corpus()[["text"]], test="race-names", workspace=tmp_path, report=False
    )
    assert result.without_models and result.evaluation.empty and not studies.trained(tmp_path)
