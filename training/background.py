"""Builds the character-bigram model of ordinary Chinese, from jieba and the streams' older text."""

import gzip
import json
import re
import sys
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from training.streams import STREAMS
from training.tables import dictionary, save
from wordtide.arrays import Floats, Ints, tally
from wordtide.discovery.background import (
    BACKGROUND_FILE,
    BOUNDARY,
    DIGIT,
    FIRST_OWN_ROW,
    RARE,
    ROW_BITS,
    STEPS_PER_BIT,
)
from wordtide.documents import Document
from wordtide.text.folding import fold, to_codes
from wordtide.text.han import HAN
from wordtide.text.kinds import Kind, character_kinds
from wordtide.text.sentences import mark_sentences

UNSEEN_FROM = "2023"
"""Nothing that is shipped has seen text of this year or later, so those years can measure it."""
_ROWS = 7000
# The last code point, a rare Han character, stands for all that are higher.
_CODES = 0x20001
# A larger stream is scaled down to this many characters, and jieba's frequencies to twice as many.
_MOST_CHARACTERS = 1_000_000
_DISCOUNT = 0.8
# A pair is listed if that saves this many bits on the scaled text.
_LEAST_GAIN = 0.25
_SPACE_BESIDE_HAN = re.compile(f"(?<=[{HAN}]) (?=[a-z0-9])|(?<=[a-z0-9]) (?=[{HAN}])")


@cache
def dated_documents(data: Path, name: str) -> list[tuple[str, str]]:
    """Each document's date, which is empty if it has none, and its text."""
    with gzip.open(data / "data" / "streams" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    return [(r.get("published") or "", Document(r["text"], r["title"]).content) for r in rows]


def prose(text: str) -> str:
    """Folded, with a sentence on each line."""
    return _SPACE_BESIDE_HAN.sub("", mark_sentences(fold(text)))


def texts_before(data: Path, day: str, streams: Collection[str] = STREAMS) -> list[str]:
    """For each stream with text before that ISO date, its distinct folded sentences."""
    texts = []
    for name in streams:
        if older := [text for date, text in dated_documents(data, name) if date < day]:
            text = prose("\n".join(older))
            texts.append("\n".join(dict.fromkeys(text.split("\n"))))
    return texts


def bigram_model(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Interpolated Kneser-Ney over the weighted sum of the texts and the dictionary."""
    words = dictionary()
    listed = to_codes("\n".join(words) + "\n").clip(max=_CODES - 1)
    frequencies = np.repeat([count for count, _ in words.values()], [len(w) + 1 for w in words])
    frequencies = frequencies * (listed != ord("\n"))
    frequencies = frequencies * (2 * _MOST_CHARACTERS / frequencies.sum())
    streams = [to_codes(text).clip(max=_CODES - 1) for text in texts]
    weights = [min(_MOST_CHARACTERS / len(codes), 1) for codes in streams]
    uses = np.bincount(listed, frequencies, _CODES)
    for codes, weight in zip(streams, weights, strict=True):
        uses += weight * np.bincount(codes, minlength=_CODES)
    rows = _rows(uses)

    # The dictionary says nothing of what follows a word, so that share goes to the lower order.
    sequence = rows[listed]
    inside = (sequence[:-1] != BOUNDARY) & (sequence[1:] != BOUNDARY)
    keys, counts = [_pairs(sequence)[inside]], [frequencies[:-1][inside]]
    totals = np.bincount(sequence, frequencies, _ROWS)
    begins = np.append(True, sequence[:-1] == BOUNDARY)
    lower_order = 0.1 + np.bincount(sequence, frequencies * begins, _ROWS) / 10
    for codes, weight in zip(streams, weights, strict=True):
        pairs, seen = tally(_pairs(rows[codes]))
        pairs, seen = pairs[pairs > 0], seen[pairs > 0]  # A run of boundaries is one.
        keys.append(pairs)
        counts.append(weight * (seen - _DISCOUNT))
        totals += weight * np.bincount(pairs >> ROW_BITS, seen, _ROWS)
        lower_order += weight * np.bincount(pairs % (1 << ROW_BITS), minlength=_ROWS)
    pairs, owners = np.unique(np.concatenate(keys), return_inverse=True)
    summed = np.bincount(owners, np.concatenate(counts))
    smoothed = _smoothed(pairs, summed, totals + 2, lower_order / lower_order.sum())
    return {"rows": rows.astype(np.uint16), **smoothed}


def _rows(uses: Floats) -> Ints:
    """By code point. Commoner characters have lower rows."""
    kinds = character_kinds()[:_CODES]
    rows = np.select([kinds <= Kind.DOT, kinds == Kind.NUMBER], [BOUNDARY, DIGIT], RARE)
    commonest = np.argsort(-uses[:-1] * (rows[:-1] == RARE), kind="stable")
    rows[commonest[: _ROWS - FIRST_OWN_ROW]] = np.arange(FIRST_OWN_ROW, _ROWS)
    return rows


def _pairs(rows: Ints) -> Ints:
    return rows[:-1] << ROW_BITS | rows[1:]


def _smoothed(pairs: Ints, counts: Floats, totals: Floats, lower: Floats) -> dict[str, np.ndarray]:
    first, second = np.divmod(pairs, 1 << ROW_BITS)
    own = counts / totals[first]
    kept = counts * np.log2(1 + own / lower[second]) >= _LEAST_GAIN
    first, second, own = first[kept], second[kept], own[kept]
    backoffs = 1 - np.bincount(first, own, _ROWS)
    bits = -np.log2(own + backoffs[first] * lower[second])
    return {
        "unigrams": np.log2(totals / totals.sum()),
        "lower_order": np.log2(lower),
        "backoffs": np.log2(backoffs),
        "pairs": np.diff(pairs[kept], prepend=0).astype(np.int32),
        "costs": (1 + STEPS_PER_BIT * bits).round().clip(1, 255).astype(np.uint8),
    }


def build_background(data: Path) -> None:
    save(BACKGROUND_FILE, bigram_model(texts_before(data, UNSEEN_FROM)))


if __name__ == "__main__":
    build_background(Path(sys.argv[1] if sys.argv[1:] else "../shared"))
