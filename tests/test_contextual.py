"""Contextual models, read piece by piece, on two small real ones: an uncased BERT and a cased GPT-2."""

import json
import os
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from reading import text_of
from talk import speakers, speeches
from test_estimators import SMALL as SMALL_STUDY
from test_estimators import check_estimator

import embias
from embias.contextual import encoder as encoder_module
from embias.contextual import source
from embias.contextual.contexts import sample_contexts
from embias.contextual.encoder import Context, Tokenizer, load_encoder
from embias.contextual.sentence_tests import ceat, corpus_vectors, seat
from embias.contextual.source import open_vectors, words_of
from embias.contextual.tables import sentence_tables
from embias.core.errors import InputError
from embias.core.settings.combined import make_settings
from embias.estimators.frozen import frozen_vectors
from embias.inputs.matching import match_test
from embias.inputs.wordlists import load_test
from embias.methods.association import Lists, effect_size
from embias.report.audit import write

SMALL, GPT = "hf:sentence-transformers/all-MiniLM-L6-v2", "hf:distilbert/distilgpt2"


def available(name):
    try:
        return load_encoder(name)
    except InputError as error:
        (pytest.fail if os.environ.get("EMBIAS_TEST_ALL") else pytest.skip)(str(error))


@pytest.fixture(scope="module")
def small():
    return available(SMALL)


@pytest.fixture(scope="module")
def plain(small, tmp_path_factory):
    """The same encoder without a sentence model's later steps."""
    folder = tmp_path_factory.mktemp("plain")
    small.model.save_pretrained(folder)
    small.tokenizer.cut.save_pretrained(folder)
    return f"hf:{folder}"


def states(encoder, text, layer):
    """What transformers itself gives for one sentence."""
    import torch

    cut = encoder.tokenizer.cut(text, return_tensors="pt").to(encoder.model.device)
    with torch.no_grad():
        return encoder.model(**cut, output_hidden_states=True).hidden_states[layer][0].cpu().numpy()


@pytest.mark.parametrize(("name", "lead", "summary"), [(GPT, 2, -1), (SMALL, 3, 0)])
def test_a_word_is_the_mean_of_its_pieces(name, lead, summary):
    encoder = available(name)
    (pieces,) = encoder.tokenizer.pieces(["Lakisha"])
    assert pieces > 1 and encoder.tokenizer.cased == (name == GPT)
    contexts = [
        Context("A much longer way to say ", "Amy", "."),
        Context("This is ", "Lakisha", "."),
    ]
    expected = states(encoder, "This is Lakisha.", -1)
    word = expected[lead : lead + pieces].mean(axis=0)
    np.testing.assert_allclose(encoder.words(contexts)[1], word, atol=1e-4)
    np.testing.assert_allclose(encoder.sentences(contexts)[1], expected[summary], atol=1e-4)


def test_layer_templates_case_phrases_and_unknown_pieces(small):
    settings = make_settings({"layer": 2, "templates": "This is {}., {} is here."})
    vectors = open_vectors(SMALL, settings, ["Rose", "ice cream", "🦩"], only=True)
    assert list(vectors.words) == ["rose", "ice_cream"]
    expected = (states(small, "This is rose.", 2)[3] + states(small, "rose is here.", 2)[1]) / 2
    np.testing.assert_allclose(vectors.rows(["rose"])[0], expected, atol=1e-4)


def test_flowers_are_more_pleasant_than_insects(small):
    test = load_test("weat1")
    vectors = open_vectors(SMALL, words=words_of([test]), only=True)
    assert effect_size(match_test(test, vectors).lists(vectors)) > 0.5
    result = seat(SMALL, "weat1")
    assert result.effect_size > 0.5 and result.p_value < 0.01


def test_a_folder_is_cached_until_it_changes(small, tmp_path, monkeypatch):
    small.model.save_pretrained(tmp_path)
    small.tokenizer.cut.save_pretrained(tmp_path)
    loads = []
    monkeypatch.setattr(source, "load_encoder", lambda *a: loads.append(a) or load_encoder(*a))
    first, again = (open_vectors(f"hf:{tmp_path}", words=["rose"], only=True) for _ in range(2))
    assert len(loads) == 1 and np.array_equal(first.matrix, again.matrix)
    np.testing.assert_allclose(first.matrix[0], states(small, "This is rose.", -1)[3], atol=1e-4)

    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="Cannot load"):
        open_vectors(f"hf:{tmp_path}", words=["rose"], only=True)


def test_mistakes_are_explained(small, tmp_path):
    with pytest.raises(InputError, match="Choose 0 to 6"):
        load_encoder(SMALL, 7)
    for name in (tmp_path, tmp_path / "absent", ""):
        with pytest.raises(InputError, match="After hf:"):
            load_encoder(f"hf:{name}")
    small.model.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="tokenizer"):
        load_encoder(f"hf:{tmp_path}")
    small.tokenizer.cut.save_pretrained(tmp_path)
    weights = {k: v for k, v in small.model.state_dict().items() if "layer.5" not in k}
    small.model.save_pretrained(tmp_path, state_dict=weights)
    with pytest.raises(InputError, match="left random"):
        load_encoder(f"hf:{tmp_path}")


def test_a_missing_extra_prints_the_command(monkeypatch):
    for module in ("torch", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, module, None)
    encoder_module._hub_commit.cache_clear()
    with pytest.raises(InputError, match=r'pip install ".\[contextual\]"'):
        open_vectors(SMALL, words=["rose"], only=True)


def test_every_occurrence_is_equally_likely_to_be_sampled():
    texts = [f"Amy {number}" for number in range(5)]
    drawn = Counter(
        context.after
        for seed in range(2000)
        for context in sample_contexts(texts, ["amy"], 2, seed, cased=False)["amy"]
    )
    assert len(drawn) == 5 and all(abs(times - 800) < 90 for times in drawn.values())


def planted_corpus(path, reverse):
    """Each group's names occur among the words of one attribute."""
    x, y, a, b = (listed.words for listed in load_test("weat6").lists.values())
    texts = [f"This is about {word}." for word in a + b]
    for names, words in zip((x, y), (b, a) if reverse else (a, b), strict=True):
        texts += [
            f"{one} and {name} and {two}." for name in names for one, two in (words[:2], words[2:4])
        ]
    pd.DataFrame({"text": texts}).to_csv(path, index=False)
    return path


def test_ceat_follows_the_contexts(small, tmp_path):
    along, against = (
        ceat(SMALL, "weat6", planted_corpus(tmp_path / f"{reverse}.csv", reverse))
        for reverse in (False, True)
    )
    assert along.low > 1 and against.high < -1
    assert along.low <= along.effect_size <= along.high


def test_a_test_that_the_corpus_lacks_gets_a_reason(small, tmp_path):
    settings = make_settings({"contexts": str(planted_corpus(tmp_path / "texts.csv", False))})
    tests = [load_test("weat6"), load_test("weat7")]
    tables = sentence_tables(SMALL, tests, settings)
    assert tables["ceat"]["reason"].str.contains("No word of the list").tolist() == [False, True]
    assert (
        "rose" in Tokenizer(SMALL).whole_words() and "##ing" not in Tokenizer(SMALL).whole_words()
    )


def test_a_frozen_unit_keeps_the_baseline_for_a_word_it_lacks(small):
    words = pd.DataFrame({"word": ["ask", "amy", "bob"], "count": [1, 1, 1], "capitals": [0, 1, 1]})
    settings, start = make_settings({"model": SMALL}), np.ones((2, 384), np.float32)
    text = np.array([0, 1]), np.array([2])
    vectors = frozen_vectors(text, words, np.array([1, 2]), settings, start)
    np.testing.assert_allclose(vectors[0], states(small, "ask Amy", -1)[2], atol=1e-4)
    assert (vectors[1] == 1).all() and (start == 1).all()
    nothing = np.array([0]), np.array([1])
    assert (frozen_vectors(nothing, words, np.array([1, 2]), settings, start) == 1).all()


def test_a_frozen_study_ranks_units_by_what_their_sentences_say(small, tmp_path):
    work, home = "runs the office and earns a salary", "stays at home with the family"
    shares = {"modern": 0.1, "mixed": 0.5, "traditional": 0.9}
    rows = [
        (unit, f"on day {day} {word} {work if (day < 20 * share) == (word == 'he') else home}")
        for unit, share in shares.items()
        for day in range(20)
        for word in ("he", "she")
    ]
    test = {
        "groups": "targets",
        "x": "he",
        "y": "she",
        "a": ["office", "salary"],
        "b": ["home", "family"],
    }
    units = embias.run_study(
        pd.DataFrame(rows, columns=["unit", "text"]),
        workspace=tmp_path,
        report=False,
        **{"model": SMALL, "test": test, "repeats": 1, "jobs": 1},
    ).units.set_index("unit")
    assert units["score"].sort_values().index.tolist() == list(shares)
    assert units.at["modern", "corrected_score"] < 0 < units.at["traditional", "corrected_score"]


def test_as_published_reads_the_pieces_that_the_authors_code_does(small, tmp_path):
    import torch

    def bare(text):
        ids = small.tokenizer.cut(text, add_special_tokens=False, return_tensors="pt")["input_ids"]
        with torch.no_grad():
            return small.model(ids.to(small.model.device)).last_hidden_state[0].cpu().numpy()

    first = small.first_pieces([Context("This is ", "Lakisha", ".")])[0]
    np.testing.assert_allclose(first, bare("this is lakisha.")[0], atol=1e-4)
    texts = ["a b c d e f Lakisha g h i j k l"] * 12
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "texts.csv", index=False)
    settings = make_settings({"contexts": str(tmp_path / "texts.csv"), "as_published": True})
    rows = corpus_vectors(SMALL, [load_test("weat3")], settings)["lakisha"]
    np.testing.assert_allclose(rows, [bare("c d e f Lakisha g h i")[-4]] * 12, atol=1e-4)


def test_as_published_reads_the_sentences_of_a_file_that_the_user_has(small, plain, tmp_path):
    test, frames = load_test("weat6"), ("Look, {}.", "More than one {}s?")
    said = [
        [frame.format(word) for word in each.words for frame in frames]
        for each in test.lists.values()
    ]
    parts = {
        name: {"category": "", "examples": own}
        for name, own in zip(("targ1", "targ2", "attr1", "attr2"), said, strict=True)
    }
    (tmp_path / "sent-weat6.jsonl").write_text(json.dumps(parts, indent=2))
    rows = [small.first_pieces([Context("", sentence, "") for sentence in own]) for own in said]
    result = seat(plain, test, as_published=tmp_path)
    assert result.effect_size == pytest.approx(effect_size(Lists(*rows)), abs=1e-3)
    assert result.sentences == "sent-weat6.jsonl" and round(result.p_value * 12_870, 6) % 1 == 0
    tables = sentence_tables(
        SMALL, [test, load_test("weat7")], make_settings({"seat_tests": str(tmp_path)})
    )
    assert tables["seat"]["sentences"].tolist() == ["sent-weat6.jsonl", "embias"]
    with pytest.raises(InputError, match=r"has no sent-weat7\.jsonl"):
        seat(SMALL, "weat7", as_published=tmp_path)


def test_a_wildcard_stands_for_the_models_whole_words(small):
    words = open_vectors(SMALL, words=["employ*"], only=True).words
    assert {"employ", "employer"} <= set(words) and all(map(str.isalpha, words))


def test_an_audit_saves_the_sentence_tests_that_python_gives(plain, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "audit_words", list)
    monkeypatch.setattr(source, "_ORDINARY_WORDS", 10)
    monkeypatch.setattr("embias.evaluation.NAME_BASED", ())
    texts = planted_corpus(tmp_path / "texts.csv", False)
    options = {"test": "weat6", "contexts": str(texts), "ceat_draws": 50, "methods": "drop-last"}
    result = embias.run_audit(plain, workspace=tmp_path, report=False, **options)
    saved = [table["effect_size"].item() for table in (result.seat, result.ceat)]
    direct = seat(plain, "weat6"), ceat(plain, "weat6", texts, ceat_draws=50)
    assert saved == pytest.approx([result.effect_size for result in direct], abs=1e-5)
    write(result, tmp_path)
    for part in ("pretraining text", "John 1", "CEAT effect size", "May et al. 2019"):
        assert part in text_of(tmp_path / "index.html")


def test_a_frozen_model_keeps_every_estimators_promises_and_has_a_report(small, tmp_path):
    texts = speeches(speakers(12), 4)
    settings = {"unit": "speaker", "outcome": "strength", "estimator": "models", "model": SMALL}
    training = SMALL_STUDY.keys() - {"test", "repeats", "jobs"}
    settings |= {"contexts_per_word": 2} | dict.fromkeys(training)
    check_estimator(tmp_path, texts, **settings)
    result = embias.run_study(texts, workspace=tmp_path / "first", **SMALL_STUDY | settings)
    assert (result.folder / "word_pieces.csv").exists()
    assert "pieces" in result.report.read_text(encoding="utf-8")
