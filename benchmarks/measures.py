"""Each measure against WEFE's, on real GloVe vectors, and the cost of a p-value in both."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np

from benchmarks.common import PEERS, WORK, Cost, alternate, shared_data, timed, wefe_python
from embias.inputs.matching import match_test
from embias.inputs.vectors import load_vectors
from embias.inputs.wordlists import load_test
from embias.methods.association import Lists, target_associations
from embias.methods.measures.table import MEASURES
from embias.methods.permutation import sampled_p_value

DRAWS, WEFE_DRAWS = 10_000, 50  # WEFE's time is scaled up, since all its draws cost the same


def ask_wefe(lists, task, *arguments):
    python, file = wefe_python(), WORK / "lists.npz"
    np.savez(file, x=lists.x, y=lists.y, a=lists.a, b=lists.b)
    command = [python, PEERS / "wefe_measures.py", task, file, *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def compare(name, lists):
    """Print both libraries' values, and return the names of those that should agree but do not."""
    theirs = ask_wefe(lists, "scores")
    ours = {key: MEASURES[key](lists) for key in theirs if key in MEASURES}
    ours["ripa, one pair"] = MEASURES["ripa"](replace(lists, x=lists.x[:1], y=lists.y[:1]))
    words = len(lists.x) + len(lists.y)
    theirs["effect_size"] *= np.sqrt((words - 1) / words)  # WEFE divides by n, not n - 1
    for key, value in ours.items():
        print(
            f"{name} {key:15} embias {value:.7f}  WEFE {theirs[key]:.7f}  gap {abs(value - theirs[key]):.0e}"
        )
    return [key for key in ours if key != "ripa" and not abs(ours[key] - theirs[key]) < 1e-5]


def main():
    glove = load_vectors(shared_data("vectors/glove840b-excerpt.txt"))
    flowers, maths = (
        match_test(load_test(name), glove).lists(glove) for name in ("weat1", "weat7")
    )
    # WEFE always takes the groups first.
    gender = Lists(*maths.group_pair, *maths.attribute_pair)
    if wrong := compare("weat1", flowers) + compare("weat7", gender):
        sys.exit(f"These disagree with WEFE: {wrong}")

    def wefe():
        return Cost(
            *(seconds * DRAWS / WEFE_DRAWS for seconds in ask_wefe(flowers, "p_value", WEFE_DRAWS))
        )

    print(f"A p-value from {DRAWS:,} draws, 25 + 25 words:")
    ours = lambda: timed(lambda: sampled_p_value(*target_associations(flowers), DRAWS))  # noqa: E731
    alternate({"embias": ours, "WEFE": wefe}, rounds=5)
