"""A report's folder is for sharing: it repeats its run anywhere, and holds no more than it should."""

import doctest
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reading import dead_links, text_of
from running import run_here
from talk import BAD, GOOD, TEST, speakers, speeches

import embias
from embias.runner import interface
from embias.runner.workspace import open_run

SECRET = "redszebra"  # a word of the corpus that only a pattern matches
TEXTS = speeches(speakers())[["speaker", "text"]]
TEXTS["text"] = TEXTS["text"] + f" {SECRET} good."
SENTENCE = " ".join(TEXTS["text"][0].split()[:5])


def tone(passages):
    """1 if a good word follows the mention, and −1 if a bad one does."""
    following = [passage.partition("[[X]] ")[2].split()[0].strip(".") for passage in passages]
    return [(word in GOOD) - (word in BAD) for word in following]


def everything_in(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    tables = [pd.read_parquet(path).to_csv() for path in files if path.suffix == ".parquet"]
    return "\n".join([*tables, *(path.read_text("utf-8", "replace") for path in files)])


def repeat_command(report):
    return shlex.split(text_of(report / "index.html").partition("repeats the run: ")[2])[:6]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A report that quotes, and then one that does not, with every kind of input."""
    root = tmp_path_factory.mktemp("home")
    (root / "texts").mkdir()
    TEXTS.to_csv(root / "texts/corpus.csv", index=False)
    speakers().assign(text=SENTENCE).to_csv(root / "outcomes.csv", index=False)
    (root / "good.txt").write_text("\n".join(GOOD))
    lists = f'x = ["reds*"]\ny = ["blues"]\na.file = "good.txt"\nb = {BAD}'
    (root / "test.toml").write_text(f'groups = "targets"\n{lists}')
    asked = {
        "test": root / "test.toml",
        "unit": "speaker",
        "workspace": root,
        "name": "m",
        "jobs": 1,
    }
    first = embias.measure(root / "texts/corpus.csv", **asked)
    sheet = first.sample(100)
    sheet.assign(label=tone(sheet["passage"]), notes=SENTENCE).to_excel(root / "sheet.xlsx")
    (first.folder / "passages.csv").write_text(f"{SENTENCE}, with my remarks")
    asked |= {"outcomes": root / "outcomes.csv", "outcome": "strength", "quote_text": False}
    asked |= {"labels": root / "sheet.xlsx", "reader": tone, "reader_budget": 200}
    return root, embias.measure(root / "texts/corpus.csv", **asked)


@pytest.mark.xdist_group("sharing")
def test_without_quotes_no_text_stays_in_the_folder(study):
    root, result = study
    shared = everything_in(root / "reports")
    assert SENTENCE not in shared and SECRET not in shared and "[[X]]" not in shared
    assert "my remarks" in (root / "data/m/earlier/1/passages.csv").read_text()
    assert not dead_links(result.report) and "by the function tone" in text_of(result.report)
    _, _, _, settings, _, _ = repeat_command(root / "data/m/earlier/1")
    earlier = open_run(None, root / settings)
    assert earlier.root == root and earlier.settings.quote_text and not earlier.settings.labels


@pytest.mark.xdist_group("sharing")
def test_a_copied_report_repeats_its_run_beside_its_corpus_alone(study, tmp_path, monkeypatch):
    root, result = study
    shutil.copytree(result.folder, tmp_path / "package/copy")
    shutil.copy(root / "texts/corpus.csv", tmp_path / "package")
    monkeypatch.setattr("embias.estimators.labels.functions._functions", {})
    monkeypatch.chdir(tmp_path / "package/copy")
    assert run_here("run") == 0
    again = tmp_path / "package/reports/m"
    tables = {path.name: path.read_bytes() for path in result.folder.glob("*.csv")}
    assert {"labelled.csv", "verdicts.csv"} <= tables.keys()
    assert tables == {path.name: path.read_bytes() for path in again.glob("*.csv")}
    assert SENTENCE not in everything_in(tmp_path / "package/copy")

    (tmp_path / "package/corpus.csv").write_text("speaker,text\nx,Another corpus")
    with pytest.raises(embias.InputError, match=r"corpus\.csv"):
        embias.run(settings="settings.ini", report=False)
    given = embias.run(settings="settings.ini", corpus=TEXTS, report=False)
    assert given.labelled["estimate"][0] == pytest.approx(result.labelled["estimate"][0])


@pytest.mark.xdist_group("sharing")
def test_a_rerun_from_a_reports_settings_keeps_the_corpus_out_of_it(study):
    root, result = study
    assert embias.run(settings=result.folder / "settings.ini", report=False).folder.is_relative_to(
        root / "data"
    )
    assert SENTENCE not in everything_in(root / "reports")


def test_other_lists_under_the_same_names_are_another_question(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TEXTS.to_csv("texts.csv", index=False)
    Path("tone.toml").write_text(f"tone = {{ high = {GOOD}, low = {BAD} }}")
    Path("groups.toml").write_text('reds = ["reds*"]\nblues = { file = "words.txt" }')
    asked = {"groups": "groups.toml", "attributes": "tone.toml", "quote_text": False, "name": "p"}
    results = []
    for word in ("blues", "bax"):
        Path("words.txt").write_text(word)
        results.append(embias.profile("texts.csv", jobs=1, **asked))
        with Path("reports/p/settings.ini").open("a") as file:
            file.write("; my note\n" if word == "blues" else "")
    assert SECRET not in everything_in("reports")
    assert "my note" in Path("reports/p/settings.edited.ini").read_text()
    for folder, result in zip(["reports/p/earlier/1", "reports/p"], results, strict=True):
        _, _, _, settings, _, workspace = repeat_command(Path(folder))
        again = embias.run(settings=settings, workspace=workspace, report=False)
        pd.testing.assert_frame_equal(again.overall, result.overall)
    assert not results[0].overall.equals(results[1].overall)


def test_a_function_reads_once_resumes_and_reads_again_when_it_is_changed(tmp_path):
    def reader_with(sign, calls):
        def read(passages):
            calls.append(passages)
            if len(calls) == 3:
                raise ConnectionError
            return sign * np.array(tone(passages))

        return read

    def measure(reader):
        asked = {"test": TEST, "workspace": tmp_path, "report": False, "reader_budget": 100}
        return embias.measure(TEXTS, reader=reader, **asked)

    calls = []
    with pytest.raises(ConnectionError):
        measure(reader_with(1, calls))
    result = measure(reader_with(1, calls))
    measure(reader_with(1, calls))
    read = [passage for number, chunk in enumerate(calls) if number != 2 for passage in chunk]
    assert len(read) == len(set(read)) == 100 and not any("blues" in each for each in read)
    assert "model-labelled" in result.summary()
    opposite = measure(reader_with(-1, [[]] * 3))
    assert opposite.labelled["estimate"][0] == pytest.approx(-result.labelled["estimate"][0])
    for wrong in (lambda passages: [1], lambda passages: [None] * len(passages), lambda _: 1):
        with pytest.raises(embias.InputError, match="one number for each"):
            measure(wrong)


def test_the_examples_in_the_docstrings_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(interface, extraglobs={"embias": embias})
    assert outcome.attempted > 8 and not outcome.failed
