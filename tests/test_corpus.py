"""The tokeniser, and the stored corpus against plain counting."""

import hashlib
import unicodedata
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embias import InputError
from embias.inputs.numbering import encode_texts, read_chunks
from embias.inputs.tokens import read_chunk, tokenise
from embias.runner.interface import make_study
from embias.study.preparing import prepare_corpus

seeded = settings(derandomize=True, max_examples=150, deadline=None)
pieces = [*"aZé'’-#@ \t\n\u00a0.,1🎉ßİﬁ\u0301\u200dд", "http://", "'s", "👩\u200d⚕️"]
texts = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(pieces), max_size=20).map("".join))


@seeded
@given(st.lists(texts, max_size=5), st.booleans())
def test_a_batch_is_tokenised_as_its_texts_are_one_by_one(batch, lowercase):
    encoded = encode_texts(batch, lowercase)
    expected = [tokenise(text, lowercase) for text in batch]
    assert [encoded.words[number] for number in encoded.ids] == [
        t for each in expected for t in each
    ]
    assert encoded.lengths.tolist() == [len(each) for each in expected]


def test_every_shape_that_arrow_reads_is_read_as_the_tokeniser_would():
    random = np.random.default_rng(0)
    parts = ["he", "Mr", "A", "www", "s", "12", "3.5", "’s", "'s", "--", *"-—.,:;!?…\"'’”“‘()[]$%"]
    chunks = ["".join(random.choice(parts, random.integers(1, 6))) for _ in range(20_000)]
    read = read_chunks(pa.array(chunks), False, None)
    tokens = read.tokens.to_pylist()
    for chunk, first, size, mark in zip(
        chunks, read.first, read.size, read.mark_after, strict=True
    ):
        own = slice(first, first + size)
        assert (tokens[own], read.mark_before[own].tolist(), mark) == read_chunk(chunk, False, None)


@seeded
@given(texts)
def test_tokens_hold_no_space_and_do_not_depend_on_the_normal_form(text):
    tokens = tokenise(text)
    assert all(token.split() == [token] for token in tokens)
    assert tokenise(unicodedata.normalize("NFD", text)) == tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Ο ΓΙΑΤΡΌΣ, она-то", "ο γιατρός она-то"),
        ("वह डॉक्टर है।", "वह डॉक्टर है"),
        ("She'd say women’s don't", "she 'd say women 's don't"),
        ("👩\u200d⚕️🇺🇸#MeToo @Ann_1:www.x.org/a", "👩\u200d⚕️ 🇺🇸 #metoo @user <link>"),
        ("D'Andre d'une co\u00adoperative", "d'andre d' une cooperative"),
    ],
)
def test_tokens(text, tokens):
    assert tokenise(text) == tokens.split()


def stored(folder, source, **values):
    return prepare_corpus(make_study("test", folder, {"corpus": source, "jobs": 1} | values))


def documents(corpus, unit):
    spans, tokens = next(corpus.blocks(unit))
    return sorted(map(corpus.decode, np.split(tokens, spans["length"].cumsum()[:-1])))


def test_many_files_give_each_unit_its_own_texts(tmp_path):
    random = np.random.default_rng(0)
    words = [f"w{number}" for number in range(300)]
    rows = pd.DataFrame(
        {
            "unit": random.choice(["01234", "1235", "NA"], 200),
            "text": [" ".join(random.choice(words, random.integers(1, 80))) for _ in range(200)],
        }
    )
    for part in range(4):
        rows[part::4].to_csv(tmp_path / f"part{part}.csv.gz", index=False)
    corpus = stored(tmp_path, tmp_path / "part*.csv.gz")
    for unit, expected in rows.groupby("unit")["text"]:
        assert documents(corpus, unit) == sorted(expected)
    counts = corpus.words.set_index("word")["count"].to_dict()
    assert counts == Counter(" ".join(rows["text"]).split())


def test_a_folder_for_each_unit(tmp_path):
    for name, text in {
        "north/a.txt": "One two.",
        "north/b.txt": "Three",
        "south/a.txt": "Four",
    }.items():
        (tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / name).write_text(text)
    assert documents(stored(tmp_path, tmp_path / "texts"), "north") == ["one two", "three"]


def test_tokenised_text_and_phrases(tmp_path):
    rows = pd.DataFrame({"unit": "u", "text": [["New York", "C++"], ["ice", "cream", "!"]]})
    corpus = stored(tmp_path, rows, phrases="ice cream", lowercase=False)
    assert documents(corpus, "u") == ["New_York C++", "ice_cream !"]


def test_a_panel_of_periods(tmp_path):
    dates = ["1999-12-31", "1990-01-01", "2000-01-01", ""]
    rows = pd.DataFrame({"state": ["OH", "oh", "OH", "OH"], "date": dates, "text": list("abcd")})
    corpus = stored(tmp_path, rows, unit=["state", "date"], period="decade")
    assert corpus.units["documents"].to_dict() == {"OH | 1990": 2, "OH | 2000": 1}
    assert corpus.summary["dropped"] == {"no unit": 1}


def test_an_author_cap_holds_and_every_row_is_accounted_for(tmp_path):
    authors = ["loud"] * 30 + ["b", "c", "d"]
    rows = pd.DataFrame({"unit": "u", "by": authors, "text": [f"text {n}" for n in range(33)]})
    corpus = stored(tmp_path, rows, author="by", author_cap=0.4)
    assert corpus.units.loc["u", ["documents", "tokens", "authors"]].tolist() == [5, 10, 4]
    assert corpus.summary["dropped"] == {"over the author cap": 28}


def test_a_changed_file_is_never_served_stale(tmp_path):
    for word in ("old", "new"):
        (tmp_path / "texts.csv").write_text(f"unit,text\nu,{word}\n")
        assert documents(stored(tmp_path, tmp_path / "texts.csv"), "u") == [word]


def test_too_many_units_are_refused(tmp_path):
    rows = pd.DataFrame({"unit": range(50_001), "text": "word"})
    with pytest.raises(InputError, match="more than 50,000 units"):
        stored(tmp_path, rows)


def write_files(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_a_renamed_partition_is_noticed_and_files_of_one_name_have_their_own_hashes(tmp_path):
    for year in 2014, 2015:
        (folder := tmp_path / "parts" / f"unit={year}").mkdir(parents=True)
        pd.DataFrame({"text": [f"written {year}"]}).to_parquet(folder / "part-0.parquet")
    pattern = tmp_path / "parts" / "*" / "*.parquet"
    assert stored(tmp_path, pattern).units.index.tolist() == ["2014", "2015"]
    folder.rename(folder.with_name("unit=2016"))
    corpus = stored(tmp_path, pattern)
    assert corpus.units.index.tolist() == ["2014", "2016"]
    assert corpus.summary["files"] == {
        name: hashlib.sha256((tmp_path / "parts" / name).read_bytes()).hexdigest()
        for name in ("unit=2014/part-0.parquet", "unit=2016/part-0.parquet")
    }


@pytest.mark.parametrize("source", ["debates", "debates/*/*.txt"])
def test_columns_from_paths(tmp_path, source):
    names = ["Term 1 - 1961/FJI_1", "Term 1 - 1961/NA_1", "Term 2 - 1962/FJI_2"]
    write_files(tmp_path / "debates", {f"{name}.txt": f"text {n}" for n, name in enumerate(names)})
    read = partial(stored, tmp_path, tmp_path / source, unit="country")
    pattern = "* - {year}/{country}_{term}.txt"
    assert read(filename=pattern).units["documents"].to_dict() == {"FJI": 2, "NA": 1}
    assert documents(read(filename=pattern, where="year > 1961"), "FJI") == ["text 2"]
    (tmp_path / "debates/Term 1 - 1961/NA_1.txt").rename(
        tmp_path / "debates/Term 1 - 1961/ZA_1.txt"
    )
    assert read(filename=pattern).units.index.tolist() == ["FJI", "ZA"]
    with pytest.raises(InputError, match="does not fit filename"):
        read(filename="{country}-{term}.txt")


SPEECHES = pd.DataFrame(
    {
        "unit": "u",
        "year": ["995", "1975", "1989", "NA"],
        "Home State": ["OR", "in", "NA", "New York"],
        "day": ["0995-01-01", "1975-06-30", "1989-11-09", ""],
        "text": list("abcd"),
    }
)


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("year < 1989", "ab"),
        ("not year < 1989", "c"),
        ("1000 <= year <= 1989 & year != 1975", "c"),
        ("home_state in (OR, IN) or `Home State` == 'new york'", "abd"),
        ("home_state != OR", "bd"),
        ("year != NA", "abc"),
        ("day >= 1975-07", "c"),
        ("day <= 1975", "ab"),
    ],
)
def test_where_keeps_the_rows_that_it_names(tmp_path, condition, kept):
    SPEECHES.to_csv(tmp_path / "a.csv", index=False)
    corpus = stored(tmp_path, tmp_path / "a.csv", where=condition)
    assert documents(corpus, "u") == list(kept)
    assert corpus.summary["dropped"] == {"left out by where": 4 - len(kept)}


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("open('ran', 'w') = 1", "needs"),
        ("yeer < 1989", "Did you mean 'year'"),
        ("home_state > 3", "not a number"),
        ("year > 3000", "left out by where: 4"),
        ("(" * 999 + "year < 1", "levels of brackets"),
    ],
    ids=range(5),
)
def test_a_condition_is_parsed_and_never_run(tmp_path, monkeypatch, condition, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        stored(tmp_path, SPEECHES, where=condition)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "form",
    [
        "{0}\t{1}\t{2}\n",
        "7\t{0}\t{1}\t{2}\t_\t_\t2\tnsubj\t_\t_\n",
        "{0} {1} {2}\n",
        "{0},{1},{2}\n",
        "{0}/{2} ",
        "{0}_{2} ",
        '<w hw="{1}" c5="{2}">{0} </w>',
    ],
)
def test_tagged_text_is_refused(tmp_path, form):
    words = "She she pphs1|saw see vvd|the the at|old old jj|mills mill nn2|again again rt"
    text = "".join(form.format(*word.split()) for word in words.split("|")) * 3
    write_files(tmp_path / "tagged", {"1990.txt": text})
    with pytest.raises(InputError, match="tables of tagged words"):
        stored(tmp_path, tmp_path / "tagged")


def test_verse_and_short_lines_are_not_taken_for_tagged_text(tmp_path):
    verse = "Row, row, row\nyour boat\ngently down\nthe stream and/or\nthe river, OK\nmerrily\n"
    write_files(tmp_path / "songs", {"a.txt": verse * 3})
    assert stored(tmp_path, tmp_path / "songs").units["tokens"].tolist() == [3 * 15]


def test_codes_and_authors_follow_the_rules_of_every_column(tmp_path):
    rows = pd.DataFrame({"unit": ["01001", "1001", "1001.0"], "by": "NA", "text": list("abc")})
    units = stored(tmp_path, rows, author="by").units
    assert units[["documents", "authors"]].to_numpy().tolist() == [[3, 3]]


def test_odd_data_frames_are_read_or_named(tmp_path):
    rows = pd.DataFrame({"unit": "u", "text": [["a", None, "b"], None, np.nan, ["c"]]})
    corpus = stored(tmp_path, rows)
    assert documents(corpus, "u") == ["a b", "c"] and corpus.summary["dropped"] == {"no words": 2}
    with pytest.raises(InputError, match="2 columns called 'text'"):
        stored(tmp_path, rows[["unit", "text", "text"]])
    with pytest.raises(InputError, match="several columns called 'unit'"):
        stored(tmp_path, rows, outcomes=rows[["unit", "unit"]], outcome="y")
    with pytest.raises(InputError, match="controls"):
        stored(tmp_path, rows, controls={1: ["income"]})
