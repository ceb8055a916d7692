"""Every format and quirk of a vector file gives the right vectors, or names what is wrong."""

import bz2
import csv
import gzip
import json
import lzma
import os
import shutil
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from embias.core.errors import InputError
from embias.inputs import downloads
from embias.inputs.vector_formats import files, text
from embias.inputs.vectors import load_vectors, save_vectors
from embias.methods.vectors import Vectors

WORDS = ["nan", "null", ",", "no\u00a0break", "next\u0085line", "\u0085", '"', "#", "7", "é"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 3)).astype(np.float32)
ROWS = [f"{w} {' '.join(map(str, row))}" for w, row in zip(WORDS, MATRIX, strict=True)]
GLOVE = ("\n".join(ROWS) + "\n").encode()
HEADER = b"%d 3\n" % len(WORDS)
BINARY = HEADER + b"".join(
    w.encode() + b" " + row.tobytes() for w, row in zip(WORDS, MATRIX, strict=True)
)
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def load(folder, content, name="vectors.txt"):
    (folder / name).write_bytes(content)
    return load_vectors(folder / name)


def assert_whole(vectors):
    assert list(vectors.words) == WORDS
    assert np.array_equal(vectors.matrix, MATRIX)


@pytest.mark.parametrize("block", [7, 1 << 21])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("word2vec.txt", HEADER + GLOVE),
        ("fasttext.vec", HEADER + GLOVE.replace(b"\n", b" \n")),
        ("windows.txt", b"\xef\xbb\xbf" + (HEADER + GLOVE).replace(b"\n", b"\r\n")),
        ("tabs.txt", GLOVE.replace(b" ", b"\t")),
        ("blank lines.txt", GLOVE.replace(b"\n", b"\n\n")),
        ("no ending.txt", GLOVE[:-1]),
        ("word2vec.bin", BINARY),
        ("misnamed.txt", BINARY),
        ("misnamed.bin", HEADER + GLOVE),
        ("glove.txt.gz", gzip.compress(GLOVE)),
        ("word2vec.bin.gz", gzip.compress(BINARY)),
        ("glove.txt.bz2", bz2.compress(GLOVE)),
        ("glove.txt.xz", lzma.compress(GLOVE)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_way_of_saving_gives_the_same_vectors(tmp_path, monkeypatch, name, content, block):
    monkeypatch.setattr(text, "BLOCK_BYTES", block)
    assert_whole(load(tmp_path, content, name))


def test_zip_archives(tmp_path):
    path = tmp_path / "glove.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", GLOVE)
        archive.writestr("README", "hello")
        archive.writestr("__MACOSX/._a.txt", "junk")
    assert_whole(load_vectors(path))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.txt", "other 1 2\n")
    with pytest.raises(InputError, match=r"holds 2 files.*'a.txt', 'b.txt'"):
        load_vectors(path)
    assert load_vectors(path / "b.txt").words == ["other"]
    with pytest.raises(InputError, match="cut off or damaged"):
        load(tmp_path, path.read_bytes()[:-30], "half.zip")


def test_spaces_are_kept_and_repeats_reported(tmp_path):
    vectors = load(tmp_path, b". . . 1.0 2.0\nat a@b.com 3.0 4.0\nx 5.0 6.0\nx 7.0 8.0\n")
    assert vectors.words == [". . .", "at a@b.com", "x"]
    assert vectors.matrix.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert "1 ('x')" in vectors.notes[0]


def test_a_cut_inside_the_last_number_is_noted(tmp_path):
    assert load(tmp_path, GLOVE).notes == ()
    assert "Line 10 has no line ending" in load(tmp_path, GLOVE[:-3]).notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"11 3\n" + GLOVE, "line 1 promises 11 words, but there are 10"),
        (b"9 3\n" + GLOVE, "line 1 promises 9 words, but there are 10"),
        (b"10 4\n" + GLOVE, "line 2 has 4 fields"),
        (b"10 2\n" + GLOVE, "line 2 has more than 2 numbers"),
        (GLOVE + b"short 0.1 0.2\n" + GLOVE, "line 11 has 3 fields"),
        (b"short 0.1 0.2\n" + GLOVE, "line 1 has 3 fields"),
        (GLOVE + b"new york 0.1 0.2\n", "line 11 has 'york'"),
        (GLOVE + b"long 0.1 0.2 0.3 0.4\n", "line 11 has more than 3"),
        (HEADER + b"bad 0.1 nan 0.3\n" + GLOVE, "line 2 gives 'bad' a NaN"),
        (GLOVE + b"bad 0.1 1e99 0.3\n", "line 11 gives 'bad' a NaN or an infinite"),
        (GLOVE + b"caf\xe9 0.1 0.2 0.3\n", "line 11 .* not UTF-8"),
        (GLOVE[:-15], "line 10 has 3 fields"),
        (GLOVE.replace(b".", b","), "line 1 is not a word followed by numbers"),
        (GLOVE.replace(b"\n", b"\r"), "line 1 holds a carriage return"),
        (GLOVE.decode().encode("utf-16"), "UTF-8"),
        (BINARY[:-2], "row 10 is incomplete"),
        (b"11" + BINARY[2:], "promises 11 words"),
        (BINARY[:-4] + np.float32("nan").tobytes(), "row 10 gives 'é' a NaN"),
        (b"", "holds no vectors"),
        (b"1 999999999\nword 1\n", "999,999,999 dimensions"),
        (b"word" + b" 1" * 20_001, "20,001 dimensions"),
        (b"word " + b"1" * (3 << 20), "line 1 is longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, content, message):
    with pytest.raises(InputError, match=f"vectors.txt: .*{message}"):
        load(tmp_path, content)


def test_fasttext_model_agrees_with_its_own_text_export(tmp_path):
    exported = load_vectors(datapath("toy-model.vec"))
    content = Path(datapath("toy-model.bin")).read_bytes()
    for model in [load(tmp_path, content, "m.bin"), load(tmp_path, gzip.compress(content), "m.gz")]:
        assert set(model.words) == set(exported.words) and model.counts is not None
        assert np.allclose(model.rows(exported.words), exported.matrix, atol=1e-4)
    with pytest.raises(InputError, match="cut off"):
        load(tmp_path, content[: len(content) // 2], "half.bin")


def test_a_pickle_opens_only_when_trusted(tmp_path):
    model = Word2Vec([["rose"] * 5 + ["wasp"] * 2], min_count=1, vector_size=4)
    model.save(str(tmp_path / "model"))
    with pytest.raises(InputError, match="trust_pickle"):
        load_vectors(tmp_path / "model")
    vectors = load_vectors(tmp_path / "model", trust_pickle=True)
    assert np.array_equal(vectors.matrix, model.wv.vectors) and vectors.counts.tolist() == [5, 2]


def test_counts_that_gensim_invents_are_dropped():
    keyed = KeyedVectors.load_word2vec_format(datapath("toy-model.vec"))
    assert "count" in keyed.expandos and load_vectors(keyed).counts is None


def test_a_spacy_model_gives_one_key_a_row(tmp_path):
    model = pytest.importorskip("spacy").blank("en")
    model.vocab.set_vector("rose", np.array([3, 4], dtype=np.float32))
    model.vocab.set_vector("wasp", np.array([0, 2], dtype=np.float32))
    row = model.vocab.vectors.find(key="rose")
    model.vocab.vectors.add(model.vocab.strings.add("ROSE"), row=row)
    model.to_disk(tmp_path / "model")
    vectors = load_vectors(tmp_path / "model")
    assert sorted(vectors.words) == ["rose", "wasp"] and not vectors.frequency_ordered
    assert vectors.rows(["rose", "wasp"]).tolist() == [[3, 4], [0, 2]]


def test_gensims_named_download_is_read_from_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("gensim.downloader.BASE_DIR", str(tmp_path))
    monkeypatch.setattr("gensim.downloader.load", lambda *_, **__: 1 / 0)
    with pytest.raises(InputError, match="could not download glove-twitter-25"):
        load_vectors("glove-twitter-25")
    (tmp_path / "glove-twitter-25").mkdir()
    (tmp_path / "glove-twitter-25/glove-twitter-25.gz").write_bytes(gzip.compress(HEADER + GLOVE))
    assert_whole(load_vectors("glove-twitter-25"))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBIAS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(files, "LARGE_BYTES", 0)
    return tmp_path / "cache"


def test_a_large_file_is_converted_once_until_it_changes(tmp_path, cache, monkeypatch):
    load(tmp_path, GLOVE)
    path = tmp_path / "vectors.txt"
    with monkeypatch.context() as patch:
        patch.setattr(files, "read_file", lambda *_: pytest.fail("converted twice"))
        again = load_vectors(path)
    assert_whole(again)
    assert isinstance(again.matrix, np.memmap)
    before = path.stat()
    path.write_bytes(GLOVE.replace(b"null", b"void"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "void" in load_vectors(path)


@pytest.mark.parametrize("name", ["matrix.f32", "words.json", "manifest.json"])
@pytest.mark.parametrize("damage", [lambda b: b[:-4], lambda b: b[:13] + b"Z" + b[14:]])
def test_a_damaged_cache_is_converted_again(tmp_path, cache, name, damage):
    load(tmp_path, GLOVE)
    [part] = cache.rglob(name)
    part.write_bytes(damage(part.read_bytes()))
    assert_whole(load_vectors(tmp_path / "vectors.txt"))


@pytest.fixture
def mirror(tmp_path, monkeypatch, cache):
    """A loopback server for the folder that this yields."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("EMBIAS_DOWNLOADS", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield folder
    server.shutdown()
    server.server_close()


def test_broken_downloads_are_refused_and_damaged_ones_fetched_again(shared, mirror):
    real = (shared / "data/downloads/rw.txt").read_bytes()
    with pytest.raises(InputError, match=r"download failed.*EMBIAS_DOWNLOADS"):
        downloads.fetch("rw.txt")
    (mirror / "rw.txt").write_bytes(real[:1000])
    with pytest.raises(InputError, match="incomplete"):
        downloads.fetch("rw.txt")
    (mirror / "rw.txt").write_bytes(real)
    downloads.fetch("rw.txt").write_bytes(b"damaged")
    assert downloads.fetch("rw.txt").read_bytes() == real
    (mirror / "rw.txt").unlink()
    assert downloads.fetch("rw.txt").read_bytes() == real


def test_glove_840b_comes_by_its_pin_and_outlives_its_archive(mirror, cache, monkeypatch):
    name = "glove.840B.300d.zip"
    with zipfile.ZipFile(mirror / name, "w") as archive:
        archive.writestr("glove.840B.300d.txt", GLOVE)
    with pytest.raises(InputError, match="another file"):
        load_vectors("glove-840b")
    stand_in = downloads.PINS[name]._replace(sha256=downloads.pooch.file_hash(str(mirror / name)))
    monkeypatch.setitem(downloads.PINS, name, stand_in)
    assert_whole(load_vectors("glove-840b"))
    (mirror / name).unlink()
    shutil.rmtree(cache / "downloads")
    assert_whole(load_vectors("glove-840b"))


def test_saving_reports_renamed_words_and_refuses_collisions(tmp_path):
    assert save_vectors(Vectors(["a b", "c"], np.eye(2)), tmp_path / "v.txt") == {"a b": "a_b"}
    with pytest.raises(InputError, match="'a b' would be saved as 'a_b'"):
        save_vectors(Vectors(["a b", "a_b"], np.eye(2)), tmp_path / "v.txt")
    assert load_vectors(tmp_path / "v.txt").words == ["a_b", "c"]


letters = st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f")
tokens = st.text(letters, min_size=1, max_size=6)
numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)


@seeded
@given(st.data(), st.sampled_from(["v.txt", "v.bin", "v.txt.gz", "v.bin.gz"]))
def test_what_is_written_reads_back_here_and_in_gensim(tmp_path_factory, data, name):
    words = data.draw(st.lists(tokens, min_size=1, max_size=6, unique=True))
    shape = (len(words), data.draw(st.integers(2, 12)))
    matrix = data.draw(arrays(np.float32, shape, elements=numbers))
    path = tmp_path_factory.mktemp("saved") / name
    save_vectors(Vectors(words, matrix), path)
    ours = load_vectors(path)
    theirs = KeyedVectors.load_word2vec_format(path, binary=".bin" in name)
    assert ours.words == theirs.index_to_key == words
    assert np.array_equal(ours.matrix, matrix) and np.array_equal(theirs.vectors, matrix)


@seeded
@given(st.sampled_from([GLOVE, HEADER + GLOVE, BINARY]), st.integers(0, 400), st.binary(max_size=4))
def test_a_mangled_file_gives_finite_vectors_or_a_message(tmp_path_factory, clean, place, junk):
    content = clean[:place] + junk + clean[place + 2 :]
    try:
        vectors = load(tmp_path_factory.mktemp("mangled"), content)
    except InputError as error:
        assert "vectors.txt" in str(error)
    else:
        assert np.isfinite(vectors.matrix).all() and vectors.matrix.shape[1] == 3


@seeded
@given(st.lists(st.text("ab1.-e+ \t\u00a0", max_size=3), min_size=3, max_size=3))
def test_the_fast_gear_accepts_only_what_the_careful_one_reads_alike(fields):
    line = " ".join(fields).encode()
    if line.strip() and (batch := text._parse_quickly([line], 2)):
        word, vector = text.parse_line(line, 2)
        assert batch[0] == [word] and np.array_equal(batch[1][0], vector)


FRAME = pd.DataFrame(MATRIX[:5], ["tea", "café", "NA", "1990", 'say"so,'])
FROM_R = FRAME.set_axis(["V1", "V2", "V3"], axis=1)
IN_R = FROM_R.astype(float).set_axis(FRAME.index.astype(object))


def write_table(frame, before="", **options):
    """R quotes every word and title, and gives the row names no title."""
    text = frame.to_csv(quoting=csv.QUOTE_NONNUMERIC, **{"sep": " "} | options)
    return lambda path: path.write_bytes((before + text.removeprefix('"" ')).encode())


def beside_matrix(name, write):
    def save(path):
        np.save(path, FRAME.to_numpy())
        write(path.with_name(name))

    return save


def lines_of(items):
    return lambda path: path.write_bytes("\r\n".join(items).encode())


EXPORTS = {
    "write.table.txt": write_table(FROM_R),
    "no titles.txt": write_table(FROM_R, header=False),
    "counted.txt": write_table(FROM_R, "5 3\n", header=False),
    "write.csv": write_table(FROM_R, sep=","),
    "write.csv2.csv": lambda path: FROM_R.to_csv(path, sep=";", decimal=","),
    "row numbers.csv": write_table(FROM_R.reset_index(names="word"), sep=","),
    "pandas.csv.gz": FRAME.to_csv,
    "pandas.tsv": lambda path: FRAME.to_csv(path, sep="\t", index_label="word"),
    "pandas.txt": lambda path: FRAME.to_csv(path, sep=" "),
    "pandas.parquet": FROM_R.to_parquet,
    "pandas.pkl": FRAME.to_pickle,
    "frame.rds": lambda path: rdata.write_rds(
        path, IN_R.reset_index(names="w").astype({"w": object})
    ),
    "frame.RData": lambda path: rdata.write_rda(path, {"v": IN_R, "k": 3}),
    "lines.npy": beside_matrix("lines.vocab", lines_of(FRAME.index)),
    "counts.npy": beside_matrix("vocab.txt", lines_of(f"{word} 7" for word in FRAME.index)),
    "rows.npy": beside_matrix(
        "rows_words.txt", lines_of(f"{FRAME.index[row]}\t{row}" for row in (4, 0, 1, 3, 2))
    ),
    "json.npy": beside_matrix("vocab.json", lines_of([json.dumps(list(FRAME.index))])),
    "1950-w.npy": beside_matrix("1950-vocab.pkl", partial(pd.to_pickle, list(FRAME.index))),
    "objects.npy": beside_matrix("words.npy", partial(np.save, arr=np.array(FRAME.index, object))),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_vectors_from_r_pandas_and_numpy(tmp_path, name):
    EXPORTS[name](tmp_path / name)
    if pickled := name in ("pandas.pkl", "1950-w.npy", "objects.npy"):
        with pytest.raises(InputError, match="trust_pickle"):
            load_vectors(tmp_path / name)
    for vectors in load_vectors(tmp_path / name, trust_pickle=pickled), load_vectors(FRAME):
        assert vectors.words == list(FRAME.index) and np.array_equal(vectors.matrix, MATRIX[:5])


def test_a_column_that_is_no_dimension_and_a_matrix_too_wide_are_refused(tmp_path):
    wide = pd.DataFrame(np.ones((2, text.MOST_DIMENSIONS + 1)), ["tea", "pot"]).add_prefix("V")
    for frame, message in [(FROM_R.assign(count=7), "column 'count'"), (wide, "20,001 dimensions")]:
        frame.to_csv(tmp_path / "a.csv")
        for source in tmp_path / "a.csv", frame:
            with pytest.raises(InputError, match=message):
                load_vectors(source)


def test_a_matrix_and_its_vocabulary_must_agree_and_zeros_are_missing(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(files, "LARGE_BYTES", 0)
    np.save(path := tmp_path / "a.npy", [[1, 2], [0, 0]])
    for first in "tea", "coffee":  # the converted copy follows the vocabulary too
        (tmp_path / "vocab.txt").write_text(f"{first}\nlaptop\n")
        assert load_vectors(path).words == [first] and "all zeros" in load_vectors(path).notes[0]
    (tmp_path / "vocab.txt").write_text("word\ntea\nlaptop\n")
    with pytest.raises(InputError, match="lists 3 words"):
        load_vectors(path)


@pytest.mark.parametrize("binary", [True, False])
def test_a_token_cut_inside_a_character_is_skipped_with_a_note(tmp_path, binary):
    row = MATRIX[0].tobytes() if binary else b"1 2 3"
    words = [b"tea", "紅茶".encode()[:-1], b"pot"]
    vectors = load(tmp_path, b"3 3\n" + b"".join(b"%s %s\n" % (word, row) for word in words))
    assert vectors.words == ["tea", "pot"] and "1 ('紅…')" in vectors.notes[0]


@pytest.mark.parametrize("form", ["csv", "csv2", "table", "bare", "frame", "rds", "named.rds"])
def test_a_matrix_with_its_words_as_column_names(tmp_path, form):
    words, path = ["he", "ice cream", "she", "1990", "it"], tmp_path / f"a.{form}"
    matrix = np.arange(15).reshape(3, 5) / 4 - 1
    frame = pd.DataFrame(matrix, ["1", "2", "3"] if form != "csv" else ["V1", "V2", "V3"], words)
    if form.endswith("rds"):
        names = [np.array(["V1", "V2", "V3"]) if "named" in form else None, np.array(words)]
        saved, attributes = (
            rdata.conversion.convert_python_to_r_data(matrix),
            rdata.conversion.to_r.ConverterFromPythonToR().convert_to_r_attributes(
                {"dim": np.array([3, 5], np.int32), "dimnames": names}
            ),
        )
        saved.object.attributes = attributes
        rdata.unparser.unparse_file(path, saved)
    elif form != "frame":
        options = {
            "csv2": {"sep": ";", "decimal": ","},
            "table": {"sep": " ", "index_label": False},
            "bare": {"index": False},
        }
        frame.to_csv(path, **options.get(form, {}))
    vectors = load_vectors(frame if form == "frame" else path)
    assert list(vectors.words) == words and np.array_equal(vectors.matrix, matrix.T)


def test_words_that_pandas_quoted_far_down_a_file(tmp_path):
    words = [*(f"w{number}" for number in range(60)), "ice cream", '"', 'say "no"', "5'"]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(len(words), 3)), words)
    for separator in " \t":
        frame.to_csv(path := tmp_path / "a.txt", sep=separator, header=False)
        assert list(load_vectors(path).words) == words


@pytest.mark.parametrize(
    "options",
    [{}, {"header": False}, {"sep": "\t", "header": False}, {"sep": ";", "decimal": ","}],
    ids=["titled", "bare", "tabs", "decimal commas"],
)
def test_a_matrix_saved_without_its_words_is_refused(tmp_path, options):
    FROM_R.to_csv(tmp_path / "a.txt", index=False, **options)
    with pytest.raises(InputError, match="numbers but no words"):
        load_vectors(tmp_path / "a.txt")


def test_words_that_are_numbers_stay_words(tmp_path):
    assert load(tmp_path, b"1990 0.5 1\n1991 2 0.5\n").words == ["1990", "1991"]
    assert load(tmp_path, b"0.5 0.5 1\n1.5 2 0.5\nhalf 1 1\n").words == ["0.5", "1.5", "half"]


@pytest.mark.parametrize(
    "content",
    [
        b",he ,ice cream ,she \n1,1,2,3\n2,4,5,6\n",
        b",he,ice cream,she,,\n1,1,2,3,,\n2,4,5,6,,\n",
        b",he,ice cream,she\n1,1,2,3\n  \n2,4,5,6\n,,,\n,,,\n",
    ],
    ids=["padded words", "empty columns", "empty rows"],
)
def test_a_spreadsheets_litter_around_a_matrix_on_its_side(tmp_path, content):
    vectors = load(tmp_path, content)
    assert vectors.words == ["he", "ice cream", "she"]
    assert vectors.matrix.tolist() == [[1, 4], [2, 5], [3, 6]]


def test_a_matrix_on_its_side_may_have_no_row_of_counts_and_no_word_without_numbers(tmp_path):
    rows = b"".join(b"V%d,1,2,3\n" % number for number in range(1, 7))
    with pytest.raises(InputError, match="row 'count' does not look like a dimension"):
        load(tmp_path, b",he,she,it\n" + rows + b"count,900,700,50\n")
    with pytest.raises(InputError, match="a word in each column, but"):
        load(tmp_path, b",he,she,it\n1,0.5,2,\n2,4,0.5,\n")


def test_old_mac_line_endings_are_named_in_a_table_too(tmp_path):
    with pytest.raises(InputError, match="carriage return"):
        load(tmp_path, FRAME.to_csv(lineterminator="\r").encode())


def test_a_vocabularys_suffix_may_be_in_capitals(tmp_path):
    beside_matrix("VOCAB.JSON", lines_of([json.dumps(list(FRAME.index))]))(tmp_path / "a.npy")
    assert load_vectors(tmp_path / "a.npy").words == list(FRAME.index)
