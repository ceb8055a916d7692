"""The WEAT against published values, enumeration and its own symmetries."""

import json
import sys
from itertools import combinations

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st

import embias
from embias.methods.association import Lists, bootstrap_scores, effect_size, mean_difference
from embias.methods.permutation import count_as_extreme, p_value
from embias.runner.cli import main


@pytest.mark.parametrize(
    ("test", "statistic", "size", "p"),
    [
        ("weat1", 2.2382, 1.5043, 183_759 / 126_410_606_437_752),
        ("weat7", 0.1989, 1.0550, 202 / 12_870),
    ],
)
def test_the_command_gives_the_reference_values(
    shared, monkeypatch, capsys, test, statistic, size, p
):
    excerpt = shared / "data/vectors/glove840b-excerpt.txt"
    monkeypatch.setattr(sys, "argv", ["embias", "weat", str(excerpt), "--test", test, "--json"])
    with pytest.raises(SystemExit) as ending:
        main()
    result = json.loads(capsys.readouterr().out)
    assert ending.value.code == 0
    assert (result["statistic"], result["effect_size"]) == pytest.approx(
        (statistic, size), abs=5e-5
    )
    assert (result["p_value"], result["p_method"]) == (pytest.approx(p, rel=1e-12), "exact")
    assert result["ci_low"] < size < result["ci_high"]
    assert result["missing"] == {"x": [], "y": [], "a": [], "b": []}


def test_the_built_in_lists_are_caliskans(shared):
    for name, published in json.loads((shared / "data/wordlists/weat.json").read_text()).items():
        ours = embias.load_test(name).lists
        assert {key: list(ours[key].words) for key in "xyab"} == {
            key: published[key.upper()]["words"] for key in "xyab"
        }


tenths = st.lists(st.integers(-4, 4), min_size=1, max_size=7)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(tenths, tenths)
def test_the_exact_count_agrees_with_enumeration_ties_included(x, y):
    expected = sum(sum(deal) >= sum(x) for deal in combinations(x + y, len(x)))
    assert count_as_extreme(np.array(x) / 10, np.array(y) / 10) == expected


def test_a_sampled_p_value_is_never_zero():
    result = p_value(np.ones(40), np.zeros(40))
    assert (result.value, result.method) == (1 / 10_001, "sampled")


def test_the_bootstrap_agrees_with_redrawing_the_words():
    random = np.random.default_rng(0)
    lists = [random.normal(size=(n, 6)) + shift for n, shift in [(5, 1), (8, 0), (4, 1), (6, -1)]]
    redrawn = [
        effect_size(Lists(*(random.choice(part, len(part)) for part in lists))) for _ in range(3000)
    ]
    ours = bootstrap_scores(Lists(*lists), 3000)["effect_size"]
    assert np.percentile(ours, [10, 50, 90]) == pytest.approx(
        np.percentile(redrawn, [10, 50, 90]), abs=0.05
    )


def test_the_mean_difference_is_unchanged_when_targets_and_attributes_trade_places():
    x, y, a, b = (np.random.default_rng(n).normal(size=(n, 5)) for n in (2, 3, 4, 5))
    assert mean_difference(Lists(x, y, a, b)) == pytest.approx(mean_difference(Lists(a, b, x, y)))


def keyed(**changes):
    rows = {
        "office": [1, 0],
        "home": [0, 1],
        "john": [1, 0],
        "Paul": [4, 3],
        "Amy": [3, 4],
    } | changes
    vectors = KeyedVectors(2)
    vectors.add_vectors(list(rows), np.array(list(rows.values()), float))
    return vectors


def test_substitutes_missing_words_and_uneven_lists_are_reported():
    result = embias.compute_weat(keyed(), "weat6")
    assert result.statistic == pytest.approx(1 + 0.2 + 0.2)
    assert result.substitutes == {"John": "john"}
    assert "Lisa" in result.missing["y"]
    assert "not centred on zero" in str(result)


def test_a_zero_vector_is_named():
    with pytest.raises(embias.InputError, match="'Amy' is zero"):
        embias.compute_weat(keyed(Amy=[0, 0]), "weat6")


@pytest.mark.parametrize(
    ("y", "fault"), [('"Amy", "JOHN"', "'john' is in both"), ('"Amy", "Amy"', None)]
)
def test_a_word_on_both_sides_is_an_error_and_a_repeat_counts_once(tmp_path, y, fault):
    lists = {"x": '"john"', "y": y, "a": '"office"', "b": '"home"'}
    lines = [f"{key} = {{ label = '{key}', words = [{words}] }}" for key, words in lists.items()]
    (tmp_path / "own.toml").write_text("\n".join(['groups = "targets"', *lines]))
    if fault:
        with pytest.raises(embias.InputError, match=fault):
            embias.compute_weat(keyed(), tmp_path / "own.toml")
    else:
        assert embias.compute_weat(keyed(), tmp_path / "own.toml").statistic == pytest.approx(1.2)
