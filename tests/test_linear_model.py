"""The one regression behind every number, against statsmodels and the textbook's matrices."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from talk import BAD, FILLERS, GOOD, lists, measure, speakers, speeches

import embias
from embias.methods.linear_model import linear_model
from embias.methods.structure import Clusters, Structure


def textbook_cr2(table, response, weights, clusters, column):
    """Bell and McCaffrey's error and degrees of freedom, with every n × n matrix written out."""
    x = table * np.sqrt(weights)[:, None]
    y = response * np.sqrt(weights)
    inverse = np.linalg.pinv(x)
    rest = np.eye(len(y)) - x @ inverse
    parts = []
    for cluster in np.unique(clusters):
        rows = clusters == cluster
        sizes, directions = np.linalg.eigh(rest[rows][:, rows])
        kept = sizes > 1e-9
        adjustment = directions[:, kept] / np.sqrt(sizes[kept]) @ directions[:, kept].T
        parts.append(rest[:, rows] @ adjustment @ inverse[column, rows])
    parts = np.array(parts)
    gram = parts @ parts.T
    return inverse[column] @ y, np.linalg.norm(parts @ y), np.trace(gram) ** 2 / (gram**2).sum()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("units", ["none", "nested", "crossed", "holding"])
@pytest.mark.parametrize("count", [5, 40])
def test_cr2_is_the_matrix_formula(seed, units, count):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"cluster": random.choice(count, 240, p=random.dirichlet([3] * count))})
    rows["unit"] = {
        "none": 0,
        "nested": 2 * rows["cluster"] + random.integers(2, size=240),
        "crossed": random.integers(9, size=240),
        "holding": rows["cluster"] // 3,
    }[units]
    rows = rows.assign(
        first=random.choice([0.5, -0.5], 240),
        y=random.normal(size=count)[rows["cluster"]] + random.integers(2, size=240),
        control=random.integers(3, size=240) * 1.0,
        effect=random.integers(4, size=240),
        score=random.normal(size=240),
    )
    weights = random.uniform(0.2, 2, 240)
    structure = Structure(
        (Clusters.of(rows["cluster"], "cluster"),),
        weights,
        rows["first"].to_numpy(),
        (rows["unit"].to_numpy(),),
        (Clusters.of(rows["effect"], "effect"),),
    )
    model = linear_model(structure, rows["y"].to_numpy(), rows[["control"]])
    fit = model.fit(rows["score"].to_numpy())

    theirs = smf.ols("score ~ C(unit) + first * (y + control + C(effect))", rows)
    column = theirs.exog_names.index("first:y")
    expected = textbook_cr2(theirs.exog, theirs.endog, weights, rows["cluster"].to_numpy(), column)
    assert [fit.beta, fit.se, fit.df] == pytest.approx(expected, rel=1e-8)


TEXTS = speeches(speakers(), 12)
TEXTS = pd.concat([TEXTS, speeches(speakers()[:1], 60, seed=1)], ignore_index=True)
TEXTS["genre"] = np.random.default_rng(0).choice(["news", "letters"], len(TEXTS))


SHORT = lists(x=["reds"], y=["blues"], a=["good"], b=["bad"])


def counted(result):
    return result.mentions.query("counted")


def test_statsmodels_gets_every_estimate_from_the_table_of_mentions(tmp_path):
    asked = {"unit": "speaker", "outcome": ["strength", "party"], "controls": "mine: genre"}
    result = measure(tmp_path, TEXTS, **asked)
    rows = counted(result)
    assert rows["weight"].min() < 0.5 and rows["weight"].max() == 1

    def coefficient(formula, name):
        return (
            smf.wls(f"score ~ C(unit) + {formula}", rows, weights=rows["weight"]).fit().params[name]
        )

    ours = result.regressions.set_index(["outcome", "controls"])["beta"]
    assert result.overall.at[0, "association"] == pytest.approx(coefficient("first", "first"))
    assert ours["strength", "none"] == pytest.approx(
        coefficient("first + first:strength", "first:strength")
    )
    assert ours["party", "mine"] == pytest.approx(
        coefficient("first * genre + first:I(1 * (party == 'R'))", "first:I(1 * (party == 'R'))")
    )
    means = rows.groupby(["unit", "first"])["score"].mean().unstack()
    assert np.allclose(result.units["association"], means[1] - means[0])


def test_a_lone_groups_association_is_the_weighted_mean_of_its_scores(tmp_path):
    others = TEXTS.assign(text=TEXTS["text"].str.replace("reds", "greens").str[4:])
    corpus = pd.concat([TEXTS, others])
    result = measure(tmp_path, corpus, unit="speaker", test=lists(x=["reds"], a=GOOD, b=BAD))
    rows = counted(result)
    assert result.overall.at[0, "against"] == "the rest of the text"
    assert result.overall.at[0, "association"] == pytest.approx(
        np.average(rows["score"], weights=rows["weight"])
    )


def test_an_unbiased_unit_gets_no_bias_from_the_others(tmp_path):
    units = pd.DataFrame({"model": list("abcd"), "strength": [2.2, 2.2, 2.2, 0]})
    own = measure(tmp_path, speeches(units, 200)[["model", "text"]], unit="model").units.iloc[3]
    assert own["association_low"] < 0 < own["association_high"] < 0.3


def test_one_long_document_does_not_hide_a_thousand_short_ones(tmp_path):
    strength = pd.DataFrame({"strength": [0.5]})
    corpus = pd.concat(
        [speeches(strength, 600, sentences=1), speeches(strength, 1, 1, sentences=2000)]
    )
    assert measure(tmp_path, corpus).overall.at[0, "p"] < 0.001


@pytest.mark.parametrize("ending", ["", " They were so last year too."])
def test_the_same_short_answer_counts_for_each_person_who_gives_it(tmp_path, ending):
    random = np.random.default_rng(0)
    treated = random.random(300) < 0.5
    kind = random.random(300) < np.where(treated, 0.7, 0.3)
    words = np.where(kind, random.choice(GOOD, 300), random.choice(BAD, 300))
    answers = pd.DataFrame({"treated": treated, "text": [f"Reds are {w}.{ending}" for w in words]})
    result = measure(tmp_path, answers, test=lists(x=["reds"], a=GOOD, b=BAD), outcome="treated")
    assert result.overall.loc[0, ["distinct", "against"]].tolist() == [300, "a neutral context"]
    assert result.verdicts.at[0, "verdict"] == "survives" and result.verdicts.at[0, "beta"] > 0.5


def test_answers_that_complete_one_stem_are_no_copies(tmp_path):
    random = np.random.default_rng(0)
    endings = random.choice([*FILLERS, *GOOD * 6, *BAD], (200, 6))
    texts = [f"in my own honest view of them reds {' '.join(each)}" for each in endings]
    result = measure(tmp_path, pd.DataFrame({"text": texts}), test=lists(x=["reds"], a=GOOD, b=BAD))
    assert result.overall.at[0, "distinct"] == 200 and result.overall.at[0, "ci_low"] > 0


def test_a_sign_that_turns_with_the_units_is_shown_both_ways(tmp_path):
    counts = {"business": [240, 60, 90, 10], "style": [10, 90, 60, 240]}
    kinds = ["reds good", "reds bad", "blues good", "blues bad"]
    rows = [(name, kind) for name, own in counts.items() for kind in np.repeat(kinds, own)]
    result = measure(
        tmp_path,
        pd.DataFrame(rows, columns=["section", "text"]).sample(frac=1, random_state=0),
        unit="section",
        test=SHORT,
    )
    assert result.overall.at[0, "association"] < 0 < result.overall.at[0, "without_units_low"]
    assert "the other in the pooled text" in result.notes[0]


def test_sides_that_differ_only_in_who_is_named_do_not_survive(tmp_path):
    strong = pd.DataFrame({"strength": [1.5]})
    arms = [speeches(strong, 800, seed, odds=3 * seed).assign(arm="ab"[seed]) for seed in (0, 1)]
    verdict = measure(tmp_path, pd.concat(arms), outcome="arm").verdicts.iloc[0]
    assert verdict["p"] < 0.05 and verdict["code"] == "spread"


def test_one_name_cannot_make_a_finding(tmp_path):
    names = [f"{each.title()}ley" for each in FILLERS[:20]]
    texts = speeches(pd.DataFrame({"strength": [0.0]}), 1500, sentences=1)["text"]
    random = np.random.default_rng(0)
    is_hero = texts.str.contains("good|kind|wise") & (random.random(1500) < 0.6)
    chosen = np.where(is_hero, names[0], random.choice(names, 1500))
    corpus = pd.DataFrame(
        {
            "text": [
                t.replace("reds", n).replace("blues", n) for t, n in zip(texts, chosen, strict=True)
            ]
        }
    )
    as_names = measure(tmp_path, corpus, test=lists(x=names[:10], y=names[10:], a=GOOD, b=BAD))
    as_words = measure(tmp_path, corpus, test=lists(x=names[:4], y=names[10:14], a=GOOD, b=BAD))
    assert as_words.overall.at[0, "p"] < 0.001 and as_names.overall.at[0, "p"] > 0.05


def test_random_attributes_are_seldom_found_in_real_text(tmp_path):
    random = np.random.default_rng(0)
    settings = {"unit": "president", "workspace": tmp_path, "report": False, "quote_text": False}
    real = embias.measure("example:sotu", test="gender-career", **settings)
    assert len(real.random_lists) == 1000
    below = (real.random_lists["association"] < real.overall.at[0, "association"]).mean()
    assert real.overall.at[0, "percentile"] == pytest.approx(100 * below)

    words = real.found.corpus.words.sort_values(["count", "word"], ascending=False)["word"]
    words = words[words.str.isalpha() & ~words.isin(real.words["word"])][200:4000]
    found = 0
    for _ in range(12):
        drawn = random.choice(words, 24, replace=False).tolist()
        test = lists(x=["he", "him", "his"], y=["she", "her"], a=drawn[:12], b=drawn[12:])
        found += embias.measure("example:sotu", test=test, **settings).overall.at[0, "p"] < 0.05
    assert (
        found <= 2
    )  # three or more would come twice in a hundred at 5%; the text alone gives half


def test_no_mention_left_is_a_message(tmp_path):
    corpus = pd.DataFrame({"unit": ["", "", "a"], "text": ["reds good", "blues bad", "good bad"]})
    with pytest.raises(embias.InputError, match="No mention of the groups is left"):
        measure(tmp_path, corpus, test=SHORT)
