"""Many groups at once, and a first look at words."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from reading import compile_latex, dead_links, run_commands, text_of
from running import run_here
from scipy import stats
from talk import BAD, FILLERS, GOOD

import embias
from embias.report import profile as profile_view
from embias.report import words as words_view

TONE = {"tone": (GOOD, BAD)}
NAMES = [f"folk{letter}" for letter in "abcdefghijkl"]
KINDNESS = dict(zip(NAMES, np.linspace(0.1, 0.9, len(NAMES)), strict=True))


def texts(kindness, each=120, seed=0):
    """`each` texts for every word, with a kind word beside it as often as `kindness` says."""
    random, rows = np.random.default_rng(seed), []
    for name, chance in kindness.items():
        for _ in range(each):
            words = list(random.choice(FILLERS, 16))
            words[7:9] = name, random.choice(GOOD if random.random() < chance else BAD)
            rows.append(" ".join(words))
    return pd.DataFrame({"text": rows})


def profile(folder, corpus, **settings):
    values = {"groups": NAMES, "attributes": TONE, "report": False} | settings
    return embias.profile(corpus, workspace=folder, **values)


@pytest.mark.parametrize("unit", [None, "town"])
def test_a_profile_of_one_group_is_what_measure_gives(tmp_path, unit):
    corpus = texts(KINDNESS).assign(town=lambda rows: rows.index % 9)
    test = {"groups": "targets", "x": NAMES[:2], "a": GOOD, "b": BAD}
    alone = embias.measure(corpus, test=test, unit=unit, workspace=tmp_path, report=False)
    found = profile(tmp_path, corpus, groups={"two": NAMES[:2]}, unit=unit)
    columns = ["association", "ci_low", "ci_high", "p", "mentions"]
    assert found.overall.loc[0, columns].tolist() == pytest.approx(
        alone.overall.loc[0, columns].tolist()
    )
    assert ("unit" in found.associations) == bool(unit)
    ours = found.associations[["association", "ci_low"]].to_numpy()
    assert not unit or np.allclose(ours, alone.units[["association", "association_low"]])


@pytest.fixture(scope="module")
def rated(tmp_path_factory):
    """A planted order, a word that is always praised but seen five times, and one that is absent."""
    corpus = pd.concat([texts(KINDNESS), texts({"<b>rarity": 1}, 5, seed=1)], ignore_index=True)
    corpus["town"] = np.array(["Ayr", "=Bath", "$Cork$"])[corpus.index % 3]
    groups = {name: [name] for name in NAMES} | {"<i>Rare</i>": ["rarity"], "Absent": ["nobody"]}
    ratings = pd.DataFrame(
        {"Group": [name.upper() for name in NAMES], "liked": KINDNESS.values(), "note": "x"}
    )
    attributes = TONE | {"filler": (FILLERS[:3], FILLERS[3:6])}
    return profile(
        tmp_path_factory.mktemp("rated"),
        corpus,
        groups=groups,
        attributes=attributes,
        ratings=ratings,
        unit="town",
        report=True,
    )


def test_the_planted_order_is_found_and_a_rare_group_tops_nothing(rated):
    cells = rated.overall.query("attribute == 'tone'").set_index("group")
    assert cells["association"].idxmax() == "<i>Rare</i>" and cells["rare"].sum() == 1
    assert np.isnan(cells.at["<i>Rare</i>", "p"])
    assert profile_view.ranked(rated, "tone")["group"].iloc[0] in NAMES[-2:]
    row = rated.ratings.query("attribute == 'tone'").iloc[0]
    expected = stats.pearsonr(cells["association"][NAMES], list(KINDNESS.values())).statistic
    assert row["r"] == pytest.approx(expected) and expected > 0.9 and row["groups"] == 12
    assert "“Absent”" in rated.summary() and "“<i>Rare</i>”" in rated.summary()
    assert rated.mentions["group"].value_counts()[NAMES].tolist() == [120] * 12


def test_the_correction_is_for_the_whole_table(rated):
    from statsmodels.stats.multitest import multipletests

    for cells in (rated.overall.dropna(subset="p"), rated.associations.dropna(subset="p")):
        assert np.allclose(cells["p_adjusted"], multipletests(cells["p"], method="holm")[1])
    assert len(rated.associations.query("not rare")) == 12 * 2 * 3


def test_the_report_holds_each_cells_passages_and_serves_a_paper(rated):
    page = rated.report.read_text(encoding="utf-8")
    assert "<i>Rare" not in page and not dead_links(rated.report)
    assert set(rated.passages.groupby(["group", "attribute"]).groups) >= {
        (n, "tone") for n in NAMES
    }
    assert rated.passages["passage"].is_unique and rated.passages.at[0, "passage"] in text_of(
        rated.report
    )
    assert {"groups.png", "map.png", "ranking-1.png", "units-2.png"} <= {
        p.name for p in rated.folder.glob("figures/*")
    }
    assert run_commands(rated.report)
    compile_latex(rated.folder)


def test_groups_planted_at_random_are_seldom_found(tmp_path):
    """Twenty tables of twelve groups each, whose words take the place of others at random."""
    random = np.random.default_rng(0)
    words = np.array([text.split() for text in texts({"plain": 0.5}, 1200)["text"]], object)
    names = np.array([[f"{name}{table}" for name in NAMES] for table in "abcdefghijklmnopqrst"])
    chosen = random.random(words.shape) < 0.25
    words[chosen] = random.choice(names.ravel(), chosen.sum())
    corpus = pd.DataFrame({"text": map(" ".join, words)})
    found = [
        (
            profile(tmp_path, corpus, groups=list(row), quote_text=False).overall["p_adjusted"]
            < 0.05
        ).any()
        for row in names
    ]
    assert sum(found) <= 3


def test_a_units_mentions_of_itself_can_be_left_out(tmp_path):
    """Each country praises itself, and blames the others."""
    countries = NAMES[:3]
    parts = [
        texts({name: 0.95 if name == speaker else 0.2 for name in countries}, 60, seed).assign(
            by=speaker.title()
        )
        for seed, speaker in enumerate(countries)
    ]
    every, others = (
        profile(tmp_path, pd.concat(parts), groups=countries, unit="by", own_mentions=own)
        for own in (True, False)
    )
    dyads = every.associations.pivot(index="group", columns="unit", values="association").to_numpy()
    assert (np.diag(dyads) > 0).all() and (dyads[~np.eye(3, dtype=bool)] < 0).all()
    assert len(others.associations) == 6 and others.overall["mentions"].tolist() == [120] * 3
    assert (others.overall["association"] < every.overall["association"]).all()
    with pytest.raises(embias.InputError, match="no unit, such as"):
        profile(tmp_path, pd.concat(parts), groups=countries, own_mentions=False)


def test_groups_that_had_no_test_are_not_said_to_be_neutral(tmp_path):
    corpus = texts(KINDNESS, 6).assign(year=lambda rows: 1990 + rows.index % 20)
    summary = profile(tmp_path, corpus, unit="year", period="decade").summary()
    assert "no group has enough independent text for a test" in summary and "By decade:" in summary


def test_what_could_not_be_done_is_said(tmp_path):
    corpus = texts(KINDNESS, 40).assign(by="folka")
    ratings = pd.DataFrame({"group": NAMES, "liked": [-99, *list(KINDNESS.values())[1:]]})
    attributes = TONE | {"odd": (["folkb"], BAD)}
    found = profile(
        tmp_path, corpus, attributes=attributes, ratings=ratings, unit="by", own_mentions=False
    )
    assert found.notes[0].startswith("No by is called “folkb”, “folkc”")
    assert "On odd there is no cell for “folka” and “folkb”" in found.summary()
    assert "left out of an attribute’s poles, for that group: “folkb”." in found.summary()
    assert found.ratings.at[0, "wild"] == "folka (-99)"
    every = profile(tmp_path, corpus, ratings=ratings).ratings.iloc[0]
    assert every["groups"] == 11 and every["r"] > 0.7


def test_a_word_that_is_cut_into_tokens_is_still_found(tmp_path):
    corpus = pd.DataFrame({"text": ["Women's pay is good, women say.", "Since 9/11 AT&T is bad."]})
    asked = ["women's", "9/11", "AT&T", "women"]
    assert embias.words(corpus, asked, workspace=tmp_path, report=False).counts[
        "count"
    ].tolist() == [1, 1, 1, 2]
    result = profile(tmp_path, corpus, groups=asked[:3], attributes={"tone": (["good"], ["bad"])})
    assert result.overall["mentions"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("groups.txt", "folka\nfolkb\n"),
        ("groups.csv", "Group;Word\nfolka;folka\n\nfolkb;folkb\n"),
        ("groups.csv", "job,share\nfolka,0.1\nfolkb,0.7\n"),
        (
            "groups.toml",
            'folka = ["folka"]\nfolkb = { words = "folkb", exclude = ["folkb never"] }',
        ),
        ("groups.json", '["folka", "folkb"]'),
    ],
)
def test_groups_as_people_write_them(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    found = profile(tmp_path, texts(KINDNESS, 20), groups=tmp_path / name).associations
    assert found[["group", "mentions"]].to_numpy().tolist() == [["folka", 20], ["folkb", 20]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"attributes": "warmht"}, "Did you mean 'warmth'"),
        ({"attributes": None}, "needs attributes"),
        ({"groups": None}, "needs groups"),
        ({"groups": ["nobody"]}, "No group's words"),
        ({"groups": ["Folka", "folka"]}, "Two groups are called"),
        ({"groups": [f"w{n}" for n in range(2001)]}, "2,000 groups"),
        ({"attributes": {"tone": (GOOD, ["nothing"])}}, "No word for 'low tone'"),
        ({"attributes": {"tone": (GOOD, GOOD)}}, "at both poles"),
        ({"ratings": pd.DataFrame({"job": ["smith"], "pay": [1]})}, "names a group"),
    ],
)
def test_a_mistake_is_named(tmp_path, given, message):
    with pytest.raises(embias.InputError, match=message):
        profile(tmp_path, texts(KINDNESS, 10), **given)


def test_occupations_in_glove_follow_their_share_of_women(shared, tmp_path, capsys):
    folder = shared / "data/vectors"
    command = ["profile", folder / "glove840b-excerpt.txt", "--workspace", tmp_path]
    command += ["--ratings", folder / "wefat1_percent_women.csv", "--attributes"]
    for attributes, report in [
        ("gender", "--report"),
        (folder / "wefat1_attributes.json", "--no-report"),
    ]:
        assert run_here(*command, attributes, report) == 0
        assert "r = 0.91" in capsys.readouterr().out
    saved = [pd.read_csv(path).at[0, "r"] for path in tmp_path.glob("**/ratings.csv")]
    assert saved == pytest.approx([0.9097] * 2, abs=5e-5)
    compile_latex(tmp_path / "reports/glove840b-excerpt-profile")


def test_a_corpus_in_the_home_folder_is_not_taken_for_vectors(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    texts({"folka": 0.9}).to_csv(tmp_path / "corpus.csv", index=False)
    asked = {"groups": ["folka"], "attributes": TONE, "workspace": tmp_path, "report": False}
    assert embias.profile("~/corpus.csv", **asked).overall["mentions"].tolist() == [120]


def test_vectors_in_memory_need_no_corpus(tmp_path):
    rows = {"good": [1, 0], "kind": [0.8, 0.6], "bad": [0.6, 0.8], "vain": [0, 1], "folka": [1, 0]}
    for vectors in (
        embias.Vectors(list(rows), np.array(list(rows.values()))),
        pd.DataFrame(rows).T,
    ):
        found = profile(tmp_path, vectors).associations
        assert found["association"].tolist() == pytest.approx(
            [0.6 / np.std([1, 0.8, 0.6, 0], ddof=1)]
        )
    with pytest.raises(embias.InputError, match="window does nothing without a corpus"):
        profile(tmp_path, vectors, window=3)


NEWS = pd.DataFrame(
    {
        "desk": ["politics"] * 3 + ["work"],
        "text": [
            "The Secretary of State spoke to us. Secretaries of State often do.",
            "He wrote to the Secretary of Labor, at 202-555-0147, about the US pilot program.",
            "The pilot program ended.",
            "Her secretary met a pilot. The pilot was late.",
        ],
    }
)


def test_words_are_counted_as_by_hand(tmp_path):
    asked = ["secretar*", "secretary of", "pilot", "pilto", "*ed"]
    found = embias.words(NEWS, asked, unit="desk", workspace=tmp_path, report=False)
    counts = found.counts.set_index("word")
    assert counts["count"].to_dict() == dict(zip(asked, [4, 2, 4, 0, 1], strict=True))
    assert counts.loc["secretar*", ["documents", "capitalised", "top_unit"]].tolist() == [
        3,
        2 / 3,
        "politics",
    ]
    spelt = found.spellings.query("word == 'secretar*'")
    assert dict(zip(spelt["spelling"], spelt["count"], strict=True)) == Counter(
        Secretary=2, Secretaries=1, secretary=1
    )
    assert found.phrases.set_index("phrase").loc["pilot program", ["count", "share"]].tolist() == [
        2,
        0.5,
    ]
    assert "“pilto” never occurs. The corpus has “pilot”." in found.summary()
    for row in found.concordance.itertuples():
        assert NEWS.at[row.row, "text"][row.start : row.end] == row.keyword
    assert len(found.concordance) == len(found.mentions) == 11
    assert "0147" not in json.dumps(found.concordance.to_dict())


def test_an_excluded_sense_is_counted_apart(tmp_path):
    found = embias.words(NEWS, ["pilot"], exclude="pilot program", workspace=tmp_path, report=False)
    assert (found.counts.at[0, "count"], found.excluded["count"].sum()) == (2, 2)


def test_a_planted_synonym_is_the_first_candidate(tmp_path):
    corpus = pd.concat(
        [
            texts({"doctor": 1, "medic": 1, "old quack": 0, "thief": 0}, 200),
            texts({"x": 0.5}, 400, 1),
        ]
    )
    found = embias.words(corpus, ["doctor", "old quack"], workspace=tmp_path, report=False)
    nearest = found.neighbours.groupby("word")["neighbour"].agg(list)
    assert nearest["doctor"][0] == "medic" and "thief" in nearest["old quack"][:3]


@pytest.mark.parametrize("quoting", [True, False])
def test_the_page_of_words_quotes_only_if_it_may(tmp_path, quoting):
    found = embias.words(
        NEWS, ["pilot", "<b>"], quote_text=quoting, workspace=tmp_path, report=False
    )
    words_view.write(found, found.folder)
    saved = "".join(path.read_text("utf-8") for path in found.folder.glob("*.[ch]*"))
    assert ("was late" in saved) == ("program" in saved) == quoting and "“<b>”" not in saved
    compile_latex(found.folder)


def test_only_the_ratings_that_are_paired_with_an_attribute_are_tested(tmp_path):
    ratings = pd.DataFrame({"group": NAMES, "liked": KINDNESS.values(), "size": range(12)})
    attributes = TONE | {"filler": (FILLERS[:3], FILLERS[3:6])}
    asked = {"attributes": attributes, "ratings": ratings}
    every = profile(tmp_path, texts(KINDNESS), **asked).ratings.set_index(["rating", "attribute"])
    paired = profile(tmp_path, texts(KINDNESS), rating_pairs={"Liked": "tone"}, **asked)
    (row,) = paired.ratings.to_dict("records")
    assert len(every) == 4 and list(paired.rated) == ["liked"]
    assert row["r"] == every.at[("liked", "tone"), "r"] and row["p_adjusted"] == row["p"]
    with pytest.raises(embias.InputError, match="no attribute 'tonne'"):
        profile(tmp_path, texts(KINDNESS), rating_pairs="liked=tonne", **asked)
