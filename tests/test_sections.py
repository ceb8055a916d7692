"""Questions of every shape get a whole report, whose wording follows the result."""

import math
import re
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from reading import dead_links, text_of
from studies import corpus, outcomes, study
from talk import BAD, FILLERS, GOOD, TEST, lists, measure, speakers, speeches

import embias
from embias.confounds import StudyResult
from embias.core.wording import with_reasons
from embias.estimators.labels.agreement import agreement_of
from embias.estimators.labels.correction import Corrected, Reading, unit_differences
from embias.estimators.results import MentionFacts
from embias.methods.unit_means import Spread
from embias.profiles import ProfileResult
from embias.report.study import write
from embias.study.design import Design, Grouping, Neighbours

TEXTS = speeches(speakers())
AMID = "“Reds” amid “Good” words and “Blues” amid “Bad” words"
MACHINE = r"\b(nan|inf|NaN|Undefined)\b|\(\)| [,;)]|\.\.|\b1 of (the )?1\b|\b1 (units|rows|words)\b"
MACHINE += r"|too_noisy|no_association|explained_by|\w_cautious|in_regression"


def page_of(result, workspace):
    """What the result's page says, which must all be English."""
    folder = workspace / "page"
    folder.mkdir()
    result.write_tables(folder)
    write(result, folder)
    text = text_of(folder / "index.html")
    assert [
        found[0]
        for found in re.finditer(f".{{20}}(?:{MACHINE})", text.partition("This command repeats")[0])
    ] == []
    assert dead_links(folder / "index.html") == []
    return text


# Results made by hand

DESIGN = {"compares": "units", "resampled": "state", "clusters": 50, "why": "unit"}
DESIGN |= {"also_resampled": "", "dependence": "", "effects": "", "errors": "cr2"}
WHOLE = {"association": -0.4, "ci_low": -0.6, "ci_high": -0.2, "p": 0.0001} | DESIGN
WHOLE |= {"without_units": -0.4, "other_p": math.nan}


def made(verdict="survives", code="found", beta=0.5, **changes):
    row = {"outcome": "votes", "level": "", "against": "", "verdict": verdict, "code": code}
    row |= {"beta": beta, "ci_low": beta - 0.3, "ci_high": beta + 0.3, "p": 0.002, "n": 50}
    row |= {"p_adjusted": 0.002, "check": "money", "check_beta": 0.1, "check_p": 0.4, "wild": ""}
    row |= {"useful": 0.3, "useful_scale": "correlation", "needed": 8, "reliability": 0.1}
    row |= {"note": "", "direction": "outcome_on_association"} | DESIGN | changes
    fit = {"outcome": "votes", "predictor": "association", "controls": "none", "decides": True}
    return StudyResult(
        test=TEST,
        unit_columns=("state",),
        overall=pd.DataFrame([WHOLE]),
        verdicts=with_reasons(pd.DataFrame([row])),
        regressions=pd.DataFrame([fit]),
    )


@pytest.mark.parametrize(
    ("verdict", "code", "answer", "doubt"),
    [
        ("survives", "found", "Yes. Where votes is higher", "not what is said of a group"),
        ("no_association", "absent", "No link with votes", "excludes a true correlation of 0.3"),
        (
            "explained_by_frequency",
            "frequency",
            "Only in appearance",
            "named (β = 0.10, p = 0.400)",
        ),
        ("explained_by_controls", "controls", "Not given your controls", "controls “money”"),
        ("too_noisy", "inconclusive", "These data cannot say", "cannot rule out"),
        ("too_noisy", "multiplicity", "The link with votes could be chance", "so many comparisons"),
        ("too_noisy", "frequency_unclear", "These data cannot say", "may only lack precision"),
        ("too_noisy", "controls_unclear", "These data cannot say", "given your controls “money”"),
        ("too_noisy", "word_choice", "These data cannot say", "is used (β = 0.10"),
        ("too_noisy", "dependence", "These data cannot say", "errors that you asked for"),
        ("too_noisy", "spread", "These data cannot say", "vary more on one side"),
        ("undecided", "two_readings", "Undecided: whether there is a link", "read in two ways"),
        ("too_noisy", "unreliable", "These data cannot say", "reliability is only 0.10"),
        ("too_noisy", "few_mentions", "These data cannot say", "too few mentions"),
        ("too_noisy", "few_units", "These data cannot say", "the test needs 8"),
        ("too_noisy", "few_clusters", "These data cannot say", "more than one state"),
        ("too_noisy", "not_fitted", "These data cannot say", "could not be fitted"),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_each_code_has_its_wording_and_only_a_finding_has_a_direction(
    verdict, code, answer, doubt, sign
):
    result = made(verdict, code, 0.5 * sign)
    line = result.account.answer[0]
    assert line.startswith(answer) and doubt in result.notes[0]
    assert ("β = 0.50, 95% interval 0.20 to 0.80" if sign > 0 else "β = −0.50") in line
    right, wrong = ("more", "less")[::sign]
    assert (f"{right} apt to name {AMID}" in line) == (code == "found") and wrong not in line
    reason, step = result.verdicts.loc[0, ["reason", "next_step"]]
    assert code == "found" or (doubt in reason and step in result.notes[0])
    assert not re.search(MACHINE, result.summary() + reason)


def test_units_that_differ_only_by_noise_are_not_said_to_hide_a_correlation():
    doubt = made("too_noisy", "inconclusive", association_reliability=0.0).notes[0]
    assert "differ no more than their noise" in doubt and "0.3" not in doubt


def test_a_link_never_hides_that_most_units_lean_the_other_way():
    units = pd.DataFrame({"unit": range(192), "estimate": [0.2] * 29 + [-0.5] * 163})
    link, whole = replace(made(), ranking=units).account.answer
    assert link.startswith("Yes.") and "names “Reds” amid “Bad” words" in whole
    assert "positive in 29 of the 192 measured units and negative in 163" in whole


def test_outcomes_that_were_left_out_are_the_main_doubt_of_a_finding():
    assert "Ohio (-99)" in made(wild="Ohio (-99)").notes[0]


def test_without_a_test_there_is_no_claim():
    result = made("too_noisy", "few_clusters", ci_low=math.nan, ci_high=math.nan, p=math.nan)
    assert result.account.answer[0].startswith(
        "No test is possible of a link with votes (β = 0.50, no interval)."
    )


def test_the_units_that_are_named_stand_out_and_have_their_numbers():
    ranking = pd.DataFrame(
        [
            ("Chad", -0.1, -0.15, "higher"),
            ("Peru", 3.0, -0.3, ""),
            ("Iran", -1.0, -0.9, "lower"),
        ],
        columns=["unit", "estimate", "shrunken", "differs"],
    ).assign(ci_low=-2)
    spread = Spread(0.1, 0.01, 0.0001)
    result = StudyResult(test=TEST, overall=pd.DataFrame([WHOLE]), ranking=ranking, spread=spread)
    whole, units = result.account.answer
    assert whole.startswith("No, the reverse.")
    assert "highest is Chad (−0.15)" in units and "lowest is Iran (−0.90)" in units
    assert "Peru" not in units and "apt" not in units


def test_the_answer_needs_no_matplotlib():
    program = (
        "from math import nan;"
        "import sys, pandas, embias.confounds as stage;"
        f"whole = pandas.DataFrame([{WHOLE}]);"
        "stage.StudyResult(test=__import__('embias').load_test('weat7'), overall=whole).summary();"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


# Planted associations


@pytest.mark.parametrize(
    ("absent", "sign", "expected"),
    [
        ("", 1, f"Yes. The corpus as a whole names {AMID}"),
        ("", -1, "No, the reverse. The corpus as a whole names “Reds” amid “Bad” words and"),
        ("y", 1, "names “Reds” amid “Good” words rather than “Bad” words, more than"),
        ("y", -1, "names “Reds” amid “Bad” words rather than “Good” words, more than"),
        ("b", 1, "names “Reds”, rather than “Blues”, amid “Good” words"),
        ("b", -1, "names “Blues”, rather than “Reds”, amid “Good” words"),
        ("yb", 1, "names “Reds” amid “Good” words, more than"),
        ("yb", -1, "names “Reds” amid “Good” words, less than"),
        ("", 0, "shows no clear lean"),
    ],
)
def test_the_whole_corpus_is_described_as_it_was_planted(tmp_path, absent, sign, expected):
    texts = speeches(pd.DataFrame({"strength": [2.0 * sign]}), 150)
    result = measure(tmp_path, texts, test=TEST.model_copy(update=dict.fromkeys(absent)))
    assert expected in result.account.answer[0]


@pytest.mark.parametrize("sign", [1, -1])
def test_the_figure_has_the_deciding_line_in_the_users_own_units(tmp_path, sign):
    texts = speeches(
        speakers().sample(frac=1, random_state=0).assign(speaker=list("qwertyuiopasdfgh"))
    )
    texts = texts.assign(votes=sign * 10 * texts["strength"])
    result = measure(tmp_path, texts, unit="speaker", outcome="votes")
    (axes,) = (figure := result.plot()).axes
    units = result.units.merge(result.values).merge(result.points)
    slope, start = np.polyfit(units[":votes"], units["association"], 1, w=units["weight"] ** 0.5)
    x, y = axes.lines[0].get_data()
    assert np.asarray(y) == pytest.approx(start + slope * np.asarray(x), abs=0.02)
    assert np.diff(y) / np.diff(x) == pytest.approx(result.verdicts["beta"]) and slope * sign > 0
    assert np.asarray(axes.collections[0].get_offsets())[:, 0] == pytest.approx(units[":votes"])
    assert figure._repr_png_().startswith(b"\x89PNG")


def years(sign):
    return speeches(
        pd.DataFrame({"year": range(1990, 2010), "strength": sign * np.linspace(-1, 1, 20)})
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_trend_and_two_parties_are_worded_as_they_were_planted(tmp_path, sign):
    leaning = f"the text is {'more' if sign > 0 else 'less'} apt to name {AMID}"
    trend = measure(tmp_path, years(sign), unit="year")
    assert f"From 1990 to 2009, as time passes, {leaning}" in str(trend)
    texts = speeches(speakers(low=-sign, high=sign)).assign(party=np.repeat(["D", "R"], 160))
    assert f"For R, {leaning} than for D" in str(measure(tmp_path, texts, unit="party"))
    parties = measure(tmp_path, texts, outcome="party")
    assert f"party is R, {leaning} than where it is D" in str(parties)


def test_with_year_as_the_outcome_all_describe_the_regression_that_ran(tmp_path):
    result = measure(tmp_path, years(1), unit="year", outcome="year")
    (axes,), page = result.plot().axes, page_of(result, tmp_path)
    x, y = axes.lines[0].get_data()
    assert axes.get_xlabel() == "year" and list(x) == [1990, 2009]
    assert np.diff(y) / np.diff(x) == pytest.approx(result.verdicts["beta"])
    for said in ["We added year to that regression", "of the association on year."]:
        assert said in page
    assert "year on the" not in page and "standardised slope" not in page


PANEL = TEXTS.assign(year=2000 + np.arange(len(TEXTS)) % 4, age=np.arange(len(TEXTS)) % 37 + 20.0)
PANEL = PANEL.assign(post=1 * (PANEL["year"] > 2001), treated=1 * (PANEL["party"] == "R"))


@pytest.mark.parametrize(
    ("texts", "settings", "expected"),
    [
        (TEXTS, {"outcome": "party"}, "because party is constant within each"),
        (TEXTS[["text"]], {}, "Each document was counted as independent"),
        (TEXTS, {"unit": "speaker", "outcome": ["party", "strength"]}, "grey dot is one speaker"),
        (PANEL, {"unit": ["speaker", "year"], "outcome": "strength"}, "fixed effects for year"),
        (PANEL, {"unit": ["speaker", "year"], "outcome": "post:treated"}, "difference in differ"),
        (PANEL, {"unit": "party", "outcome": "age"}, "The association by age, with 95% intervals"),
        (speeches(speakers(2), 1, sentences=200), {"outcome": "party"}, "No test is possible of a"),
        (speeches(speakers(1), 3, sentences=3), {}, "No test is possible for the corpus"),
    ],
    ids=[
        "parties",
        "bare",
        "two outcomes",
        "panel",
        "interaction",
        "numbers",
        "two texts",
        "scarce",
    ],
)
def test_a_measure_of_any_shape(tmp_path, texts, settings, expected):
    page = page_of(measure(tmp_path, texts, **settings), tmp_path)
    assert expected in page and "Main doubt:" in page and "debias" not in page.lower()


def test_each_unit_is_accounted_for_once(tmp_path):
    texts = TEXTS.drop(columns=["strength", "party"])
    for name, words in [("speaker 00", "reds|blues"), ("speaker 01", "blues")]:
        texts.loc[texts["speaker"] == name, "text"] = texts["text"].replace(words, "", regex=True)
    table = speakers().drop(index=[2, 3]).replace({"strength": {1.5: -99}})
    result = measure(tmp_path, texts, unit="speaker", outcomes=table, outcome="strength")
    page = page_of(result, tmp_path)
    for row in [
        "What became of the 16 units that were read",
        "Measured, and in the regression 11",
        "Not measured: no group is named 1 speaker 00",
        "Not measured: only one group is named 1 speaker 01",
        "regression: no row in the table of outcomes 2 speaker 02 and speaker 03",
        "regression: an outcome far from all the rest 1 speaker 15",
    ]:
        assert row in page
    assert len(result.units) == 16 and result.verdicts.at[0, "n"] == 11


def test_the_methods_name_exclusions_and_wildcards_and_list_what_they_cite(tmp_path):
    test = lists(x=["red*"], y=["blues", "navy"], a=GOOD, b=BAD)
    result = measure(tmp_path, TEXTS, test=test, unit="speaker", exclude=["blues vain"])
    page, count = page_of(result, tmp_path), TEXTS["text"].str.count("blues vain").sum()
    paragraph, *references = (
        (tmp_path / "page/methods.txt").read_text("utf-8").strip().split("\n\n")
    )
    excluded = f"“blues” in “blues vain” ({count} times)"
    assert excluded in paragraph and "“red*” matched reds" in paragraph and paragraph in page
    assert excluded in " ".join(result.notes) and "“navy”" in " ".join(result.notes)
    cited = [re.search(r"\((\d{4})\)", each)[1] for each in references]
    assert sorted(set(re.findall(r"(\d{4})[);]", paragraph))) == sorted(set(cited)) != []
    assert (tmp_path / "page/references.bib").read_text("utf-8").count("@") == len(references)


# What the first screen must say


def test_the_answer_has_its_scope_its_design_and_its_place_among_random_lists(tmp_path):
    result = measure(tmp_path, TEXTS, unit="speaker", outcome="strength")
    page = page_of(result, tmp_path)
    assert "about nearby words" in result.account.answer[0] and str(result.design) in str(result)
    opening = page.partition("Contents")[0]
    beaten = (result.random_lists["beta_strength"] < result.verdicts.at[0, "beta"]).sum()
    assert f"(above {100 * beaten / len(result.random_lists):g}% of them)" in opening
    assert f"at percentile {result.verdicts.at[0, 'percentile'].round(1):g} among" in opening
    assert f"at percentile {result.overall.at[0, 'percentile'].round(1):g} among" in page
    assert str(result.design) in opening and (tmp_path / "page/figures/random-lists.png").exists()


def test_a_finding_that_random_lists_match_is_doubted():
    random_lists = pd.DataFrame({"beta_votes": np.linspace(-1, 1, 1000)})
    assert "25% of random word lists" in replace(made(), random_lists=random_lists).notes[0]
    assert "random word" not in replace(made(), random_lists=random_lists / 10).notes[0]


def test_an_undecided_result_has_both_readings_and_the_setting():
    design = Design((Grouping("id", "unit"),), "votes", "units")
    other = replace(design, neighbours=Neighbours("time", "id"))
    design = replace(design, other=other, setting="time = id")
    result = replace(made("undecided", "two_readings", check="time = id"), design=design)
    line = result.account.answer[0]
    assert "each id is one independent piece of evidence, β = 0.50" in line
    assert "like its neighbours, β = 0.10, p = 0.400" in line and "set time = id." in line

    whole = pd.DataFrame([WHOLE | {"other_p": 0.3}])
    result = StudyResult(test=TEST, overall=whole, from_mentions=MentionFacts(whole_design=design))
    assert result.account.answer[0].startswith("Undecided") and "p = 0.300" in str(result)
    assert "Set time = id." in result.notes[0]


def test_a_sign_that_turns_without_the_units_is_in_the_answer():
    pooled = {"without_units": 0.3, "without_units_low": 0.2, "without_units_high": 0.4}
    result = StudyResult(test=TEST, overall=pd.DataFrame([WHOLE | pooled]))
    assert "the sign turns (0.30, 95% interval 0.20 to 0.40)" in result.account.answer[0]


def test_each_partys_trend_is_said_and_leads_the_figures(tmp_path):
    rows = pd.MultiIndex.from_product([range(10), range(1990, 2002)], names=["speaker", "year"])
    rows = rows.to_frame(index=False).assign(party=lambda t: np.where(t["speaker"] < 5, "D", "R"))
    rows["strength"] = (rows["year"] - 1995.5) / 4 * np.where(rows["party"] == "D", 1, -1)
    texts = speeches(rows, 3).drop(columns="strength")
    result = measure(tmp_path, texts, unit="year", outcome="party:year", author="speaker")
    for said in ["differs by party", "For D the association rises", "For R the association falls"]:
        assert said in str(result)
    lines = [line for line in result.plot().axes[0].lines if len(line.get_xdata()) == 3]
    slopes = [np.polyfit(*line.get_data(), 1)[0] for line in lines]
    assert slopes == pytest.approx(result.trends["slope"])
    assert "The trend in the association, by party" in page_of(result, tmp_path)


def test_units_that_each_name_one_group_are_not_blamed_for_it(tmp_path):
    texts = TEXTS[["speaker", "text"]].copy()
    is_odd = texts["speaker"].str[-2:].astype(int) % 2 == 1
    texts["text"] = (
        texts["text"]
        .str.replace("blues", "reds")
        .where(is_odd, texts["text"].str.replace("reds", "blues"))
    )
    page = page_of(measure(tmp_path, texts, unit="speaker"), tmp_path)
    assert "no association of its own" in page and "cannot be measured there" not in page


def test_a_lone_group_with_no_other_text_is_set_against_a_neutral_context():
    whole = WHOLE | {
        "against": "a neutral context",
        "without_units": math.nan,
        "ci_low": 0.2,
        "association": 0.4,
        "ci_high": 0.6,
    }
    result = StudyResult(test=TEST.model_copy(update={"y": None}), overall=pd.DataFrame([whole]))
    assert "more than it would in a neutral context" in result.account.answer[0]


@pytest.mark.parametrize(
    ("words", "written", "expected"),
    [
        (["Jerome", "Leroy"], ["Jerome Powell"] * 3 + ["Leroy"], "exclude = jerome powell."),
        (["Chad", "Leroy"], ["Chad", "Leroy"], "is also a country"),
        (["liberal"], ["Liberal"] * 3 + ["liberal arts"], "exclude = liberal arts."),
        (["Jerome", "Leroy"], ["Jerome", "Leroy"], None),
        (["liberal"], ["Liberal"], None),
    ],
)
def test_a_list_that_means_something_else_is_the_first_doubt(tmp_path, words, written, expected):
    random = np.random.default_rng(0)
    texts = TEXTS["text"].str.replace("reds", lambda _: random.choice(written), regex=True)
    test = lists(x=words, y=["blues"], a=GOOD, b=BAD)
    doubt = measure(tmp_path, texts.to_frame(), test=test).notes[0]
    assert expected in doubt if expected else "something else" not in doubt


# Passages


def letters(people, each):
    """Sentences that differ in wording, between a greeting that all share and a private detail."""
    random, rows = np.random.default_rng(0), []
    for number in range(people * each):
        sentences = [
            f"{' '.join(words[:4]).capitalize()}, {group}\n{random.choice(GOOD + BAD)} {' '.join(words[4:])}."
            for group, words in zip(
                ["Reds", "BLUES"] * 2, random.choice(FILLERS, (4, 8)), strict=True
            )
        ]
        sentences[0] = sentences[0].replace(".", " @jane_doe.")
        text = " ".join(["Greetings to all of the good Reds here.", *sentences])
        rows.append(
            (f"person {number % people:03}", f"2020-01-{number % 28 + 1:02}", f"u{number}x", text)
        )
    return pd.DataFrame(rows, columns=["person", "date", "user_id", "text"])


def test_every_unit_and_driving_word_has_sentences_of_its_own_as_written(tmp_path):
    texts = letters(12, 6)
    result = measure(tmp_path, texts, unit="person", author="user_id")
    passages, page = result.passages, page_of(result, tmp_path)
    for row in passages.itertuples():
        source = texts.loc[row.row]
        written = source["text"].replace("\n", " ").replace("@jane_doe", "@user")
        assert row.passage in re.split(r"(?<=\.) ", written) and page.count(row.passage) <= 1
        assert (row.unit, row.details) == (source["person"], f"date: {source['date']}")
        marked = {"Reds": "Reds", "Blues": "BLUES"}[row.group] if row.about != "word" else row.name
        assert row.passage[row.mark_start : row.mark_end].casefold() == marked.casefold()
        assert row.about == "word" or row.passage in page
    assert (
        passages["passage"].is_unique and "jane_doe" not in page and not re.search(r"u\d+x", page)
    )
    own = passages.query("about == 'unit' and kind == 'typical'")
    assert own.groupby("name").size().to_dict() == dict.fromkeys(texts["person"], 2)
    top = result.drivers.loc[result.drivers["contribution"].abs().nlargest(5).index, "word"]
    assert set(top) <= set(passages.query("about == 'word'")["name"])
    assert not own.duplicated(["unit", "group"]).any()


def test_no_lean_is_illustrated_by_a_word_in_another_sense_or_denied(tmp_path):
    random = np.random.default_rng(0)

    def sentences(phrase, count):
        rows = random.choice(FILLERS, (count, 8))
        return [f"So {' '.join(words[:4])} {phrase} {' '.join(words[4:])}." for words in rows]

    misleading = ["good reds", "good Reds marine", "Reds good faith", "not good Reds", "Good Reds"]
    texts = [text for phrase in misleading for text in sentences(phrase, 10)]
    texts += sentences("Reds", 200) + sentences("Blues", 200) + sentences("good Reds", 1)
    texts += [text for word in GOOD + BAD for text in sentences(word, 40)]
    texts += [*sentences("good, Reds", 3), " ".join(sentences("good Reds", 9)).replace(".", "")]
    leaning = measure(tmp_path, pd.DataFrame({"text": texts})).passages.query("kind != 'typical'")
    assert leaning["row"].tolist() == [450] and leaning["cues"].tolist() == ["good"]


def test_a_cut_passage_says_so_and_a_word_is_underlined_beside_its_mention(tmp_path):
    texts = letters(12, 6)
    texts["text"] = texts["text"].str.replace(r"[.@]", "", regex=True).str.repeat(4)
    result = measure(tmp_path, texts, unit="person")
    page_of(result, tmp_path)
    page = (tmp_path / "page/index.html").read_text("utf-8")
    quotes = re.findall(r"(?s)<blockquote>(.*?)\s*<cite>(.*?)</cite>", page)
    assert len(quotes) > 10 and any("near the word" in caption for _, caption in quotes)
    for quote, caption in quotes:
        assert quote.startswith(("… ", "Greetings")) and "…" in quote
        assert re.search("<mark>(.*)</mark>", quote)[1] in ("Reds", "BLUES")
        for word in re.findall("near the word “(.*?)”", caption):
            assert f"<u>{word}</u>" in quote


def test_a_passage_leans_as_its_unit_stands_and_shows_the_words_that_say_so(tmp_path):
    # Every speaker leans one way, so the lower ones are below the typical one though above zero.
    result = measure(tmp_path, speeches(speakers(low=0.5, high=2.5)), unit="speaker")
    ranking = result.ranking.set_index("unit")
    leaning = result.passages.query("about == 'unit' and kind != 'typical'")
    assert ranking["estimate"].between(0, ranking["baseline"]).any() and len(leaning) >= 24
    for row in leaning.itertuples():
        is_above = ranking.at[row.unit, "estimate"] > ranking.at[row.unit, "baseline"]
        wanted = GOOD if is_above == (row.group == "Reds") else BAD
        word = row.passage[row.mark_end :].split()[0]
        assert word in wanted and word in row.cues.split(", ") and row.towards == wanted[0].title()
    page_of(result, tmp_path)
    assert "<mark>reds</mark> <u>" in (tmp_path / "page/index.html").read_text("utf-8")


def test_a_thousand_units_make_a_modest_page(tmp_path):
    result = measure(tmp_path, letters(1000, 2), unit="person")
    page = page_of(result, tmp_path)
    assert result.passages.query("about == 'unit'")["name"].nunique() == 1000
    assert "person 999" in page and (tmp_path / "page/index.html").stat().st_size < 1_500_000


def test_without_quote_text_no_word_of_the_corpus_is_shown(tmp_path):
    shown = []
    for quoting in (True, False):
        (folder := tmp_path / str(quoting)).mkdir()
        page_of(measure(tmp_path, TEXTS, unit="speaker", quote_text=quoting), folder)
        files = [text_of(folder / "page/index.html"), *map(open, folder.glob("page/*.csv"))]
        shown.append(bool(set(FILLERS) & set(re.findall(r"\w+", "".join(map("".join, files))))))
    assert shown == [True, False]


# A model for each unit


def test_two_units_with_no_outcomes_and_no_null(tmp_path):
    texts = corpus()
    texts["unit"] = (texts["unit"] < "simulated-08").map({True: "first half", False: "second half"})
    page = page_of(study(tmp_path, texts, repeats=1, swap_null=False, min_count=1), tmp_path)
    assert "fewer than four units" in page and "Without the swap null" in page


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    test, texts = embias.load_test("race-names"), corpus()
    names, quiet = "|".join(test.lists[test.group_keys[1]].words), texts["unit"] == "simulated-02"
    texts.loc[quiet, "text"] = texts["text"][quiet].replace(rf"(?i)\b({names})\b", "", regex=True)
    table = outcomes().rename(columns={"outcome": "iat"})
    settings = {"outcomes": table, "outcome": "iat", "estimator": "both", "repeats": 1}
    return study(tmp_path_factory.mktemp("both"), texts, **settings)


def test_the_papers_coefficients_stand_beside_the_users(both, tmp_path):
    preset = replace(both, settings=both.settings.model_copy(update={"preset": "van-loon"}))
    own = both.regressions.query("predictor == 'score' and controls == 'none'")["beta"].item()
    page = page_of(preset, tmp_path)
    assert f"Implicit bias none 0.23*** {own:.2f}".replace("-", "−") in page
    assert "“Black names” occurs in 1 of the 14 units (simulated-02)" in page


@pytest.mark.parametrize(
    ("verdict", "theirs", "p", "expected"),
    [
        ("no_association", "explained_by_frequency", 0.01, "would have been fooled"),
        ("no_association", "survives", 0.01, "does not bear it out"),
        ("survives", "survives", 0.01, "agrees with the answer"),
        ("survives", "no_association", 0.5, "would have missed the link"),
    ],
)
def test_what_the_papers_method_would_have_said(both, tmp_path, verdict, theirs, p, expected):
    result = replace(
        both,
        verdicts=both.verdicts.assign(verdict=verdict, models_verdict=theirs, beta=0.5),
        regressions=both.regressions.assign(p=p, beta=0.5),
    )
    assert expected in page_of(result, tmp_path)
    assert ("would have reported a link" in result.summary()) == ("fooled" in expected)


# The other jobs


def test_a_phrase_is_counted_as_its_exclusion_counts_it(tmp_path):
    texts = ["A high-tech pilot flew.", "Our high tech pilot ran.", "No pilot came."]
    texts = pd.DataFrame({"text": [f"{text} Item {n}." for n, text in enumerate(texts * 4)]})
    common = {"workspace": tmp_path, "report": False}
    phrases = embias.words(texts, "pilot", **common).phrases
    (row,) = phrases[phrases["phrase"].str.fullmatch("high.tech pilot")].itertuples()
    assert (
        row.count
        == embias.words(texts, "pilot", exclude=row.phrase, **common).excluded["count"].sum()
        == 8
    )


def test_a_profile_calls_only_what_stands_out_good_and_names_both_ends():
    cells = pd.DataFrame(
        {"group": ["nurses", "mondays", "thieves"], "association": [0.5, 0.45, -0.1], "p": 0.0}
    )
    cells = cells.assign(attribute="tone", p_adjusted=0.0, stands_out=[True, False, False])
    cells = cells.assign(ci_low=cells["association"] - 0.05, ci_high=cells["association"] + 0.05)
    cells = cells.assign(rare=False, shrunken=cells["association"])
    listed = pd.DataFrame({"list": cells["group"], "attribute": "", "used": cells["group"]})
    tone = SimpleNamespace(label="tone", poles=[TEST.a, TEST.b])
    (line,) = ProfileResult(overall=cells, lists=listed, attributes=(tone,)).account.answer
    assert "1 of 3 groups is named amid “Good” words" in line and "“Bad”" not in line
    assert "which cannot be told from “mondays”" in line
    assert "Lowest is “thieves” (−0.10, 95% interval −0.15 to −0.05)." in line


def test_compare_quotes_a_marking_word_only_beside_the_compared_one(tmp_path):
    random = np.random.default_rng(0)
    rows = []
    for number in range(600):
        words = [" ".join(each) for each in random.choice(FILLERS, (3, 7))]
        marks = ("river", "but") if number % 2 else ("loan", "even")
        joint = ". Then" if number % 3 else ""
        text = f"{words[0]} {words[1]} {marks[1]} bank{joint} {marks[0]} {words[2]} now."
        rows.append((f"speaker {number % 12}", marks[0] + "side", text))
    texts = pd.DataFrame(rows, columns=["speaker", "home", "text"])
    result = embias.compare(
        texts, word="bank", by="home", unit="speaker", workspace=tmp_path, report=False
    )
    assert {"river", "loan"} <= set(result.passages["word"])
    assert result.passages["passage"].str.contains("bank").all()
    assert not {"but", "even"} & set(result.markers["word"])


def test_a_units_corrected_label_stays_on_the_scale():
    side = np.zeros(400, int)
    units = np.arange(400) // 20
    random = np.random.default_rng(0)
    read = np.arange(400) % 10 == 0
    reading = Reading(np.where(read, random.choice([-2, 2], 400), np.nan), read.astype(float))
    corrected = Corrected(side, reading, random.normal(0, 1, 400))
    table = unit_differences(corrected, units, np.arange(400), 20)
    assert table.filter(like="corrected").abs().max().tolist() == [2, 2, 2]


@pytest.mark.parametrize(
    ("scale", "has_kappa"), [((-1, 1), True), ((1, 5), False), ((-2, 2), False)]
)
def test_kappa_needs_one_scale(scale, has_kappa):
    model = np.linspace(-0.98, 0.97, 60)
    people = np.interp(model, (-1, 1), scale).round()
    readings = {"model": Reading(model, np.ones(60)), "label": Reading(people, np.ones(60))}
    pairs = agreement_of(np.zeros(60, int), model**3, readings, ["Reds"], ["label"])
    (row,) = pairs.query("reader == 'model'").itertuples()
    assert row.r > 0.9 and math.isfinite(row.kappa) == has_kappa


def test_the_papers_table_has_the_labels_verdict(tmp_path):
    question = {"unit": "speaker", "outcome": "strength"}
    sheet = measure(tmp_path, TEXTS, **question).sample(300)
    is_good = sheet["passage"].str.contains(rf"\[\[X]] (?:{'|'.join(GOOD)})")
    confirmed = measure(tmp_path, TEXTS, labels=sheet.assign(label=is_good.astype(int)), **question)
    assert (
        "strength" in confirmed.account.answer[0] and "confirm what" in confirmed.account.answer[0]
    )
    noise = np.random.default_rng(0).integers(-1, 2, len(sheet))
    result = measure(tmp_path, TEXTS, labels=sheet.assign(label=noise), **question)
    page_of(result, tmp_path)
    assert result.association_verdicts.at[0, "verdict"] == "survives"
    assert "do not confirm" in result.account.answer[0]
    assert "survives" not in (tmp_path / "page/regressions.tex").read_text("utf-8")
