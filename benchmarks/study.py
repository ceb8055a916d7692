"""The Senate study on two cores, corpus to regression table, against a plain gensim script."""

import sys

from benchmarks.common import PEERS, ROOT, alternate, shared_data, timed_command
from benchmarks.senate import senate_file, timed_stage


def main():
    outcomes = shared_data("outcomes/us_states.csv")
    settings = {
        "corpus": senate_file(),
        "unit": "state",
        "test": "race-names",
        "outcomes": outcomes,
        "outcome": "iat_d_2010_2014",
        "sample_size": 150_000,
        "baseline_size": 3_000_000,
        "repeats": 2,
        "swap_null": False,  # the script has none
        "estimator": "models",
        "engine": "fast",
        "jobs": 2,
    }
    test = ROOT / "embias/resources/tests/race-names.toml"
    script = (
        sys.executable,
        PEERS / "plain_study.py",
        senate_file(),
        outcomes,
        "iat_d_2010_2014",
        test,
    )
    contenders = {
        "embias": lambda: timed_stage("confounds.judgement_of", **settings),
        "plain script": lambda: timed_command(*script),
    }
    alternate(contenders, rounds=2)
