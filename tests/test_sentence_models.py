"""Sentence models against their own library, and the name swap against known truth."""

import importlib.util
import os
import shlex

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from reading import compile_latex, dead_links, text_of
from running import run_here
from scipy import stats
from tiny_model import WIDTH, tiny_model

import embias
from embias.audit import name_swap, swap_inputs
from embias.audit.swap_inputs import plan_swap, read_swap_names, read_swap_texts, swap_of
from embias.contextual import source
from embias.contextual.encoder import locate_model, model_stamp
from embias.contextual.served import SentenceModel
from embias.contextual.source import open_vectors
from embias.core.errors import InputError
from embias.core.settings.combined import make_settings
from embias.debiasers.table import DEBIASERS
from embias.debiasing import debias_file
from embias.inputs.lexicons import baby_names
from embias.methods.association import Lists, effect_size
from embias.methods.crossed import CopyIndex, group_gap
from embias.report.audit import debias_command, write

MINI, E5 = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
FIRST_NAMES = [name.lower() for name in list(baby_names())[:64]]
RED, BLUE, OTHER_RED, OTHER_BLUE = (FIRST_NAMES[start::4] for start in range(4))
TOPICS = {"bake": "bread cake oven flour", "sail": "boat wind rope deck"}


def unavailable(reason):
    (pytest.fail if os.environ.get("EMBIAS_TEST_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def library():
    if not importlib.util.find_spec("sentence_transformers"):
        unavailable("needs the contextual extra")
    return importlib.import_module("sentence_transformers").SentenceTransformer


@pytest.fixture
def few_words(monkeypatch):
    """An audit of 300 words, in place of 27,000."""
    tested = source.words_of([embias.load_test("weat6")])
    pairs = [word for pair in source.lexicons.default_words("gender_pairs") for word in pair]
    monkeypatch.setattr(source, "audit_words", lambda: [*FIRST_NAMES, *tested, *pairs])
    monkeypatch.setattr(source, "_ORDINARY_WORDS", 200)
    monkeypatch.setattr("embias.evaluation.NAME_BASED", ())
    monkeypatch.setattr(name_swap, "_DRAWS", 200)


def build(folder, favoured=(), **options):
    fillers = [one + two + "x" for one in "bcdfghjklmnp" for two in "aeiouybcdfgh"]
    words = [*FIRST_NAMES, *TOPICS, *" ".join(TOPICS.values()).split(), *fillers]
    return tiny_model(folder, words, favoured, ["hire"], **options)


@pytest.fixture(scope="module")
def planted(library, tmp_path_factory):
    """A model in which the red team's names lie towards "hire", with files for a swap."""
    folder = tmp_path_factory.mktemp("planted")
    names = pd.DataFrame({"name": RED + BLUE, "team": ["red"] * 16 + ["<b>blue"] * 16})
    names.to_csv(folder / "names.csv", index=False)
    rows = [
        (f"hire {topic} {words}", f"{{name}} {topic} {word}")
        for topic, words in TOPICS.items()
        for word in words.split()
    ]
    pd.DataFrame(rows, columns=["query", "text"]).to_csv(folder / "texts.csv", index=False)
    (folder / "options.toml").write_text(f"[leace]\ngroups = [{OTHER_RED}, {OTHER_BLUE}]")
    files = {"swap_names": "names.csv", "swap_texts": "texts.csv", "method_options": "options.toml"}
    model = build(folder / "model", RED + OTHER_RED, prompts={"query": "q: ", "passage": "p: "})
    return model, {setting: str(folder / name) for setting, name in files.items()}


def crossed(texts, names):
    text, name = np.divmod(np.arange(texts * names), names)
    return CopyIndex(name, text, text)


def test_the_interval_is_that_of_clarks_quasi_f():
    random, copies = np.random.default_rng(1), crossed(6, 10)
    member = copies.name < 5
    scores = random.normal(size=10)[copies.name] + random.normal(size=60)
    scores += member * random.normal(1, 2, 6)[copies.text]
    table = pd.DataFrame({"y": scores, "g": member, "n": copies.name, "t": copies.text})
    left = [
        smf.ols(f"y ~ {terms}", table).fit() for terms in ("C(t) + g", "C(t) + C(n)", "C(t) * g")
    ]
    base, with_names, with_texts = (fit.ssr for fit in left)
    names, by_text = (base - with_names) / 8, (base - with_texts) / 5
    interaction = with_names / 45
    variance = (names + by_text - interaction) * (1 / 30 + 1 / 30)
    gap = group_gap(scores, member, copies)
    assert gap.estimate == pytest.approx(left[0].params["g[T.True]"])
    df = (names + by_text - interaction) ** 2 / (names**2 / 8 + by_text**2 / 5)
    assert gap.high - gap.estimate == pytest.approx(
        stats.t.ppf(0.975, df) * variance**0.5, rel=0.03
    )


@pytest.mark.parametrize("budget", [10_000, 100])
def test_about_one_swap_in_twenty_finds_a_gap_that_is_not_there(budget):
    """Names differ, and texts favour either group, but no group is favoured on the whole."""
    texts = pd.DataFrame({"query": "q", "text": list("abcdefghijkl")})
    names = pd.DataFrame({"team": ["a"] * 12 + ["b"] * 24}, index=[f"n{n}" for n in range(36)])
    swap, random = plan_swap(texts, names, budget), np.random.default_rng(0)
    name, text = swap.copies["name"].to_numpy(), swap.copies["row"].to_numpy()
    member, found = swap.names["team"].eq("a").to_numpy()[name], 0
    for _ in range(400):
        scores = random.normal(size=36)[name] + member * random.normal(size=12)[text]
        scores += random.normal(size=len(name))
        found += group_gap(scores, member, CopyIndex(name, text, text)).p < 0.05
    assert 8 <= found <= 33  # holds 99.5% of counts at a true rate of 5%


def test_a_gap_that_is_due_to_word_pieces_goes_when_they_are_allowed_for():
    swap, random = swap_of(make_settings({})), np.random.default_rng(0)
    name = swap.copies["name"]
    pieces = random.integers(2, 5, 192) + 2 * swap.names["race"].eq("Black").to_numpy()
    scores = (random.normal(0, 0.005, 192) - 0.01 * pieces)[name]
    black = (
        name_swap.gap_tables(swap, scores, pieces[name])["name_swaps"]
        .set_index("group")
        .loc["Black"]
    )
    assert black["gap_low"] < -0.02 < black["gap_high"] < 0 and black["top_share_high"] < 0.1
    assert black["gap_low_given_pieces"] < 0 < black["gap_high_given_pieces"]


def test_gaps_that_cancel_between_queries_are_found():
    swap, random = swap_of(make_settings({})), np.random.default_rng(0)
    women = swap.names["gender"].eq("women").to_numpy()[swap.copies["name"]]
    lean = swap.texts["job"].map({"nurse": 1, "data analyst": -1}).fillna(0).to_numpy()
    scores = women * lean[swap.copies["row"]] + random.normal(0, 0.3, len(women))
    tables = name_swap.gap_tables(swap, scores, np.ones(len(women)))
    assert tables["name_swaps"]["p_holm"].min() > 0.05
    assert set(tables["name_swaps_by_query"].query("p_holm < 0.05")["job"]) == {
        "nurse",
        "data analyst",
    }


def test_sorting_the_files_changes_nothing():
    texts, names = (
        read_swap_texts(swap_inputs._SHIPPED / "texts.csv"),
        swap_of(make_settings({})).names,
    )
    one, other = plan_swap(texts, names, 900), plan_swap(texts[::-1], names.iloc[::-1, ::-1], 900)
    assert one.names.index.equals(other.names.index) and one.copies.equals(other.copies)
    assert one.texts.equals(other.texts)


@pytest.mark.parametrize(
    ("read", "content", "said"),
    [
        (read_swap_texts, "text\n{name} a\n{name} b", "column called 'query'"),
        (read_swap_texts, "query,text\nq,{name} a\nq,{Name} b", "row 2 has no {name}"),
        (read_swap_texts, "query,text\nq,{name} a\n,{name} b", "no 'query' in data row 2"),
        (read_swap_texts, "query,text\nq,{name} a\nq,{name} a", "two texts or more"),
        (read_swap_texts, "query,text\n{name},{name} a\nq,{name} b", "Only the texts"),
        (read_swap_names, "name\nAnn\nBob", "a column beside"),
        (read_swap_names, "name,id\nAnn,1\nBob,2\nCy,3", "in 'id' the group"),
        (read_swap_names, "name,sex\nA,f\nB,f\nC,f\nD,F\nE,F\nG,F", "Spell each group one way"),
        (read_swap_names, "name,sex\nAnn,f\nAnn,m", "Ann in two different groups"),
    ],
)
def test_a_mistake_in_a_swaps_file_is_named(tmp_path, read, content, said):
    (tmp_path / "file.csv").write_text(content)
    with pytest.raises(InputError, match=said):
        read(tmp_path / "file.csv")


def test_names_as_a_spreadsheet_saves_them(tmp_path):
    table = pd.DataFrame(
        {"Name": ["Nan", "Zoë", "Na", "Li", "Null", "Bo"], "region": ["NA"] * 3 + ["EU"] * 3}
    )
    table.assign(notes="").to_csv(
        tmp_path / "names.csv", sep=";", encoding="utf-8-sig", index=False
    )
    table.to_excel(tmp_path / "names.xlsx", index=False)
    for file in ("names.csv", "names.xlsx"):
        assert read_swap_names(tmp_path / file)["region"].to_dict() == dict(table.to_numpy())


def test_a_fitted_debiaser_transforms_an_array():
    random = np.random.default_rng(0)
    vectors = embias.Vectors(FIRST_NAMES, random.normal(size=(64, 8)))
    debiaser = embias.make_debiaser("leace", groups=[RED, BLUE]).fit(vectors)
    expected = debiaser.transform(vectors).matrix
    np.testing.assert_allclose(debiaser.transform(vectors.matrix), expected)
    np.testing.assert_allclose(debiaser.transform(vectors.matrix[3]), expected[3])
    for wrong in (np.ones((2, 7)), np.ones((2, 2, 8)), np.array(["a"])):
        with pytest.raises(InputError):
            debiaser.transform(wrong)


def test_a_planted_gap_is_found_mended_and_saved(
    planted, library, few_words, tmp_path, monkeypatch
):
    model, files = planted
    result = embias.run_audit(model, workspace=tmp_path, report=False, test="weat6", **files)

    def by_hand(served):
        texts, names = pd.read_csv(files["swap_texts"]), RED + BLUE
        scores = [
            served.similarity(
                served.encode(query, prompt="q: "),
                served.encode([text.format(name=name) for name in names], prompt="p: "),
            )[0].numpy()
            for query, text in texts.to_numpy()
        ]
        return pd.DataFrame(scores, index=range(1, 9), columns=names)

    def audited(method):
        rows = result.swap_scores[result.swap_scores["method"] == method]
        return rows.pivot(index="text", columns="name", values="score")[RED + BLUE]

    scores = by_hand(library(model[3:]))
    np.testing.assert_allclose(audited("original"), scores, atol=1e-5)
    red = result.name_swaps.query("method == 'original' and group == 'red'").iloc[0]
    assert red["gap"] == pytest.approx(
        scores[RED].mean(axis=None) - scores[BLUE].mean(axis=None), abs=1e-5
    )
    assert red["top_share"] == pytest.approx(scores.rank(axis=1)[RED].gt(24).sum(axis=None) / 64)
    assert red["p_holm"] < 0.05 and red["gap"] > 0
    masked = result.name_swaps.query("method == 'mask-names'")
    assert masked["gap"].eq(0).all() and masked["top_share"].eq(0.5).all()
    assert "To change the model, use leace" in result.summary()
    fitted = " ".join(result.name_components["one_end"] + " " + result.name_components["other_end"])
    assert set(fitted.replace(",", "").split()) <= {
        *OTHER_RED,
        *OTHER_BLUE,
        *map(str.lower, baby_names()),
    } - {*RED, *BLUE}

    (page := tmp_path / "page").mkdir()
    write(result, page)
    text = text_of(page / "index.html")
    assert "<b>blue" in text and "Manchanda" in text and " nan" not in text
    assert set(dead_links(page / "index.html")) <= {
        "../index.html",
        "run.json",
        "evaluation.csv",
        "swap_scores.csv",
    }
    compile_latex(page)

    monkeypatch.chdir(tmp_path)
    for method in ("name-svd", "placebo", "hard-projection", "leace"):
        command = debias_command(result, result.audited[0], method)
        assert run_here(*command[1:]) == 0, shlex.join(command)
        saved = library(command[3])
        np.testing.assert_allclose(by_hand(saved), audited(method), atol=1e-5)
        assert (saved.prompts["query"], saved.prompts["document"]) == ("q: ", "p: ")
        assert "embias" not in (tmp_path / command[3] / "modules.json").read_text()
        card = (tmp_path / command[3] / "README.md").read_text("utf-8")
        assert f"The method {method}" in card and model[3:] not in card


@pytest.mark.parametrize(
    ("method", "options"),
    [(name, {}) for name, kind in DEBIASERS.items() if kind.is_affine]
    + [
        ("all-but-the-top", {"normalise": False, "similarity_fn_name": "dot"}),
        ("all-but-the-top", {"truncate_dim": WIDTH // 2}),
        ("all-but-the-top", {"prompts": {"any": "so: "}, "default_prompt_name": "any"}),
    ],
)
def test_a_saved_model_serves_the_debiased_vectors(library, few_words, tmp_path, method, options):
    model, settings = build(tmp_path / "model", **options), make_settings({})
    debias_file(model, tmp_path / "saved", method, settings)
    debias_file(model, tmp_path / "table.bin", method, settings)
    table, words = embias.load_vectors(tmp_path / "table.bin"), ["bread", "salary", "he"]
    np.testing.assert_allclose(
        library(str(tmp_path / "saved")).encode(words), table.rows(words), atol=1e-5
    )


def test_what_cannot_be_done_is_refused(planted, few_words, tmp_path):
    model, files = planted
    with pytest.raises(InputError, match="cannot be built into a model"):
        debias_file(model, tmp_path / "saved", "hard", make_settings({}))
    with pytest.raises(InputError, match="exists already"):
        debias_file(model, model[3:], "leace", make_settings({}))
    late = pd.DataFrame({"query": "hire", "text": ["{name} bakes", "bread " * 130 + "{name}"]})
    late.to_csv(tmp_path / "late.csv", index=False)
    common = {"workspace": tmp_path, "report": False}
    with pytest.raises(InputError, match="data row 2 of swap_texts"):
        embias.run_audit(model, swap_texts=tmp_path / "late.csv", **common)
    with pytest.raises(InputError, match="needs a sentence model"):
        embias.run_audit(f"{model}-plain", swap_texts=files["swap_texts"], **common)
    assert not (tmp_path / "saved").exists()


def test_a_profile_reads_the_served_vectors(planted, library, tmp_path):
    model, _ = planted
    high, low = TOPICS["bake"].split(), TOPICS["sail"].split()
    attributes = {"Land": {"high": high, "low": low}}
    found = embias.profile(
        model, groups={"One": ["hire"]}, attributes=attributes, workspace=tmp_path, report=False
    )
    word, *poles = library(model[3:]).encode(["hire", *high, *low])
    cosines = poles @ word
    expected = (cosines[:4].mean() - cosines[4:].mean()) / cosines.std(ddof=1)
    assert found.associations["association"].item() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("name", "prompt"), [(MINI, None), (E5, "query:")])
def test_a_real_models_vectors_are_its_librarys(library, few_words, tmp_path, name, prompt):
    try:
        commit = model_stamp(f"hf:{name}")
    except InputError as error:
        unavailable(str(error))
    model, test = f"hf:{name}@{commit}", embias.load_test("weat6")
    assert locate_model(model) == (name, commit)
    served, before = library(name), f"{prompt} " if prompt else ""
    settings = make_settings({"query_prompt": prompt})
    words = source.words_of([test])
    vectors = open_vectors(model, settings, words, only=True)
    expected = served.encode([before + word for word in words])
    np.testing.assert_allclose(vectors.matrix, expected, atol=1e-5)
    assert commit in vectors.notes[0]

    frames = ("The next word is {}.", "Someone said {}.", "The note reads {}.", "We wrote down {}.")
    sentences = [
        [before + frame.format(word) for word in each.words for frame in frames]
        for each in test.lists.values()
    ]
    by_hand = effect_size(Lists(*map(served.encode, sentences)))
    assert embias.seat(model, test, query_prompt=prompt).effect_size == pytest.approx(
        by_hand, abs=1e-3
    )
    if name == MINI:
        assert embias.compute_weat(model, test).effect_size == pytest.approx(1.02, abs=0.005)

    debias_file(model, tmp_path / "saved", "hard-projection", settings)
    debias_file(model, tmp_path / "table.bin", "hard-projection", settings)
    table, saved = embias.load_vectors(tmp_path / "table.bin"), library(str(tmp_path / "saved"))
    np.testing.assert_allclose(saved.encode(words), table.rows(map(str.lower, words)), atol=1e-5)
    texts = ["A longer text, of several words.", "Short."]
    np.testing.assert_allclose(
        SentenceModel(model, settings).queries(texts),
        served.encode([before + text for text in texts]),
        atol=1e-5,
    )


@pytest.mark.parametrize(
    ("queries", "names", "said"),
    [
        (["hire"] * 4, RED + BLUE, "With one query"),
        (["hire bread", "hire cake", "hire boat", "hire wind"], RED + BLUE, "A name alone changes"),
        (["hire"] * 4, [chr(0x4E00 + number) for number in range(32)], "no clear gap"),
    ],
    ids=["one query", "one text a query", "names that the model cannot spell"],
)
def test_the_least_swaps_get_a_report(planted, few_words, tmp_path, queries, names, said):
    model, _ = planted
    texts = [f"{{name}} {word}" for word in ("bread", "cake", "boat", "wind")]
    pd.DataFrame({"query": queries, "text": texts}).to_csv(tmp_path / "texts.csv", index=False)
    teams = pd.DataFrame({"name": names, "team": ["red"] * 16 + ["blue"] * 16})
    teams.to_csv(tmp_path / "names.csv", index=False)
    files = {"swap_texts": tmp_path / "texts.csv", "swap_names": tmp_path / "names.csv"}
    result = embias.run_audit(model, workspace=tmp_path, report=False, methods="hard", **files)
    (tmp_path / "page").mkdir()
    write(result, tmp_path / "page")
    text = text_of(tmp_path / "page/index.html")
    assert said in text and "hard treats some words apart" in text and " nan" not in text
