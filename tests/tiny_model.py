"""A sentence model that is small enough to build in a test, and whose gap is ours to plant."""

import string

import numpy as np

from embias.inputs.lexicons import default_words

WIDTH = 32


def tiny_model(folder, words=(), favoured=(), towards=(), normalise=True, **options):
    """Save a one-layer BERT with mean pooling. The `favoured` words share a direction with `towards`.

    It keeps `words` whole, and spells any other word letter by letter.
    """
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules
    from transformers import BertConfig, BertModel, BertTokenizer

    paired = [word.lower() for pair in default_words("gender_pairs") for word in pair]
    signs = [*string.ascii_lowercase, *string.digits, *string.punctuation]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = [
        *special,
        *signs,
        *(f"##{sign}" for sign in signs),
        *paired,
        *words,
        *favoured,
        *towards,
    ]
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=WIDTH,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=WIDTH,
        max_position_embeddings=128,
    )
    torch.manual_seed(0)
    encoder = BertModel(config)
    weights = np.random.default_rng(0).normal(size=(len(vocabulary), WIDTH))
    weights[[vocabulary[word] for word in (*favoured, *towards)], 0] += 4
    encoder.embeddings.word_embeddings.weight.data = torch.tensor(weights, dtype=torch.float32)
    plain = folder.with_name(f"{folder.name}-plain")
    encoder.save_pretrained(plain)
    BertTokenizer(vocab=vocabulary, model_max_length=128).save_pretrained(plain)
    steps = [modules.Transformer(str(plain)), modules.Pooling(WIDTH)]
    if normalise:
        steps.append(modules.Normalize())
    SentenceTransformer(modules=steps, **options).save(str(folder), create_model_card=False)
    return f"hf:{folder}"
