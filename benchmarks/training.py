"""CBOW on one core, 100 dimensions: the fast engine against gensim's two input modes."""

from functools import partial

from gensim.models import Word2Vec

from benchmarks.common import WORK, alternate, timed
from benchmarks.senate import numbered, passages_of, recipe, releases, vocabulary
from embias.trainers.base import Passages
from embias.trainers.table import train

TOKENS, EPOCHS = 3_000_000, 2


def main():
    texts = passages_of(releases().text, TOKENS)
    words, counts = vocabulary(texts)
    passages, fast = numbered(texts, words), recipe(engine="fast", epochs=EPOCHS)
    train(Passages.from_lists([[0, 1]]), words, counts, fast, 0)  # loads the compiled code
    WORK.mkdir(exist_ok=True)
    (file := WORK / "training.txt").write_text("\n".join(map(" ".join, texts)), encoding="utf-8")

    def gensim(**source):
        model = Word2Vec(min_count=10, workers=1)
        model.build_vocab_from_freq(dict(zip(words, counts.tolist(), strict=True)))
        return timed(model.train, total_words=TOKENS, epochs=EPOCHS, **source)

    print(
        f"{TOKENS:,} tokens, {len(words):,} words, {EPOCHS} epochs; reading and counting are not timed"
    )
    ours = partial(timed, train, passages, words, counts, seed=1)
    contenders = {
        "engine = fast": partial(ours, fast),
        "engine = gensim": partial(ours, recipe(epochs=EPOCHS)),
        "gensim, lists in memory": partial(gensim, corpus_iterable=texts),
        "gensim, corpus_file": partial(gensim, corpus_file=str(file)),
    }
    for name, costs in alternate(contenders, rounds=3).items():
        print(
            f"{name}: {TOKENS * EPOCHS / sorted(cost.cpu for cost in costs)[1]:,.0f} tokens a CPU second"
        )
    file.unlink()
