"""Runs in WEFE's environment: debiases the word2vec vectors that WEFE ships. Takes a folder."""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from wefe.debias.double_hard_debias import DoubleHardDebias
from wefe.debias.half_sibling_regression import HalfSiblingRegression
from wefe.debias.hard_debias import HardDebias
from wefe.debias.multiclass_hard_debias import MulticlassHardDebias
from wefe.utils import load_test_model

folder = Path(sys.argv[1])
model = load_test_model()
known = set(model.vocab)


def whole(sets):
    return [words for words in sets if known.issuperset(words)]


def double_hard(model):
    # One candidate and an exact PCA leave nothing to chance.
    debiaser = DoubleHardDebias(n_components=1)
    debiaser.pca_type = PCA(10, svd_solver="full")
    return debiaser.fit(model, used["pairs"], ["he", "she"]).transform(model)


lists = json.loads((folder / "lists.json").read_text())
used = {key: whole(lists[key]) for key in ("pairs", "equalised", "sets")}
used |= {key: [word for word in lists[key] if word in known] for key in ("spared", "defining")}
# WEFE tries a pair in three cases but not as listed, and so skips "Catholic_priest" and "nun".
cases = str.lower, str.title, str.upper
used["equalised"] = [pair for pair in used["equalised"] if whole([[*map(c, pair)] for c in cases])]
hard = HardDebias().fit(model, used["pairs"], used["equalised"])
multiclass = MulticlassHardDebias({"n_components": 2}).fit(model, used["sets"], used["sets"])
results = {
    "original": model,
    "hard": hard.transform(model, ignore=used["spared"]),
    "multiclass-hard": multiclass.transform(model),
    "half-sibling": HalfSiblingRegression().fit(model, used["defining"]).transform(model),
    "double-hard": double_hard(model),
}
np.savez(folder / "vectors.npz", **{name: result.wv.vectors for name, result in results.items()})
(folder / "used.json").write_text(json.dumps(used | {"words": model.wv.index_to_key}))
