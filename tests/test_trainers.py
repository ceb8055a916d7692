"""The trainers against gensim, plain numpy and numerical gradients."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from gensim.models import FastText, Word2Vec
from scipy import stats

from embias.core.errors import InputError
from embias.trainers import base, fast, frage, glove, gn_glove, word2vec
from embias.trainers.base import Passages, Recipe
from embias.trainers.cooccurrence import CELL, cooccurrences
from embias.trainers.registers import layout_of, padded
from embias.trainers.table import check_recipe, train

CBOW = Recipe("cbow", "gensim", 20, 3, negative=4, epochs=2, subsample=0.01, learning_rate=0.025)
FAST = replace(CBOW, engine="fast")
GLOVE = replace(FAST, model="glove", learning_rate=0.05, epochs=8)
RECIPES = {
    "cbow": CBOW,
    "skipgram": replace(CBOW, model="skipgram"),
    "fasttext": replace(CBOW, model="fasttext"),
    "fast": FAST,
    "frage": replace(FAST, frage=0.1),
    "glove": GLOVE,
    "gn-glove": replace(GLOVE, model="gn-glove", gender_pairs=("w36 w38",)),
    "gn-glove as published": replace(
        GLOVE, model="gn-glove", gender_pairs=("w36 w38",), as_published=True
    ),
}
every_recipe = pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
WORDS = [f"w{number}" for number in range(40)]


def topics(seed, passages=2500):
    """Passages of mostly even or mostly odd words. GloVe learns nothing from a count of zero."""
    random = np.random.default_rng(seed)
    chances = 1 / np.arange(2, 22)
    return [
        2 * random.choice(20, length, p=chances / chances.sum())
        + (number + (random.random(length) < 0.05)) % 2
        for number, length in enumerate(random.integers(0, 20, passages))
    ]


TEXTS = topics(0)
PASSAGES = Passages.from_lists(TEXTS)
COUNTS = np.sort(np.bincount(PASSAGES.tokens))[::-1]


@every_recipe
def test_training_finds_the_topics(recipe):
    vectors = train(PASSAGES, WORDS, COUNTS, replace(recipe, epochs=10), 1)["vectors"]
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2) + 1e9 * np.eye(40)
    right = distances.argmin(axis=1) % 2 == np.arange(40) % 2
    # The authors' constant push can drive the gendered pair out of their topic.
    assert np.delete(right, [36, 38] * recipe.as_published).all()


@every_recipe
def test_a_continuation_is_repeatable_and_spares_its_baseline(recipe, tmp_path):
    baseline = train(PASSAGES, WORDS, COUNTS, recipe, 2**40)
    for name, array in baseline.items():
        np.save(tmp_path / name, array)
    saved = {name: np.load(tmp_path / f"{name}.npy", mmap_mode="r") for name in baseline}
    unit = Passages.from_lists(topics(1, 100))
    first, again, other = (
        train(unit, WORDS, COUNTS, recipe, seed, start)["vectors"]
        for seed, start in [(2, baseline), (2, saved), (3, saved)]
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert all(np.array_equal(baseline[name], saved[name]) for name in baseline)
    for nothing in ([], [[]]):
        same = train(Passages.from_lists(nothing), WORDS, COUNTS, recipe, 2, saved)
        np.testing.assert_allclose(same["vectors"], baseline["vectors"], atol=1e-6)


def gensims_own(kind, **options):
    model = kind(vector_size=20, window=3, negative=4, sample=0.01, seed=5, workers=1, **options)
    model.sorted_vocab = 0
    model.build_vocab_from_freq(dict(zip(WORDS, COUNTS.tolist(), strict=True)))
    return model


def run(model):
    sentences = [[WORDS[number] for number in text] for text in TEXTS]
    model.train(sentences, total_examples=len(sentences), epochs=2)
    return model.wv[WORDS]


@pytest.mark.parametrize("name", ["cbow", "skipgram"])
def test_word2vec_is_gensims_bit_for_bit(name):
    theirs = run(gensims_own(Word2Vec, sg=int(name == "skipgram")))
    assert np.array_equal(train(PASSAGES, WORDS, COUNTS, RECIPES[name], 5)["vectors"], theirs)


def test_fasttext_is_gensims_without_the_unused_rows():
    model = gensims_own(FastText, bucket=100_003)
    used = np.unique(np.concatenate(model.wv.buckets_word))
    rows = word2vec._letter_runs(tuple(WORDS))[0]
    assert len(used) == np.concatenate(rows).max() + 1  # no collision in the smaller table
    runs = np.empty((len(used), 20), np.float32)
    runs[np.concatenate(rows)] = model.wv.vectors_ngrams[np.concatenate(model.wv.buckets_word)]
    start = {"own": model.wv.vectors_vocab, "runs": runs, "output": model.syn1neg}
    ours = train(PASSAGES, WORDS, COUNTS, RECIPES["fasttext"], 5, start)["vectors"]
    np.testing.assert_allclose(ours, run(model), atol=1e-6)


def make_plan(passages, subsample=0.01, key=1):
    plan = np.empty((base.LONGEST_PASSAGE, 7), np.int32)
    keep = base.keep_thresholds(COUNTS, subsample)
    aliases = fast.alias_table(base.negative_weights(COUNTS))
    arrays = passages.arrays()
    rows = fast.plan_batch(*arrays, 0, len(passages), keep, aliases, 3, np.uint64(key), plan)
    return plan[:rows]


@pytest.mark.parametrize("size", [20, 100])
def test_each_fast_step_is_the_cbow_update(size):
    plan = make_plan(Passages.from_lists(TEXTS[:30]))
    random = np.random.default_rng(0)
    scores = []
    for row, (begin, end, word, *negatives) in enumerate(plan):
        vectors, output = random.normal(size=(2, 40, size)) * 2.2 / size**0.25
        ours = padded(vectors), padded(output)
        # The other rows keep their words for context but have no window, so they change nothing.
        alone = plan.copy()
        alone[:, :2] = np.arange(len(plan))[:, None] + [0, 1]
        alone[row] = plan[row]
        fast.follow_plan(*ours, alone, np.float32(0.05), layout_of(ours[0]))

        context = [plan[place, 2] for place in range(begin, end) if place != row]
        mean, correction = vectors[context].sum(axis=0) / max(len(context), 1), np.zeros(size)
        for target, label in [(word, 1), *((other, 0) for other in negatives if other != word)]:
            scores.append(score := mean @ output[target])
            if abs(score) < 6:
                tabled = int((score + 6) * 83) * 0.012 - 6  # as gensim's sigmoid rounds it
                step = 0.05 * (label - 1 / (1 + np.exp(-tabled)))
                correction += step * output[target]
                output[target] += step * mean
        np.add.at(vectors, context, correction)
        np.testing.assert_allclose(ours[0][:, :size], vectors, atol=0.001)
        np.testing.assert_allclose(ours[1][:, :size], output, atol=0.001)
    assert max(np.abs(scores)) > 6 and len(scores) > 500


def test_the_engines_agree_when_chance_plays_no_part():
    # A window of 1, no subsampling, and a word outside the text that is always the negative.
    passages = Passages.from_lists(text[text > 0] for text in TEXTS)
    counts = np.array([10**15] + [0] * 39)
    start = dict(
        zip(
            ["vectors", "output"],
            np.random.default_rng(0).normal(size=(2, 40, 20)) / 3,
            strict=True,
        )
    )
    recipe = replace(CBOW, window=1, subsample=0, epochs=1)
    theirs, ours = (
        train(passages, WORDS, counts, replace(recipe, engine=engine), 1, start)["vectors"]
        for engine in ("gensim", "fast")
    )
    assert np.abs(theirs - start["vectors"]).max() > 1
    np.testing.assert_allclose(ours, theirs, atol=0.005)


def test_the_fast_engine_draws_from_gensims_distributions():
    passages = Passages.from_lists([np.arange(9000) % 40])
    plans = [make_plan(passages, key=key) for key in range(10)]
    plan = np.concatenate(plans)
    negatives, weights = np.bincount(plan[:, 3:].ravel()), COUNTS**0.75
    assert stats.chisquare(negatives, weights / weights.sum() * negatives.sum()).pvalue > 0.001
    reaches = np.concatenate([(np.arange(len(part)) - part[:, 0])[3:] for part in plans])
    assert set(reaches) == {1, 2, 3} and stats.chisquare(np.bincount(reaches)[1:]).pvalue > 0.001
    expected = gensims_own(Word2Vec).wv.expandos["sample_int"] / 2**32
    np.testing.assert_allclose(np.bincount(plan[:, 2]) / 2250, expected, atol=0.04)


def test_a_change_in_one_passage_leaves_the_draws_of_the_others():
    one, other = (make_plan(Passages.from_lists([first, *TEXTS[:50]])) for first in ([], [39] * 5))
    assert np.array_equal(one[:, 2:], other[-len(one) :, 2:])


@pytest.mark.parametrize("budget", [500, 10**6])
def test_cooccurrences_match_a_plain_count(budget):
    expected = Counter()
    for text in TEXTS[:200]:
        for place, word in enumerate(text):
            for near in range(max(place - 3, 0), min(place + 4, len(text))):
                if near != place and word <= text[near]:
                    expected[word, text[near]] += 1 / abs(near - place)
    with cooccurrences(Passages.from_lists(TEXTS[:200]), 3, 7, budget) as parts:
        cells = np.concatenate(parts).tolist()
        assert max(map(len, parts)) <= budget
    assert len(cells) == len(expected)
    assert {(one, other): count for one, other, count in cells} == pytest.approx(expected, rel=1e-5)


def slopes(loss, values):
    nudges = 1e-5 * np.eye(values.size).reshape(-1, *values.shape)
    return (
        np.reshape([loss(values + nudge) - loss(values - nudge) for nudge in nudges], values.shape)
        / 2e-5
    )


@pytest.mark.parametrize("neutral", [False, True], ids=["glove", "gn-glove"])
@pytest.mark.parametrize(("one", "other", "count"), [(0, 2, 3.0), (1, 3, 40.0), (2, 2, 0.5)])
def test_glove_steps_down_the_numerical_gradient(neutral, one, other, count):
    values = np.random.default_rng(0).normal(size=(8, 21)) / 2  # the last column is the bias
    sides = np.array([1, -1, 0, 0], np.float32)
    final = values[:4, :20] + values[4:, :20]
    direction = (final[0] - final[1])[:18] / np.linalg.norm((final[0] - final[1])[:18])

    def loss(values):
        total = 0
        for i, j in {(one, other), (other, one)}:
            word, context = values[i], values[4 + j]
            error = word[:20] @ context[:20] + word[20] + context[20] - np.log(2 * count)
            total += min(count / 10, 1) ** 0.75 * error**2 / 2
            for vector, side in [(word, sides[i]), (context, sides[j])] * neutral:
                apart = ((vector[18:20] - side) ** 2).sum()
                total += 0.8 * (apart if side else (vector[:18] @ direction) ** 2) / 2
        return total

    vectors, biases = padded(values[:, :20]), values[:, 20].astype(np.float32)
    model = glove.Parameters(vectors, biases, np.full_like(vectors, 4), np.full_like(biases, 4))
    gender = glove.gender_rows(final, np.array([[0, 1]]), 2)[: 2 * neutral]
    cells = np.array([(one, other, count)], CELL)
    settings = gn_glove.StepSettings(rate=0.5, x_max=10.0, log_scale=np.log(2))
    glove.fit_cells(cells, model, sides, gender, settings, layout_of(vectors))
    step = 0.5 * slopes(loss, values)
    expected, touched = values - step / 2, step.any(axis=1) & neutral
    expected[touched, 18:20] = expected[touched, 18:20].clip(-1, 1)
    np.testing.assert_allclose(np.c_[vectors[:, :20], biases], expected, atol=1e-5)
    np.testing.assert_allclose(np.c_[model[2][:, :20], model[3]], 4 + step**2, rtol=1e-5)


def test_the_adversary_descends_its_loss_and_the_vectors_climb_it():
    random = np.random.default_rng(0)
    vectors, adversary = random.normal(size=(10, 3)), random.normal(size=4)

    def loss(vectors, adversary):
        popular = 1 / (1 + np.exp(-vectors @ adversary[:3] - adversary[3]))
        return -np.log(popular[:2]).mean() - np.log(1 - popular[2:]).mean()

    moved, learned = vectors.copy(), adversary.copy()
    frage.play_round(moved, learned, step=1)
    climb = slopes(lambda nudged: loss(nudged, adversary), vectors)
    descent = slopes(lambda nudged: loss(vectors, nudged), adversary)
    np.testing.assert_allclose(moved - vectors, climb, atol=1e-7)
    np.testing.assert_allclose(adversary - learned, descent / 2, atol=1e-7)
    rare = vectors.copy()
    frage.play_round(rare, adversary.copy(), step=1, rare_only=True)
    assert np.array_equal(rare, np.vstack([vectors[:2], moved[2:]]))


def test_as_published_takes_a_plain_step_then_pushes_and_clips():
    values = np.random.default_rng(0).uniform(-1, 1, (6, 5))  # he, she, a neutral word; contexts

    def loss(values):
        errors = [
            values[i, :4] @ values[j, :4] + values[[i, j], 4].sum() for i, j in [(1, 5), (2, 4)]
        ]
        return 0.3**0.75 * ((np.array(errors) - np.log(3)) ** 2).sum() / 2

    expected, gender = values - 0.5 * slopes(loss, values), (values[0] - values[1])[:3]
    expected[[1, 4], 3] -= 0.5 * 0.8
    expected[[2, 5], :3] -= 0.5 * 1.6 * np.outer(expected[[2, 5], :3] @ gender, gender)
    assert np.abs(expected[:, :3]).max() > 1
    vectors, biases = values[:, :4].astype(np.float32), values[:, 4].astype(np.float32)
    cells, recipe = np.array([(1, 2, 3.0)], CELL), RECIPES["gn-glove as published"]
    settings = gn_glove.StepSettings(rate=0.5, x_max=10.0, log_scale=0.0)
    pairs = np.array([[0, 1]])
    gn_glove.published_epoch([cells], vectors, biases, pairs, recipe, settings, first=False)
    np.testing.assert_allclose(vectors, expected[:, :4].clip(-1, 1), atol=1e-5)
    np.testing.assert_allclose(biases, expected[:, 4], atol=1e-5)
    assert recipe.key() == RECIPES["gn-glove"].key() | {"as_published": True}
    assert "as_published" not in RECIPES["gn-glove"].key()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "glvoe"}, "Did you mean 'glove'"),
        ({"model": "glove"}, "Set engine = fast"),
        ({"frage": 0.1}, "frage needs"),
        ({"model": "gn-glove", "engine": "fast", "gender_dimensions": 20}, "leaves no others"),
    ],
)
def test_an_impossible_recipe_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        check_recipe(replace(CBOW, **change))
