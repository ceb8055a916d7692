"""An audit of a generated file of GloVe 840B's shape. Needs 9 GB of disk while it runs."""

import itertools
import string
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import WORK, timed_command
from embias.audit.judging import gather_checks
from embias.inputs.lexicons import baby_names, default_words
from embias.inputs.wordlists import load_test

ROWS, SIZE, DISTINCT = 2_196_017, 300, 100_000
OPEN = "import sys; from embias.inputs.vectors import load_vectors; load_vectors(sys.argv[1])"
EMBIAS = "from embias.runner.cli import main; main()"


def vocabulary():
    """Every word of the evaluation, every name, some of GloVe's odd tokens, and then filler."""
    words = ["the", "in", "is", "that", "for", "with", ",", "nan", ". . .", "at name@domain.com"]
    words += gather_checks(load_test("gender-career")).words + list(
        default_words("gender_specific")
    )
    words += [form for name in baby_names() for form in (name, name.lower())]
    filler = ("qx" + "".join(part) for part in itertools.product(string.ascii_lowercase, repeat=5))
    return itertools.islice(itertools.chain(dict.fromkeys(words), filler), ROWS)


def generate(path):
    """Random numbers, printed as GloVe's are. The rows that no check reads repeat earlier ones."""
    form, random = " ".join(["%.5g"] * SIZE), np.random.default_rng(0)
    rows = [form % tuple(random.normal(0, 0.4, SIZE)) for _ in range(DISTINCT)]
    with path.open("w", encoding="utf-8") as stream:
        lines = zip(vocabulary(), itertools.cycle(rows))
        stream.writelines(f"{word} {numbers}\n" for word, numbers in lines)


def main():
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        generate(file := Path(folder, "large.txt"))
        print(f"{ROWS:,} rows of {SIZE}, {file.stat().st_size / 1e9:.1f} GB", flush=True)
        commands = {
            "audit, with the conversion": [
                EMBIAS,
                "audit",
                file,
                "--name",
                "large",
                "--workspace",
                folder,
            ],
            "opening it again": [OPEN, file],
        }
        for name, command in commands.items():
            cost = timed_command(
                sys.executable, "-c", *command, EMBIAS_CACHE=str(Path(folder, "cache"))
            )
            print(
                f"{name}: wall {cost.wall:.1f} s, CPU {cost.cpu:.1f} s, peak {cost.megabytes:,.0f} MB"
            )
        table = pd.read_csv(Path(folder, "reports", "large", "evaluation.csv"))
        skipped = table[table["value"].isna()]
        print(
            f"{len(table)} results, {len(skipped)} skipped, least coverage {table['coverage'].min():.0%}"
        )
        if len(skipped):
            sys.exit(skipped[["method", "measure", "item", "reason"]].to_string())
