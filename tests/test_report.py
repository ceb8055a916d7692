"""One report, rendered by an installed wheel outside the checkout, from awkward unit names."""

import csv
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from studies import arguments

ROOT = Path(__file__).resolve().parents[1]
AWKWARD = {
    "simulated-01": "<script>alert(1)</script>",
    "simulated-02": "=1+1",
    "simulated-03": "$\\frac{$ &",
}


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "étude {one}"
    folder.mkdir()
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    extra = {"respondents": "respondents", "min_respondents": "30, 500", "size_by": "respondents"}
    command = arguments(folder, controls="standard: income, region", **extra)
    for name in ("texts.csv", "outcomes.csv"):
        pd.read_csv(folder / name).replace(AWKWARD).to_csv(folder / name, index=False)
    program = "import embias.runner.cli as cli; assert 'site' in cli.__file__; cli.main()"
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    run = subprocess.run(
        [sys.executable, "-c", program, *command],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert "Warning" not in run.stderr and "Traceback" not in run.stderr
    return folder / "reports" / "texts"


def test_the_files_have_their_promised_columns(rendered):
    promised = {
        "units": "unit score score_se statistic mean_difference effect_size group_share tokens",
        "regressions": "predictor outcome controls beta se ci_low ci_high p n",
        "verdicts": "outcome verdict reason",
        "evaluation": "method measure item value coverage",
    }
    for name, columns in promised.items():
        assert set(columns.split()) <= set(pd.read_csv(rendered / f"{name}.csv").columns)
    predictors = set(pd.read_csv(rendered / "regressions.csv")["predictor"])
    assert {"score", "corrected_score", "debiased_hard-projection"} <= predictors
    figures = {path.name for path in (rendered / "figures").iterdir()}
    assert {"fit-1.png", "fit-1.pdf", "share-and-covariate.png"} <= figures
    record = json.loads((rendered / "run.json").read_text())
    assert record["format_version"] == 1 and record["settings"]["corpus"] == "../../texts.csv"
    assert len(record["input_hashes"]["corpus"]["texts.csv"]) == 64


def test_the_page_opens_with_the_verdict_and_is_self_contained(rendered):
    page = (rendered / "index.html").read_text()
    verdict = pd.read_csv(rendered / "verdicts.csv").at[0, "verdict"]
    assert page.index(f"outcome: {verdict.replace('_', ' ')}") < page.index("<img")
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)"', page)
    )
    assert not re.search(r"\bnan\b", re.sub(r'"data:[^"]*"', "", page))
    assert "texts/index.html" in (rendered.parent / "index.html").read_text()


def test_users_text_stays_text(rendered):
    page = (rendered / "index.html").read_text()
    assert "<script" not in page and "&lt;script&gt;alert(1)" in page
    for table in rendered.glob("*.csv"):
        assert not any(cell.startswith("=") for row in csv.reader(table.open()) for cell in row)
    assert "'=1+1" in pd.read_csv(rendered / "units.csv")["unit"].tolist()


def test_nothing_saved_holds_an_absolute_path(rendered):
    home = rendered.parents[2].name
    for path in rendered.rglob("*.*"):
        assert home.encode() not in path.read_bytes(), path.name
    notebooks = [nbformat.read(path, 4) for path in (rendered / "notebooks").iterdir()]
    assert len(notebooks) == 6 and not any("papermill" in each.metadata for each in notebooks)


def test_minimum_respondents_filters_units(rendered):
    rows = pd.read_csv(rendered / "by_respondents.csv").query("controls == 'none'")
    assert rows["n"].tolist() == [12, 0]
    assert rows["beta"].isna().tolist() == [False, True]
