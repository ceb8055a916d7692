"""What the readers get right reaches the results of every job, and the reader of them."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from running import run_here
from test_languages import PLANTED, planted

import embias
from embias.runner.interface import make_study
from embias.study.preparing import prepare_corpus
from embias.study.run import freeze
from embias.training import plan_of

DATA = Path(__file__).resolve().parents[1] / "data"
EXAMPLES = {"test": DATA / "examples/test.toml", "unit": "district", "jobs": 1}
TEXTS = DATA / "examples/texts.csv"


@pytest.mark.parametrize("language", PLANTED)
def test_the_planted_association_has_its_sign_in_each_language(tmp_path, language):
    values = planted(tmp_path, language) | {"language": language, "report": False}
    result = embias.measure(workspace=tmp_path, **values)
    counts = result.units[["first_group_count", "second_group_count"]]
    assert counts.to_numpy().tolist() == [[3, 3]] * 12
    # Three distinct sentences a group are too few for an estimate, so their leans are compared.
    assert result.mentions.groupby("group")["lean"].mean().diff()["Y"] < 0
    swapped = values["test"].read_text("utf-8")
    swapped = re.sub(r"(?m)^[ab](?= =)", lambda key: "ba"[key[0] == "b"], swapped)
    values["test"].write_text(swapped, "utf-8")
    mentions = embias.measure(workspace=tmp_path, **values).mentions
    assert mentions.groupby("group")["lean"].mean().diff()["Y"] > 0


def test_the_examples_do_what_their_page_says(tmp_path, monkeypatch, capsys):
    shutil.copytree(DATA / "examples", tmp_path / "data/examples")
    monkeypatch.chdir(tmp_path)
    script = re.search(r"(?s)```sh\n(.*?)```", (DATA / "README.md").read_text("utf-8"))[1]
    for line in script.replace("\\\n", " ").splitlines():
        assert run_here(*shlex.split(line)[1:]) == 0
    verdicts = pd.read_csv("reports/texts/verdicts.csv", index_col="outcome")
    assert verdicts.at["planted", "verdict"] == "survives" and verdicts.at["planted", "beta"] > 0
    assert verdicts.at["noise", "p"] > 0.05 and verdicts["n"].tolist() == [16, 15]
    printed, page = (
        "".join(capsys.readouterr()),
        Path("reports/texts/index.html").read_text("utf-8"),
    )
    for said in printed, page:
        assert "count as missing: .. (1)" in said and "matched employer and employment" in said


@pytest.mark.parametrize(
    "role", [{"fixed_effects": "region"}, {"errors": "cluster", "cluster": "region"}]
)
def test_na_is_never_a_region(tmp_path, role):
    outcomes = pd.read_csv(DATA / "examples/outcomes.csv")
    regions = np.where(np.arange(16) < 3, "NA", np.tile(list("WXYZ"), 4))
    fits = [
        embias.measure(
            TEXTS,
            outcomes=outcomes.assign(region=cells),
            outcome="planted",
            workspace=tmp_path,
            report=False,
            **EXAMPLES | role,
        ).regressions
        for cells in (regions, np.where(regions == "NA", "", regions))
    ]
    pd.testing.assert_frame_equal(*fits)
    assert set(fits[0]["n"]) == {13}


def test_eurostats_own_column_called_unit_is_named(tmp_path):
    rows = "".join(f"A,PC,district {n:02}\t{n}.5 \n" for n in range(1, 17))
    (path := tmp_path / "bulk.tsv").write_text("freq,unit,geo\\TIME_PERIOD\t2020 \n" + rows)
    with pytest.raises(embias.InputError, match=r"own column 'unit' .* column 'geo'"):
        embias.measure(TEXTS, outcomes=path, outcome="2020", workspace=tmp_path, **EXAMPLES)


def test_a_study_writes_out_the_wildcards_of_its_groups_and_roles(tmp_path):
    test = embias.load_test(EXAMPLES["test"])
    women = test.y.model_copy(update={"words": ("she", "wom*")})
    test = test.model_copy(update={"y": women, "roles": (("he", "she"), ("man", "wom*"))})
    values = EXAMPLES | {"corpus": TEXTS, "test": test, "min_count": 1}
    models = plan_of(freeze(make_study("test", tmp_path, values)))
    assert models.roles == {"he": 1, "she": 1, "man": 2, "woman": 2}


@pytest.mark.parametrize(
    "job", [["measure", "--test", EXAMPLES["test"]], ["compare", "--word", "she", "--by", "year"]]
)
def test_a_row_skipped_in_the_reference_is_reported(tmp_path, job):
    words = sorted(set(re.findall("[a-z]+", TEXTS.read_text("utf-8").lower())))
    matrix = np.random.default_rng(0).normal(size=(len(words), 8))
    np.save(tmp_path / "vectors.npy", np.r_[matrix, np.zeros((1, 8))])
    (tmp_path / "vocab.txt").write_text("\n".join([*words, "laptop"]))
    options = [
        "--set",
        f"reference={tmp_path / 'vectors.npy'}",
        "--workspace",
        tmp_path,
        "--jobs",
        1,
    ]
    assert run_here(job[0], TEXTS, *job[1:], *options, "--name", "texts") == 0
    page = (tmp_path / "reports/texts/index.html").read_text("utf-8")
    assert "all zeros count as missing: 1" in page


def test_an_excluded_sense_and_an_absent_word_reach_every_job(tmp_path, capsys):
    texts = pd.read_csv(TEXTS)
    plain = texts["text"].str.count(r"(?i)\bshe\b").sum()
    texts["text"] += " A she wolf howled."
    test = embias.load_test(EXAMPLES["test"]).model_dump()
    test["y"] |= {"words": ["she", "shee"], "exclude": ["she wolf"]}
    shared = {"workspace": tmp_path, "report": False, "jobs": 1}
    result = embias.measure(texts, test=test, unit="district", **shared)
    assert result.words.set_index("word").at["she", "count"] == plain
    assert result.excluded[["word", "phrase", "count"]].values.tolist() == [
        ["she", "she wolf", len(texts)]
    ]
    assert result.absent[0] == "shee" and "never in the corpus: “shee”" in capsys.readouterr().err
    values = {"corpus": texts, "unit": "district", "test": test, "min_count": 1}
    models = plan_of(freeze(make_study("test", tmp_path, values)))
    assert models.corpus.words.set_index("word").at["she", "count"] == plain
    values = {"corpus": texts, "word": "she", "by": "year", "exclude": "she wolf"}
    assert prepare_corpus(make_study("test", tmp_path, values)).excluded["count"].sum() == len(
        texts
    )
