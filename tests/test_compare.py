"""`compare`, against conText's figures, statsmodels, and planted differences."""

import json
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from reading import compile_latex, dead_links, run_commands, text_of
from running import run_here
from statsmodels.api import WLS

import embias
from embias import InputError
from embias.methods.lengths import length_of
from embias.methods.vector_regression import VectorRegression
from embias.report.comparison import write

FILLER = [f"filler{n}" for n in range(30)]
KIND, HARSH = ["family", "dream", "welcome"], ["crime", "border", "illegal"]
WORDS = [*FILLER, *KIND, *HARSH, "visa", "lake"]


def speeches(speakers=24, each=8, seed=0):
    """Republicans put harsh words around "visa", from 2003. All speak of a lake alike."""
    random, rows = np.random.default_rng(seed), []
    for speaker, number in np.ndindex(speakers, each):
        party, year = "DR"[speaker % 2], 2001 + number % 4
        own = HARSH if party == "R" and year > 2002 else KIND
        first, second, third, fourth = (
            " ".join(random.choice(words, 6)) for words in (FILLER + own * 5, FILLER) * 2
        )
        text = f"{first} visa {third} {second} lake {fourth}"
        rows.append((f"s{speaker}", party, "FM"[speaker // 2 % 2], 40 + speaker, year, text))
    return pd.DataFrame(rows, columns=["speaker", "party", "gender", "age", "year", "text"])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """A workspace, with vectors in which each word has a dimension of its own."""
    folder = tmp_path_factory.mktemp("compare")
    embias.save_vectors(embias.Vectors(WORDS, np.eye(len(WORDS))), folder / "vectors.txt")
    np.save(folder / "transform.npy", np.eye(len(WORDS)))
    return folder


@pytest.fixture(scope="module")
def ask(root):
    def compare(corpus=None, **settings):
        given = {"word": "visa", "by": "party", "report": False}
        given |= {"reference": root / "vectors.txt", "transform": root / "transform.npy"}
        corpus = speeches() if corpus is None else corpus
        return embias.compare(corpus, workspace=root, **given | settings)

    return compare


@pytest.fixture(scope="module")
def sample(shared, root):
    folder = shared / "data" / "context"
    given = {"text": "tokens", "tokenised": True, "workspace": root, "report": False}
    given |= {"reference": folder / "vectors.txt", "transform": folder / "transform.npy"}
    return lambda **settings: embias.compare(folder / "speeches.parquet", **given, **settings)


def page_of(result, folder):
    result.write_tables(folder)
    write(result, folder)
    return text_of(folder / "index.html")


def norms(result):
    return result.effects[["squared_norm", "debiased"]].to_numpy().ravel()


def test_independent_mentions_give_contexts_figures_and_a_warning(sample):
    result = sample(word="immigration", by="party, gender", independent="mention")
    assert result.effects["term"].tolist() == ["party[R]", "gender[M]"]
    assert result.effects["mentions"].tolist() == [924, 924]
    assert norms(result) == pytest.approx([10.139940, 8.668252, 6.908761, 5.154713], abs=1e-4)
    assert "p-values are too small" in repr(result)


def test_documents_give_contexts_clustered_row_but_for_copies(sample):
    with patch("embias.estimators.usage.uses.are_prompts", return_value=True):
        kept = sample(word="immigration", by="party, gender", independent="document")
    assert norms(kept) == pytest.approx([13.148759, 9.826003, 5.041783, 1.591308], abs=1e-4)
    assert kept.effects.loc[1, ["mentions", "clusters"]].tolist() == [924, 286]
    assert kept.effects.at[1, "p"] == pytest.approx(0.03, abs=0.02)


def test_a_file_that_is_sorted_by_its_covariates_needs_no_setting(sample):
    effects = sample(word="immigration", by="party, gender").effects
    assert effects["clusters"].min() > 100 and effects.at[0, "p"] < 0.001


def test_years_are_resampled_with_whoever_spoke_in_them(ask):
    corpus = speeches(12, 8)[["speaker", "text"]].assign(year=1901 + np.arange(96))
    assert ask(corpus, by="year").effects.loc[0, ["resampled", "clusters"]].tolist() == [
        "speaker",
        12,
    ]


def test_cosines_and_ratios_are_those_of_contexts_vignette(sample):
    result = sample(word="immigr*", by="party", independent="mention", cosine_with="reform")
    reform = result.neighbours.query("named").set_index("group")["cosine"]
    assert reform[["D", "R"]].tolist() == pytest.approx([0.5949757, 0.4270958], abs=1e-5)
    ratios = result.contrasts.set_index("word")["ratio"][["illegal", "undocumented"]]
    assert ratios.tolist() == pytest.approx([1.1834716, 0.9008638], abs=1e-5)


@pytest.mark.parametrize(
    "sizes", [[6] * 60, [200, 90, 30, 9, 5, 3, 2, 2, 1, 1, 1, 1]], ids=["even", "few and unequal"]
)
def test_the_test_and_the_interval_hold_when_speakers_have_habits(sizes):
    random, speaker = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    found = []
    for truth in [0, 4] * 200:
        party = (random.permutation(len(sizes)) % 2)[speaker]
        noise = random.normal(size=(len(sizes), 20))[speaker]
        noise += random.normal(0, 2, noise.shape)
        vectors = noise * np.arange(1, 21) ** -0.5 + np.outer(party, np.eye(20)[2]) * truth**0.5
        length = length_of(VectorRegression(np.c_[party**0, party], vectors, speaker), 1)
        assert (length.p < 0.05) == (length.ci_low > 0) and length.ci_low <= length.debiased
        found.append((length.p < 0.05, length.ci_low <= truth <= length.ci_high))
    (false, _), (power, covered) = np.reshape(found, (-1, 2, 2)).mean(axis=0)
    assert false <= 0.075 and 0.91 <= covered <= 0.99 and power > 2 * 0.075


def test_effects_are_those_of_statsmodels_with_an_interaction_that_varies_within_speakers(ask):
    corpus = speeches().iloc[5:]  # so that speakers weigh differently
    effects = ask(corpus, by="party:year", reference_level="party=R").effects
    assert effects["term"].tolist() == ["party[D]", "year", "party[D]:year"]
    windows = [text.split()[:6] + text.split()[7:13] for text in corpus["text"]]
    kept = ~pd.DataFrame(windows).iloc[:, :6].duplicated().to_numpy()
    assert kept.all() and effects.at[0, "mentions"] == len(corpus)
    sizes = corpus.groupby("speaker")["text"].transform("size")
    party, year = corpus["party"] == "D", corpus["year"] - np.average(corpus["year"], 0, 1 / sizes)
    weights = 1 / (sizes + 5)
    design = np.c_[np.ones(len(corpus)), party, year, party * year]
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(corpus["speaker"])[0]}}
    shares = ([window.count(word) / 12 for window in windows] for word in WORDS[:-2])
    fits = [WLS(share, design, weights.to_numpy()).fit(**clustered) for share in shares]
    raw, noise = (sum(getattr(fit, name)[1:] ** 2 for fit in fits) for name in ("params", "bse"))
    assert effects["squared_norm"].tolist() == pytest.approx(raw, rel=1e-4)
    assert effects["debiased"].tolist() == pytest.approx(raw - noise, rel=1e-4)


def test_a_planted_difference_is_sized_named_and_quoted(ask):
    result = ask(by="party, gender", cosine_with="crime, zebra")
    party, gender = result.effects.itertuples()
    # In half of the Republicans' speeches, three words gain 1/9 of the window and three lose it.
    assert party.ci_low < 6 * (1 / 18) ** 2 < party.ci_high and party.p < 0.001 < gender.p
    words = result.contrasts.query("covariate == 'party'")["word"].tolist()
    assert set(words[:3]) == set(HARSH) and set(words[-3:]) == set(KIND)
    assert set(result.neighbours.query("group == 'D'")["word"][:3]) == set(KIND)
    assert result.neighbours.query("named")["group"].tolist() == ["D", "R", "F", "M"]
    assert result.effects["finding"].tolist() == ["differs", "unclear"]
    assert result.effects["resampled"].tolist() == ["speaker"] * 2  # which nobody named
    assert "The use differs between R and D in party" in repr(result)
    assert "No clear difference was found between R and D" in repr(ask(word="lake"))


def test_the_answers_words_are_counted_and_quoted_from_the_group_that_used_them(ask):
    corpus = speeches().assign(text=lambda table: table["text"].str.capitalize() + ".")
    result, windows = ask(corpus), corpus["text"].str.lower().str.split().str[:13]
    markers = result.markers.groupby("group").head(3)
    assert markers.groupby("group")["word"].agg(set).to_dict() == {"D": set(KIND), "R": set(HARSH)}
    for row in markers.itertuples():
        near = windows.map({row.word}.issubset).groupby(corpus["party"]).sum()
        assert f"“{row.word}” ({near[row.group]} against {near[row.against]})" in repr(result)
        quoted = result.passages.query("word == @row.word")
        assert len(quoted) and (corpus["party"][quoted["row"]] == row.group).all()
        for passage, start, end in quoted[["passage", "mark_start", "mark_end"]].to_numpy():
            assert passage[start:end].lower() == row.word and passage in corpus["text"].values
    assert result.passages["passage"].is_unique and result.passages["cosine"].between(0, 1).all()
    mentions = result.mentions
    assert mentions["group"].tolist() == corpus["party"].tolist()
    assert {corpus["text"][m.row][m.start : m.end] for m in mentions.itertuples()} == {"visa"}


def styled(contested=0):
    """Each party has its pet words everywhere, and so has each speaker."""
    random, rows = np.random.default_rng(0), []
    for speaker, _ in np.ndindex(24, 20):
        pet = FILLER[:5] if speaker % 2 else FILLER[5:10]
        taste = np.random.default_rng(speaker).choice(FILLER, 15).tolist()
        words = random.choice([*FILLER, *pet, *taste, "visa", "lake", *KIND, *HARSH], 60).tolist()
        for place in np.flatnonzero(np.isin(words[:-1], ["visa"]))[:contested]:
            words[place + 1] = random.choice(HARSH if speaker % 2 else KIND)
        rows.append((f"s{speaker}", "DR"[speaker % 2], " ".join(words)))
    return pd.DataFrame(rows, columns=["speaker", "party", "text"])


def test_a_difference_of_style_is_told_from_one_that_belongs_to_the_word(ask):
    plain, by_document = ask(styled()), ask(styled(), independent="document")
    assert plain.style > 0.7 and plain.effects.at[0, "finding"] == "unclear"
    # Without speakers the style stays in, and only the other words can show what it is.
    assert by_document.effects.at[0, "finding"] == "ordinary" and "differs" not in repr(by_document)
    for independent in (None, "document"):
        effect = ask(styled(contested=9), independent=independent).effects.iloc[0]
        assert effect["finding"] == "differs" and effect["percentile"] == 100


def test_speakers_names_do_not_tell_their_parties_apart(ask, tmp_path):
    corpus, names = speeches(), [f"s{speaker}" for speaker in range(24)]
    corpus["text"] = [
        text.replace("lake", f"{name} {party.lower()} lake")
        for name, party, text in corpus[["speaker", "party", "text"]].to_numpy()
    ]
    words = [*WORDS, *names, "d", "r"]
    np.save(tmp_path / "same.npy", same := np.eye(len(words)))
    given = {
        "word": "lake",
        "reference": embias.Vectors(words, same),
        "transform": tmp_path / "same.npy",
    }
    assert ask(corpus, independent="document", **given).effects.at[0, "p"] < 0.001
    assert ask(corpus, word="lake", reference=None, transform=None).effects.at[0, "p"] > 0.01
    result = ask(corpus, **given)
    assert result.owned == 26 and result.effects.at[0, "finding"] == "unclear"


def test_parties_dealt_to_speakers_who_differ_are_seldom_found_to(ask):
    corpus, random = speeches(), np.random.default_rng(0)
    with patch("embias.estimators.usage.targets.ORDINARY_WORDS", 0):
        deals = (
            dict(zip(corpus["speaker"].unique(), random.permutation(list("AB" * 12)), strict=True))
            for _ in range(20)
        )
        results = [ask(corpus.assign(party=corpus["speaker"].map(deal))) for deal in deals]
    assert sum(result.effects.at[0, "p"] < 0.05 for result in results) <= 3


def test_completions_of_one_prompt_are_not_erased_as_copies(ask):
    random, prompt = np.random.default_rng(0), " ".join(FILLER[:6])
    models = random.choice(["old", "new"], 200)
    endings = (
        random.choice(FILLER + (HARSH if model == "old" else KIND) * 5, 6) for model in models
    )
    corpus = pd.DataFrame(
        {"model": models, "text": [f"{prompt} visa {' '.join(e)}" for e in endings]}
    )
    effect = ask(corpus, by="model").effects.iloc[0]
    assert effect["mentions"] == 200 and effect["p"] < 0.001


def test_covariates_may_come_from_the_outcomes_table_and_units_are_then_resampled(ask):
    corpus = speeches()
    table = corpus[["speaker", "party", "age"]].drop_duplicates()
    settings = {"by": "party, age", "unit": "speaker", "independent": None}
    joined = ask(corpus[["speaker", "text"]], outcomes=table, **settings)
    assert joined.effects["clusters"].tolist() == [24, 24]
    assert norms(joined) == pytest.approx(norms(ask(by="party, age")))
    assert set(joined.neighbours["group"]) == {"D", "R", "age ≤ 51", "age > 51"}


def test_units_that_are_themselves_compared_have_their_documents_resampled(ask):
    result = ask(speeches(speakers=9), by="speaker", unit="speaker", independent=None)
    assert result.effects["clusters"].tolist() == [72] * 8 and result.effects["p"].notna().all()


def test_a_gap_is_followed_over_time(ask):
    corpus, settings = speeches(), {"unit": "speaker, year", "independent": None}
    table = corpus[["speaker", "party"]].drop_duplicates()  # one row a speaker, for every year
    result = ask(corpus.drop(columns="party"), outcomes=table, by="party:year", **settings)
    assert (result.effects["p"] < 0.001).tolist() == [True, False, True]  # Democrats do not change
    assert result.effects.at[0, "clusters"] == 24
    assert "in party where year is at its mean" in repr(result)
    gaps = pd.read_csv(result.folder / "effects_by_period.csv").set_index("period")
    assert (gaps["angle_low"][[2003, 2004]] > gaps["angle_high"][[2001, 2002]].max()).all()
    near = pd.read_csv(result.folder / "neighbours_by_period.csv").query("group == 'R'")
    assert near.groupby("period")["word"].first().isin(HARSH).tolist() == [False, False, True, True]


def test_periods_alone_are_resampled_and_described(ask):
    corpus = speeches()[["text"]].assign(year=2001 + np.arange(192) // 16)
    result = ask(corpus, by="year", unit="year", period="year")
    assert result.effects.at[0, "clusters"] == 12 and "low and high" not in repr(result)
    sizes = pd.read_csv(result.folder / "groups_by_period.csv")
    assert sizes["period"].tolist() == list(range(2001, 2013)) and set(sizes["clusters"]) == {16}


def test_a_measured_corpus_is_not_read_or_fitted_again_even_for_a_phrase(tmp_path):
    corpus = speeches().replace("visa", "work visa", regex=True)
    corpus.loc[::2, "text"] = corpus["text"].str.replace("work visa", "work-visas")
    corpus.to_csv(path := tmp_path / "speeches.csv")
    (test := tmp_path / "test.toml").write_text(
        'groups = "targets"\n[x]\nlabel = "x"\nwords = ["lake"]\n'
        '[a]\nlabel = "a"\nwords = ["family", "dream"]\n'
    )
    shared = {"workspace": tmp_path, "report": False, "unit": "speaker"}
    embias.measure(path, test=test, **shared)
    with (
        patch("embias.study.preparing._tokenise", side_effect=AssertionError),
        patch("embias.estimators.mentions.reference._fit", side_effect=AssertionError),
    ):
        effects = embias.compare(path, word="work visa*", by="party", **shared).effects
    assert effects.at[0, "mentions"] == len(corpus) and effects.at[0, "p"] < 0.001


def test_redundant_thin_missing_and_copied_are_named(ask, tmp_path):
    corpus = speeches().assign(caucus=lambda table: table["party"])
    corpus.loc[corpus["speaker"] == "s0", "party"] = "A"  # which would be the reference level
    corpus.loc[corpus["speaker"] == "s1", "party"] = "NA"
    corpus.loc[corpus["speaker"] == "s2", "text"] = " ".join([*FILLER[:12], "visa"])
    result = ask(corpus, by="party, caucus")
    assert result.effects["term"].tolist() == ["party[R]"]
    assert result.effects.loc[0, ["mentions", "clusters"]].tolist() == [192 - 8 - 8 - 7, 22]
    said = page_of(result, tmp_path)
    for note in ("determine caucus[R]", "party = A", "8 for having no party", "7 for copying"):
        assert note in said
    assert "There are few speakers (4 for party = D and 4 for party = R)" in repr(
        ask(speeches(speakers=8))
    )


def test_a_term_that_rests_on_one_speaker_is_not_tested(ask):
    corpus = speeches().query("party == 'D' or gender == 'F' or speaker == 's3'")
    effects = ask(corpus, by="party:gender").effects
    assert effects["given"].tolist() == ["gender is F", "party is D", ""]
    assert (
        effects["p"].isna().tolist() == [False, False, True]
        and effects.at[2, "finding"] == "untested"
    )


def test_a_numbers_scale_changes_nothing_and_one_outlier_proves_nothing(ask):
    corpus = speeches()
    plain, huge = (ask(corpus.assign(age=corpus["age"] * n), by="age").effects for n in (1, 1e9))
    assert huge.loc[0, ["p", "angle_high"]].tolist() == pytest.approx(
        plain.loc[0, ["p", "angle_high"]]
    )
    outlier = corpus["speaker"].map({"s1": 50, "s2": 1}).fillna(0)
    effect = ask(corpus.assign(age=outlier), by="age").effects.iloc[0]
    assert effect["p"] > 0.05 and effect["ci_low"] <= 0 < effect["ci_high"] < np.inf


def test_a_word_that_is_only_in_boilerplate_is_refused_for_that(ask):
    with pytest.raises(InputError, match=r"too rare.*Left out as copies: 191"):
        ask(speeches().assign(text="family dream " * 4 + "visa" + " welcome" * 6))


def test_a_very_common_word_is_thinned(ask):
    with patch("embias.estimators.usage.targets.MOST_COMPARED", 100):
        assert ask().effects.at[0, "mentions"] == 96


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"word": "visas"}, "never uses “visas”. Did you mean “visa”"),
        ({"word": "lake visa"}, "never uses “lake visa”"),
        ({"word": "rare"}, "too rare to compare"),
        ({"by": None}, "nothing to compare by"),
        ({"by": "prty"}, "Did you mean 'party'"),
        ({"by": "party:"}, "Join two or three columns"),
        ({"by": "country"}, "'country' has the one value US"),
        ({"by": "speaker", "independent": "speaker"}, "too few to compare"),
        ({"by": "serial"}, "192 categories"),
        ({"independent": "party"}, "6 are needed"),
        ({"reference_level": "party=X"}, "has no value 'X'"),
        ({"reference_level": "R"}, "as party=VALUE"),
        ({"outcome": "age"}, "outcome does nothing"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_its_cause(ask, settings, message):
    corpus = speeches().assign(country="US", serial=[f"n{row}" for row in range(192)])
    corpus.loc[:2, "text"] += " rare"
    with pytest.raises(InputError, match=message):
        ask(corpus, **settings)


def test_vectors_or_a_transform_that_do_not_fit_are_refused(ask, tmp_path):
    np.save(tmp_path / "wrong.npy", np.eye(3))
    with pytest.raises(InputError, match=r"shape \(3, 3\).*38 × 38"):
        ask(transform=tmp_path / "wrong.npy")
    with pytest.raises(InputError, match="cover only 4%"):
        ask(reference=embias.Vectors(["lake", "meer"], np.eye(2)), transform=None)
    with pytest.raises(InputError, match="know no word near"):
        ask(word="lake", reference=embias.Vectors(KIND, np.eye(3)), transform=None)


def test_the_command_writes_a_report_whose_advice_runs_and_whose_names_stay_text(tmp_path, capsys):
    corpus = speeches().replace("R", "<i>$R$")
    corpus.assign(date=corpus.pop("year").astype(str) + "-06-01").to_csv(
        path := tmp_path / "speeches.csv"
    )
    options = (
        "--word vis* --by party --by age --unit speaker --unit date --set period=year --name whole"
    )
    assert not run_here("compare", path, *options.split(), "--workspace", tmp_path)
    assert "between D and <i>$R$ in party" in capsys.readouterr().out
    page = (folder := tmp_path / "reports" / "whole") / "index.html"
    for part in (
        "differ by party and age?",
        "Over time",
        "Typical passages",
        "stood for visa",
        "arctan",
    ):
        assert part in text_of(page)
    assert "<i>$R$" not in page.read_text("utf-8") and not dead_links(page)
    listed = json.loads((folder / "run.json").read_bytes())["files"]
    assert {"effects.csv", "markers.csv", "contrasts.csv", "effects.tex", "methods.tex"} <= set(
        listed
    )
    compile_latex(folder)
    assert "party:date" in run_commands(page)[0]


@pytest.mark.parametrize("named", [None, "crime"])
def test_a_corpus_that_may_not_be_quoted_is_in_no_output(ask, named, tmp_path):
    result = ask(word="vis*", cosine_with=named, unit="speaker, year", quote_text=False)
    text = page_of(result, tmp_path) + result.summary()
    text += "".join(
        path.read_text("utf-8") for kind in ("csv", "tex") for path in tmp_path.glob(f"*.{kind}")
    )
    assert not [word for word in ("filler", "illegal", "dream", "welcome", "visa") if word in text]
    assert result.effects.at[0, "p"] < 0.001 and result.passages.empty
    assert result.neighbours["word"].tolist() == [named] * 2 * bool(named)
