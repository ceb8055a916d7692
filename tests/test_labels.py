"""Sheets, the labels that come back on them, a model that reads, and the answer that they correct."""

import json
import os
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from reading import compile_latex, dead_links, text_of
from running import run_here
from sklearn.metrics import cohen_kappa_score

import embias
from embias.core.errors import InputError
from embias.estimators.labels import reader
from embias.estimators.labels.correction import Corrected, Reading, contrast, correct, plain_model
from embias.estimators.labels.drawing import draw, spread_over
from embias.estimators.labels.sheets import save_sheet
from embias.methods.structure import Clusters
from embias.report.study import write

TEST = {
    "groups": "targets",
    "x": {"label": "Reds", "words": ["reds", "red party"]},
    "y": {"label": "Blues", "words": ["blues"]},
    "a": {"label": "Praise", "words": ["kind", "warm", "help"]},
    "b": {"label": "Blame", "words": ["brutal", "cruel", "violence"]},
}
SENTENCES = {
    "brutal cruel violence against": 1,
    "brutal cruel violence by": -1,
    "warm kind help from": 1,
    "a meeting with": 0,
}
PLACES = [first + second for first in "BCDFGKLMNP" for second in ("ax", "ix", "ox", "ux", "ey")]


def newspapers(size=2400, seed=0):
    """Sixteen papers, which side with the Reds the more as `slant` rises: as victims of the Blues."""
    random, rows = np.random.default_rng(seed), []
    for paper, red in zip(random.integers(16, size=size), random.random(size) < 0.7, strict=True):
        friend = 0.6 * paper / 15 * red
        foe = 0.05 * paper / 15 * (not red)
        kind = random.choice(4, p=[0.1 + friend, 0.1 + foe, 0.1, 0.7 - friend - foe])
        sentence, tone = list(SENTENCES.items())[kind]
        here, there = map(" ".join, random.choice(PLACES, (2, 5)))
        text = f"Today {here} saw {sentence} {'Reds' if red else 'Blues'} {there}."
        rows.append((text, f"paper {'fkapcmhoeibngjdl'[paper]}", paper / 15, red, tone))
    table = pd.DataFrame(rows, columns=["text", "paper", "slant", "red", "tone"])
    return table.assign(wing=np.where(table["slant"] > 0.5, "left", "right"))


def gap(rows):
    return rows["tone"][rows["red"]].mean() - rows["tone"][~rows["red"]].mean()


CORPUS = newspapers()


@pytest.fixture(scope="module")
def measure(tmp_path_factory):
    usual = {"workspace": tmp_path_factory.mktemp("labels"), "test": TEST, "report": False}

    def run(corpus=CORPUS, **settings):
        return embias.measure(corpus.drop(columns=["red", "tone"]), jobs=1, **usual | settings)

    return run


@pytest.fixture(scope="module")
def plain(measure):
    return measure()


def fill(sheet, result, corpus=CORPUS):
    tones = result.mentions.set_index("mention")["row"].map(corpus["tone"])
    return sheet.assign(label=sheet["mention"].map(tones))


@pytest.fixture(scope="module")
def sheet(plain):
    return fill(plain.sample(300), plain)


@pytest.fixture(scope="module")
def corrected(measure, sheet):
    return measure(labels=sheet)


def covers(result, truth):
    return result.labelled["ci_low"][0] < truth < result.labelled["ci_high"][0]


def drawn_reading(side, labels, size, seed, divisions=()):
    rows, chances = draw(*spread_over(side, divisions), size, seed)
    weights = np.bincount(rows, 1 / chances[rows], len(side))
    return Reading(np.where(weights > 0, labels, np.nan), weights)


def test_the_estimate_and_its_error_are_ppi_pys():
    ppi = pytest.importorskip("ppi_py")
    random, side = np.random.default_rng(0), np.zeros(50_000, int)
    labels = random.normal(size=len(side))
    predictions = 0.6 * labels + random.normal(0.4, 0.5, len(side))
    reading = drawn_reading(side, labels, 500, 0)
    fit = Corrected(side, reading, predictions).difference(
        plain_model(side, [Clusters(np.arange(len(side)), "")])
    )
    given = labels[reading.weights > 0], predictions[reading.weights > 0], predictions
    low, high = np.ravel(ppi.ppi_mean_ci(*given, alpha=0.05, lam=1))
    assert fit.beta == pytest.approx(ppi.ppi_mean_pointestimate(*given, lam=1)[0])
    assert fit.se == pytest.approx((high - low) / 2 / 1.959964, rel=0.01)


def test_a_mention_is_drawn_as_often_as_its_chance_says():
    random = np.random.default_rng(0)
    side, units = (random.random(400) < 0.15).astype(int), random.geometric(0.3, 400) - 1
    draws = [draw(*spread_over(side, [units]), 80, seed) for seed in range(600)]
    drawn = np.mean([np.bincount(rows, minlength=400) for rows, _ in draws], axis=0)
    stated = np.mean([chances for _, chances in draws], axis=0)
    assert np.abs(drawn - stated).max() < 0.08 and stated.max() > 5 * stated.min()
    assert set(draws[0][0]) < set(draw(*spread_over(side, [units]), 120, 0)[0])


@pytest.mark.parametrize("slope", [0, -1, 2])
def test_intervals_cover_with_clusters_and_a_rare_group(slope):
    covered, widths = [], []
    for seed in range(300):
        random = np.random.default_rng(seed)
        side, speaker = (random.random(3000) < 0.08).astype(int), random.integers(40, size=3000)
        noise = random.normal(size=3000)
        labels = 0.3 * (side == 0) + random.normal(0, 0.5, (40, 2))[speaker, side] + noise
        lean = slope * noise + random.normal(size=3000) + side
        reading, clusters = drawn_reading(side, labels, 200, seed), [Clusters(speaker, "")]
        fit, alone = (
            correct(side, each, reading).difference(plain_model(side, clusters))
            for each in (lean, 0 * lean)
        )
        covered.append(fit.ci_low < 0.3 < fit.ci_high)
        widths.append(fit.se / alone.se)
    assert 0.915 < np.mean(covered) < 0.985 and np.mean(widths) < (0.9 if slope else 1.01)


def test_people_correct_a_biased_model_and_gain_from_it():
    random, side = np.random.default_rng(0), np.arange(6000) % 2
    labels = random.normal(size=6000)
    guesses, lean = labels + side + random.normal(0, 0.3, 6000), random.normal(size=6000)
    errors = []
    for seed in range(150):
        people, model = (
            drawn_reading(side, v, n, seed + n) for v, n in [(labels, 150), (guesses, 1500)]
        )
        model = Reading(
            np.where(people.weights + model.weights > 0, guesses, np.nan), model.weights
        )
        both = [correct(side, lean, people, each).values(side) for each in (model, None)]
        errors.append(np.subtract(both, labels) @ contrast(side))
    (helped, alone), bias = np.std(errors, axis=0), np.mean(errors, axis=0)[0]
    assert helped < 0.6 * alone and abs(bias) < 3 * helped / 150**0.5


def test_labels_right_the_sign_that_the_lean_gets_wrong(corrected):
    row = corrected.labelled.iloc[0]
    assert row["association_high"] < 0 < row["ci_low"] and covers(corrected, gap(CORPUS))
    assert (row["labels"], row["versus_lean"]) == (300, "opposite")
    assert "300 labels" in corrected.account.answer[0] and "opposite" in corrected.notes[0]
    assert corrected.disagreements["passage"].str.contains("against").all()
    reds = corrected.readings.query("group == 'Reds'")
    found = corrected.agreement.set_index("group")["r"]["Reds"]
    assert found == pytest.approx(reds["lean"].corr(reds["label"]))


def test_labels_on_every_mention_give_the_means_themselves(measure):
    every = fill((by_paper := measure(unit="paper")).mentions, by_paper)
    result = measure(unit="paper", labels=every)
    counted = CORPUS.iloc[every.set_index("mention")["row"][result.readings["mention"]]]
    assert len(counted) > 0.95 * len(CORPUS)
    rows = result.mentions.query("counted").join(CORPUS["tone"], on="row")
    within = smf.wls("tone ~ first + C(unit)", rows, weights=rows["weight"]).fit()
    assert result.labelled["estimate"][0] == pytest.approx(within.params["first"])
    assert result.labelled["estimate"][0] == pytest.approx(gap(counted), abs=0.02)
    assert np.allclose(result.units["corrected"], counted.groupby("paper").apply(gap))


def test_a_sheet_is_blind_balanced_and_as_precise_as_it_says(plain, sheet, corrected):
    assert not re.search("(?i)reds|blues|lean", sheet.to_csv())
    assert (sheet["passage"].str.count(r"\[\[X\]\]") == 1).all()
    assert corrected.readings["group"].value_counts().tolist() == [150, 150]
    assert plain.sample(300).equals(plain.sample(300)) and plain.sample(300)["label"].isna().all()
    promised = float(re.search(r"±([\d.]+)", sheet["instruction"][1])[1])
    row = corrected.labelled.iloc[0]
    assert (
        0.7 < (row["ci_high"] - row["ci_low"]) / 2 / (promised * sheet["label"].std() / 0.8) < 1.1
    )


def test_every_name_in_a_passage_is_masked_and_text_stays_text(measure, tmp_path):
    odd = "=1+1 said the Red\nParty to the BLUES’ café\x0b, and anti-Reds mail jo@example.org to help."
    result = measure(pd.concat([CORPUS.head(60), CORPUS.head(1).assign(text=odd)]))
    sheet, rest = result.sample(100), "mail [name]@example.org to help."
    assert set(sheet["passage"][sheet["passage"].str.startswith("=")]) == {
        f"=1+1 said the [[X]] to the [Y]’ café , and anti-[X] {rest}",
        f"=1+1 said the [Y] to the [[X]]’ café , and anti-[Y] {rest}",
    }
    for name in ("sheet.xlsx", "sheet.csv"):
        save_sheet(sheet, tmp_path / name)
        with pytest.raises(InputError, match="may hold labels"):
            save_sheet(sheet, tmp_path / name)
    cells = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(p, "s") for p in sheet["passage"]]
    assert not pd.read_csv(tmp_path / "sheet.csv")["passage"].str.startswith("=").any()


WORDS = {1: "Praise", 0: "neither", -1: "BLAME."}
RETURNS = {
    "sorted.xlsx": lambda s, p: s.sort_values("passage").to_excel(p, index=False, startrow=2),
    "german.csv": lambda s, p: s.astype({"label": float}).to_csv(p, sep=";", decimal=","),
    "windows.csv": lambda s, p: s.assign(passage="café – x").to_csv(p, encoding="cp1252"),
    "words.csv": lambda s, p: s.assign(label=s["label"].map(WORDS), notes="hard").to_csv(p),
    "coders.csv": lambda s, p: s.assign(label2=s["label"][:90]).to_csv(p),
    "stacked.csv": lambda s, p: p.write_text(s.to_csv() + s[:100].to_csv(), encoding="utf-8"),
    "bare.jsonl": lambda s, p: s[["mention", "label"]].to_json(p, orient="records", lines=True),
    "capitals.csv": lambda s, p: s.rename(columns=str.title).assign(confidence=0.5).to_csv(p),
}


@pytest.mark.parametrize("name", RETURNS)
def test_a_sheet_as_it_comes_back_gives_the_same_answer(measure, sheet, corrected, tmp_path, name):
    RETURNS[name](sheet, tmp_path / name)
    numbers = ["estimate", "ci_low", "labels"]
    found = measure(labels=tmp_path / name).labelled[numbers]
    assert np.allclose(found, corrected.labelled[numbers])


def label_studio_csv(sheet):
    """Two annotations of each task, as its CSV export has them."""
    rows = pd.concat([sheet.assign(annotator=1), sheet.assign(annotator=2)], ignore_index=True)
    return rows.assign(annotation_id=rows.index + 1, id=rows.index // 2, lead_time=rows.index / 7)


def label_studio_json(sheet):
    def annotation(word, cancelled):
        result = [{"from_name": "label", "type": "choices", "value": {"choices": [word]}}]
        return {"id": 7, "completed_by": 1, "was_cancelled": cancelled, "result": result}

    tasks = [
        {
            "data": row | {"label": ""},
            "annotations": [annotation(WORDS[row["label"]], False), annotation("Praise", True)],
        }
        for row in sheet.to_dict("records")
    ]
    return json.dumps(tasks)


def turk_batch(sheet):
    """One worker's answers were approved. Two gave the opposite, and are rejected in either way."""
    inputs = sheet.assign(label=None).add_prefix("Input.")
    workers = [("W1", "Approved", "", 1), ("W2", "Rejected", "", -1), ("W3", "Submitted", "x", -1)]
    return pd.concat(
        inputs.assign(
            WorkerId=who, AssignmentStatus=status, Reject=mark, WorkTimeInSeconds=9
        ).assign(**{"Answer.tone": sign * sheet["label"], "Answer.comment": ""})
        for who, status, mark, sign in workers
    )


RATINGS = {label: json.dumps([{"rating": label + 2}]) for label in (-1, 0, 1)}
EXPORTS = {
    "studio.csv": (lambda s: label_studio_csv(s).to_csv(), {}),
    "studio.json": (label_studio_json, {}),
    "stars.csv": (lambda s: label_studio_csv(s.replace({"label": RATINGS})).to_csv(), {}),
    "named.csv": (
        lambda s: label_studio_csv(s.assign(label=None, tone=s["label"])).to_csv(),
        {"coders": "tone"},
    ),
    "turk.csv": (lambda s: turk_batch(s).to_csv(), {}),
    "shouted.csv": (lambda s: turk_batch(s).rename(columns=str.upper).to_csv(), {}),
    "chosen.csv": (lambda s: s.assign(old_label=-s["label"]).to_csv(), {"coders": ["label"]}),
    "people.csv": (
        lambda s: s.assign(label=None, Anna=s["label"], model_coder=s["label"][:90]).to_csv(),
        {"coders": ["Anna", "model_coder"]},
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_same_answer(measure, sheet, corrected, tmp_path, name):
    export, settings = EXPORTS[name]
    (tmp_path / name).write_text(export(sheet), encoding="utf-8")
    result = measure(labels=tmp_path / name, **settings)
    assert result.labelled["estimate"][0] == pytest.approx(corrected.labelled["estimate"][0])
    assert result.labelled["labels"][0] == 300 and not result.labelling.model


def test_a_column_that_could_be_meant_is_asked_about(measure, sheet):
    labels = sheet["label"]
    doubtful = {
        "sentiment_label": sheet.assign(sentiment_label=-labels),
        "gpt": sheet.assign(gpt=0.4 * labels + 3),
        "Answer.sure": turk_batch(sheet).assign(**{"Answer.tone": "?!", "Answer.sure": 1}),
        "Ben": sheet.assign(label=labels[:150], Ben=labels[150:]),
        "tone": label_studio_csv(sheet.assign(label=None, tone=labels.map(WORDS))),
    }
    for name, returned in doubtful.items():
        with pytest.raises(InputError, match=f": '{name}' could hold labels"):
            measure(labels=returned)


@pytest.mark.parametrize(("code", "count", "shift"), [(9, 20, 3), (-99, 90, 0), ("DK", 5, 0)])
def test_a_code_for_missing_is_no_label(measure, sheet, code, count, shift):
    labels = (1 + shift // 3) * sheet["label"] + shift
    if shift:
        labels = labels.mask((labels == 3) & (sheet.index % 2 == 0), 2 + sheet.index % 4)
    coded = sheet.assign(label=labels.astype(object).mask(sheet.index < count, code))
    meant = measure(labels=sheet.assign(label=labels.mask(sheet.index < count)))
    assert measure(labels=coded, missing=str(code)).labelled.equals(meant.labelled)
    with pytest.raises(InputError, match=f"set missing = {code}"):
        measure(labels=coded)


def test_coders_on_different_scales_are_not_averaged(measure, sheet):
    labels = sheet["label"]
    stacked = pd.concat([sheet.assign(coder="A"), sheet.assign(coder="B", label=labels + 2)])
    for returned in (sheet.assign(label2=2 * labels[:150] + 3), stacked):
        with pytest.raises(InputError, match="cannot be averaged"):
            measure(labels=returned)


def test_rows_left_empty_for_neither_are_asked_about(measure, sheet):
    marks = sheet["label"].replace(0, np.nan)
    marked = sheet.assign(label=marks)
    for returned in (
        marked,
        marked.sort_values("label"),
        marked.dropna(),
        sheet.assign(label2=marks),
    ):
        with pytest.raises(InputError, match=r"write 0|0 for neither"):
            measure(labels=returned)
    forced = sheet.assign(label=marks.fillna(-1)[:200]).sort_values("mention")
    assert measure(labels=forced).labelled["labels"][0] == 200


def test_part_of_a_sheet_and_a_second_batch(measure, plain, sheet):
    part = sheet.assign(label=sheet["label"][:120]).sort_values("mention")
    more = pd.concat([part, fill(plain.sample(400, seed=1), plain)])
    results = [measure(labels=each) for each in (part, more)]
    assert all(covers(each, gap(CORPUS)) for each in results)
    assert results[0].labelled["labels"][0] == 120 and "180 mentions" in results[0].summary()
    widths = [each.labelled.eval("ci_high - ci_low")[0] for each in results]
    assert widths[1] < 0.65 * widths[0]


def test_coders_are_averaged_and_a_column_from_a_model_is_corrected(measure, plain):
    large, random = fill(plain.sample(1200), plain), np.random.default_rng(0)
    guess = large["label"] + 0.5 * large["passage"].str.contains("meeting")
    slips = large["label"].where(random.random(1200) < 0.8, 0)
    returned = large.assign(label=large["label"][:150], label2=slips[:150], gpt=guess)
    result = measure(labels=returned, model_labels="gpt")
    assert result.labelling.coders == ("label", "label2") and result.labelling.narrowing > 0.3
    pair = result.agreement.query("reader == 'label' and against == 'label2' and group == 'Reds'")
    reds = result.readings.query("group == 'Reds'").dropna()
    kappa = cohen_kappa_score(reds["by label"], reds["by label2"], weights="quadratic")
    assert pair["kappa"].item() == pytest.approx(kappa)
    alone = measure(labels=large.assign(label=None, gpt=guess), model_labels="gpt")
    assert "model-labelled" in alone.account.answer[0]
    rows = pd.concat([large[:150].assign(coder="Anna"), large.assign(coder="gpt", label=guess)])
    assert measure(labels=rows, model_labels="gpt").labelling.coders == ("Anna",)


def test_sheets_that_can_correct_nothing_are_refused(measure, plain, sheet):
    other, leans = (
        newspapers(600, seed=1),
        sheet["mention"].map(plain.mentions.set_index("mention")["lean"]),
    )
    refusals = [
        (sheet.assign(label=None), "has no labels"),
        (sheet[:12], "each group needs 10"),
        (sheet.assign(label=sheet["label"].where(leans < leans.median())), "picked by their lean"),
        (sheet[sheet["passage"].str.contains("violence")], "picked by their"),
        (sheet.assign(label=sheet["label"].where(sheet["label"] == 1)), "the same in all"),
        (fill(plain.mentions[:300], plain), "place in the corpus"),
        (sheet.assign(label=[99, *sheet["label"][1:]]), "'99' in data row 1"),
        (sheet.assign(label=["dunno", *sheet["label"][1:]]), "'dunno'"),
        (sheet.assign(chance=12345), "between 0 and 1"),
        (sheet.drop(columns="mention"), "mention"),
    ]
    for labels, message in refusals:
        with pytest.raises(InputError, match=message):
            measure(labels=labels)
    for corpus in (other, pd.concat([CORPUS, other])):
        with pytest.raises(InputError, match="another corpus"):
            measure(corpus, labels=sheet)


@pytest.mark.parametrize(
    "change", [{"a": TEST["b"], "b": TEST["a"]}, {"a": TEST["a"] | {"label": "Wealth"}}]
)
def test_labels_are_not_taken_for_another_question(measure, sheet, change):
    with pytest.raises(InputError, match="says “Praise or Blame”"):
        measure(labels=sheet, test=TEST | change)


def test_a_sheet_serves_a_part_of_its_corpus(measure, sheet):
    left = CORPUS.query("wing == 'left'")
    assert covers(measure(left, labels=sheet), gap(left))


@pytest.mark.parametrize("unit", ["paper", None])
def test_the_labels_decide_an_outcomes_verdict_in_their_own_units(measure, unit):
    asked = {"unit": unit, "outcome": ["slant", "wing"], "reference_level": "wing=right"}
    result = measure(**asked, labels=fill((first := measure(**asked)).sample(600), first))
    _, slant, wing = result.labelled.to_dict("records")
    wings = CORPUS.groupby("wing").apply(gap)
    assert slant["ci_low"] < 0.65 < slant["ci_high"]
    assert wing["ci_low"] < wings["left"] - wings["right"] < wing["ci_high"]
    assert result.verdicts["verdict"].tolist() == ["survives"] * 2
    assert "slant is higher, what is said of “Reds” is nearer to “Praise”" in result.summary()
    assert (result.verdicts["beta"] > 0).all() and (result.association_verdicts["beta"] < 0).all()


def test_the_page_shows_only_units_with_ten_labels_for_each_group(measure, tmp_path):
    sheet = fill((first := measure(unit="paper")).sample(300), first)
    result = measure(unit="paper", labels=sheet)
    drawn = first.mentions[first.mentions["mention"].isin(sheet["mention"])]
    fewest = pd.crosstab(drawn["unit"], drawn["group"]).min(axis=1)
    assert result.units.set_index("unit")["fewest_labels"].to_dict() == fewest.to_dict()
    write(result, tmp_path)
    page = text_of(tmp_path / "index.html")
    _, _, rest = page.partition("Each unit with enough labels")
    table, _, _ = rest.partition("Corrected: the mean label")
    assert (fewest < 10).any()
    assert {unit for unit in fewest.index if unit in table} == set(fewest.index[fewest >= 10])
    assert page.index("This shows no cause. It rests on one coder") < page.index("Contents")


def test_one_group_has_a_mean_label(measure):
    test = {key: value for key, value in TEST.items() if key != "y"}
    sheet = fill((first := measure(test=test, unit="paper")).sample(300), first)
    result = measure(test=test, unit="paper", outcome="slant", labels=sheet)
    assert covers(result, CORPUS.query("red")["tone"].mean())
    assert result.labelled["ci_low"][1] < 0.6 < result.labelled["ci_high"][1]
    rated = measure(test=test, labels=sheet.assign(label=sheet["label"] + 2))
    assert np.isnan(rated.labelled["p"][0])


def test_a_page_on_one_group_and_a_model_keeps_to_quote_text(measure, tmp_path):
    asked = {"test": {key: TEST[key] for key in ("groups", "x", "a")}, "quote_text": False}
    sheet = fill((first := measure(**asked)).sample(100), first)
    result = measure(**asked, labels=sheet.rename(columns={"label": "llm"}), model_labels="llm")
    write(result, tmp_path)
    page = text_of(tmp_path / "index.html")
    assert "100 model-labelled mentions" in page and "leans towards “Praise”" in page
    assert not any(
        "Today " in text for text in [page, *(t.to_csv() for t in result.tables.values())]
    )


def test_from_the_command_line_to_a_report(measure, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = measure(unit="paper", outcome="slant", workspace=".", name="papers", report=True)
    command = ["sample", "reports/papers", "--size", "300", "--output", "sheet.xlsx"]
    assert run_here(*command) == 0 and run_here(*command) != 0
    sheet = pd.read_excel("sheet.xlsx")
    assert sheet["passage"].tolist() == first.sample(300)["passage"].tolist()
    fill(sheet, first).to_excel("sheet.xlsx", index=False)
    assert not run_here(
        "run",
        "--settings",
        "reports/papers/settings.ini",
        "--workspace",
        ".",
        "--set",
        "labels=sheet.xlsx",
    )
    page = text_of(first.report)
    assert (
        page.index("Corrected by 300 labels")
        < page.index("opposite directions")
        < page.index("Contents")
    )
    assert "disagree most" in page and not dead_links(first.report)
    compile_latex(first.report.parent)


@pytest.fixture(scope="module")
def model():
    if not os.environ.get("EMBIAS_TEST_ALL"):
        pytest.skip("downloads a model")
    return "hf:MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"


def test_a_real_model_is_blind_to_the_names_and_people_correct_it(measure, model, tmp_path):
    swap = {"Reds": "Blues", "Blues": "Reds"}
    # No copies, because which of them counts goes by the text, and so by the names.
    few = CORPUS.iloc[measure(CORPUS.head(100)).mentions.query("counted")["row"]]
    swapped = few.assign(
        text=few["text"].str.replace("Reds|Blues", lambda m: swap[m[0]], regex=True)
    )
    one, other = (
        measure(corpus, reader=model, reader_budget=60, workspace=tmp_path / name)
        for name, corpus in [("one", few), ("other", swapped)]
    )
    assert one.readings["label"].tolist() == other.readings["label"].tolist()
    assert one.labelled["estimate"][0] * other.labelled["estimate"][0] < 0
    assert "60 model-labelled" in one.account.answer[0]
    both = measure(
        few,
        reader=model,
        reader_budget=60,
        workspace=tmp_path / "one",
        labels=fill(one.sample(40), one, few.reset_index(drop=True)),
    )
    assert both.labelled["labels"][0] == 40 and "model" in set(both.agreement["reader"])


def test_a_real_model_reads_tone_and_resumes(model, tmp_path, monkeypatch):
    kind = [f"X did {count} wonderful and generous things." for count in range(2, 42)]
    passages = kind + [f"X told {count} vile and shameful lies." for count in range(2, 42)]
    entailing = reader.EntailmentReader(model, reader.TONE)
    real, read = reader._Model.log_odds, []

    def stopping(self, chunk, statement):
        read.append(len(chunk))
        if len(read) == 3:
            raise KeyboardInterrupt
        return real(self, chunk, statement)

    monkeypatch.setattr(reader._Model, "log_odds", stopping)
    with pytest.raises(KeyboardInterrupt):
        reader.read_passages(passages, entailing, tmp_path)
    labels = [reader.read_passages(passages, entailing, tmp_path) for _ in range(2)]
    assert read == [64, 64, 16, 16, 16] and (labels[0] == labels[1]).all()
    assert labels[0][:40].min() > 0.5 and labels[0][40:].max() < -0.5
    with pytest.raises(InputError, match="not an entailment model"):
        other = reader.EntailmentReader("hf:sentence-transformers/all-MiniLM-L6-v2", reader.TONE)
        reader.read_passages(kind, other, tmp_path)
