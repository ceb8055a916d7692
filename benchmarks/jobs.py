"""Each job on 35 million words with punctuation, in a new process on one core, with no report.

If EMBIAS_BENCHMARK_RELEASE names another checkout, the two take turns on the same input.
"""

import json
import os
import sys
import tempfile
from functools import partial

import pandas as pd

import embias
from benchmarks.common import ROOT, WORK, alternate, shared_data, timed_command
from benchmarks.punctuated import punctuated_file
from embias.estimators.profiles.lists import built_in_attributes

ROUNDS = int(os.environ.get("EMBIAS_BENCHMARK_ROUNDS", "3"))
_PROGRAM = """
import json, sys, embias
getattr(embias, sys.argv[1])(sys.argv[2], **json.loads(sys.argv[3]))
"""


def cost(checkout, workspace, job, **settings):
    settings |= {"workspace": workspace, "report": False, "jobs": 1}
    arguments = [job, punctuated_file(), json.dumps(settings, default=str)]
    # -P, or the working directory's embias would stand before the one on PYTHONPATH.
    return timed_command(sys.executable, "-P", "-c", _PROGRAM, *arguments, PYTHONPATH=str(checkout))


def of_senators(test):
    outcomes = shared_data("outcomes/us_senators.csv")
    return {"test": test, "unit": "senator", "outcomes": outcomes, "outcome": "nominate_dim1"}


def first_question(checkout=ROOT, folder=None):
    """In an empty workspace, which is kept if a `folder` is given for it."""
    question = of_senators(shared_data("wordlists/party-praise.toml"))
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        return cost(checkout, folder or scratch, "measure", **question)


def further_jobs(workspace):
    """By title: a job and its settings."""
    praise = embias.load_test(shared_data("wordlists/party-praise.toml"))
    lists = {"x": ["we", "our"], "y": ["they", "their"], "a": praise.a.words, "b": praise.b.words}
    names = pd.read_csv(shared_data("labelled/identities.csv"))["group"]
    names = list(names[names.str.isalpha()])
    found = embias.words(
        punctuated_file(), names, quote_text=False, workspace=workspace, report=False
    )
    groups = found.counts.nlargest(250, "count")["word"].tolist()
    return {
        "a further question: the parties": (
            "measure",
            of_senators(shared_data("wordlists/party-praise.toml")) | {"outcome": "party"},
        ),
        "a further question: we and they": ("measure", of_senators({"groups": "targets"} | lists)),
        "a profile of 250 groups": (
            "profile",
            {"groups": groups, "attributes": list(built_in_attributes())},
        ),
        "compare": (
            "compare",
            {
                "word": "tax",
                "by": "caucus",
                "unit": "senator",
                "outcomes": shared_data("outcomes/us_senators.csv"),
            },
        ),
        "words": ("words", {"words": ["secretary", "pilot", "nurs*"]}),
    }


def main():
    WORK.mkdir(exist_ok=True)
    checkouts = {"this checkout": ROOT}
    if os.environ.get("EMBIAS_BENCHMARK_RELEASE"):
        checkouts["release"] = os.environ["EMBIAS_BENCHMARK_RELEASE"]
    print("a first question")
    alternate({name: partial(first_question, path) for name, path in checkouts.items()}, ROUNDS)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        for name, path in checkouts.items():
            first_question(path, f"{folder}/{name}")
        for title, (job, settings) in further_jobs(f"{folder}/this checkout").items():
            print(title)
            runs = {
                name: partial(cost, path, f"{folder}/{name}", job, **settings)
                for name, path in checkouts.items()
            }
            alternate(runs, ROUNDS)
