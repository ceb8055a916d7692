"""A grid of twelve specifications, against the same twelve questions asked one at a time."""

import time
from functools import partial
from itertools import product

import embias
from benchmarks.common import WORK

QUESTION = {"test": "gender-career", "unit": "president", "outcome": "year"}
GRIDS = [
    {"window": [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20]},
    {
        "window": [3, 6, 12],
        "test": ["gender-career", "gender-valence"],
        "where": [None, "year > 1900"],
    },
    {"where": [f"year > {year}" for year in range(1790, 1910, 10)]},
]
ask = partial(embias.measure, "example:sotu", workspace=WORK / "grid", report=False, jobs=1)


def cpu_seconds(questions):
    start = time.process_time()
    for settings in questions:
        ask(**QUESTION | settings)
    return time.process_time() - start


def main():
    print("CPU seconds on the State of the Union addresses, once the texts and vectors are stored.")
    for grid in GRIDS:
        together = [{"vary": grid}]
        apart = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        cpu_seconds(together)
        print(
            f"{', '.join(grid)}: {cpu_seconds(together):.1f} as a grid with its main result,",
            f"{cpu_seconds(apart):.1f} one at a time",
        )
