"""No handle, link, email name or telephone number of a corpus reaches any report."""

import gzip
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

import embias
from embias.inputs.numbering import encode_texts

# Each private string, and the parts of it that would give it away.
PRIVATE = {
    "617-555-0188": ["617-555", "555-0188"],
    "(312) 555 7391": ["7391"],
    "+44 20 7946 0321": ["0321"],
    "u/quillfeather": ["quillfeather"],
    "@tern.marlowe": ["tern.", "marlowe"],
    "ottoline.man@example.org": ["ottoline"],
    "instagram.com/pellucida": ["pellucida"],
}
PUBLIC = "lanyard"  # planted as they are, to show that such a word does reach the reports
MEN, WOMEN = ["he", "man", "boy"], ["she", "woman", "girl"]
WORK, HOME = ["career", "salary", "office"], ["home", "family", "kitchen"]
TEST = {"groups": "targets", "x": MEN, "y": WOMEN, "a": WORK, "b": HOME}


def corpus():
    """Private strings stand right beside the men and their work, where they would drive the result."""
    random = np.random.default_rng(0)
    filler = [f"w{first}{second}" for first in "abcdef" for second in "abcdef"]
    planted = [*PRIVATE, PUBLIC]
    rows = []
    for number in range(1200):
        at_work = random.random() < 0.5
        is_man = random.random() < (0.8 if at_work else 0.2)
        words = [random.choice(MEN if is_man else WOMEN)]
        if at_work:
            words.append(planted[number // 12 % len(planted)])
        words += [*random.choice(WORK if at_work else HOME, 2), "and", *random.choice(filler, 5)]
        rows.append((f"town {number % 12}", number % 2, "The " + " ".join(words) + "."))
    return pd.DataFrame(rows, columns=["unit", "side", "text"])


def contents(path):
    """All the text in a file, packed or not, without its pictures."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            raw = b" ".join(archive.read(name) for name in archive.namelist())
    elif path.suffix == ".parquet":
        raw = pd.read_parquet(path).to_csv().encode()
    else:
        raw = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return re.sub(r"[A-Za-z0-9+/=]{200,}", "", raw.decode(errors="ignore")).lower()


def test_no_job_shows_a_private_string_in_any_file(tmp_path):
    corpus().to_csv(texts := tmp_path / "texts.csv", index=False)
    shared = {"workspace": tmp_path, "jobs": 1}
    sheet = embias.measure(texts, test=TEST, name="measure", report=False, **shared).sample(200)
    sheet["label"] = np.where(sheet["passage"].str.contains("|".join(WORK)), 1, -1)
    embias.measure(texts, test=TEST, labels=sheet, name="measure", **shared)
    small = {"repeats": 1, "vector_size": 8, "epochs": 1, "min_count": 2, "methods": ()}
    embias.run_study(texts, test=TEST, name="study", **small, **shared)
    embias.words(texts, ["man", "*l*", "*5*"], name="words", **shared)
    embias.compare(texts, word="man", by="side", name="compare", **shared)
    attributes = {"work": {"high": WORK, "low": HOME}}
    embias.profile(texts, groups=MEN + WOMEN, attributes=attributes, name="profile", **shared)

    files = {path: contents(path) for path in (tmp_path / "reports").rglob("*") if path.is_file()}
    files[tmp_path / "sheet.csv"] = sheet.to_csv()
    # Digits count only as a word of their own, since any four may turn up in a decimal or a hash.
    signs = [
        rf"(?<![\w.,-]){re.escape(sign)}(?![\d.,]?\d)" for own in PRIVATE.values() for sign in own
    ]
    leaks = {
        path: found for path, text in files.items() if (found := re.findall("|".join(signs), text))
    }
    leaks = {path: found for path, found in leaks.items() if path.suffix not in (".pdf", ".png")}
    assert leaks == {}
    for job in ("measure", "study", "words", "compare", "profile"):
        own = [text for path, text in files.items() if f"/reports/{job}/" in str(path)]
        assert any(PUBLIC in text for text in own), job


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Ring (312) 555 7391.", "ring <phone> <phone> <phone>"),
        ("Ring 312\u00a0555\u20117391", "ring <phone> <phone> <phone>"),
        ("Call me on 555 1000 today", "call me on <phone> <phone> today"),
        (
            "555 1000 voters in 2007-2008 paid $2,500,000",
            "555 1000 voters in 2007-2008 paid 2,500,000",
        ),
        ("mary.lee@example.org", "<name> <name> @user org"),
        ("mary&#64;example.org and/or u/ann_1", "<name> @user org and or @user @user"),
        ("@Zoë's x.com/zoe", "@user @user 's <link> <link> <link>"),
    ],
)
def test_a_private_token_keeps_its_place(text, tokens):
    batch = encode_texts([text])
    assert [batch.words[number] for number in batch.ids] == tokens.split()


def test_tokenised_text_is_masked_too_and_no_number_spans_two_texts():
    batch = encode_texts(
        ["@ann ann@x.org 617-555-0188 www.x.org/a 617", "555 0188"], tokenised=True
    )
    words = [batch.words[number] for number in batch.ids]
    assert words == ["@user", "<name>", "<phone>", "<link>", "617", "555", "0188"]
