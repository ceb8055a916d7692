"""Word lists as people keep them give the words that were meant, or ask which."""

import json

import numpy as np
import pandas as pd
import pytest
import rdata
from running import run_here

from embias import InputError, Vectors, compute_weat, load_test, save_vectors
from embias.inputs import list_files
from embias.inputs.list_formats.plain import MAX_LIST_BYTES
from embias.inputs.matching import expand, match_test

MEANT = ("keen", "bold", "hard working")
TABLE = pd.DataFrame({"term": MEANT, "year": [1931, 1931, 1952], "share": [0.5, 0.25, None]})
OTHERS = {
    "x": '{ words = ["king", "boy"] }',
    "y": '{ words = ["queen", "girl"] }',
    "b": '{ words = ["meek", "idle"] }',
}
DICTIONARY = (
    "%\n1\tdrive (Drives)\n\t12\trest\n%\nkeen\t1\nbold\t12\t1\nhard working\t1\nidle*\t12\n"
)
NODES = "".join(f'<pnode name="{word}"/>' for word in MEANT)
LONG = "".join(f"{word}\tdrive\t1\n{word}\trest\t0\n" for word in MEANT) + "idle\tdrive\t0\n"


def write_test(folder, name, content, more="", **lists):
    if isinstance(content, str):
        (folder / name).write_bytes(content.encode())
    else:
        content(folder / name)
    entries = OTHERS | {"a": f'{{ file = "{name}" {more} }}'} | lists
    lines = "".join(f"{key} = {entry}\n" for key, entry in entries.items())
    (folder / "test.toml").write_text('groups = "targets"\n' + lines)
    return folder / "test.toml"


def two_sheets(path):
    with pd.ExcelWriter(path.parent if path.name == "Drive" else path) as book:
        TABLE[:1].to_excel(book, sheet_name="Rest")
        TABLE.to_excel(book, sheet_name="Drive")


LISTS = [
    ("header.csv", TABLE.to_csv(index=False), ""),
    ("pandas.csv", TABLE.to_csv(), ""),
    ("european.csv", "\ufeff" + TABLE.to_csv(sep=";", decimal=",", lineterminator="\r\n"), ""),
    ("tabs.txt", TABLE.to_csv(sep="\t", index=False), ""),
    ("any title.csv", TABLE.rename(columns={"term": "virtue"}).to_csv(index=False), ""),
    ("last column.csv", TABLE[["year", "term"]].to_csv(index=False), ""),
    ("heading.csv", "Appendix B,,\n" + TABLE.to_csv(index=False), ""),
    ("one column.csv", "Adjective\nkeen\nbold\nhard working\n", ""),
    ("series.csv", pd.Series(MEANT).to_csv(), ""),
    ("no header.csv", "keen,NA\nbold,2\nhard working,3\n", ""),
    ("write.csv", '"","x"\n"1","keen"\n"2","bold"\n"3","hard working"\n', ""),
    ("write.table.txt", '"x"\n"1" "keen"\n"2" "bold"\n"3" "hard working"\n', ""),
    ("no row names.txt", '"x"\n"keen"\n"bold"\n"hard working"\n', ""),
    ("dput.txt", 'c("keen", "bold", \n"hard working")\n', ""),
    ("python.txt", str(list(MEANT)), ""),
    ("sheet.xlsx", TABLE.to_excel, ""),
    ("table.parquet", pd.DataFrame({"virtue": MEANT}).to_parquet, ""),
    ("vector.rds", lambda path: rdata.write_rds(path, np.array(MEANT)), ""),
    ("book.xlsx/Drive", two_sheets, ""),
    ("excel.csv", 'sep=;\nVirtues;\n"";"x"\n1;keen\n2;bold\n3;"hard\nworking"\n', ""),
    ("typed.csv", "word,kind\nkeen,Up\nbold,up.\nhard working,UP\nidle,no", ', category = "up"'),
    ("array.json", json.dumps(MEANT, indent=1), ""),
    ("object.json", json.dumps({"drive": MEANT, "rest": ["idle"]}), ', category = "drive"'),
    ("liwc.dic", DICTIONARY, ', category = "Drive"'),
    ("windows.dic", "\ufeff" + DICTIONARY.replace("\n", "\t\r\n"), ', category = "drive"'),
    (
        "block.yml",
        "drive:\n  - keen\n  - bold\n  - hard working\nrest:\n  - no\n",
        ', category = "drive"',
    ),
    (
        "tree.yaml",
        "a:\n  up: [keen, 'bold']\n  on: hard working\nb:\n  up: [idle]",
        ', category = "a"',
    ),
    ("one.cat", "DRIVE\r\n\tKEEN (1)\r\n\tBOLD (1)\r\n\tHARD_WORKING (1)\r\n", ""),
    (
        "tree.cat",
        "A\n\tB\n\t\tKEEN (1)\n\tBOLD (1)\n\tHARD_WORKING (1)\nC\n\tIDLE (1)",
        ', category = "a"',
    ),
    ("lines.txt", "Drive: keen, bold, hard working\nRest: idle\n", ', category = "drive"'),
    ("lexicoder.lcd", f'<dictionary><cnode name="drive">{NODES}</cnode></dictionary>', ""),
    ("nrc.txt", LONG, ', category = "drive"'),
    ("wide.dicx", "DicTerm,a,b\nkeen,X,\nbold,X,X\nhard working,X,\nidle,,X", ', category = "a"'),
    ("sides.csv", "up,down\nkeen,idle\nbold,\nhard working,\n", ', column = "UP"'),
    ("unnamed.csv", "idle,keen\nmeek,bold\nlazy,hard working\n", ", column = 2"),
]


@pytest.mark.parametrize(("name", "content", "more"), LISTS, ids=[row[0] for row in LISTS])
def test_every_kind_of_list_gives_the_words_that_were_meant(tmp_path, name, content, more):
    assert load_test(write_test(tmp_path, name, content, more)).a.words == MEANT


@pytest.mark.parametrize(
    ("name", "content", "more", "message"),
    [
        ("a.dic", DICTIONARY, "", 'category = "drive"'),
        ("a.dic", DICTIONARY, ', category = "drives"', "Did you mean 'drive'"),
        ("a.csv", "word,kind\nkeen,good\nbold,good\nidle,bad\n", "", "has 2 categories"),
        ("a.cat", "A\n\tKEEN (1)\nB\n\tIDLE (1)\n", "", "has 2 categories"),
        ("a.yml", "a:\n  up: [x]\nb:\n  up: [y]", ', category = "up"', "several categories called"),
        ("a.yml", "a: &a [x]\nb: [*a, *a]", "", "quotation marks round"),
        ("a.yml", "a: " + "[" * 3000, "", "not valid YAML"),
        ("a.csv", "up,down\nkeen,idle\n", "", 'column = "up"'),
        ("a.txt", "virtue,source\nkeen,survey\nbold,survey\n", "", 'column = "virtue"'),
        ("a.csv", TABLE.to_csv(), ', column = "terms"', "Did you mean 'term'"),
        ("a.json", '[{"word": "keen"}]', "", r'should hold \["word"'),
        ("a.json", '["keen", ', "", "not valid JSON"),
        ("a.json", "[" * 100_000, "", "not valid JSON"),
        ("a.xlsx", two_sheets, "", "file = a.xlsx/Rest"),
        ("a.csv", "word,uses\nkeen,2\nTotal,2\n", "", "row of totals"),
        ("a.csv", '"","x"\n', "", "the list is empty"),
    ],
    ids=range(16),
)
def test_a_file_of_several_lists_is_not_guessed_at(tmp_path, name, content, more, message):
    with pytest.raises(InputError, match=message):
        load_test(write_test(tmp_path, name, content, more))


def test_a_first_row_that_may_be_a_title_gets_a_note(tmp_path):
    content = "virtue\nkeen\n"
    assert 'column = "virtue"' in load_test(write_test(tmp_path, "a.csv", content)).note
    settled = load_test(write_test(tmp_path, "a.csv", content, ', column = "virtue"'))
    assert (settled.a.words, settled.note) == (("keen",), "")


@pytest.mark.parametrize(
    "name", ["header.csv", "sheet.xlsx", "liwc.dic", "array.json", "vector.rds"]
)
def test_every_kind_of_list_keeps_the_limit(tmp_path, monkeypatch, name):
    path = write_test(tmp_path, *next(row for row in LISTS if row[0] == name))
    with (tmp_path / name).open("ab") as file:
        file.truncate(MAX_LIST_BYTES + 1)
    with pytest.raises(InputError, match="10,000,000 bytes"):
        load_test(path)


def test_one_file_for_both_groups_holds_pairs(tmp_path):
    both = dict.fromkeys("xy", '{ file = "pairs.csv" }') | {"a": '{ words = ["keen"] }'}
    for content in ["king,queen\nboy,girl\n", '"","m","f"\n"1","king","queen"\n"2","boy","girl"\n']:
        test = load_test(write_test(tmp_path, "pairs.csv", content, **both))
        assert (test.x.words, test.y.words) == (("king", "boy"), ("queen", "girl"))
    with pytest.raises(InputError, match="if the first row is titles"):
        load_test(write_test(tmp_path, "pairs.csv", "Male,Female\nking,queen\n", **both))


def test_tests_in_other_forms_are_read_or_named(tmp_path):
    path, names = tmp_path / "test.json", ("targ1", "targ2", "attr1", "attr2")
    seat = {name: {"category": name.upper(), "examples": [name]} for name in names}
    path.write_text(json.dumps(seat | {"groups": "attributes"}))
    assert load_test(path).labels["first"] == "ATTR1" and load_test(path).y.words == ("targ2",)
    for text, message in [(json.dumps(seat), '"groups"'), ("Kings:king,boy\n", "'Label: word")]:
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            load_test(path)


WORDS = "king boy queen girl meek idle strive striving strives astride 1931 term".split()  # noqa: SIM905
VECTORS = Vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype("f"))


def test_a_wildcard_scores_as_the_words_that_it_matches(tmp_path, capsys):
    written = compute_weat(VECTORS, write_test(tmp_path, "a.txt", "strive\nstrives\nstriving"))
    path = write_test(tmp_path, "a.txt", "Striv*\nstrive\nzeal*")
    save_vectors(VECTORS, tmp_path / "vectors.txt")
    assert run_here("weat", tmp_path / "vectors.txt", "--test", path, "--json") == 0
    result = json.loads(capsys.readouterr().out)
    assert result["effect_size"] == pytest.approx(written.effect_size)
    assert result["missing"]["a"] == ["zeal*"]
    notes = match_test(load_test(path), VECTORS).wildcard_notes
    assert notes == ["“Striv*” matched strive, strives and striving."]
    assert expand("*stri*", VECTORS) == sorted(WORDS[6:10]) and expand("*ing", VECTORS) == [
        "king",
        "striving",
    ]


@pytest.mark.parametrize(("word", "remedy"), [("King", "Remove it"), ("ki*", r"Narrow 'ki\*'")])
def test_a_word_in_a_group_and_an_attribute_is_refused(tmp_path, word, remedy):
    with pytest.raises(InputError, match=f"'king' is in both 'X' and 'A'. {remedy}"):
        compute_weat(VECTORS, write_test(tmp_path, "a.txt", f"strive\n{word}"))


GROUPS = {"Women": ["she", "her"], "Men": ["he"]}


@pytest.mark.parametrize(
    ("name", "content", "lists"),
    [
        ("a.csv", "group,word\nWomen,she\nMen,he\nwomen,her\n", GROUPS),
        ("a.csv", 'Words,Label\n"she, her",Women\nhe,Men\n', GROUPS),
        ("a.csv", "gender;term;uses\nWomen;she;3\n;her;2\nMen;he;1\n", GROUPS),
        ("a.csv", "Women,Men\nshe,he\nher,\n", GROUPS),
        ("a.tsv", "Women\tshe, her\nMen\the\n", GROUPS),
        ("a.txt", "Women: she, her\n\nMen: he\n", GROUPS),
        ("a.yml", "People:\n  Women: [she, her]\n  Men: [he]\n", GROUPS),
        ("a.json", json.dumps(GROUPS), GROUPS),
        ("a.json", '["she", "he"]', None),
        ("a.txt", "she\nhe\n", None),
        ("a.csv", "occupation,share\nshe,0.9\nhe,0.1\n", None),
        ("a.csv", "term,source,rating\nshe,survey,1\nhe,survey,2\n", None),
        ("a.csv", "group,rating\nshe,1\nhe,2\n", None),
    ],
    ids=range(13),
)
def test_all_the_lists_of_a_file(tmp_path, name, content, lists):
    (tmp_path / name).write_text(content)
    assert list_files.read_lists(tmp_path / name) == (lists or {"she": ["she"], "he": ["he"]})


def test_a_dict_is_a_test_and_is_left_as_it_was():
    given = {"groups": "targets", "x": {"words": "he, him", "exclude": "he man"}, "a": ("work",)}
    before, test = repr(given), load_test(given)
    assert (test.x.words, test.x.exclude, test.a.label) == (("he", "him"), ("he man",), "A")
    assert repr(given) == before
    with pytest.raises(InputError, match="Did you mean 'exclude'"):
        load_test(given | {"y": {"words": ["she"], "excludes": ["she bear"]}})
