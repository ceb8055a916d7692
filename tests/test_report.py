"""One report, rendered by an installed wheel from awkward names, and the material for a paper."""

import csv
import html
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path
from urllib.parse import unquote

import docx
import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath
from reading import compile_latex, run_commands, text_of
from studies import arguments
from talk import measure, speakers, speeches

import embias
from embias.report.page import render_index
from embias.report.paper import Citations, PaperTable, save_paper
from embias.report.study import write
from embias.study.sources import save_test

ROOT = Path(__file__).resolve().parents[1]
AWKWARD = {
    "simulated-01": "<script>alert(1)</script>",
    "simulated-02": "=1+1",
    "simulated-03": "$\\frac{$ &",
}
OUTCOME = "R&D_share à 50% <b>"
CONTROLS = "[é] #1 ~^"
LABEL = "\\input{secret} $5"


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "étude {one}"
    folder.mkdir()
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    extra = {"respondents": "respondents", "min_respondents": "30, 500", "size_by": "respondents"}
    extra |= {"estimator": "both", "outcome": OUTCOME, "test": folder / "test.toml"}
    test = embias.load_test("race-names")
    first = test.lists[key := test.group_keys[0]].model_copy(update={"label": LABEL})
    save_test(test.model_copy(update={key: first}), extra["test"])
    command = arguments(folder, controls=f"{CONTROLS}: income, region", **extra)
    for name in ("texts.csv", "outcomes.csv"):
        table = pd.read_csv(folder / name).replace(AWKWARD).rename(columns={"outcome": OUTCOME})
        table.to_csv(folder / name, index=False)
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
    (folder / "terminal.txt").write_text(run.stdout)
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
    assert record["format_version"] == 2 and record["settings"]["corpus"] == "../../texts.csv"
    assert len(record["input_hashes"]["corpus"]["texts.csv"]) == 64


def test_the_page_the_terminal_and_the_index_give_one_answer(rendered):
    record = json.loads((rendered / "run.json").read_text())
    link, whole, design = record["answer"]
    assert OUTCOME in link and "nearby words" in link and whole.startswith("The corpus as a whole")
    screen = text_of(rendered / "index.html").partition("Contents")[0]
    terminal = (rendered.parents[1] / "terminal.txt").read_text()
    for text in (screen, text_of(rendered.parent / "index.html"), terminal):
        assert all(line in text for line in (record["question"], link, whole, design))


def test_the_index_words_the_verdict_codes_of_earlier_records():
    line = "a: b: too_noisy. These data cannot say."
    record = {
        "name": "old",
        "title": "Old",
        "kind": "study",
        "question": "Is it?",
        "answer": [line],
    }
    index = render_index([record | {"verdicts": [{"outcome": "a: b", "verdict": "too_noisy"}]}])
    assert ">These data cannot say.<" in index and "too_noisy" not in index


def test_every_link_resolves_and_every_file_is_linked(rendered):
    page = (rendered / "index.html").read_text()
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', page))
    assert not re.search(r"\bnan\b", re.sub(r'"data:[^"]*"', "", page))
    links = {unquote(link) for link in re.findall(r'<a href="([^"]*)"', page)}
    places = {link for link in links if link.startswith("#")}
    assert places and all(f'id="{place[1:]}"' in page for place in places)
    files = {path.relative_to(rendered).as_posix() for path in rendered.rglob("*.*")}
    assert links - places == files - {"index.html"} | {"../index.html"}
    assert {"units.csv", "regressions.tex", "regressions.docx", "figures/fit-1.pdf"} <= links
    assert 'href="texts/index.html"' in (rendered.parent / "index.html").read_text()


def agrees(text, values):
    """Whether the numbers in `text` are `values`, each rounded as it is printed."""
    printed = re.findall(r"(<? ?)(-?\d+\.\d+)", text.replace("−", "-").replace("$", ""))
    return len(printed) == len(values) and all(
        value < float(shown)
        if "<" in bound
        else shown == f"{value:z.{len(shown.partition('.')[2])}f}"
        for (bound, shown), value in zip(printed, values, strict=True)
    )


def test_the_verdict_has_one_coefficient_everywhere(rendered):
    verdict = pd.read_csv(rendered / "verdicts.csv").iloc[0]
    ((_, row),) = pd.read_csv(rendered / "regressions.csv").query("decides").iterrows()
    numbers = row[["beta", "ci_low", "ci_high", "p"]].tolist()
    assert verdict[["beta", "ci_low", "ci_high", "p"]].tolist() == numbers
    page = html.unescape((rendered / "index.html").read_text())
    assert agrees(re.search(r"β = [^)]*", page)[0], numbers)
    latex = (rendered / "regressions.tex").read_text()
    word = docx.Document(rendered / "regressions.docx").tables[0].rows[1]
    firsts = [
        re.search(r"<tbody><tr>(.*?)</tr>", page)[1].replace("<td", "|").replace("</td>", ""),
        latex.partition("\\midrule\n")[2].partition("\n")[0].replace("\\dagger", "†"),
        " | ".join(cell.text for cell in word.cells),
    ]
    in_table = [row["beta"], row["se"], *numbers[1:]]
    assert all("†" in first and agrees(first, in_table) for first in firsts)
    assert not agrees(firsts[0], [row["beta"] + 0.02, *in_table[1:]])


def test_the_tables_and_references_compile_and_names_stay_text(rendered, tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        (pytest.fail if os.environ.get("EMBIAS_TEST_ALL") else pytest.skip)(
            "needs pdflatex and pdftotext"
        )
    for name in ("regressions.tex", "methods.tex", "references.bib"):
        shutil.copy(rendered / name, tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{regressions}"
        r"\input{methods}\bibliographystyle{plain}\bibliography{references}\end{document}"
    )
    latex = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    for command in (latex, ["bibtex", "paper"], latex, ["pdftotext", "paper.pdf"]):
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, errors="replace"
        )
        assert done.returncode == 0, done.stdout
    assert "Overfull" not in (tmp_path / "paper.log").read_text(errors="replace")
    printed = " ".join(unicodedata.normalize("NFC", (tmp_path / "paper.txt").read_text()).split())
    # TeX draws an underscore as a rule, which is not text.
    assert all(
        text in printed
        for text in ["share à 50% <b>", "R&D", "[é] #1", "input{secret} $5", "Mikhail Khodak"]
    )
    assert "disjoint halves of each unit" in printed  # the paragraph's last sentence, after each %
    document = docx.Document(rendered / "regressions.docx")
    prose = " ".join(paragraph.text for paragraph in document.paragraphs)
    assert all(text in prose for text in (OUTCOME, CONTROLS, LABEL))


def test_users_text_stays_text(rendered):
    page = (rendered / "index.html").read_text()
    assert html.escape(OUTCOME) in page and OUTCOME not in page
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


def test_every_command_on_a_page_runs_as_printed(tmp_path):
    settings = {"unit": "speaker", "outcome": "strength", "name": "my talks (1)", "report": True}
    page = measure(tmp_path, speeches(speakers()), **settings).report
    assert [command.split()[1] for command in run_commands(page)] == ["sample", "run", "run"]
    assert (tmp_path / "my talks (1)-sheet.xlsx").exists()
    assert [path.name for path in (tmp_path / "reports").glob("*/")] == ["my talks (1)"]


def test_a_result_always_gives_the_same_bytes(tmp_path):
    result = measure(tmp_path, speeches(speakers()), unit="speaker", outcome="party")
    (tmp_path / "result").write_bytes(pickle.dumps(result))
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    write(result, tmp_path / "here")
    program = (
        "import pathlib, pickle, embias.report.study as view;"
        "view.write(pickle.loads(pathlib.Path('result').read_bytes()), pathlib.Path('there'))"
    )
    elsewhere = os.environ | {"PYTHONHASHSEED": "1", "SOURCE_DATE_EPOCH": "0"}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=elsewhere, check=True)
    files = [path.relative_to(tmp_path / "here") for path in (tmp_path / "here").rglob("*.*")]
    assert {".html", ".pdf", ".png", ".docx", ".tex"} <= {path.suffix for path in files}
    for path in files:
        assert (tmp_path / "here" / path).read_bytes() == (
            tmp_path / "there" / path
        ).read_bytes(), path


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """Tables of every awkward shape: wide, long, wordy, and with names that have no spaces."""
    random, tables = np.random.default_rng(0), []
    words = [
        "WOMEN",
        "Massachusetts",
        "hard-projection",
        "of",
        "name_svd",
        "50%",
        "Mme",
        "β†",
        "R&D",
    ]
    words += ["senate_press_releases_2005_to_2008.parquet", "Wilhelmsburg–Moorwerder", "“warm”"]
    makers = [
        lambda: " ".join(random.choice(words, random.integers(1, 7))),
        lambda: str(random.choice(words)),
        lambda: f"−{random.random():.3f} to −{random.random() * 1000:,.2f}",
        lambda: f"<{random.random():.3f}",
        lambda: int(random.integers(10**7)),
    ]
    for number in range(14):
        kinds, rows = random.choice(makers, random.integers(1, 13)), random.choice([1, 4, 35])
        cells = {
            f"{makers[0]()} {n}": [make() for _ in range(rows)] for n, make in enumerate(kinds)
        }
        tables.append(PaperTable(pd.DataFrame(cells), makers[0](), makers[0](), f"t{number}"))
    folder = tmp_path_factory.mktemp("paper")
    save_paper(folder, " ".join(random.choice(words, 300)), Citations(), tables, "tables")
    return folder, tables


def test_any_table_fits_a_default_article(paper):
    assert "[20]" in compile_latex(paper[0])  # pages


def test_a_table_that_is_too_wide_would_be_caught(tmp_path):
    (tmp_path / "wide.tex").write_text(r"\begin{tabular}{l}" + "wide " * 40 + r"\end{tabular}")
    with pytest.raises(AssertionError, match="Overfull"):
        compile_latex(tmp_path)


def test_word_tables_hold_every_cell_and_break_no_word(paper):
    folder, tables = paper
    document, needed, cells = docx.Document(folder / "tables.docx"), {}, set()
    # STIX has the widths of Times. The style sets the heading and the first column in bold.
    font, ruler = FontProperties(family="STIXGeneral", weight="bold", size=9), TextToPath()
    for section in document.sections:
        room = section.page_width.pt - section.left_margin.pt - section.right_margin.pt
        for table in section.iter_inner_content():
            assert sum(column.width.pt for column in getattr(table, "columns", [])) <= room
    for table in document.tables:
        widths = [column.width.pt for column in table.columns]
        for row in table.rows:
            for cell, width in zip(row.cells, widths, strict=True):
                cells.add(cell.text)
                needed |= {word: min(width, needed.get(word, width)) for word in cell.text.split()}
    for word, width in needed.items():
        assert (
            len(word) > 20
            or ruler.get_text_width_height_descent(word, font, False)[0] + 10.8 < width
        )
    assert cells == {cell for table in tables for cell in table.text.ravel()}
