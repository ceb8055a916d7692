"""Each stage, run by plain papermill on inputs that are given only as parameters."""

from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
from talk import BAD, FILLERS, GOOD, TEST, measure, speakers, speeches

import embias
from embias.runner.execution import one_kernel
from embias.runner.parameters import begin_parameters, open_stage
from embias.study.sources import save_test

NBS = Path(__file__).resolve().parents[1] / "nbs"
TEXT = {"corpus": "mine.parquet", "unit": "speaker", "jobs": 1}
QUESTION = TEXT | {"test": "mine.toml"}
VECTORS = {"vectors": "mine.csv", "test": "mine.toml", "methods": "all-but-the-top", "jobs": 1}
PARAMETERS = {
    "01_corpus": TEXT,
    "02_training": TEXT,
    "03_weat": QUESTION | {"window": 2},
    "04_confounds": QUESTION | {"outcome": "party", "seed": 3},
    "05_debiasing": VECTORS,
    "06_evaluation": VECTORS,
    "07_labels": QUESTION,
    "08_usage": TEXT | {"word": "reds", "by": "party"},
    "09_profiles": TEXT | {"groups": "groups.toml", "attributes": "tone.toml"},
    "10_vocabulary": TEXT | {"words": "reds, blues"},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stages")
    speeches(speakers()).to_parquet(folder / "mine.parquet")
    save_test(TEST, folder / "mine.toml")
    (folder / "groups.toml").write_text('Reds = ["reds"]\nBlues = ["blues"]\n')
    (folder / "tone.toml").write_text(f"[tone]\nhigh = {GOOD}\nlow = {BAD}\n")
    words = ["reds", "blues", *GOOD, *BAD, *FILLERS]
    numbers = np.random.default_rng(0).normal(size=(len(words), 8))
    pd.DataFrame(numbers, words).add_prefix("V").to_csv(folder / "mine.csv")
    return folder


@pytest.mark.xdist_group("stages")
def test_papermill_runs_every_stage_on_the_input_that_it_is_given(folder, tmp_path):
    with one_kernel() as kernel:
        for stage, parameters in PARAMETERS.items():
            notebook = nbformat.read(NBS / f"{stage}.ipynb", as_version=4)
            notebook.cells.append(nbformat.v4.new_code_cell("print(repr(run.settings))"))
            done = papermill.execute_notebook(
                notebook, None, parameters, cwd=folder, km=kernel, progress_bar=False
            )
            outputs = [output for cell in done.cells for output in cell.get("outputs", [])]
            source = "corpus" if "corpus" in parameters else "vectors"
            assert outputs[0].text.startswith(f"{source} = {parameters[source]}\n"), stage
            assert "example:" not in outputs[-1].text and "president" not in str(outputs), stage
            if stage == "03_weat":
                direct = measure(tmp_path, folder / "mine.parquet", unit="speaker", window=2)
                assert str(round(direct.overall.at[0, "association"], 3)) in str(outputs)


def opened(stage, **parameters):
    variables = {}
    begin_parameters(variables)
    return open_stage(stage, variables | parameters)


@pytest.mark.parametrize(
    ("stage", "extra", "message"),
    [
        ("03_weat", {"windw": 3}, "no setting 'windw'. Did you mean 'window'"),
        ("03_weat", {"Window": 3}, "write 'window'"),
        ("03_weat", {"epochs": 3}, "epochs does nothing in measure"),
        ("03_weat", {"word": "reds"}, "needs a corpus and a test"),
        ("10_vocabulary", {}, "needs a corpus and some words"),
    ],
)
def test_a_parameter_that_would_do_nothing_stops_the_run(
    folder, monkeypatch, stage, extra, message
):
    monkeypatch.chdir(folder)
    with pytest.raises(embias.InputError, match=message):
        opened(stage, **TEXT | extra)


def test_a_corpus_inherits_from_the_users_section_and_never_from_an_example(folder, monkeypatch):
    monkeypatch.chdir(folder)
    lines = "unit = party", "window = 4", "estimator = mentions"
    (folder / "own.ini").write_text("\n".join(["[own]", "corpus = other.csv", *lines]))
    (folder / "example.ini").write_text("\n".join(["[own]", "corpus = example:sotu", *lines]))
    assert opened("01_corpus", settings="own.ini", **TEXT).settings.window == 4
    assert opened("01_corpus", settings="example.ini", **TEXT).settings.window == 6
    assert opened("01_corpus", study="presidents", **TEXT).settings.outcome == ()
