"""One frozen run: the same result however it is asked for, and whatever the columns are called."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from talk import TEST, measure, speakers, speeches

import embias
from embias.core.cache import VERSIONS
from embias.core.settings.combined import make_settings
from embias.core.settings.files import write_settings
from embias.runner.pipeline import compute
from embias.runner.workspace import open_run, open_study
from embias.study.sources import save_test

ROOT = Path(__file__).resolve().parents[1]
TEXTS = speeches(speakers())
SMALL = {"repeats": 1, "vector_size": 8, "epochs": 1, "min_count": 2, "jobs": 1}
NAMES = st.text(min_size=1, max_size=12).filter(str.strip) | st.sampled_from(
    ["# of posts", "income, log", "Item # 2", "a: b", "[x]", '["y"]', "50%", "; z"]
)


@hypothesis_settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(NAMES, min_size=1, max_size=3), NAMES)
def test_any_column_name_passes_through_settings_and_papermill(tmp_path_factory, names, one):
    from papermill.translators import PythonTranslator

    values = {
        "corpus": "example:sotu",
        "unit": names,
        "outcome": names,
        "controls": {"all": names},
        "author": one,
    }
    path, settings = tmp_path_factory.getbasetemp() / "names.ini", make_settings(values)
    write_settings(path, "s", settings)
    assert open_study("s", path).settings == settings and settings.outcome == tuple(names)
    parameter = eval(PythonTranslator.translate(names))
    assert open_study("s", path, outcome=parameter).settings == settings


@pytest.fixture(scope="module")
def twice(tmp_path_factory):
    """One study, with its report and without."""
    noise = np.random.default_rng(0).normal(size=(3, 16))
    outcomes = speakers().assign(
        **dict(zip(["Item # 2", "# of posts", "income, log"], noise, strict=True))
    )
    values = SMALL | {
        "test": TEST,
        "unit": "speaker",
        "outcomes": outcomes,
        "outcome": ["Item # 2", "strength"],
    }
    values |= {"controls": {"odd": ["# of posts", "income, log"]}, "methods": "all-but-the-top"}
    return [
        embias.run_study(TEXTS, workspace=tmp_path_factory.mktemp("study"), report=report, **values)
        for report in (True, False)
    ]


def test_the_tables_are_equal_in_python_with_a_report_and_without(twice):
    drawn, plain = twice
    files = {path.name: path.read_bytes() for path in plain.folder.iterdir()}
    assert {"units.csv", "sturdiness.csv", "evaluation.csv"} <= set(files)
    tables = {path.name: path.read_bytes() for path in drawn.folder.glob("*.csv")}
    del tables["mentions.csv"]  # which only a report has
    assert files == tables
    assert drawn.verdicts["outcome"].tolist() == ["Item # 2", "strength"]
    for name in files:
        saved, held = pd.read_csv(drawn.folder / name), getattr(drawn, name.removesuffix(".csv"))
        assert saved.shape == held.shape, name
    assert "debiased_all-but-the-top" in set(drawn.regressions["predictor"])
    record = json.loads((drawn.folder / "run.json").read_bytes())
    assert [row["reason"] for row in record["verdicts"]] == plain.verdicts["reason"].tolist()
    pd.testing.assert_frame_equal(drawn.mentions, plain.mentions)


def test_a_result_speaks_and_draws(twice):
    result = twice[1]
    assert result.notes[0] in result.summary() and "strength" in repr(result)
    assert result.settings.repeats == 1 and "<table>" in result._repr_html_()
    assert result.plot()._repr_png_().startswith(b"\x89PNG")


def test_a_saved_notebook_computes_its_numbers_and_can_be_changed(twice, monkeypatch, tmp_path):
    import papermill

    result = twice[0]
    monkeypatch.chdir(result.folder / "notebooks")  # as Jupyter does
    saved = nbformat.read(result.folder / "notebooks/03_weat.ipynb", as_version=4)
    shown = json.dumps([cell.get("outputs") for cell in saved.cells])
    assert str(round(result.overall.at[0, "association"], 3)) in shown
    saved.cells.append(nbformat.v4.new_code_cell("print(measured.fit.beta)"))
    saved.cells = [cell for cell in saved.cells if "models" not in cell.metadata.get("tags", [])]
    rerun = papermill.execute_notebook(
        saved, None, {"window": 2}, language="python", progress_bar=False
    )
    narrow = measure(tmp_path, TEXTS, unit="speaker", window=2).overall.at[0, "association"]
    assert float(rerun.cells[-1].outputs[0].text) == pytest.approx(narrow)
    assert narrow != pytest.approx(result.overall.at[0, "association"], rel=0.01)


def test_the_users_files_stay_beside_the_tables_of_a_run_with_no_report(tmp_path):
    first = measure(tmp_path, TEXTS, unit="speaker")
    (first.folder / "notes.txt").write_text("Ask about Ohio.")
    (first.folder / "units.csv").write_text("Mine")
    again, other = (measure(tmp_path, TEXTS, unit="speaker", window=each) for each in (None, 3))
    assert again.folder == first.folder != other.folder
    assert {path.stem for path in again.folder.glob("*.csv")} == {*again.tables, "units.new"}
    assert (again.folder / "units.csv").read_text() == "Mine"
    assert (again.folder / "notes.txt").read_text() == "Ask about Ohio."


def test_an_input_that_changes_under_a_run_is_refused(tmp_path):
    speakers().to_csv(path := tmp_path / "outcomes.csv")
    TEXTS.to_csv(tmp_path / "texts.csv")
    save_test(TEST, tmp_path / "test.toml")
    lines = "corpus = texts.csv", "outcomes = outcomes.csv", "test = test.toml", "unit = speaker"
    (tmp_path / "s.ini").write_text(
        "\n".join(["[s]", *lines, "outcome = strength", "estimator = mentions"])
    )
    run = open_run("s", tmp_path / "s.ini")
    speakers(low=1.5, high=-1.5).to_csv(path)
    with pytest.raises(embias.InputError, match=r"outcomes\.csv changed"):
        compute(run)
    assert compute(open_run("s", tmp_path / "s.ini")).verdicts.at[0, "beta"] < -0.5


def test_mentions_lead_back_to_their_files_and_keep_their_ids(tmp_path):
    texts = pd.concat([TEXTS, TEXTS[:3]], ignore_index=True)
    texts["text"] = "“Ébène”, 🙂 " + texts["text"].str.title()
    parts = {"a.csv": texts[:100], "b.csv": texts[100:]}
    for name, part in parts.items():
        part.to_csv(tmp_path / name)
    mentions = measure(tmp_path / "work", tmp_path / "*.csv", unit="speaker").mentions
    listed = {word.title() for key in TEST.group_keys for word in TEST.lists[key].words}
    assert len(mentions) == texts["text"].str.split().explode().isin(listed).sum()
    for row in mentions.itertuples():
        source = parts[row.file].iloc[row.row]
        assert source["text"][row.start : row.end] == row.word and source["speaker"] == row.unit
    other = measure(tmp_path / "work", texts.sample(frac=1, random_state=0), unit="party").mentions
    assert mentions["mention"].is_unique and set(other["mention"]) == set(mentions["mention"])


def test_every_mention_in_the_senate_is_at_its_offsets(shared, tmp_path):
    texts = pd.read_parquet(shared / "data/corpora/senate_press_releases.parquet")[::12]
    mentions = measure(tmp_path, texts, test=shared / "data/wordlists/party-praise.toml").mentions
    found = [texts["text"].iloc[m.row][m.start : m.end] for m in mentions.itertuples()]
    assert len(found) > 1000 and found == mentions["word"].tolist()
    assert len({word.lower() for word in found}) == 6


def test_a_renamed_partition_is_not_answered_from_the_old_results(tmp_path):
    (tmp_path / "texts/unit=2015").mkdir(parents=True)
    TEXTS[["text"]].to_parquet(tmp_path / "texts/unit=2015/part.parquet")
    ask = lambda: measure(tmp_path / "work", tmp_path / "texts/*/*.parquet").units["unit"].tolist()  # noqa: E731
    assert ask() == ["2015"]
    (tmp_path / "texts/unit=2015").rename(tmp_path / "texts/unit=2016")
    assert ask() == ["2016"]


# If one of these changes on purpose, raise that kind's version in core/cache and store it here.
FINGERPRINTS = {
    "texts": (4, "1cc46ff33855", 768),
    "units": (1, "c2edd77a598e", 0),
    "reference": (5, "ce5642dd8138", 68169),
    "baseline": (1, "c01a12feb0f5", 1180.8),
    "unit": (1, "e3b0c44298fc", 38721),
    "scores": (2, "cc86d8d906a6", 68.701),
    "counts": (2, "3d904bd1aa7c", 229.82),
}


def content(piece):
    """The sum of the sizes of a piece's numbers, each weighed by its place, and a hash of its text."""
    numbers, text = [], hashlib.sha256()
    for path in sorted(piece.rglob("*")):
        if path.name.startswith("information."):
            continue  # which of its cells are stored depends on rounding, and the vectors follow from it
        if path.suffix == ".parquet":
            table = pd.read_parquet(path).reset_index()
            text.update(table.select_dtypes(exclude="float").to_csv().encode())
            numbers.append(table.select_dtypes("float").to_numpy())
        elif path.name == "arrays.npz":
            vectors = np.load(path)["vectors"]
            numbers += [vectors @ vectors.T, vectors @ np.load(path)["transform"] @ vectors.T]
        elif path.suffix == ".npy" and (array := np.load(path)).dtype.kind == "f":
            numbers.append(array)
        elif path.suffix == ".npy":
            text.update(array.tobytes())
    flat = np.abs(np.concatenate([[0.0], *map(np.ravel, numbers)]))
    return text.hexdigest()[:12], float(np.nansum(flat * (np.arange(len(flat)) % 7)))


def test_a_cached_piece_changes_only_with_its_version(tmp_path):
    prose = " She's @ann's well-known friend: 3.5% of U.S. #voters, naïve or not — see https://example.org 🙂"
    values = SMALL | {"test": TEST, "unit": "speaker", "swap_null": False, "methods": ()}
    embias.run_study(
        TEXTS.assign(text=TEXTS["text"] + prose), workspace=tmp_path, report=False, **values
    )
    for kind, stored in FINGERPRINTS.items():
        found = sorted(content(piece) for piece in tmp_path.glob(f"data/*/{kind}/[!.]*"))
        now = VERSIONS[kind], found[0][0], sum(total for _, total in found)
        # Processors round differently, so the numbers are held to a thousandth.
        assert now == (*stored[:2], pytest.approx(stored[2], rel=1e-3)), kind


_OLD_RUNS = """
import embias, embias.weat
from embias.{}settings.files import write_settings
from embias.runner.workspace import open_study
for name in {}:
    study = open_study(name)
    write_settings(study.root / f"{{name}}.ini", name, study.settings)
    if name == "audit":
        from embias.debiasing import debias
        debias(study)
    elif name == "study" and hasattr(embias.weat, "score_study"):
        embias.weat.score_study(study).units.reset_index().to_parquet("units.parquet")
    elif name == "study":
        embias.run(settings="study.ini", report=False).units.to_parquet("units.parquet")
    else:
        from embias.runner.interface import result_of
        result_of(study, report=False)
"""


@pytest.mark.parametrize(
    ("release", "jobs"),
    [
        ("d64ec38", ["study", "audit"]),
        ("ff9323c", ["study", "audit", "measure", "compare"]),
        ("f19609b", ["study"]),
    ],
)
def test_a_released_workspace_reruns_without_retraining(tmp_path, release, jobs):
    archive = subprocess.run(["git", "archive", release, "embias"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the project's git history")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=tmp_path, check=True)
    made = embias.simulate("planted", units=14, passages=300, shares=(0.2, 0.5))
    made.corpus.to_csv(tmp_path / "texts.csv", index=False)
    made.outcomes.to_csv(tmp_path / "outcomes.csv", index=False)
    embias.save_vectors(embias.load_vectors(ROOT / "data/examples/vectors.csv"), tmp_path / "v.txt")
    text, judged = "corpus = texts.csv\noutcomes = outcomes.csv", "outcome = outcome"
    sections = {
        "DEFAULT": "\n".join(f"{k} = {v}" for k, v in (SMALL | {"test": "race-names"}).items()),
        "study": f"{text}\n{judged}\nwindow = 3\nmethods = all-but-the-top",
        "audit": "vectors = v.txt\nmethods = all-but-the-top",
        "measure": f"{text}\n{judged}\nestimator = mentions",
        "compare": f"{text}\nword = government\nby = outcome",
    }
    (tmp_path / "settings.ini").write_text(
        "".join(f"[{n}]\n{sections[n]}\n" for n in ["DEFAULT", *jobs])
    )
    program = _OLD_RUNS.format("core." * (release != "d64ec38"), jobs)
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)

    def stored():
        kinds = ["study/baseline", "study/unit"]
        if release != "d64ec38":  # which keyed a debiaser's fit by a hash of its own source code
            kinds.append("audit/correction")
        return {
            path: path.stat().st_mtime_ns
            for kind in kinds
            for path in tmp_path.glob(f"data/{kind}/*/*")
        }

    before = stored()
    results = {name: embias.run(settings=tmp_path / f"{name}.ini", report=False) for name in jobs}
    assert before and stored() == before
    assert [result.settings.job for result in results.values()] == jobs
    window = 3 if release == "f19609b" else 6  # before that, it was the trained models' window
    assert {result.settings.window for result in results.values()} == {window}
    old = pd.read_parquet(tmp_path / "units.parquet")
    old = old.drop(columns=old.filter(like="association").columns)  # only the models are stored
    pd.testing.assert_frame_equal(results["study"].units[old.columns], old, check_dtype=False)
