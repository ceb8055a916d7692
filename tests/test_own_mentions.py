"""The user's own spans and scores, against pandas and statsmodels on made-up speeches."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from reading import text_of
from talk import BAD, GOOD, TEST, lists, measure, speakers, speeches
from test_docs import ROOT, run_page

import embias
from embias.core.errors import InputError

SPANS = ["row", "start", "end", "group"]
TONE = {"a": GOOD, "b": BAD}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("own")


@pytest.fixture(scope="module")
def texts():
    """With sentences that name no group, and a speech that is printed twice."""
    table = speeches(speakers(), each=8, sentences=9)
    table["text"] = table["text"].str.replace(r"((?:\S+ ){13}\S+) ", r"\1. ", regex=True)
    table["text"] = table["text"].str.replace(r"\. (\w)", lambda m: ". " + m[1].upper(), regex=True)
    return pd.concat([table, table[:1]], ignore_index=True)


def tagged(texts, pattern=r"reds|blues", names=None):
    """A tagger that knows nothing of embias."""
    names = names or {"reds": "Crimson", "blues": "Navy"}
    rows = [
        (row, found.start(), found.end(), names[re.search("reds|blues", found[0])[0]])
        for row, text in enumerate(texts["text"])
        for found in re.finditer(pattern, text)
    ]
    return pd.DataFrame(rows, columns=SPANS)


def assert_same_result(one, other):
    for name in ("overall", "verdicts", "units", "ranking", "regressions"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), obj=name)
    pd.testing.assert_frame_equal(one.mentions, other.mentions)


@pytest.mark.parametrize("test", [TEST, lists(x=["reds"], a=GOOD, b=BAD)], ids=["two", "one"])
def test_a_results_own_mentions_reproduce_it(root, texts, test):
    question = {"test": test, "unit": "speaker", "outcome": "strength"}
    first = measure(root, texts, **question)
    table = first.mentions
    assert not table["counted"].all() and not first.from_mentions.no_background
    for given in (table.sample(frac=1, random_state=0), table[[*SPANS, "score"]], table[SPANS]):
        assert_same_result(measure(root, texts, mentions=given, **question), first)


@pytest.mark.parametrize("test", [TEST, lists(x=["reds"], a=GOOD, b=BAD)], ids=["two", "one"])
def test_a_filtered_table_is_scored_by_the_lean_again(root, texts, test):
    kept = measure(root, texts, test=test).mentions.query("row % 3 > 0")
    result = measure(root, texts, test=test, mentions=kept[[*SPANS, "score"]])
    assert_same_result(result, measure(root, texts, test=test, mentions=kept[SPANS]))
    assert not result.own_scores and len(result.mentions) == len(kept)


def test_groups_need_no_word_list(root, texts):
    listed = measure(root, texts, unit="speaker").overall.iloc[0]
    absent = lists(x=["zzz"], y=["qqq"], a=GOOD, b=BAD)
    for test in (TONE, absent):
        own = measure(root, texts, unit="speaker", test=test, mentions=tagged(texts)).overall.iloc[
            0
        ]
        assert (own["group"], own["against"]) == ("Crimson", "Navy")
        assert np.allclose(*(row[["association", "se"]].tolist() for row in (own, listed)))
    with pytest.raises(InputError, match="no list 'x'"):
        measure(root, texts, test=TONE)


def test_one_word_may_name_either_group(root, texts):
    spans = tagged(texts)
    same = texts.assign(
        text=texts["text"].str.replace("reds", "they").str.replace("blues", "they ")
    )
    result = measure(
        root, same, test=TONE, unit="speaker", mentions=spans.assign(end=spans["start"] + 4)
    )
    counts = result.units[["first_group_count", "second_group_count"]].sum().tolist()
    assert counts == spans["group"].value_counts().sort_index().tolist()
    assert np.corrcoef(result.units["association"], speakers()["strength"])[0, 1] > 0.7
    assert result.sample(30)["passage"].str.count(re.escape("[[X]]")).eq(1).all()


def test_a_span_of_several_words_is_one_mention_and_is_masked_whole(root, texts):
    spans = tagged(texts, r"\w+ (?:reds|blues)")
    result = measure(root, texts, test=TONE, mentions=spans)
    assert result.mentions[SPANS].to_numpy().tolist() == spans.to_numpy().tolist()
    for passage in result.sample(30)["passage"]:
        assert len(passage.partition("[[X]]")[0].split()) == 5 and "reds" not in passage


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": 1, "end": 4}, "inside a word"),
        ({"end": 9999}, "past the end"),
        ({"start": 3, "end": 4}, "holds no word"),
        ({"row": 9999}, "no such row"),
        ({"row": -1}, "whole numbers"),
        ({"start": 8, "end": 8}, "does not end after"),
        ({"group": ""}, "no group"),
        ({"score": np.nan}, "no score"),
    ],
)
def test_a_span_that_does_not_fit_is_refused_by_its_row(root, texts, change, message):
    spans = tagged(texts).assign(score=lambda table: table["start"] / 7)
    for name, value in change.items():
        spans.loc[41, name] = value
    with pytest.raises(InputError, match=f"data row 42 .*{message}"):
        measure(root, texts, mentions=spans)


def test_spans_in_several_files_and_in_rows_that_are_left_out(tmp_path, texts):
    (tmp_path / "parts").mkdir()
    tables = []
    for name, part in (("a.csv", texts[:60]), ("b.csv", texts[60:])):
        part.to_csv(tmp_path / "parts" / name, index=False)
        tables.append(tagged(part, names={"reds": "Reds", "blues": "Blues"}).assign(file=name))
    spans = pd.concat(tables)
    corpus = str(tmp_path / "parts" / "*.csv")
    result = measure(tmp_path, corpus, mentions=spans, where="party = R")
    assert_same_result(result, measure(tmp_path, corpus, where="party = R"))
    assert (
        f"{9 * (texts['party'] == 'D').sum()} of your {len(spans):,} mentions" in result.summary()
    )
    with pytest.raises(InputError, match="needs a column 'file'"):
        measure(tmp_path, corpus, mentions=spans[SPANS])


def scored(texts, gap=20):
    spans = tagged(texts)
    noise = np.random.default_rng(1).normal(50, 10, len(spans))
    return spans.assign(score=noise + np.where(spans["group"] == "Crimson", gap, 0))


def test_scores_take_the_leans_place_on_their_own_scale(root, texts):
    spans = scored(texts)
    question = {"test": None, "unit": "speaker", "outcome": "party", "independent": "document"}
    result = measure(root, texts, mentions=spans, **question)
    table = result.mentions
    assert np.allclose(table["score"], spans["score"]) and table["lean"].isna().all()
    counted = table[table["counted"]]
    fit = smf.wls("score ~ first + C(unit)", counted, weights=counted["weight"]).fit()
    assert np.isclose(result.overall.at[0, "association"], fit.params["first"])
    assert_same_result(measure(root, texts, mentions=table, **question), result)

    by_documents = {"test": None, "unit": "party", "outcome": "party"}
    large = measure(root, texts, mentions=spans, **by_documents).verdicts.iloc[0]
    small = measure(root, texts, mentions=spans.assign(score=spans["score"] / 1000), **by_documents)
    assert np.isclose(large["useful"], 0.2 * counted["score"].std())
    assert small.verdicts.at[0, "verdict"] == large["verdict"]


def test_a_report_on_the_users_scores_speaks_of_no_lean_and_reruns_elsewhere(tmp_path, texts):
    texts.to_csv(tmp_path / "talk.csv", index=False)
    question = {"test": None, "unit": "speaker", "outcome": "party", "mentions": scored(texts)}
    sheet = measure(tmp_path, tmp_path / "talk.csv", **question).sample(60)
    sheet["label"] = np.resize([1, 0, -1], 60)
    result = measure(tmp_path, tmp_path / "talk.csv", report=True, labels=sheet, **question)
    page = text_of(result.report).partition("Files, and how to run it again")[2]
    page = page.rpartition("Files, and how to run it again")[0] + result.summary()
    assert "mentions of “Crimson” score higher than those of “Navy”" in page
    untrue = r"\bleans?\b|amid|Career|standard deviations|(nearby|surrounding) words|word lists"
    assert not re.findall(f".{{0,60}}(?:{untrue}).{{0,30}}", page)

    copy = shutil.copytree(result.folder, tmp_path / "elsewhere" / "copy")
    (tmp_path / "talk.csv").rename(copy.parent / "talk.csv")
    shutil.rmtree(tmp_path / "data")
    again = embias.run(settings=copy / "settings.ini", report=False)
    pd.testing.assert_frame_equal(again.labelled, result.labelled)


def test_twice_the_leans_are_the_users_scores(root, texts):
    first = measure(root, texts)
    doubled = measure(root, texts, mentions=first.mentions.eval("score = 2 * score"))
    assert doubled.own_scores
    assert np.isclose(doubled.overall.at[0, "association"], 2 * first.overall.at[0, "association"])


def test_true_and_false_are_scores_of_one_and_zero(root, texts):
    spans = scored(texts).eval("score = score > 60")
    table = measure(root, texts, test=None, mentions=spans).mentions
    assert table["score"].tolist() == spans["score"].astype(float).tolist()


def test_a_lone_groups_scores_have_no_background(root, texts):
    result = measure(root, texts, test=None, mentions=scored(texts).query("group == 'Navy'"))
    counted = result.mentions.query("counted")
    assert np.isclose(result.overall.at[0, "association"], counted["score"].mean())
    assert len(result.overall) == 1 and "rest of the text" not in result.summary()


def test_three_hundred_labels_remove_a_bias_that_was_planted_in_the_scores(root):
    texts = speeches(speakers(), each=30)
    spans = tagged(texts)
    random = np.random.default_rng(0)
    truth = random.choice([-1.0, 0.0, 1.0], len(spans))
    is_first = spans["group"] == "Crimson"
    spans["score"] = truth + random.normal(0, 0.3, len(spans)) + np.where(is_first, 0.5, 0)
    biased = measure(root, texts, test=TONE, mentions=spans)
    sheet = biased.sample(300)
    sheet["label"] = sheet["mention"].map(pd.Series(truth, biased.mentions["mention"]))
    corrected = measure(root, texts, test=TONE, mentions=spans, labels=sheet).labelled.iloc[0]
    true_gap = truth[is_first].mean() - truth[~is_first].mean()
    assert biased.overall.at[0, "ci_low"] > true_gap + 0.3
    assert corrected["ci_low"] < true_gap < corrected["ci_high"] < true_gap + 0.2


def test_a_reader_corrects_the_scores_too(root, texts):
    def read(passages):
        return [1 if set(GOOD) & set(passage.split()) else -1 for passage in passages]

    question = {"test": TONE, "mentions": scored(texts), "reader": read, "reader_budget": 5000}
    result = measure(root, texts, **question)
    counted = result.mentions.query("counted")
    means = pd.Series(read(counted["passage"])).groupby(counted["group"].to_numpy()).mean()
    assert np.isclose(result.labelled.at[0, "estimate"], means["Crimson"] - means["Navy"])


def test_without_quoting_no_table_shows_a_word_that_only_a_span_gave(root, texts):
    result = measure(root, texts, test=TONE, mentions=tagged(texts), quote_text=False)
    written = "".join(path.read_text() for path in result.folder.glob("*.csv"))
    assert "Crimson" in written and "reds" not in written + result.matched.to_csv()


def test_the_manuals_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    assert run_page(ROOT / "docs/own-mentions.md", names) == 2
    assert names["result"].own_scores and len(names["result"].mentions) == len(names["spans"])
