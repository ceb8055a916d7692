"""Grids of specifications, stored designs, and what a report holds for a replication."""

import json
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
from reading import text_of
from running import run_here
from talk import BAD, GOOD, TEST, lists, measure, speakers, speeches
from test_docs import run_page

import embias
from embias.core.errors import InputError
from embias.core.settings.combined import make_settings
from embias.core.settings.files import read_settings, write_settings
from embias.runner.execution import one_kernel
from embias.study.sources import save_test

NBS = Path(__file__).resolve().parents[1] / "nbs"
REVERSED = lists(x=["reds"], y=["blues"], a=BAD, b=GOOD)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("robustness")


@pytest.fixture(scope="module")
def texts():
    table = speeches(speakers(low=0, high=3), each=10)
    return table.assign(year=2000 + table.index % 2, account="@who" + table["speaker"].str[-2:])


def test_each_cell_is_the_question_asked_by_itself(root, texts):
    question = {"unit": "speaker", "outcome": "strength"}
    grid = {"window": [1, 8], "where": [None, "year = 2001"], "exclude": [[], ["reds good"]]}
    table = measure(root, texts, vary=grid, **question).specifications
    assert len(table) == 16 and table["estimate"].nunique() == 16
    for number in (1, 4, 7):
        whole, link = (row for _, row in table[table["specification"] == number].iterrows())
        settings = whole[list(grid)].replace("none", None).to_dict()
        alone = measure(root, texts, **question, **settings)
        ends = ["ci_low", "ci_high"]
        assert np.allclose(whole[ends].tolist(), alone.overall.loc[0, ends].tolist())
        assert np.allclose(link[ends].tolist(), alone.verdicts.loc[0, ends].tolist())
        assert link["verdict"] == alone.verdicts.at[0, "verdict"]


def test_other_tests_and_vectors_and_how_many_agree(root, texts):
    words = sorted(set(" ".join(texts["text"]).split()))
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(len(words), 8)), words)
    grid = {"test": [TEST, REVERSED], "reference": [None, vectors]}
    result = measure(root, texts, vary=grid)
    table = result.specifications
    assert table["conclusion"].tolist() == ["positive", "positive", "negative", "negative"]
    assert table["agrees"].tolist() == [True, True, False, False]
    alone = measure(root, texts, reference=vectors)
    assert np.isclose(table.at[1, "estimate"], alone.overall.at[0, "association"])
    assert len(pd.read_csv(result.folder / "specifications.csv")) == 4
    sentence = "2 of the 4 specifications agree that the overall association is positive."
    assert f"{sentence} It is clearly negative in 2." in result.summary()


def test_a_subset_in_which_the_outcome_does_not_vary_says_so(root, texts):
    table = measure(root, texts, outcome="party", vary={"where": ["party = R"]}).specifications
    link = table[~table["overall"]].iloc[0]
    assert np.isnan(link["estimate"]) and link["note"] and not link["agrees"]


def test_a_specification_that_allows_no_test_does_not_agree_with_a_null(root):
    texts = speeches(speakers(low=0, high=0), each=4)
    result = measure(root, texts, unit="speaker", vary={"where": [None, "speaker = 'speaker 03'"]})
    assert result.specifications["conclusion"].tolist() == ["unclear", "untested"]
    assert result.specifications["agrees"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"window": range(1, 51), "where": ["a = 1", "a = 2", "a = 3"]}, "150 .* limit is 100"),
        ({"seed": [1, 2]}, "cannot be varied"),
        ({"window": [3, 0]}, "window: "),
        ({"window": []}, "list of values"),
        ("window", "window=3,6,12"),
        ({"test": ["gender-carrer"]}, "gender-career"),
    ],
)
def test_a_wrong_grid_is_refused_before_the_corpus_is_read(tmp_path, grid, message):
    (tmp_path / "unreadable.parquet").write_text("no table")
    with pytest.raises(InputError, match=message):
        measure(tmp_path, tmp_path / "unreadable.parquet", vary=grid)


def test_a_grid_comes_back_from_a_settings_file_as_it_was(tmp_path):
    for grid in ({"window": [3, 6]}, {"where": [None, "a = 1, 2"], "exclude": [["a b", "c"]]}):
        settings = make_settings({"corpus": "example:sotu", "vary": grid})
        write_settings(tmp_path / "settings.ini", "one", settings)
        assert read_settings(tmp_path / "settings.ini", "one", {}).vary == settings.vary


@pytest.fixture(scope="module")
def report(root, texts):
    """From the command line, with the user's spans and a grid that has a test file."""
    texts.to_csv(root / "talk.csv", index=False)
    measure(root, texts).mentions.to_csv(root / "spans.csv", index=False)
    save_test(TEST, root / "tone.toml")
    save_test(REVERSED, root / "reversed.toml")
    options = ["--test", "tone.toml", "--mentions", "spans.csv", "--outcome", "party"]
    options += ["--vary", "window=3,6", "--vary", "test=tone.toml,reversed.toml"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        assert run_here("measure", "talk.csv", *options, "--set", "author=account") == 0
    return root / "reports" / "talk"


@pytest.fixture
def copied(report, tmp_path):
    shutil.copy(report.parents[1] / "talk.csv", tmp_path)
    return shutil.copytree(report, tmp_path / "copy")


def rerun(folder, **changes):
    return embias.run(settings=folder / "settings.ini", report=False, **changes)


def test_a_copied_report_reruns_to_the_same_numbers(copied):
    result = rerun(copied)
    for name in ("overall.csv", "verdicts.csv", "specifications.csv"):
        assert (result.folder / name).read_text() == (copied / name).read_text()
    assert not (result.folder / "mentions.csv").exists()


def test_the_report_draws_the_curve(report):
    assert (report / "figures/specifications.png").exists()
    assert "Varying the window and the word lists, 2 of the 4" in text_of(report / "index.html")
    assert "Simonsohn" in (report / "references.bib").read_text()


def test_the_reports_mentions_hold_no_text_and_no_account(report, texts):
    table = pd.read_csv(report / "mentions.csv")
    assert len(table) == 5 * len(texts) and table["account"].nunique() == 16
    assert not any(word in table.to_csv() for word in ("@who", "reds", "good"))


def test_a_rerun_keeps_the_stored_design_until_a_setting_shapes_another(copied):
    record = json.loads((copied / "design.json").read_text())
    assert record["designs"]["party"]["clusters"][0]["name"] == "account"
    # No rule would propose this design, so whoever has it took it from the file.
    record["designs"]["party"]["clusters"] = [{"name": "mention", "why": "default", "ours": True}]
    (copied / "design.json").write_text(json.dumps(record))
    kept = rerun(copied, window=4)
    assert kept.verdicts.at[0, "resampled"] == "mention"
    cell = kept.specifications.query("window == 6 and test == 'tone' and not overall")
    assert np.isclose(cell["ci_low"].item(), rerun(copied).verdicts.at[0, "ci_low"])
    sheet = kept.sample(60).assign(label=np.resize([1, 0, -1], 60))
    assert rerun(copied, labels=sheet).verdicts.at[0, "resampled"] == "mention"
    assert rerun(copied, independent="speaker").verdicts.at[0, "resampled"] == "speaker"
    assert rerun(copied, where="year = 2000").verdicts.at[0, "resampled"] == "account"
    (copied / "design.json").write_text(json.dumps(record | {"format_version": 2}))
    with pytest.raises(InputError, match="later embias"):
        rerun(copied)


def test_negating_the_weights_in_a_saved_stage_flips_all_that_follows(root, texts, tmp_path):
    question = {"unit": "speaker", "outcome": "strength", "name": "edited"}
    before = measure(tmp_path, texts, report=True, **question)
    folder = before.folder / "notebooks"
    notebook = nbformat.read(folder / "03_weat.ipynb", as_version=4)
    (cell,) = (each for each in notebook.cells if "= weighing.word_weights" in each.source)
    cell.source = cell.source.replace("(meanings, attributes)", "(meanings, attributes[::-1])")
    saving = "import pickle, pathlib, embias.confounds\n"
    saving += "pathlib.Path('after').write_bytes(pickle.dumps(embias.confounds.result_of(run)))"
    notebook.cells.append(nbformat.v4.new_code_cell(saving))
    nbformat.write(notebook, folder / "edited.ipynb")
    with one_kernel() as kernel:
        papermill.execute_notebook(
            folder / "edited.ipynb",
            None,
            cwd=folder,
            km=kernel,
            progress_bar=False,
            kernel_name="python3",
            language="python",
        )
    after = pd.read_pickle(folder / "after")
    assert np.isclose(after.overall.at[0, "association"], -before.overall.at[0, "association"])
    assert np.isclose(after.verdicts.at[0, "beta"], -before.verdicts.at[0, "beta"])
    assert after.ranking["unit"].tolist() == before.ranking["unit"].tolist()[::-1]
    was = before.mentions.groupby("row")["lean"].agg(list)
    highest = after.passages.query("about == 'group' and kind == 'highest'")
    assert len(highest) and (highest["lean"] > 0).all()
    for row in highest.itertuples():
        assert np.isclose(was[row.row], -row.lean).any()


def test_the_manuals_lines_give_the_reports_estimates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    assert run_page(NBS.parent / "docs/robustness.md", names) == 3
    reported = pd.read_csv("reports/varied/overall.csv").at[0, "association"]
    assert np.isclose(names["association"], reported, rtol=1e-5)
    assert np.isclose(names["mean"], names["lone"].overall.at[0, "association"], rtol=1e-5)
    assert len(pd.read_csv("reports/varied/specifications.csv")) == 6
