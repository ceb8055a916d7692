"""Files that are easily misread give their words, or a refusal that says what to do."""

import gzip
import json
import zipfile

import docx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import rdata
from backports import zstd
from test_documents import read, said, write
from test_quoting import counts, every_token, listed

import embias
from embias import InputError
from embias.core.settings.labels import DEFAULT_READER
from embias.inputs import cleaning
from embias.inputs.list_files import read_words
from embias.inputs.tables import read_table
from embias.methods.vectors import Vectors
from embias.study.preparing import example_corpus


def notes(corpus):
    return " ".join(corpus.summary["notes"])


def cells(corpus, column):
    return pd.concat(corpus.texts.tables([column]))[f":{column}"].tolist()


NEWER = """Ferry stays in port as the
storm goes on
The Tide
May {n}, 2020 Friday

Length: 9 words
{body}

She waited.
{line}
He left.

Load-Date: May 9, 2020

End of Document
"""
CLASSIC = """   {n} of 2 DOCUMENTS

   The Tide

   May {n}, 2020

Ferry stays in port as the
storm goes on

LENGTH: 9 words

She waited.

{line}

He left.

LANGUAGE: ENGLISH

SUBJECT: WOMEN (90%);
MEN (80%)

   Copyright 2020 The Tide
   All Rights Reserved
"""
FRENCH = """   Document {n} de 2

   La Marée

   {n} mai 2020 vendredi

Le bac reste au port

AUTEUR: Anne Roy

RUBRIQUE: FEMMES; Pg. 3

LONGUEUR: 4 mots

Elle attend. Il part.

DATE-CHARGEMENT: 9 mai 2020

LANGUE: FRENCH; FRANÇAIS

TYPE-PUBLICATION: Journal
"""


@pytest.mark.parametrize(
    "line", ["UPDATE: none", "3 of 5", "SUBJECT: none", "URL: none", "GRAPHIC: none"]
)
@pytest.mark.parametrize(
    ("layout", "body"), [(CLASSIC, ""), (NEWER, "Body"), (NEWER, "Text"), (NEWER, "")]
)
def test_no_line_of_an_article_ends_it(tmp_path, layout, body, line):
    text = "".join(layout.format(n=n, line=line, body=body) for n in (1, 2))
    write(tmp_path, "a.txt", text)
    corpus = read(tmp_path, "a.txt")
    article = f"she waited {line.lower().replace(':', '')} he left"
    assert said(corpus) == f"{article} {article}"
    assert cells(corpus, "headline") == ["Ferry stays in port as the storm goes on"] * 2
    assert f"{len(text.split()) - 2 * len(article.split())} of Nexis's" in notes(corpus)


def test_a_french_download_is_articles(tmp_path):
    write(tmp_path, "a.txt", FRENCH.format(n=1) + FRENCH.format(n=2))
    corpus = read(tmp_path, "a.txt", language="fr")
    assert said(corpus) == "elle attend il part elle attend il part"
    assert cells(corpus, "date") == ["1 mai 2020", "2 mai 2020"]
    assert cells(corpus, "byline") == ["Anne Roy"] * 2


@pytest.mark.parametrize("labels", [["Remark"] * 3, ["Note", "Source", "Note", "Source"]])
def test_headings_make_no_transcript(labels):
    with example_corpus(["\n".join(f"{label}: see [her]" for label in labels)]) as corpus:
        assert counts(corpus, "her") == [len(labels)] and "left out" not in notes(corpus)


def test_what_a_transcript_loses_is_counted_and_can_be_kept():
    turns = ["Ann: yes [she nods]\nTom: no\nAnn: yes"]
    with example_corpus(turns) as corpus:
        assert said(corpus) == "yes no yes" and "5 of speakers' labels" in notes(corpus)
    with example_corpus(turns, split="no") as corpus:
        assert said(corpus) == "ann yes she nods tom no ann yes"


def test_a_long_text_is_cleaned_as_a_short_one_is(monkeypatch):
    quoted = "Ann: yes\nTom: no\nAnn: why?\n" + "They spoke on.\n" * 2000  # which is no transcript
    long = ["<p>é _she_ spoke</p>\n" * 50, quoted, "Ann: yes [nods]\nTom: no\n" * 50]
    texts = pd.Series(["unread", "short <b>one</b>", *long, ""], [2, 4, 5, 6, 7, 9])[1:]
    whole = cleaning.blank_out(texts).texts
    monkeypatch.setattr(cleaning, "_STRETCH_BYTES", 100)
    pd.testing.assert_series_equal(cleaning.blank_out(texts).texts, whole)


def cues(captions, mark):
    times = [f"00:00:{second:02}{mark}000" for second in range(len(captions) + 1)]
    blocks = (
        f"{n + 1}\n{times[n]} --> {times[n + 1]}\n{text}\n" for n, text in enumerate(captions)
    )
    return "\n".join(blocks)


ROLLING = [
    "no<00:00:00.500><c> more</c>",
    "no more",
    "no more\nshe said",
    "she said",
    "she said\nno",
]
SUBTITLES = {
    "rolling.vtt": ("WEBVTT\n\n" + cues(ROLLING, "."), "no more she said no"),
    "rolling.txt": ("WEBVTT\n\n" + cues(ROLLING, "."), "no more she said no"),
    "film.srt": (
        cues(["<i>No.</i>", "<i>No.</i>", "[door slams] She left.", "Why?"], ","),
        "no no she left why",
    ),
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles_give_each_word_once(tmp_path, name, ending):
    text, words = SUBTITLES[name]
    write(tmp_path, f"talks/{name}", "\ufeff" + text.replace("\n", ending))
    assert said(read(tmp_path, "talks")) == said(read(tmp_path, f"talks/{name}")) == words


def test_subtitles_that_would_lose_words_or_gain_them_are_refused(tmp_path):
    write(tmp_path, "a.srt", SUBTITLES["film.srt"][0].replace("\n\n3\n", "\n\n"))
    with pytest.raises(InputError, match="Only 3 of the 4 captions"):
        read(tmp_path, "a.srt")
    with pytest.raises(InputError, match="subtitles with their timings"):
        example_corpus([SUBTITLES["film.srt"][0]]).__enter__()


CHATS = {
    "android": "{day}, 09:0{n} - {message}",
    "american": "5/6/24, 9:0{n}\u202fPM - {message}",
    "iphone": "[{day}, 09:0{n}:11] {message}",
}


@pytest.mark.parametrize("split", [None, "speakers"])
@pytest.mark.parametrize("phone", CHATS)
def test_a_chat_is_its_messages(tmp_path, phone, split):
    messages = [
        'Ida changed the subject to "Plans: May"',
        "Ida Roe: Ask Max:\nhe knows",
        "Max: <Media omitted>",
        "Max: \u200eimage omitted",
        "+44 7700 900456: She does <This message was edited>",
    ]
    lines = [CHATS[phone].format(day="06.05.24", n=n, message=m) for n, m in enumerate(messages)]
    write(tmp_path, "chat.txt", "\n".join(lines))
    corpus = read(tmp_path, "chat.txt", split=split, unit="speaker")
    assert said(corpus) == "ask max he knows she does"
    first, second = corpus.units.index
    assert first == "Ida Roe" and second.startswith("Sender") and "7700" not in second


@pytest.mark.parametrize("wrong", ["latin-1", "cp1252"])
def test_text_saved_in_the_wrong_encoding_is_repaired(wrong):
    garbled = "She’s voilà the fiancée".encode().decode(wrong)
    with example_corpus([garbled, "He’s here"]) as corpus:
        assert said(corpus) == "she 's voilà the fiancée he 's here"
        assert "The words were repaired" in notes(corpus)
        assert every_token(corpus)["start"].iloc[3] == garbled.index("the")


def test_hashtags_and_emoji_variants_count_for_their_listed_word():
    text = "#Women women #womenswear #men 👩🏽 👩\ufe0f 👩 👩\u200d🔬 👨🏿 👨🏻 ❤ ❤\ufe0f #nursing"
    words = ["women", "men", "#men", "👩", "👨🏿", "👨", "❤\ufe0f", "nurs*"]
    with example_corpus([text], [listed(*words)]) as corpus:
        assert counts(corpus, *words) == [2, 0, 1, 3, 1, 1, 2, 1]
        assert "“#women” (1)" in notes(corpus)


def test_rows_within_a_json_object(tmp_path):
    thread = {"title": "club", "posts": [{"by": "a", "body": "she spoke"}, {"body": "he left"}]}
    write(tmp_path, "a.json", json.dumps(thread, indent=1))
    corpus = read(tmp_path, "a.json", text="posts.body", unit="title")
    assert said(corpus) == "she spoke he left" and corpus.units["documents"].to_dict() == {
        "club": 2
    }
    with pytest.raises(InputError, match=r"Call it posts\.body"):
        read(tmp_path, "a.json", text="body")
    with pytest.raises(InputError, match="list of records"):
        read(tmp_path, "a.json", text="posts")


TABLE = pd.DataFrame({"unit": ["a", "b"], "text": ["she spoke", "he left"]})


def test_arrow_files_and_a_saved_data_set(tmp_path):
    TABLE.to_feather(tmp_path / "a.feather")
    write(tmp_path, "set/dataset_dict.json", '{"splits": ["train"]}')
    for name in ("state.json", "dataset_info.json"):
        write(tmp_path, f"set/train/{name}", "{}")
    table = pa.Table.from_pandas(TABLE)
    for name in ("data-00000-of-00001.arrow", "cache-5f2e.arrow"):
        with pa.ipc.new_stream(str(tmp_path / "set/train" / name), table.schema) as stream:
            stream.write_table(table)
    for source in ("a.feather", "set", "set/train"):
        assert said(read(tmp_path, source)) == "she spoke he left"


def test_an_archive_is_read_as_what_it_holds(tmp_path):
    with zipfile.ZipFile(tmp_path / "export v1.2.zip", "w") as archive:
        archive.writestr("export/posts.csv", TABLE.to_csv())
        archive.writestr("README.txt", "About")
    assert said(read(tmp_path, "export v1.2.zip")) == "she spoke he left"


def test_a_word_file_names_its_own_text(tmp_path):
    document = docx.Document()
    document.add_paragraph("She spoke")
    document.part._partname = docx.opc.packuri.PackURI("/word/document2.xml")
    document.save(tmp_path / "a.docx")
    assert "word/document.xml" not in zipfile.ZipFile(tmp_path / "a.docx").namelist()
    assert said(read(tmp_path, "a.docx")) == "she spoke"


def test_a_row_for_each_token_is_refused():
    with pytest.raises(InputError, match="join the rows"):
        example_corpus(["She", "'s", "here", "."] * 10).__enter__()


def test_units_are_never_merged_unseen(tmp_path):
    TABLE.assign(unit=["a", "b" * 301]).to_csv(tmp_path / "long.csv")
    with pytest.raises(InputError, match="more than 300 characters"):
        read(tmp_path, "long.csv")
    TABLE.to_csv(tmp_path / "part1.csv")
    TABLE[["text"]].to_csv(tmp_path / "part2.csv")
    with pytest.raises(InputError, match="Only some files"):
        read(tmp_path, "part*.csv")


def test_metadata_beside_a_compressed_sitting_is_never_stale(tmp_path):
    write(tmp_path, "s.txt.gz", gzip.compress(b"s.u1\tShe spoke.\ns.u2\tHe left.\n"))
    for party in ("Green", "Blue"):
        write(tmp_path, "s-meta.tsv", f"ID\tparty\ns.u1\t{party}\ns.u2\t{party}\n")
        assert list(read(tmp_path, "s.txt.gz", unit="party").units.index) == [party]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_blank_first_title_is_still_the_header(tmp_path, suffix):
    save = getattr(pd.DataFrame, "to_csv" if suffix == "csv" else "to_excel")
    save(pd.DataFrame({"word": ["calm", "rude"]}), tmp_path / f"words.{suffix}")
    assert read_words(tmp_path / f"words.{suffix}") == ["calm", "rude"]
    save(pd.DataFrame({"gap": ["low", "high"]}, ["AT", "BE"]), tmp_path / f"gaps.{suffix}")
    table = read_table(tmp_path / f"gaps.{suffix}")
    assert table.to_dict("list") == {"rowname": ["AT", "BE"], "gap": ["low", "high"]}


@pytest.mark.parametrize(
    ("columns", "kept"),
    [
        ({"ResponseId": ["Antwort-ID", "R_1x"]}, 1),
        (
            {
                "StartDate": ["Date de début", "2020-01-01"],
                "EndDate": ["Date de fin", "2020-01-02"],
            },
            1,
        ),
        ({"StartDate": ["unknown", "2020-01-01"], "EndDate": ["unknown", "2020-01-02"]}, 2),
        ({"ResponseId": ["R_abc", "R_def"]}, 2),
    ],
)
def test_a_surveys_wording_is_no_answer_in_any_language(tmp_path, columns, kept):
    pd.DataFrame(columns | {"text": ["why so", "she is"]}).to_excel(
        tmp_path / "a.xlsx", index=False
    )
    assert read(tmp_path, "a.xlsx").units["documents"].sum() == kept


def r_object(value, **attributes):
    """An object of R's with these attributes."""
    converter = rdata.conversion.to_r.ConverterFromPythonToR()
    saved = converter.convert_to_r_object(value)
    pairs = [
        (
            converter.convert_to_r_sym(name),
            each if hasattr(each, "info") else converter.convert_to_r_object(each),
        )
        for name, each in attributes.items()
    ]
    saved.attributes = rdata.conversion.to_r.build_r_list(pairs)
    saved.info.attributes = True
    saved.info.object = "class" in attributes
    return saved


def r_table(column):
    saved = rdata.conversion.convert_python_to_r_data(pd.DataFrame({"v": [0.0, 0.0]}))
    saved.object.value[0] = column
    return rdata.unparser.unparse_data(saved)


def test_rs_labels_clock_times_and_compression(tmp_path):
    labels = r_object(np.array([1.0, 2.0]), names=np.array(["Left", "Right"]))
    coded = r_object(np.array([2.0, 1.0]), labels=labels, **{"class": np.array(["haven_labelled"])})
    parts = {
        "sec": [0, 0],
        "min": [0, 30],
        "hour": [0, 9],
        "mday": [5, 6],
        "mon": [0, 11],
        "year": [99, 121],
    }
    clock = r_object(
        [np.array(each, np.int32) for each in parts.values()],
        names=np.array(list(parts)),
        **{"class": np.array(["POSIXlt", "POSIXt"])},
    )
    write(tmp_path, "coded.rds", zstd.compress(r_table(coded)))
    write(tmp_path, "clock.rds", r_table(clock))
    assert read_table(tmp_path / "coded.rds")["v"].tolist() == ["Right", "Left"]
    assert read_table(tmp_path / "clock.rds")["v"].tolist() == ["1999-01-05", "2021-12-06T09:30:00"]


def test_a_function_in_rs_workspace_is_passed_over(tmp_path):
    saved = rdata.conversion.convert_python_to_r_data(
        {"f": None, "d": TABLE.astype(object)}, file_type="rda"
    )
    unparsed = rdata.unparser.unparse_data(saved, file_type="rda")
    # In place of f's NULL: a closure in the global environment, with no arguments and no body.
    null, closure = bytes.fromhex("000000fe"), bytes.fromhex("00000403 000000fd 000000fe 000000fe")
    write(tmp_path, "a.RData", unparsed.replace(b"f" + null, b"f" + closure, 1))
    assert closure in (tmp_path / "a.RData").read_bytes()
    assert said(read(tmp_path, "a.RData")) == "she spoke he left"


TEST = {"groups": "targets", "x": ["he"], "y": ["she"], "a": ["work"], "b": ["home"]}


@pytest.mark.parametrize(("form", "shown"), [("/c/en/{}", "/c/en/WORD"), ("{}_NOUN", "WORD_NOUN")])
def test_tagged_vectors_show_their_tag(form, shown):
    vectors = Vectors([form.format(word) for word in ("he", "she", "work", "home")], np.eye(4))
    with pytest.raises(InputError, match=shown):
        embias.compute_weat(vectors, TEST)


def test_a_column_for_each_year_is_told_to_reshape(tmp_path):
    texts = pd.DataFrame({"land": "AT", "year": [2018, 2019], "text": "he and she work at home"})
    wide = pd.DataFrame({"land": ["AT"], "2018": [1.0], "2019": [2.0]})
    with pytest.raises(InputError, match="Reshape"):
        measure(tmp_path, texts, test=TEST, unit=["land", "year"], outcomes=wide, outcome="gap")


def measure(folder, texts, **settings):
    return embias.measure(texts, workspace=folder, report=False, jobs=1, **settings)


LANGUAGES = {
    "Das Kind ist im Bad und die Frau ist nicht da": False,
    "Bu adam suçlu ve hemen gitmeli": False,
    "Orang itu tidak bekerja dan pergi": False,
    "Она работает дома": False,
    "José de la Cruz said that he and his wife were at the café": True,
    "senator vote tax bill family": True,
    "wab wcd he career wef": True,
}


@pytest.mark.parametrize("text", LANGUAGES)
def test_english_is_told_from_other_languages(text):
    with example_corpus([text]) as corpus:
        assert corpus.is_english == LANGUAGES[text]
    with example_corpus([text], language="en") as corpus:
        assert corpus.is_english


@pytest.mark.parametrize("language", [None, "de"])
def test_english_instruments_are_refused_on_german(tmp_path, language):
    random = np.random.default_rng(0)
    words = ["das", "und", "ist", "nicht", "Kind", "Bad", "fair", "Mann", "Frau", "Arbeit", "Haus"]
    texts = pd.DataFrame({"text": [" ".join(random.choice(words, 12)) for _ in range(200)]})
    shared = {"language": language, "workspace": tmp_path, "report": False, "jobs": 1}
    with pytest.raises(InputError, match="'good' is English"):
        embias.profile(texts, groups=["mann", "frau"], attributes="evaluation", **shared)
    with pytest.raises(InputError, match="is English"):
        embias.measure(texts, test="gender-career", **shared)
    own = {"groups": "targets", "x": ["mann"], "y": ["frau"], "a": ["arbeit"], "b": ["haus"]}
    with pytest.raises(InputError, match="default reader is English"):
        embias.measure(texts, test=own, reader=DEFAULT_READER, **shared)


def test_a_list_that_is_mostly_missing_is_refused_unless_it_is_of_names(tmp_path):
    random = np.random.default_rng(0)
    words = ["the", "and", "he", "she", "John", "Amy", "work", "home", "wab", "wcd"]
    texts = pd.DataFrame({"text": [" ".join(random.choice(words, 12)) for _ in range(200)]})
    with pytest.raises(InputError, match="Only 1 of the 3 words of the list 'A' occur: work"):
        measure(tmp_path, texts, test=TEST | {"a": ["work", "salary", "office"]})
    lists = {"x": ["John", "Paul", "Greg"], "y": ["Amy", "Joan", "Lisa"], "a": ["work", "salary"]}
    assert set(measure(tmp_path, texts, test=TEST | lists).mentions["word"]) == {"John", "Amy"}
