"""From a raw archive, in both of Twitter's shapes, to a report with a map."""

import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest
from running import QUICK, as_options, run_here

import embias
from embias.core.settings.files import packaged
from embias.places.areas import load_counties

shapely = pytest.importorskip("shapely")
METROS, TWEETS = 32, 200

SETTINGS = """
[archive]
preset = van-loon
corpus = raw tweets/*.json*
locate = yes
unit = metro
outcomes = {outcomes}
outcome = iat_d_2010_2014
controls = percent_black: pct_black
sample_size = 150
baseline_size = 4800
methods = placebo
swap_null = no
jobs = 1
"""


def places(shared):
    """For some metro areas: the code, "City, ST", and a point inside one of its counties."""
    outcomes = pd.read_csv(shared / "data" / "outcomes" / "us_msas.csv", dtype=str)
    outcomes = outcomes[outcomes["name"].str.fullmatch(r"\w+, \w\w")][::5][:METROS]
    file = shared / "data" / "downloads" / "list1_2020.xls"
    delineation = pd.read_excel(file, header=2, dtype=str, engine="calamine")
    for code, name in outcomes[["unit", "name"]].to_numpy():
        row = delineation[delineation["CBSA Code"] == code].iloc[0]
        outline = load_counties()[row["FIPS State Code"] + row["FIPS County Code"]].polygons[0]
        point = shapely.Polygon(outline[0], outline[1:]).representative_point()
        yield code, name, [point.x, point.y]


def write_archive(folder, shared):
    """Write the tweets, and return how many each metro area should keep."""
    texts = iter(embias.simulate(units=METROS, passages=TWEETS + METROS).corpus["text"])
    old, new, expected = [], [], {}
    for extra, (code, name, point) in enumerate(places(shared)):
        expected[code] = TWEETS + extra
        for number in range(expected[code]):
            id, text = f"77{code}{number:04}", f"@secret_{number} {next(texts)}"
            user = {"id": f"88{code}{number:04}", "screen_name": f"secret_{number}"}
            geo = {"type": "Point", "coordinates": point} if number % 3 == 0 else None
            user["location"] = "secret hideout" if geo else name
            if number % 2:
                old.append({"id": int(id), "full_text": text, "user": user, "coordinates": geo})
            else:
                tweet = {
                    "id": id,
                    "text": text,
                    "author_id": user["id"],
                    "geo": {"coordinates": geo},
                }
                new.append({"data": [tweet], "includes": {"users": [user]}})
        old += [old[-1], {"limit": {"track": 1}}, old[-1] | {"id": 1, "full_text": "RT @secret a"}]
        old.append({"id": int(code), "text": "hi", "user": {"id": 1, "location": "secret cave"}})
    folder.mkdir()
    (folder / "old.json.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, old)).encode()))
    (folder / "new.jsonl").write_text("\n".join(map(json.dumps, new)))
    return expected


def test_an_archive_becomes_a_report_with_a_map(shared, tmp_path):
    project = tmp_path / "my {études} 100%"
    project.mkdir()
    expected = write_archive(project / "raw tweets", shared)
    outcomes = shared / "data" / "outcomes" / "us_msas.csv"
    quick = "".join(f"{name} = {value}\n" for name, value in QUICK.items())
    (project / "settings.ini").write_text(SETTINGS.format(outcomes=outcomes) + quick)

    assert run_here("run", "--settings", project / "settings.ini", "--workspace", project) == 0

    report = project / "reports" / "archive"
    units = pd.read_csv(report / "units.csv", dtype={"unit": str})
    assert len(expected) == METROS
    assert dict(zip(units["unit"], units["documents"], strict=True)) == expected
    joined = units.merge(pd.read_csv(outcomes, dtype={"unit": str}), on="unit")
    joined = joined.dropna(subset="iat_d_2010_2014")  # one of these metro areas has no IAT mean
    fit = pd.read_csv(report / "regressions.csv").query(
        "predictor == 'score' and controls == 'none'"
    )
    assert fit["n"].item() == len(joined) >= 30
    assert fit["beta"].item() == pytest.approx(
        np.corrcoef(joined.score, joined.iat_d_2010_2014)[0, 1]
    )

    page = (report / "index.html").read_text(encoding="utf-8")
    assert 'alt="Each metro area' in page and (report / "figures" / "map.pdf").exists()
    assert "placed by coordinates" in page
    for path in report.rglob("*"):
        if path.suffix in (".html", ".csv", ".json", ".ipynb", ".txt"):
            text = re.sub(r"[\w+/=]{200,}", "", path.read_text(encoding="utf-8"))  # less the images
            assert not re.search(r"secret(_| cave| hideout)|(?<![\d.])(77|88)\d{9}\b", text), path


def test_the_van_loon_section_runs_on_the_files_that_it_names(shared, tmp_path, capsys):
    (tmp_path / "data").mkdir()
    (tmp_path / "settings.ini").write_bytes(packaged("settings.ini").read_bytes())
    write_archive(tmp_path / "data" / "tweets", shared)
    outcomes = [
        "iat",
        "explicit_bias",
        "racial_resentment",
        "oppose_affirm_action",
        "dissimilarity",
    ]
    numbers = np.random.default_rng(0).normal(size=(len(outcomes), 1000))
    table = pd.read_csv(shared / "data" / "outcomes" / "us_msas.csv", dtype=str)
    table[outcomes] = numbers[:, : len(table)].T
    table.to_csv(tmp_path / "data" / "metro_outcomes.csv", index=False)
    smaller = as_options(QUICK | {"sample_size": 150, "baseline_size": 4800, "jobs": 1})
    places = ["--settings", tmp_path / "settings.ini", "--workspace", tmp_path]
    assert run_here("run", "van-loon", *places, *smaller) == 0
    assert re.findall(r"(?m)^[^(\n]*(?:link with|Where) (\w+)", capsys.readouterr().out) == outcomes
