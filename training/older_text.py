"""Builds the table of the strings that the streams used before some day."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np

from training.background import dated_documents, prose
from training.streams import STREAMS
from wordtide.arrays import distinct_pairs, tally
from wordtide.discovery.novelty.older_text import (
    FIRST_LATIN_SYMBOL,
    MAX_SYMBOLS,
    hash_runs,
    to_symbols,
)
from wordtide.text.kinds import Kind, character_kinds

# So many undated documents stand for a day.
_UNDATED_PER_DAY = 100


def older_text_table(
    data: Path, before: str, streams: Collection[str] = STREAMS
) -> dict[str, np.ndarray]:
    """Each stream's days count apart. A sentence counts on its first day only."""
    days, seen = defaultdict(list), set()
    for name in streams:
        for number, (date, text) in enumerate(dated_documents(data, name)):
            if date < before:
                days[name, date[:10] or number // _UNDATED_PER_DAY].append(text)
    texts = []
    for documents in days.values():
        sentences = [s for s in prose("\n".join(documents)).split("\n") if s not in seen]
        seen.update(sentences)
        texts.append(to_symbols("\n".join([*sentences, ""])))
    symbols = np.concatenate(texts)
    of_symbols = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    is_word = (character_kinds()[symbols] > Kind.BOUNDARY) | (symbols >= FIRST_LATIN_SYMBOL)

    starts, hashes, counts = np.flatnonzero(is_word), [], []
    for size in range(1, MAX_SYMBOLS + 1):
        starts = starts[is_word[starts + size - 1]]
        # Two halves of a hash tell runs apart here, where most occur once and would collide.
        short = hash_runs(symbols, starts, np.array(size)).astype(np.int64)
        exact = short << 20 | hash_runs(symbols + 1, starts, np.array(size)) >> 8
        runs, owners = np.unique(exact, return_inverse=True)
        used = tally(distinct_pairs(owners, of_symbols[starts])[0])[1]
        hashes.append(runs[used > 1] >> 20)
        counts.append(used[used > 1])
        starts = starts[used[owners] > 1]
    listed, log_days = np.concatenate(hashes), np.log2(np.concatenate(counts)).round()
    order = np.lexsort((-log_days, listed))
    high, low = np.divmod(np.diff(listed[order], prepend=0), 256)
    assert high.max() < 256
    return {
        "characters": np.array(len(symbols)),
        "high_bytes": high.astype(np.uint8),
        "low_bytes": low.astype(np.uint8),
        "log_days": log_days[order].astype(np.uint8),
    }
