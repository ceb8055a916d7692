"""The manual's code runs as written, and its reference is the code's.

Blocks marked `<!-- slow -->` are left out, unless EMBIAS_TEST_SLOW is set.
"""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer
from running import run_here

import embias
from docs.reference import COLUMNS, PAGE, reference
from embias.audit.judging import example_vectors, gather_checks
from embias.core.settings.combined import setting_name
from embias.runner.cli import app

ROOT = Path(__file__).resolve().parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
SLOW = bool(os.environ.get("EMBIAS_TEST_SLOW"))
BLOCK = re.compile(r"([^\n]*)\n+```(\w+)\n(.*?)```", re.DOTALL)


def blocks(page):
    """Each block of code: the line before it, its language and its text."""
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def commands(script):
    lines = script.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def run_page(page, names=None):
    """Run a page's blocks in the working directory, and return how many ran. They fill `names`."""
    names = {} if names is None else names
    ran = 0
    for before, language, text in blocks(page):
        if "<!-- not run" in before or ("<!-- slow" in before and not SLOW):
            continue
        ran += 1
        if language == "python":
            exec(text, names)
        elif language != "sh":
            Path(re.search("Save this as `(.+)`", before)[1]).write_text(text, encoding="utf-8")
        else:
            for program, *arguments in commands(text):
                if program == "embias":
                    assert run_here(*arguments) == 0, text
                else:
                    subprocess.run(
                        [Path(sys.executable).with_name(program), *arguments], check=True
                    )
    return ran


@pytest.fixture(autouse=True)
def _readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers would take most of the time


def write_vectors():
    """Made-up vectors, where the pages expect the reader's own."""
    checks = gather_checks(embias.load_test("weat7"), benchmarks=["wordsim353"])
    embias.save_vectors(example_vectors(checks), "vectors.txt")


def test_the_pages_on_corpora_and_then_the_readme_run_in_order(tmp_path):
    (tmp_path / "nbs").symlink_to(ROOT / "nbs")
    for name in ["corpus", "word-lists", "papermill", "profile"]:
        assert run_page(ROOT / "docs" / f"{name}.md") >= 3
    assert run_page(ROOT / "docs/reports.md") == 2 and Path("package/data").is_dir()
    write_vectors()
    assert run_page(ROOT / "README.md") >= 1
    made = {path.parent.name for path in tmp_path.glob("reports/*/run.json")}
    assert made >= {"speeches", "speeches-2", "earlier", "later", "vectors", "speeches-profile"}


def test_the_pages_on_vectors_run():
    write_vectors()
    assert run_page(ROOT / "docs/vectors.md") == 1 and run_page(ROOT / "docs/audit.md") == 5
    assert embias.load_vectors("debiased.bin").words == embias.load_vectors("vectors.txt").words


def test_the_page_on_comparing_runs():
    assert run_page(ROOT / "docs/compare.md") == 3 and Path("reports/taxes/effects.csv").exists()


def test_the_page_on_tweets_runs(shared):
    Path("data/tweets/2020").mkdir(parents=True)
    tweets = [{"text": "Hello", "user": {"location": place}} for place in ("Austin, TX", "the 313")]
    Path("data/tweets/2020/may.jsonl").write_text("\n".join(map(json.dumps, tweets)))
    Path("reviews.csv").write_text('body,lat,lon,city\nGood fog,,,"San Francisco, CA"\n')
    assert run_page(ROOT / "docs/tweets.md") == 4
    assert pd.read_parquet("located.parquet")["county"].tolist() == ["48453", "26163"]
    assert pd.read_parquet("reviews.parquet")["county"].tolist() == ["06075"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_is_one_that_embias_accepts(page):
    """Blocks that need the reader's own files or hours of work are at least parsed."""
    known = typer.main.get_command(app).commands
    for _, language, text in blocks(page):
        if language == "python":
            compile(text, page.name, "exec")
        for program, *words in commands(text) if language == "sh" else []:
            if Path(program).name == "embias" and not words[0].startswith("-"):
                given = known[words[0]].make_context(words[0], words[1:]).params
                for assignment in given.get("assignments") or []:
                    setting_name(assignment.partition("=")[0], page.name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor and path.suffix == ".md":
            headings = re.findall(r"(?m)^#+ (.+)", path.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run: python -m docs.reference"


def test_the_reference_describes_the_columns_of_the_committed_reports():
    found = {}
    for path in (ROOT / "reports").glob("*/*.csv"):
        kind = (
            json.loads(record.read_bytes())["kind"]
            if (record := path.with_name("run.json")).exists()
            else ""
        )
        if path.name in COLUMNS and kind in ("measure", "study", "audit"):
            with path.open(encoding="utf-8") as file:
                names = (
                    re.sub("^beta_.+", "beta_OUTCOME", re.sub("^debiased_.+", "debiased_METHOD", n))
                    for n in next(csv.reader(file))
                )
            found.setdefault(path.name, set()).update(names)
    assert found
    found.pop("mentions.csv", None)  # which also has the user's own columns
    described = {name: set(" ".join(COLUMNS[name]).split()) for name in found}
    assert {name: found[name] - described[name] for name in found} == {
        name: set() for name in found
    }
    assert all(
        found[name] == described[name] for name in ("units.csv", "regressions.csv", "verdicts.csv")
    )
