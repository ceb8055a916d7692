"""Every work that a methods paragraph names is among the references below it."""

import importlib.resources
import re
import tomllib

import numpy as np
import pytest
from talk import BAD, GOOD, TEST, speakers, speeches

import embias
from embias.inputs.wordlists import built_in_tests, load_test
from embias.report.paper import Citations

ATTRIBUTES = (importlib.resources.files("embias") / "resources/attributes.toml").read_text("utf-8")
# "Holm 1979", "van Loon et al. (2022)" or "Osgood, Suci and Tannenbaum (1957)": a surname, and the year.
NAMED = re.compile(r"([A-Z]\w+)(?: et al\.)? \(?((?:19|20)\d\d)\b")
# Methods that go by a name of their own, and the author who must then be cited.
AUTHORS = {"word2vec": "Mikolov", " GloVe": "Pennington", "MoritzLaurer": "Laurer"}


def unlisted(paragraph, references):
    works = NAMED.findall(paragraph) + [
        (AUTHORS[name], "") for name in AUTHORS if name in paragraph
    ]
    assert works
    return [
        (author, year)
        for author, year in works
        if not any(f"{author}, " in each and f"({year}" in each for each in references)
    ]


def run_job(job, folder):
    common = {"workspace": folder, "report": False, "jobs": 1}
    texts = speeches(speakers(12), 6, topical=True)
    if job in ("audit", "profile of vectors"):
        words = [word for each in load_test("weat7").lists.values() for word in each.words]
        words += ["reds", "blues", *GOOD, *BAD]
        matrix = np.random.default_rng(0).normal(size=(len(words), 8))
        embias.save_vectors(embias.Vectors(words, matrix), folder / "vectors.txt")
    groups = {"Reds": ["reds"], "Blues": ["blues"]}
    if job == "audit":
        return embias.run_audit(folder / "vectors.txt", methods="drop-last", **common)
    if job == "profile of vectors":
        return embias.profile(folder / "vectors.txt", groups=groups, attributes="gender", **common)
    if job == "profile":
        evaluation = tomllib.loads(ATTRIBUTES)["evaluation"]
        poles = [pole for pole in evaluation.values() if isinstance(pole, dict)]
        texts["text"] += " " + " ".join(word for pole in poles for word in pole["words"])
        return embias.profile(texts, groups=groups, attributes="evaluation", **common)
    if job == "words":
        return embias.words(texts, "reds", **common)
    if job == "compare":
        return embias.compare(texts, word="reds", by="party", unit="speaker", **common)
    common |= {"test": TEST, "unit": "speaker", "outcome": "strength"}
    if job == "measure":
        return embias.measure(texts, **common)
    small = {"repeats": 1, "vector_size": 8, "epochs": 1, "min_count": 1, "methods": ""}
    return embias.run_study(texts, **small, **common)


@pytest.mark.parametrize(
    "job", ["measure", "study", "compare", "profile", "profile of vectors", "words", "audit"]
)
def test_each_jobs_methods_have_their_references(job, tmp_path):
    result = run_job(job, tmp_path)
    (tmp_path / "page").mkdir()
    importlib.import_module(result.view).write(result, tmp_path / "page")
    paragraph, *references = (tmp_path / "page/methods.txt").read_text("utf-8").split("\n\n")
    assert unlisted(paragraph, references) == []
    assert (tmp_path / "page/references.bib").read_text("utf-8").count("@") == len(references)


def test_the_source_of_every_built_in_list_is_a_known_work():
    sources = re.findall(r"(?m)^source = .*\(\d{4}\).*", ATTRIBUTES)
    assert len(sources) >= 5
    for source in sources + [load_test(name).citation for name in built_in_tests()]:
        cite = Citations()
        cite.add_named_in(source)
        assert unlisted(source, cite.references.values()) == []
