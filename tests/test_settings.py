"""Each job reads its own settings, and refuses the others."""

import inspect

import pandas as pd
import pytest
from running import run_here
from talk import TEST, measure, speakers, speeches

import embias
from embias.core.settings.combined import Settings
from embias.core.settings.jobs import USED
from embias.runner.workspace import open_study

TEXTS = speeches(speakers())


@pytest.mark.parametrize(
    ("job", "given", "message"),
    [
        (embias.measure, {"epochs": 5}, "epochs does nothing in measure.*setting of: study"),
        (embias.measure, {"by": "party"}, "Set outcome instead"),
        (embias.measure, {"model_window": 3}, "Set window instead"),
        (embias.measure, {"word": "he"}, "word does nothing in measure"),
        (embias.measure, {"layer": 2}, "without an hf: model"),
        (embias.run_study, {"x_max": 50}, "without model = glove"),
        (embias.run_study, {"estimator": "models", "independent": "party"}, "estimator = both"),
        (embias.compare, {"word": "he", "outcome": "party"}, "Set by instead"),
        (embias.compare, {"word": "he", "test": "weat1"}, "Set word instead"),
        (embias.profile, {"groups": ["he"], "attributes": "warmth", "outcome": "party"}, "ratings"),
        (embias.words, {"words": ["he"], "test": "weat1"}, "test does nothing in words"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(tmp_path, job, given, message):
    with pytest.raises(embias.InputError, match=message):
        job(TEXTS, workspace=tmp_path, report=False, **given)


@pytest.mark.parametrize(
    "command",
    [
        "audit v.txt",
        "weat v.txt --test weat1",
        "debias v.txt out.txt --method hard",
        "locate a --output b",
    ],
)
def test_the_commands_on_vectors_and_places_refuse_a_window(command, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_here(*command.split(), "--set", "window=20") == 2
    assert "window does nothing" in capsys.readouterr().err


def test_every_setting_belongs_to_a_job_and_the_main_ones_are_explained():
    assert set().union(*USED.values()) == set(Settings.model_fields)
    for job in (
        embias.measure,
        embias.run_study,
        embias.compare,
        embias.run_audit,
        embias.profile,
        embias.words,
    ):
        assert [name for name in inspect.signature(job).parameters if name not in job.__doc__] == []


def test_the_window_decides_which_words_are_seen(tmp_path):
    """The telling word stands nine places from the pronoun."""
    texts = [
        " ".join([pronoun, *(f"w{(number * step) % 97}x" for step in range(3, 11)), word])
        for number in range(90)
        for pronoun, word in [("he", "office"), ("she", "home")][number % 2 :][:1]
    ]
    lists = {"groups": "targets", "x": ["he"], "y": ["she"], "a": ["office"], "b": ["home"]}
    near, far = (
        measure(tmp_path, pd.DataFrame({"text": texts}), test=lists, window=window).mentions
        for window in (8, 12)
    )
    gaps = [each.groupby("word")["lean"].mean().diff().iloc[-1] for each in (near, far)]
    assert gaps[1] < gaps[0] - 0.3


def test_a_test_may_be_a_dict(tmp_path):
    as_dict, as_test = (measure(tmp_path, TEXTS, test=test) for test in (TEST.model_dump(), TEST))
    pd.testing.assert_frame_equal(as_dict.overall, as_test.overall)


def settings_of(folder, text, name="s", **overrides):
    (folder / "settings.ini").write_text(text)
    return open_study(name, folder / "settings.ini", **overrides).settings


def test_a_shared_section_serves_every_job_and_a_sections_own_line_must_count(tmp_path):
    text = "[DEFAULT]\ncorpus = a.csv\nepochs = 2\noutcome = y\n[s]\n[c]\nword = tax\n"
    assert settings_of(tmp_path, text).epochs == 2
    assert settings_of(tmp_path, text, "c").outcome == ()
    assert settings_of(tmp_path, text + "epochs = 5\n", "c").job == "compare"
    with pytest.raises(embias.InputError, match=r"\[c\]: epochs does nothing in compare"):
        settings_of(tmp_path, text + "epochs = 3\n", "c")
    assert settings_of(tmp_path, "[s]\nepochs = 2\n", estimator="mentions").job == "measure"


@pytest.mark.parametrize(
    ("lines", "windows"),
    [
        ("estimator = mentions\nwindow = 5", (6, 5)),
        ("estimator = mentions\nwindow = 20", (20, 5)),
        ("word = tax\nwindow = 10\nmodel = glove", (6, 5)),
        ("window = 5", (6, 5)),
        ("window = 100", (6, 100)),
    ],
)
def test_settings_that_format_1_saved_keep_their_windows(tmp_path, lines, windows):
    saved = f"[s]\n{lines}\nrepeats = 2\nx_max = 10.0\nscheduler =\nformat_version = 1\n"
    settings = settings_of(tmp_path, saved)
    assert (settings.window, settings.model_window) == windows


def test_a_studys_window_is_its_models_too(tmp_path):
    assert settings_of(tmp_path, "[s]\nwindow = 9\nmodel = glove").model_window == 9
    assert settings_of(tmp_path, "[s]\nwindow = 9\nmodel_window = 2").model_window == 2
    assert settings_of(tmp_path, "[s]\nwindow = 6\nmodel_window = 5", window=3).model_window == 3
    assert settings_of(tmp_path, "[s]\npreset = van-loon").window == 6
