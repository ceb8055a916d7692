"""Corpora and outcome tables, saved as people save them, read as a clean file is or not at all."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

from embias.core.errors import InputError
from embias.core.settings.reading import ReadOptions
from embias.inputs import files
from embias.inputs.cells import text_of
from embias.inputs.columns import to_numbers_or_categories
from embias.inputs.dates import to_periods
from embias.inputs.tables import read_table, to_numbers
from embias.inputs.texts import read_texts
from embias.inputs.units import match_units

CORPUS = pd.DataFrame(
    {
        "unit": ["01234", "NA", "Zürich", "01234"],
        "text": ['She said, "no"; twice.', "two\nlines", "café ☕", "null"],
    }
)
CSV = CORPUS.to_csv(index=False)
JSONL = CORPUS.to_json(orient="records", lines=True)
DEFAULT = ReadOptions()


def read(source, options=DEFAULT, columns=("unit", "text")):
    return pd.concat(read_texts(source, columns, options)).to_numpy().tolist()


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("corpus.csv", CSV)


def content(data):
    return lambda path: path.write_bytes(data.encode() if isinstance(data, str) else data)


CORPORA = {
    "plain.csv": content(CSV),
    "capitals.CSV": content(CSV),
    "mark.csv": content("\ufeff" + CSV),
    "windows.csv": content(CORPUS.to_csv(index=False, lineterminator="\r\n")),
    "semicolons.csv": content(CORPUS.to_csv(index=False, sep=";")),
    "tabs.tsv": content(CORPUS.to_csv(index=False, sep="\t")),
    "title.csv": content('Posts, "all" of them\nText,as exported\n\n' + CSV + ",\n  \n"),
    "headers.csv": content(CSV.replace("unit,text", " UNIT , Text")),
    "from-r.csv": content(CORPUS.to_csv(quoting=1)),
    "joined.csv": content(CORPUS[:2].to_csv(index=False) + CORPUS[2:].to_csv(index=False)),
    "data [final] {é}.csv": content(CSV),
    "packed.csv.gz": content(gzip.compress(CSV.encode())),
    "packed.csv.xz": content(lzma.compress(CSV.encode())),
    "packed.csv.zip": zipped,
    "lines.jsonl": content(JSONL),
    "lines.json.bz2": content(bz2.compress(JSONL.encode())),
    "lines.jsonl.zst": content(pa.compress(JSONL.encode(), "zstd", asbytes=True)),
    "array.json": content(CORPUS.to_json(orient="records", indent=2)),
    "table.parquet": CORPUS.to_parquet,
    "table.parquet.gz": content(gzip.compress(CORPUS.to_parquet())),
    "book.xlsx": lambda path: CORPUS.to_excel(path, startrow=2, startcol=1),
    "stata.dta": lambda path: CORPUS.to_stata(path, version=118),
    "spss.sav": lambda path: pyreadstat.write_sav(CORPUS, path),
    "r.rds": lambda path: rdata.write_rds(path, CORPUS.astype(object)),
    "r.RData": lambda path: rdata.write_rda(path, {"n": 4, "texts": CORPUS.astype(object)}),
}


@pytest.mark.parametrize("name", CORPORA)
def test_every_format_gives_the_same_corpus(tmp_path, name):
    CORPORA[name](tmp_path / name)
    assert read(tmp_path / name) == CORPUS.to_numpy().tolist()


@pytest.mark.parametrize(
    "name", [name for name in CORPORA if not name.lower().endswith((".csv", ".tsv"))]
)
def test_half_a_download_is_refused(tmp_path, name):
    path = tmp_path / name
    CORPORA[name](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(InputError, match=name):
        read(path)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", CSV.encode("cp1252", "replace"), "encoding = cp1252"),
        ("a.csv", CSV.encode("utf-16"), "utf-16"),
        ("a.csv", 'unit,text\na,"never closed\nb,swallowed\n', "quotation mark"),
        ("a.csv", "unit,text\na,one, two\n", "line 2, has 3 cells"),
        ("a.csv", "unit,text\na,one\nbroken line\n", "line 3, has 1 cells"),
        ("a.csv", "unit,text,text\na,b,c\n", "2 columns called 'text'"),
        ("a.csv", "Title\n\nunits;texts\na;b, c, d, e\n", "Did you mean 'units'"),
        ("a.tsv", 'unit\ttext\na\t"Well\nb\the is 6"\n', "quoted = no"),
        ("a.jsonl", '{"unit": "a", "body": "b"}\n', "no column 'text'"),
        ("a.jsonl", '"text"\n', "should be an object"),
        ("a.jsonl", '{"unit": ' + "[" * 205 + "]" * 205 + "}", "nested past the limit"),
        ("a.jsonl", "[" * 100_000 + "]" * 100_000, "nested past the limit"),
        ("a.xlsx", CSV, "misnamed"),
        ("a.dta", CSV, "misnamed"),
        ("a.csv.gz", CSV, "not what its name says"),
        ("a.pdf", CSV, "pdftotext"),
        ("a.png", CSV, "not a kind of table"),
    ],
    ids=range(18),
)
def test_a_file_in_doubt_is_named_with_its_cause(tmp_path, name, data, message):
    content(data)(tmp_path / name)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_the_setting_that_a_message_names_settles_it(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_bytes('unit\ttext\nZürich\t"Well\nb\the is 6"\n'.encode("utf-16"))
    options = ReadOptions(encoding="utf-16", quoted=False)
    assert read(path, options) == [["Zürich", '"Well'], ["b", 'he is 6"']]


def test_two_sheets_that_fit_are_not_chosen_between(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"note": ["read me"]}).to_excel(book, sheet_name="Notes")
        CORPUS.to_excel(book, sheet_name="2010")
        CORPUS[:1].to_excel(book, sheet_name="2014")
    with pytest.raises(InputError, match="sheet = 2010"):
        read(tmp_path / "a.xlsx")
    assert len(read(tmp_path / "a.xlsx", ReadOptions(sheet="2014"))) == 1


def test_an_oversized_record_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_RECORD_CHARACTERS", 1000)
    (tmp_path / "a.jsonl").write_text(json.dumps({"unit": "a", "text": "word " * 300}))
    with pytest.raises(InputError, match="limit for one record"):
        read(tmp_path / "a.jsonl")


def test_stored_numbers_stay_numbers_and_dates_become_text():
    frame = pd.DataFrame(
        {"year": [1990.0, None], "day": pd.to_datetime(["1990-03-01", None])},
        index=pd.Index([7, 8], name="code"),
    ).assign(text=[np.array(["ice cream", "cone"]), "plain"])
    assert read(frame, columns=["code", "year", "day", "text"])[0] == [
        7,
        1990,
        "1990-03-01",
        ["ice cream", "cone"],
    ]


def test_a_field_that_appears_late_is_found(tmp_path):
    lines = ['{"text": "a"}'] * 3000 + ['{"text": "cut \\ud83d", "Unit": 5}']
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert read(tmp_path / "a.jsonl")[-2:] == [[pd.NA, "a"], [5, "cut �"]]


def test_partitioned_parquet_keeps_its_unit(tmp_path):
    CORPUS.to_parquet(tmp_path / "set", partition_cols=["unit"])
    assert sorted(read(tmp_path / "set")) == sorted(CORPUS.to_numpy().tolist())


def test_a_folder_of_documents(tmp_path):
    root = tmp_path / "my texts [é]"
    for name in ["01/a.txt", "01/old/b.TXT", "NA/c.txt", "NA/.DS_Store", "README.txt", "iat.csv"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    expected = [["01", "01/a.txt"], ["01", "01/old/b.TXT"], ["NA", "NA/c.txt"], ["", "README.txt"]]
    assert read(root) == expected
    (root / "NA" / "d.pdf").write_bytes(b"%PDF")
    with pytest.raises(InputError, match=r"d\.pdf is not a plain text file"):
        read(root)


def test_a_pattern_inside_a_folder_with_brackets(tmp_path):
    (tmp_path / "[2014]").mkdir()
    for name in "ba":
        (tmp_path / "[2014]" / f"{name}.csv").write_text(f"unit,text\n{name},hello")
    assert read(tmp_path / "[2014]" / "*.csv") == [["a", "hello"], ["b", "hello"]]


def test_one_huge_row_group_is_not_loaded_whole(tmp_path):
    texts = pa.array(f"{row} " + "word " * 400 for row in range(60_000))
    table = pa.table({"text": texts})
    pq.write_table(table, tmp_path / "a.parquet", compression="none", row_group_size=len(table))
    # A new process, because Arrow's high-water mark cannot be reset.
    script = (
        "import sys, pyarrow; from embias.inputs.texts import read_texts;"
        "rows = sum(map(len, read_texts(sys.argv[1], ['text'])));"
        "print(rows, pyarrow.default_memory_pool().max_memory())"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.parquet"])
    rows, peak = map(int, output.split())
    assert rows == len(table)
    assert peak < table.nbytes / 3


cell_texts = st.text(st.characters(codec="utf-8"), max_size=12).map(lambda text: f"x{text}")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(cell_texts, cell_texts), min_size=1, max_size=5), st.sampled_from(",;|"))
def test_whatever_pandas_writes_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    frame = pd.DataFrame(rows, columns=["unit", "text"])
    frame.to_csv(path, sep=separator, index=False, lineterminator="\r\n")
    assert read(path) == [list(row) for row in rows]


OUTCOMES = pd.DataFrame({"unit": [1001, 1003, 6037], "y": [0.1, np.nan, 1234.5], "n": [1.234] * 3})
TABLES = {
    "clean.csv": content(OUTCOMES.to_csv(index=False)),
    "r.csv": content(OUTCOMES.to_csv(sep=";", decimal=",", na_rep="NA", quoting=2)),
    "stata.csv": content("Unit ,Y,N\n1001.0,.1,1.234\n\n1003.0,.,1.234\n6037.0,1234.5,1.234\n"),
    "percent.csv": content('unit,y,n\n01001,0.1%,1.234\n1003,,1.234\n6037,"1,234.5 %",1.234\n'),
    "german.csv": content("Titel\nunit;y;n\n1001;0,1;1,234\n1003;;1,234\n6037;1.234,5;1,234\n;;\n"),
    "book.xlsx": lambda path: OUTCOMES.to_excel(path, startrow=3, index=False),
    "stata.dta": OUTCOMES.astype("float32").to_stata,
    "single.parquet": OUTCOMES.astype("float32").to_parquet,
}


@pytest.mark.parametrize("name", TABLES)
def test_every_table_gives_the_same_outcomes(tmp_path, name):
    TABLES[name](tmp_path / name)
    table = read_table(tmp_path / name, DEFAULT, ["unit", "y"]).rename(columns=str.lower)
    assert match_units(["06037", "01001"], text_of(table["unit"]), name) == {"06037": 2, "01001": 0}
    for column in "yn":
        np.testing.assert_array_equal(to_numbers(table[column], DEFAULT, name), OUTCOMES[column])


def test_a_point_among_semicolons_is_not_guessed(tmp_path):
    (tmp_path / "a.csv").write_text("unit;people\na;1.234\nb;987\n")
    people = read_table(tmp_path / "a.csv")["people"]
    with pytest.raises(InputError, match="decimal = comma"):
        to_numbers(people, DEFAULT, "a.csv")
    assert to_numbers(people, ReadOptions(decimal=","), "a.csv").tolist() == [1234, 987]


def test_stored_numbers_ignore_the_decimal_setting():
    options = ReadOptions(decimal=",")
    assert to_numbers(read_table(OUTCOMES, options)["n"], options, "a").tolist() == [1.234] * 3


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "three"],
        ["north", "south", "3"],
        ["0.5", "0.7", "0,6"],
        ["0.5", "inf"],
        ["0.5", "1e999"],
        ["12%", "0.15"],
        ["12 km", "13 km", "15 km", "19 km"],
    ],
)
def test_a_stray_cell_never_makes_dummies(cells):
    with pytest.raises(InputError, match="the column 'x'"):
        to_numbers_or_categories(pd.Series(cells, name="x"), DEFAULT, "a.csv")


@pytest.mark.parametrize(
    ("date", "period", "date_format", "expected"),
    [
        ("1999.0", "decade", None, "1990"),
        ("2014-12-31T23:00:00-05:00", "month", None, "2014-12"),
        ("20140501", "quarter", None, "2014-Q2"),
        ("Wed Oct 10 20:19:24 +0000 2018", "5 years", None, "2015"),
        ("10Apr2007", "month", None, "2007-04"),
        ("25/12/2020", "month", None, "2020-12"),
        ("01/02/2020", "quarter", None, "2020-Q1"),
        ("1/2/20", "month", "%m/%d/%y", "2020-01"),
        ("1400000000", "month", "%s", "2014-05"),
        ("NA", "year", None, ""),
    ],
)
def test_periods(date, period, date_format, expected):
    assert to_periods(pd.Series([date]), period, date_format).tolist() == [expected]


@pytest.mark.parametrize("date", ["2014", "1/2/20", "5 May", "2014-13-01", "41640", "soon", "12"])
def test_a_date_without_a_sure_month_is_refused(date):
    with pytest.raises(InputError, match="date_format"):
        to_periods(pd.Series([date]), "month")
