"""Files as archives deliver them give their documents' words, and lead back to them."""

import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
import rdata
from backports import zstd
from test_quoting import every_token

from embias import InputError
from embias.core.cache import building
from embias.core.settings.combined import Settings
from embias.core.workspace import Study
from embias.estimators.models.migration import corpus_name
from embias.inputs import documents, files
from embias.inputs.corpus import shards
from embias.study.preparing import prepare_corpus


def read(folder, source, **values):
    settings = Settings(corpus=str(folder / source), jobs=1, **values)
    return prepare_corpus(Study("test", settings, folder / "workspace"), [])


def said(corpus):
    return " ".join(every_token(corpus)["word"])


def write(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)


CLASSIC = """Terms: nurses
\t{n} of 2 DOCUMENTS

   The Courier

   June {n}, 1999, Tuesday
   Late Edition

Men at work

BYLINE: Mr. Day, and
Ms. Knight

SECTION: Women; Pg. 4

LENGTH: 4 words

HIGHLIGHT: Nurses strike

She spoke.

He left.

GRAPHIC: A woman

LOAD-DATE: June 3, 1999

SUBJECT: MEN (90%)
"""
UNI = """Men at work
The Courier
June {n}, 1999 Tuesday
Copyright 1999 Courier Ltd
Section: Women; Pg. 4
Length: 4 words
Byline: Mr. Day
Body
She spoke.
He left.
Classification
Subject: MEN (90%)
Load-Date: June 3, 1999
End of Document
"""
HEARING = (
    "[00:01] {0} She spoke. [He nods]\n\n{1} He left.\n{0} She spoke. (Laughter.)\n{1} He left.\n"
)
BOOK = (
    "Title: Men\n*** START OF THIS PROJECT GUTENBERG EBOOK MEN,\nA TALE ***\n_She spoke_. He left.\n"
    "End of Project Gutenberg's Men\n*** END OF THIS PROJECT GUTENBERG EBOOK MEN ***\nHe may copy it.\n"
)
LETTERS = "Letter of 1801\nShe spoke. He left.\nLetter of 1802\nShe spoke. He left."
FILES = {
    "nexis": (CLASSIC.format(n=1) + CLASSIC.format(n=2), {}, 2),
    "nexis uni": ("Results\n1. Men\n" + UNI.format(n=1) + UNI.format(n=2), {}, 2),
    "hearing": (HEARING.format("MR. DAY:", "MRS. O'NEIL (chair):"), {}, 4),
    "interview": (HEARING.format("Interviewer:", "Speaker 2:"), {}, 4),
    "record": (HEARING.format("Mr. McCAIN.", "Ms. LEE of Texas."), {}, 4),
    "sitting": ("s.u1\tShe spoke. [[He nods]] He left.\ns.u2\tShe spoke. He left.\n", {}, 2),
    "books": (BOOK * 2, {}, 1),
    "letters": (LETTERS, {"split": r"^Letter of (?P<year>\d+)"}, 2),
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", FILES)
def test_a_file_gives_its_documents_and_nothing_else(tmp_path, kind, ending):
    text, values, count = FILES[kind]
    write(tmp_path, "texts/a.txt", text.replace("\n", ending))
    corpus = read(tmp_path, "texts", **values)
    assert said(corpus) == "she spoke he left she spoke he left"
    assert corpus.units.at["a", "documents"] == count
    cells = [line.partition("\t")[2] for line in text.splitlines()]
    for row in every_token(corpus).itertuples():
        source = cells[row.row] if kind == "sitting" else text
        assert source[row.start : row.end].lower() == row.word and row.file == "a.txt"


@pytest.mark.parametrize("kind", ["nexis", "nexis uni"])
def test_an_articles_fields_are_columns(tmp_path, kind):
    write(tmp_path, "a.txt", FILES[kind][0])
    rows = next(read(tmp_path, "a.txt").texts.tables(["source", "date", "headline", "section"]))
    assert rows.iloc[:, -4:].to_numpy().tolist() == [
        ["The Courier", f"June {day}, 1999", "Men at work", "Women; Pg. 4"] for day in (1, 2)
    ]


def test_metadata_beside_a_sitting_is_joined_by_id_and_never_stale(tmp_path):
    write(tmp_path, "texts/s.txt", FILES["sitting"][0])
    for party in ("Green", "Blue"):
        write(tmp_path, "texts/s-meta.tsv", f'Title\tID\tParty\n"A\ts.u2\t{party}\nB\ts.u1\tRed\n')
        for source in ("texts", "texts/s.txt"):
            corpus = read(tmp_path, source, unit="party", where="party != red")
            assert list(corpus.units.index) == [party] and set(every_token(corpus)["row"]) == {1}


def test_labels_are_not_words_in_a_table_either_and_prose_is_not_split(tmp_path):
    cells = [FILES["hearing"][0], "MRS. DAY: Yes.", "Note: a list.\nTotal: two.\nEnd: three."]
    pd.DataFrame({"text": cells}).to_csv(tmp_path / "a.csv")
    assert said(read(tmp_path, "a.csv")) == (
        "she spoke he left she spoke he left yes note a list total two end three"
    )
    with pytest.raises(InputError, match="is a table"):
        read(tmp_path, "a.csv", split="speakers")
    write(tmp_path, "texts/a.txt", FILES["nexis"][0])
    assert read(tmp_path, "texts", split="no").units.at["a", "documents"] == 1
    with pytest.raises(InputError, match="regular expression"):
        read(tmp_path, "texts", split="(")


def test_word_files_with_tables_and_their_limit(tmp_path, monkeypatch):
    document = docx.Document()
    paragraph = document.add_paragraph("The wo")
    paragraph.add_run("men").bold = True
    document.add_table(1, 1).cell(0, 0).text = "spoke\tup"
    (tmp_path / "texts").mkdir()
    document.save(tmp_path / "texts/a.docx")
    assert said(read(tmp_path, "texts")) == "the women spoke up"
    monkeypatch.setattr(documents, "MAX_RECORD_CHARACTERS", 1000)
    with zipfile.ZipFile(tmp_path / "texts/a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 5000)
    with pytest.raises(InputError, match="limit for one record"):
        read(tmp_path, "texts")
    write(tmp_path, "texts/a.docx", "no archive")
    with pytest.raises(InputError, match="misnamed"):
        read(tmp_path, "texts")
    write(tmp_path, "scans/a.pdf", "%PDF")
    with pytest.raises(InputError, match="pdftotext"):
        read(tmp_path, "scans")


def test_rows_and_offsets_are_those_that_pandas_reads(tmp_path):
    text = 'unit,text\n\na,  she spoke\n,\nunit,text\n  \nb,"two\nlines"\n'
    write(tmp_path, "a.csv", text)
    frame = pd.read_csv(tmp_path / "a.csv")
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    for name in ("a.csv", "a.xlsx"):
        quotes = every_token(read(tmp_path, name))
        found = [frame["text"].iloc[row.row][row.start : row.end] for row in quotes.itertuples()]
        assert found == list(quotes["word"]) and len(found) >= 4


def test_a_titled_table_with_ids_is_no_sitting(tmp_path):
    rows = "".join(f"doc_{number}\tOhio\tshe\n" for number in range(9))
    write(tmp_path, "a.txt", "Speeches\nid\tunit\ttext\n" + rows)
    assert read(tmp_path, "a.txt").units["tokens"].to_dict() == {"Ohio": 9}


def test_a_surveys_questions_are_not_answers(tmp_path):
    rows = [["Response ID", "Is he kind?"], ['{"ImportId":"_recordId"}', '{"ImportId":"QID1"}']]
    survey = pd.DataFrame([*rows, ["R_1", "she is"]], columns=["ResponseId", "text"])
    survey.to_csv(tmp_path / "a.csv", index=False)
    survey.drop(1).to_excel(tmp_path / "a.xlsx", index=False)
    assert said(read(tmp_path, "a.csv")) == said(read(tmp_path, "a.xlsx")) == "she is"


def test_what_excel_does_to_a_text(tmp_path):
    pd.DataFrame({"text": ["she_x000D_\nspoke"]}).to_excel(tmp_path / "a.xlsx")
    assert said(read(tmp_path, "a.xlsx")) == "she spoke"
    cut = pd.DataFrame({"text": [(f"{word} " * 20_000)[:32_767] for word in ("he", "she")]})
    cut[:1].to_excel(tmp_path / "b.xlsx")
    cut.to_csv(tmp_path / "b.csv")
    for name in ("b.xlsx", "b.csv"):
        with pytest.raises(InputError, match="cut at Excel's limit"):
            read(tmp_path, name)


def test_reddits_archives(tmp_path, monkeypatch):
    rows = [("ann", "she spoke"), ("[deleted]", "he left"), ("bob", "[removed]")]
    lines = pd.DataFrame(rows, columns=["author", "text"]).to_json(orient="records", lines=True)
    with zstd.open(path := tmp_path / "RC_2020-01.zst", "wt", options={LONG: 31}) as file:
        file.write(lines)
    corpus = read(tmp_path, path.name, unit="author")
    assert said(corpus) == "she spoke" and corpus.summary["dropped"] == {"deleted": 1, "no unit": 1}
    monkeypatch.setattr(files, "MAX_RECORD_CHARACTERS", 20)
    with pytest.raises(InputError, match="limit for one record"):
        read(tmp_path, path.name, unit="author", lowercase=False)


LONG = zstd.CompressionParameter.window_log


@pytest.mark.parametrize("kind", ["corpus", "tokens"])
def test_quantedas_objects_keep_their_document_variables(tmp_path, kind):
    numbers = [np.array(each, np.int32) for each in ([2, 0, 1], [1])]
    texts = np.array(["she spoke", "spoke"]) if kind == "corpus" else numbers
    attributes = {"class": np.array([kind]), "docvars": pd.DataFrame({"year": [1990, 1991]})}
    attributes |= {"types": np.array(["spoke", "she"])} if kind == "tokens" else {}
    saved = rdata.conversion.convert_python_to_r_data(texts)
    converter = rdata.conversion.to_r.ConverterFromPythonToR()
    saved.object.attributes = converter.convert_to_r_attributes(attributes)
    saved.object.info.attributes = saved.object.info.object = True
    rdata.unparser.unparse_file(tmp_path / "a.rds", saved)
    corpus = read(tmp_path, "a.rds", unit="year")
    assert said(corpus) == "she spoke spoke"
    assert corpus.units["tokens"].to_dict() == {"1990": 2, "1991": 1}


def test_a_shard_that_never_arrives_stops_the_run_and_is_not_kept(tmp_path, monkeypatch):
    for name in "ab":
        write(tmp_path, f"{name}.csv", f"unit,text\n{name},she spoke")
    with monkeypatch.context() as patch:
        write_shard = shards.write_shard
        patch.setattr(
            shards,
            "write_shard",
            lambda rows, how, file, to: write_shard(
                rows, how, file, tmp_path / "x" if file else to
            ),
        )
        with pytest.raises(InputError, match="read 2 documents, but only 1"):
            read(tmp_path, "*.csv")
    assert len(read(tmp_path, "*.csv").units) == 2


@pytest.mark.parametrize("lost", [False, True])
def test_models_keep_a_released_name_only_if_its_text_was_read_whole(tmp_path, lost):
    write(tmp_path, "a.csv", "unit,text\na,She spoke\nb,He spoke\n")
    study = Study("test", Settings(corpus=str(tmp_path / "a.csv")), tmp_path / "workspace")
    corpus, kept = prepare_corpus(study), 2 - lost
    # The names under which the previous release kept this corpus.
    with building(study.shared / "texts/e55702c08af26bc86c44") as folder:
        words = pd.DataFrame({"word": ["she", "spoke", "he"], "count": [1, kept, kept - 1]})
        words.to_parquet(folder / "words.parquet")
    with building(units := study.shared / "units/29a6e30e81d2ee9957ee") as folder:
        corpus.units[:kept].to_parquet(folder / "units.parquet")
        np.save(folder / "documents.npy", corpus.documents()[:kept])
    assert corpus_name(study, corpus) == (corpus.folder if lost else units).name
