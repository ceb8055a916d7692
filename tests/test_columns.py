"""Tables from statistical offices and packages give the numbers, categories and order meant."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata

from embias import InputError
from embias.core.settings.combined import make_settings
from embias.core.settings.reading import ReadOptions
from embias.inputs import tables
from embias.inputs.columns import Converter
from embias.inputs.dates import to_periods
from embias.inputs.tables import read_table
from embias.runner.interface import make_study
from embias.study.columns import Columns
from embias.study.preparing import example_corpus, prepare_corpus


def convert(source, how="numbers", name="v", **values):
    """A column as a list in which None is missing, and the notes on it."""
    settings = make_settings(values)
    if isinstance(source, list):
        source = pd.DataFrame({"id": range(len(source)), name: source})
    table = read_table(source, settings.outcomes_options, [name])
    converter = Converter(settings, settings.outcomes_options, "table")
    options = {"control": True} if how == "variable" else {}
    column = getattr(converter, how)(table[name], **options)
    return [None if pd.isna(cell) else cell for cell in column], " ".join(converter.notes)


CODES = "-666666666|-999999999|-888888888.0|-222,222,222|-6.67E+08|(X)|N|-|**|250,000+|2,500-"
CODES += "|..|:|: c|:@C|NA|#N/A|#DIV/0!|.b"


@pytest.mark.parametrize("code", CODES.split("|"))
def test_a_missing_code_is_missing_in_every_column_with_a_note(code):
    for how, (first, last) in {
        "numbers": (7, 1990),
        "variable": (7, 1990),
        "times": (7, 1990),
        "categories": ("7", "1990"),
    }.items():
        values, notes = convert(["7", code, "1990"], how)
        assert values == [first, None, last] and f"{code} (1)" in notes


def test_further_codes_flags_and_logical_values():
    assert convert([-99.0, 2.5, 998], missing="-99, 998")[0] == [None, 2.5, None]
    values, notes = convert(["46.9 p", "3 bdip", "1.5", "2 i", ": bdep", "4 bdep@C"])
    assert values == [46.9, 3, 1.5, 2, None, 4] and "flag" in notes
    assert convert(["TRUE", "false", "NA"])[0] == convert([True, False, None])[0] == [1, 0, None]


def test_a_unit_called_na_and_a_region_called_n_are_not_missing():
    assert convert(["NA", "ZA"], "categories", "country", unit="country")[0] == ["NA", "ZA"]
    assert convert(["NA", "N", "S"], "categories", unit="country")[0] == [None, "N", "S"]


def test_codes_are_categories_when_named_and_get_a_note_when_not():
    codes = [1, 2, 3, 4] * 3
    assert convert(codes, "variable", categories="V") == (list(map(str, codes)), "")
    values, notes = convert(codes, "variable")
    assert values == codes and "categories = v" in notes
    assert convert([31, 45, 52, 67], "variable")[1] == ""


@pytest.mark.parametrize("other", ["0.5", "0,5", "7", "text"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("large", ["1.680", "1,680"])
def test_thousands_are_read_right_or_refused_whatever_else_the_table_holds(
    tmp_path, other, separator, large
):
    frame = pd.DataFrame({"v": ["720", "960", large], "other": other})
    frame.to_csv(path := tmp_path / "a.csv", sep=separator, index=False)
    try:
        assert convert(path)[0] == [720, 960, 1680]
    except InputError as error:
        assert "decimal = comma" in str(error)


def test_decimal_holds_for_typed_cells_in_frames_and_workbooks(tmp_path):
    frame = pd.DataFrame({"v": [720, "1.680", 2.5]})
    frame.to_excel(path := tmp_path / "a.xlsx", index=False)
    for source in frame, path:
        assert convert(source, decimal="comma")[0] == [720, 1680, 2.5]


def test_excels_error_cells_are_counted(tmp_path):
    book = openpyxl.Workbook()
    for row in ["id", "v"], [1, 1.5], [2, "#REF!"], [3, "#REF!"]:
        book.active.append(row)
    assert book.active["B3"].data_type == "e"
    book.save(path := tmp_path / "a.xlsx")
    values, notes = convert(path)
    assert values == [1.5, None, None] and "#REF! (2)" in notes


def test_eurostats_bulk_file_and_the_world_banks_preamble(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text("freq,geo\\TIME_PERIOD\t2021 \nA,AT\t6.2 p\nA,BE\t: \n")
    assert convert(path, name="2021")[0] == [6.2, None]
    assert convert(path, "categories", "geo")[0] == ["AT", "BE"]
    path.write_text('"Data Source","WDI",\n\n"Code","2021",\n"AUT","6.2",\n"BEL","",\n')
    assert convert(path, name="2021")[0] == [6.2, None]


@pytest.mark.parametrize(
    "dates",
    [
        ["01.2019", "12.2018", "02.2019"],
        [1.2020, 12.2019, 2.2020],
        ["2019.2", "2018.12", "2019.10"],
        ["Jan 2019", "Dec 2018", "Feb 2019"],
        ["2019q1", "2018q4", "2019q2"],
        ["15.01.2019", "31.12.2018", "01.02.2019"],
    ],
)
def test_dates_are_put_in_the_order_of_time(dates):
    assert np.argsort(convert(dates, "times")[0]).tolist() == [1, 0, 2]


def test_a_year_of_two_digits_never_lies_in_the_future():
    dates = pd.Series(["03/20/61", "03/20/05"])
    for date_format, message in [(None, "date_format"), ("%m/%d/%y", "would lie in 2061")]:
        with pytest.raises(InputError, match=message):
            to_periods(dates, "year", date_format)
    assert to_periods(dates, "year", "%m/%d/%y from 1920").tolist() == ["1961", "2005"]


SURVEY = pd.DataFrame({"scale": [1, 3, 5], "party": [1, 2, 1], "county": [1, 2, 3]})
LABELS = {
    "scale": {1: "Never", 5: "Always"},
    "party": {1: "Green", 2: "Blue"},
    "county": {1: "Lake", 2: "Lake", 3: "Clay"},
}


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_partial_and_repeated_labels(tmp_path, write):
    path = tmp_path / f"a.{write.__name__[-3:]}"
    write(SURVEY, path, variable_value_labels=LABELS)
    values, notes = convert(path, name="scale")
    assert values == [1, 3, 5] and "1 = Never and 5 = Always" in notes
    assert convert(path, "variable", "party")[0] == ["Green", "Blue", "Green"]
    assert convert(path, "variable", "county")[0] == ["Lake (1)", "Lake (2)", "Clay"]


def test_statas_dates_and_single_precision(tmp_path):
    days, kinds = pd.to_datetime(["1987-05-02", None]), {"y": "ty", "q": "tq", "m": "tm", "d": "td"}
    frame = pd.DataFrame(dict.fromkeys(kinds, days) | {"v": np.float32([35.2, -666666666])})
    frame.to_stata(path := tmp_path / "a.dta", convert_dates=kinds, write_index=False)
    assert read_table(path).iloc[0].tolist() == ["1987", "1987-Q2", "1987-05", "1987-05-02", 35.2]
    assert convert(path)[0] == [35.2, None]


def test_what_spss_declares_missing_is_missing(tmp_path):
    frame = pd.DataFrame({"id": [1, 2], "v": [2.5, 99]})
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", missing_ranges={"v": [99]})
    assert convert(path)[0] == [2.5, None]


def test_two_tables_of_an_r_file_are_not_chosen_between(tmp_path):
    saved = {"old": pd.DataFrame({"v": [1.5]}), "new": pd.DataFrame({"v": [2.5]})}
    rdata.write_rda(path := tmp_path / "a.rda", saved)
    with pytest.raises(InputError, match="outcomes_sheet = "):
        convert(path)
    assert convert(path, outcomes_sheet="new")[0] == [2.5]


@pytest.mark.parametrize("name", ["a.sav", "a.rds"])
def test_the_packages_files_keep_the_limit_on_cells(tmp_path, monkeypatch, name):
    pyreadstat.write_sav(SURVEY, tmp_path / "a.sav")
    rdata.write_rds(tmp_path / "a.rds", SURVEY)
    monkeypatch.setattr(tables, "MAX_TABLE_CELLS", 9)
    assert read_table(tmp_path / name).size == 9
    monkeypatch.setattr(tables, "MAX_TABLE_CELLS", 8)
    with pytest.raises(InputError, match="more than 8 cells"):
        read_table(tmp_path / name)


def test_stored_numbers_are_never_in_doubt(tmp_path):
    values = [1, 2, 1.234, 1.68]  # typed so, these could be thousands
    frame = pd.DataFrame({"unit": list("abcd"), "v": values, "text": "some words"})
    frame.to_parquet(path := tmp_path / "a.parquet")
    assert convert(path, decimal="comma")[0] == values
    assert convert([1, "NA", 1.234], "variable")[0] == [1, None, 1.234]
    with example_corpus(frame.to_dict("list"), where="v < 1.5", decimal="comma") as corpus:
        assert next(corpus.texts.tables(["v"], typed=True))[":v"].tolist() == [1, 1.234]


def test_every_display_format_of_a_date(tmp_path):
    days = (pd.Timestamp("2016-12-31") - pd.Timestamp("1960-01-01")).days
    stata = {
        "%-td": (days, "2016-12-31"),
        "%dD_m_Y": (days, "2016-12-31"),
        "%-tm": (56 * 12 + 11, "2016-12"),
        "%-tqCCYY!qq": (56 * 4 + 3, "2016-Q4"),
        "%th": (56 * 2 + 1, "2016-07"),
        "%tc": ((days + 1) * 86_400_000 - 1000, "2016-12-31T23:59:59"),
        "%tC": ((days + 1) * 86_400_000 - 1000 + 26_000, "2016-12-31T23:59:59"),  # 26 leap seconds
        "%-9.0g": (1.5, 1.5),
    }
    seconds = (datetime.date(2016, 10, 1) - datetime.date(1582, 10, 14)).days * 86_400
    spss = {"MOYR8": "2016-10", "QYR8": "2016-Q4", "WKYR10": "2016-10-01", "EDATE10": "2016-10-01"}
    spss = {shown: (seconds, meant) for shown, meant in spss.items()}
    for write, formats in [(pyreadstat.write_dta, stata), (pyreadstat.write_sav, spss)]:
        shown = {f"v{number}": each for number, each in enumerate(formats)}
        frame = pd.DataFrame({name: [formats[each][0], np.nan] for name, each in shown.items()})
        write(frame, path := tmp_path / f"a.{write.__name__[-3:]}", variable_format=shown)
        assert read_table(path).to_numpy().tolist() == [[meant for _, meant in formats.values()]]


@pytest.mark.parametrize(
    ("word", "saved", "given"),
    [("Москва", "cp1251", "cp1251"), ("Łódź", "utf-8", "utf-8"), ("Zürich", "cp1252", "utf-8")],
)
def test_old_stata_files_obey_encoding(tmp_path, word, saved, given):
    raw, path = word.encode(saved).decode("latin-1"), tmp_path / "a.dta"
    for version in 114, 117:
        frame = pd.DataFrame({"v": [raw], "label": pd.Categorical([raw])})
        frame.to_stata(path, version=version, write_index=False)
        assert read_table(path, ReadOptions(given)).iloc[0].tolist() == [word, word]


def test_spss_files_obey_encoding(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"v": ["abcdef"]}), path := tmp_path / "a.sav")
    path.write_bytes(path.read_bytes().replace(b"abcdef", "Москва".encode("cp1251")))
    assert read_table(path, ReadOptions("windows-1251")).at[0, "v"] == "Москва"


@pytest.mark.parametrize("spelling", ["year", "Year"])
def test_a_unit_column_listed_in_categories_is_no_number(tmp_path, spelling):
    texts = pd.DataFrame({"year": ["1990", "2000"], "text": ["One.", "Two."]})
    values = {"corpus": texts, "unit": "year", "outcome": "year", "categories": spelling}
    study = make_study("years", tmp_path, values)
    columns = Columns(study, prepare_corpus(study))
    assert columns.by_unit("year", "variable").tolist() == ["1990", "2000"]
