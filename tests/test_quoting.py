"""From tokens back to the text as written, and what is done to tokens on the way."""

import re

import numpy as np
import pandas as pd
import pytest

from embias.inputs.corpus.quoting import mask_private, masked_parts, quote_at
from embias.inputs.matching import expand
from embias.inputs.tokens import PLACEHOLDERS, tokenise
from embias.inputs.wordlists import WordList
from embias.study.preparing import example_corpus


def every_token(corpus):
    """Each token's `word` and its quotation, in the order of the text."""
    documents = corpus.documents()
    numbers = np.repeat(np.arange(len(documents)), documents["length"])
    offsets = np.concatenate([np.arange(length) for length in documents["length"]])
    positions = documents["start"][numbers] + offsets
    words = corpus.words["word"].to_numpy()[corpus.tokens_at(positions)]
    quotes = quote_at(corpus, numbers, offsets)
    return quotes.assign(word=words, opens=corpus.opens_sentence(positions)).iloc[
        np.argsort(positions)
    ]


def listed(*words, exclude=()):
    return WordList(label=words[0], words=words, exclude=exclude)


def counts(corpus, *words):
    known = corpus.words.set_index("word")["count"]
    return [known[expand(word, set(known.index))].sum() for word in words]


@pytest.mark.parametrize(
    ("text", "language", "written"),
    [
        ("The wo-\r\n  men, and women", None, "The|wo-\r\n  men|and|women"),
        ("(fianc&eacute;e's) caf&amp;eacute;", None, "fianc&eacute;e|'s|caf&amp;eacute;"),
        ("ﬁne…cafe\u0301 _she_’s <b>he</b>", None, "ﬁne|cafe\u0301|she|’s|he"),
        ("🎉 an Ice-Cream, ice\ncream@bob_1", None, "🎉|an|Ice-Cream|ice\ncream|@bob_1"),
        ("„Kolleg(inn)en“,Frauen", "de", "Kolleg(inn)en|Frauen"),
        ("她是医生，他是老师。", "zh", "她是|医生|他是|老师"),
    ],
)
def test_offsets_lead_to_each_word_as_written(text, language, written):
    with example_corpus(["…", text], [listed("ice cream")], language=language) as corpus:
        quotes = every_token(corpus)
    assert [text[row.start : row.end] for row in quotes.itertuples()] == written.split("|")
    assert set(quotes["row"]) == {1} and set(quotes["file"]) == {"texts.parquet"}


PIECES = [*"aZé'’#@ \t\n\u00a0\x1c.,1🎉ßİﬁ½\u0301\u200d\xadд", "http://", "'s", "&amp;", "&#233;"]


@pytest.mark.parametrize("tokenised", [False, True])
def test_any_text_at_a_tokens_offsets_holds_that_token(tokenised):
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(PIECES, random.integers(30))) for _ in range(1500)]
    texts = [text for text in texts if not re.search("\xad[\\s\xad\u0301]", text)]
    pieces = [piece for text in texts for piece in text.split()]
    with example_corpus(texts, language="en", tokenised=tokenised) as corpus:
        quotes = every_token(corpus)
    assert list(quotes["word"]) == [t for piece in pieces for t in tokenise(piece, True, tokenised)]
    for row in quotes.itertuples():
        text = texts[row.row]
        assert text[row.passage_start :].startswith(row.passage)
        assert row.passage_start <= row.start < row.end <= row.passage_start + len(row.passage)
        found = "".join(tokenise(text[row.start : row.end], True, tokenised))
        assert row.word.strip("'") in found or row.word in PLACEHOLDERS.values()


def test_a_passage_is_a_whole_sentence_or_forty_words_a_side():
    first = "“Mrs. J. Lee of the U.S. Senate, i.e. the chair, asked why we were so late?”"
    second = "We said that the 8.15 train from St. Louis had stopped again."
    bare = " ".join(f"w{number}" for number in range(300))
    with example_corpus([f"A title\n\n{first} {second} Sorry!", bare]) as corpus:
        quotes = every_token(corpus)
    passages = quotes.set_index("word")["passage"]
    assert (passages["chair"], passages["train"]) == (first, second)
    assert passages["sorry"] == f"{second} Sorry!" and passages["title"] == f"A title\n\n{first}"
    assert passages["w150"].split() == bare.split()[110:191]
    assert list(quotes.loc[quotes["opens"], "word"]) == ["a", "mrs", "we", "sorry", "w0"]


NUMBERS = """(202) 224-3121|202-224-3121|202.224.3121|202/224-3121|1-800-555-0199|2022243121|224-3121
+44 20 7946 0958|+49 (0)30 1234567|020 7946 0958|07700 900123|01 23 45 67 89|030/1234567"""


@pytest.mark.parametrize("number", re.split("[|\n]", NUMBERS))
def test_telephone_numbers_are_masked(number):
    assert mask_private(f"Ann Lee, {number}. Next") == "Ann Lee, [phone]. Next"


def test_other_numbers_and_signs_stay():
    text = (
        "In 2007-2008 and 1990 1991 1992, 500-1000 or 476-1453 paid $2,500,000,000, $ 300-4500 and "
        "3.1415926535 at 10.30 on 01.02.2020 10:15 and 2020-01-02, +1,000,000, 12 345 678 @ 5%, you/they"
    )
    assert mask_private(text) == text
    assert mask_private("j.o'hara+x@a.gov, @José u/ann_1 call 555 1000") == (
        "[name]@a.gov, @user @user call [phone]"
    )
    assert masked_parts("@ann to mary.lee@x.org", 8, 12) == ("@user to ", "[name]", "@x.org")


@pytest.mark.parametrize("gap", ["-\n", "-\r\n", "- \n\n  ", "\xad\n", "¬\n", "‐\n", "- "])
def test_broken_words_are_mended(gap):
    text = f"Wo{gap}men and wo{gap}men's well{gap}known pre{gap}and men, well-known women."
    with example_corpus([text]) as corpus:
        assert " ".join(every_token(corpus)["word"]) == (
            "women and women 's well-known pre and men well-known women"
        )


def test_a_dash_joins_nothing():
    with example_corpus(["The men- they left. They saw men and wo- men, all women."]) as corpus:
        assert counts(corpus, "men", "women") == [2, 2]


CASED = [
    "Bill told us that the US will pass the bill. Women will say so, and Will agrees.",
    "The Family Act helps a family and a family and the family, women and men. Men know us.",
    "They painted the white house like the White House, said John in the U.S. today.",
]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["US"], [1]),
        (["Bill", "Will", "John"], [1, 1, 1]),
        (["bill", "will", "us"], [2, 3, 3]),
        (["Women", "Men", "Family"], [2, 2, 4]),
        (["WOMEN", "MEN", "FAMILY", "US"], [2, 2, 4, 3]),
        (["Women", "men", "US"], [2, 2, 1]),
        (["White House", "U.S."], [2, 1]),
        (["SO"], [0]),
    ],
)
def test_capitals_count_where_they_make_another_word(words, expected):
    with example_corpus(CASED, [listed(*words)]) as corpus:
        assert counts(corpus, *words) == expected


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_a_corpus_in_one_case_matches_any(case):
    with example_corpus(list(map(case, CASED)), [listed("US", "Bill")]) as corpus:
        assert counts(corpus, "US", "Bill") == [3, 2]


def test_excluded_uses_count_for_no_word_of_that_list_and_are_tallied():
    texts = [
        "The Secretary of State saw a pilot programme, a pilot-program and a pilot of note.",
        "Ask the secretary. Of all secretaries of old, the secretary of state was best.",
        "An African American museum, an African American.",
    ]
    lists = [
        listed(
            "secretar*", "african american", exclude=("secretar* of", "african american museum")
        ),
        listed("pilot", "of", exclude=("zebra crossing",)),
    ]
    with example_corpus(
        texts + texts, lists, exclude="pilot program*", drop_duplicates=True
    ) as corpus:
        words = list(every_token(corpus)["word"])
        assert corpus.excluded.groupby("phrase")["count"].sum().to_dict() == {
            "secretar* of": 3,
            "african american museum": 1,
            "pilot program*": 1,
        }
        assert expand("*ecretar*", set(corpus.words["word"])) == ["secretary"]
        assert "zebra crossing" in corpus.summary["notes"][-1]
    assert pd.Series(words).value_counts()[["secretary", "pilot", "of"]].tolist() == [1, 1, 5]
    assert words.count("african_american") == 1
