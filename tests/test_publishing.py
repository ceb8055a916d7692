"""embias replaces only what it wrote for the same question, and what nobody has changed since."""

import errno
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from talk import TEST, speakers, speeches

import embias
from embias.core.settings.combined import Settings
from embias.core.workspace import Study
from embias.runner.packing import Packed
from embias.runner.publishing import claim, publish
from embias.runner.record import question_of
from embias.study.run import freeze


def render(root, text="first", named=False, table="p\n0.5\n", **settings):
    """Publish a made-up report, and give its page."""
    run = claim(freeze(Study("talks", Settings(**settings), root)), Packed(), named)
    with tempfile.TemporaryDirectory() as fresh:
        Path(fresh, "figures").mkdir()
        for name in ("index.html", "methods.txt", "figures/time.png"):
            Path(fresh, name).write_text(text)
        Path(fresh, "overall.csv").write_text(table)
        said = {"name": "talks", "title": "", "question": "Why?", "answer": [text], "date": table}
        return publish(Path(fresh), run, question_of(run, Packed()) | said | {"format_version": 2})


def test_a_second_question_gets_a_folder_of_its_own_and_a_repeated_one_finds_it(tmp_path):
    asked = [{}, {"window": 9}, {"test": "weat1"}, {"window": 9, "jobs": 2}, {"title": "New"}]
    pages = [render(tmp_path, str(number), **each) for number, each in enumerate(asked)]
    assert [page.parent.name for page in pages] == [
        "talks",
        "talks-2",
        "talks-3",
        "talks-2",
        "talks",
    ]
    assert [page.read_text() for page in pages[:3]] == ["4", "3", "2"]


def test_another_question_under_a_chosen_name_keeps_the_earlier_report(tmp_path):
    render(tmp_path, named=True)
    page = render(tmp_path, "second", named=True, window=9)
    assert page.read_text() == "second"
    assert (page.parent / "earlier/1/figures/time.png").read_text() == "first"


def test_a_report_is_always_its_runs_own(tmp_path):
    render(tmp_path, table="p\n0.00502\n")
    page = render(tmp_path, table="p\n0.00504\n")
    assert page.with_name("overall.csv").read_text() == "p\n0.00504\n"


@pytest.mark.parametrize("failing", [1, 3, 4])
def test_a_full_disk_leaves_the_old_report_whole(tmp_path, monkeypatch, failing):
    report = render(tmp_path).parent
    before = {path: path.read_bytes() for path in report.rglob("*") if path.is_file()}
    moved = []

    def move(source, target):
        moved.append(target)
        if len(moved) == failing:
            target.touch()
            raise OSError(errno.ENOSPC, "No space left on device")
        os.rename(source, target)

    with monkeypatch.context() as patched, pytest.raises(OSError, match="No space"):
        patched.setattr(shutil, "move", move)
        render(tmp_path, "second")
    assert {path: path.read_bytes() for path in report.rglob("*") if path.is_file()} == before
    (report / "overall.csv").write_text("")
    render(tmp_path, "third")
    assert (report / "overall.csv").read_text() and not list(report.glob("*.new.*"))


def test_the_users_files_links_folders_and_edits_stay(tmp_path):
    report = render(tmp_path).parent
    (report / ".git/refs/tags").mkdir(parents=True)
    (report / "data").symlink_to(tmp_path, target_is_directory=True)
    (report / "gone").symlink_to(tmp_path / "nowhere")
    (tmp_path / "mine.csv").write_text("p\n0.5\n")
    (report / "overall.csv").unlink()
    (report / "overall.csv").symlink_to(tmp_path / "mine.csv")
    (report / "methods.txt").write_text("In my words")
    for text in ("second", "third"):
        assert render(tmp_path, text, table="p\n0.1\n").read_text() == text
        assert (report / "methods.new.txt").read_text() == text
    assert (report / "methods.txt").read_text() == "In my words"
    assert (tmp_path / "mine.csv").read_text() == "p\n0.5\n"
    assert all((report / name).is_symlink() for name in ("data", "gone", "overall.csv"))
    assert (report / ".git/refs/tags").is_dir()


@pytest.mark.parametrize("ours_first", [False, True])
def test_the_users_own_index_stays(tmp_path, ours_first):
    index = tmp_path / "reports/index.html"
    index.parent.mkdir()
    if ours_first:
        render(tmp_path)
    index.write_text(mine := "<p>My reports</p>" + (index.read_text() if ours_first else ""))
    for text in ("second", "third"):
        render(tmp_path, text)
        assert text in (tmp_path / "reports/index.new.html").read_text()
    assert index.read_text() == mine


def test_a_report_with_no_hashes_is_kept_whole(tmp_path):
    report = render(tmp_path).parent
    record = json.loads((report / "run.json").read_bytes())
    record["settings"]["window"] = 5
    (report / "run.json").write_text(
        json.dumps(record | {"files": [*record["files"]], "format_version": 1})
    )
    (report / "methods.txt").write_text("In my words")
    assert render(tmp_path, "second").parent == report
    assert (report / "earlier/1/methods.txt").read_text() == "In my words"


def test_a_record_cannot_lead_outside_its_folder(tmp_path):
    report = render(tmp_path).parent
    record = json.loads((report / "run.json").read_bytes())
    (report / "run.json").write_text(json.dumps(record | {"files": ["../../thesis.tex"]}))
    (tmp_path / "thesis.tex").write_text("Chapter 1")
    render(tmp_path, "second")
    assert (tmp_path / "thesis.tex").read_text() == "Chapter 1"


def test_a_folder_that_is_not_ours_is_never_used(tmp_path):
    (tmp_path / "reports/talks").mkdir(parents=True)
    (tmp_path / "reports/talks/draft.txt").write_text("Mine")
    with pytest.raises(embias.InputError, match="not a report of ours"):
        render(tmp_path, named=True)
    assert render(tmp_path).parent.name == "talks-2"


def test_a_numbered_report_is_repeated_in_its_own_folder(tmp_path):
    speeches(speakers()).to_csv(tmp_path / "talks.csv")
    first = render(tmp_path)
    second = embias.measure(tmp_path / "talks.csv", test=TEST, workspace=tmp_path).report
    before = {path: path.read_bytes() for path in second.parent.rglob("*.csv")}
    again = embias.run(settings=second.with_name("settings.ini"), workspace=tmp_path).report
    assert (
        again == second == tmp_path / "reports/talks-2/index.html" and first.read_text() == "first"
    )
    assert {path: path.read_bytes() for path in second.parent.rglob("*.csv")} == before
