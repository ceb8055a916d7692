"""Studies of unusual shapes get a whole report, whose wording follows the result."""

import re

import pytest
from running import drawing_here
from studies import corpus, outcomes, study

import embias


def page_of(workspace, texts=None, **settings):
    with drawing_here():
        page = study(workspace, texts, report=True, **settings).report.read_text(encoding="utf-8")
    assert not re.search(r"\b(nan|inf|None)\b", page)
    return page


def test_healthy_lists_flag_no_word(tmp_path):
    lists = {"x": "in, a, that", "y": "for, be, our", "a": "is, it, by", "b": "we, have, which"}
    lines = [f'{key} = {{ words = "{words}" }}' for key, words in lists.items()]
    (tmp_path / "common.toml").write_text("\n".join(['groups = "targets"', *lines]))
    assert "No word was flagged." in page_of(tmp_path, test=tmp_path / "common.toml")


def test_two_units_with_no_outcomes_and_no_null(tmp_path):
    texts = corpus().query("unit < 'simulated-03'")
    page = page_of(tmp_path, texts, repeats=1, swap_null=False, min_count=1)
    assert "fewer than four units" in page and "Without the swap null" in page


@pytest.mark.parametrize("groups", [slice(1, 2), slice(0, 2)], ids=["one group", "both groups"])
def test_units_that_never_mention_a_group_are_named(tmp_path, groups):
    test, texts = embias.load_test("race-names"), corpus()
    names = "|".join(word for key in test.group_keys[groups] for word in test.lists[key].words)
    quiet = texts["unit"] == "simulated-02"
    texts.loc[quiet, "text"] = texts["text"][quiet].replace(rf"(?i)\b({names})\b", "", regex=True)
    page = page_of(tmp_path, texts, outcomes=outcomes(), outcome="outcome", repeats=1)
    assert "never occur in 1 of the units (simulated-02)" in page
