"""Each debiaser that WEFE also has, against WEFE's, on the real word2vec vectors that it ships."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

from benchmarks.common import PEERS, wefe_python
from embias.debiasers.table import make_debiaser
from embias.inputs.lexicons import default_words
from embias.methods.vectors import Vectors

LISTS = {
    "pairs": "gender_pairs",
    "equalised": "equalised_pairs",
    "spared": "gender_specific",
    "defining": "gender_definitional",
    "sets": "religion_sets",
}


def ask_wefe():
    """The words that WEFE used, and its matrices."""
    with tempfile.TemporaryDirectory() as folder:
        lists = {key: default_words(name) for key, name in LISTS.items()}
        Path(folder, "lists.json").write_text(json.dumps(lists))
        command = [wefe_python(), PEERS / "wefe_debiasers.py", folder]
        quiet = os.environ | {"TQDM_DISABLE": "1"}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=quiet)
        with np.load(Path(folder, "vectors.npz")) as matrices:
            return json.loads(Path(folder, "used.json").read_text()), dict(matrices)


def double_hard_by_hand(vectors, pairs, purify_first):
    """Wang and others' steps for the top component, with gender found after it goes, or before."""
    matrix = vectors.matrix.astype(np.float64)
    top = PCA(1, svd_solver="full").fit(matrix).components_[0]
    purified = matrix - matrix.mean(axis=0) - np.outer(matrix @ top, top)
    source = Vectors(vectors.words, purified if purify_first else matrix)
    offsets = np.vstack([rows - rows.mean(axis=0) for rows in map(source.rows, pairs)])
    gender = PCA(1, svd_solver="full").fit(offsets).components_[0]
    return purified - np.outer(purified @ gender, gender)


def main():
    used, theirs = ask_wefe()
    vectors = Vectors(used["words"], theirs["original"])
    options = {
        "hard": {key: used[key] for key in ("pairs", "equalised", "spared")},
        "multiclass-hard": {"sets": used["sets"]},
        "half-sibling": {"words": used["defining"]},
        "double-hard": {"pairs": used["pairs"], "candidates": 1},
    }
    ours = {
        name: make_debiaser(name, **own).fit_transform(vectors).matrix
        for name, own in options.items()
    }
    gaps = {f"{name}, against WEFE": ours[name] - theirs[name] for name in list(options)[:3]}
    # WEFE's Double-Hard changes only the most biased words, and finds gender before purifying.
    changed = (theirs["double-hard"] != vectors.matrix).any(axis=1)
    after, before = (double_hard_by_hand(vectors, used["pairs"], first) for first in (True, False))
    gaps["double-hard, against the authors' order by hand"] = ours["double-hard"] - after
    gaps["WEFE's double-hard, against the other order by hand"] = (theirs["double-hard"] - before)[
        changed
    ]
    print(vectors)
    for name, gap in gaps.items():
        print(f"{name}: {len(gap):,} words, largest gap {np.abs(gap).max():.1e}")
    between = np.abs(ours["double-hard"] - theirs["double-hard"])[changed].max()
    print(f"double-hard, against WEFE (expected to differ): largest gap {between:.1e}")
    if disagreeing := [name for name, gap in gaps.items() if not np.abs(gap).max() < 1e-5]:
        sys.exit(f"These should agree, and do not: {'; '.join(disagreeing)}")
