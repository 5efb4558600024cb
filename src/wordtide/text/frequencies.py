"""jieba's frequencies by the hash of each word, which load far faster than its dictionary."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from wordtide.arrays import Floats, Hashes, Ints

FREQUENCIES_FILE = Path(__file__).with_name("frequencies.npz")
LOG_TOTAL = 25.84
"""log2 of the sum of jieba's frequencies."""


def hash_strings(strings: Sequence[str]) -> Hashes:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64, len(strings))


def short_hashes(hashes: Hashes) -> Ints:
    """Half of a unit's hash is enough: one unlisted unit in 10,000 collides with a listed one."""
    return (hashes >> np.uint64(32)).astype(np.uint32)


def find_rows(keys: Ints, hashes: Hashes) -> Ints:
    """Each hash's place among sorted short hashes, or the row after the last."""
    wanted = short_hashes(hashes)
    at = np.searchsorted(keys, wanted)
    return np.where(keys.take(at, mode="clip") == wanted, at, len(keys))


@cache
def _table() -> tuple[Ints, Floats]:
    with np.load(FREQUENCIES_FILE) as file:
        # Sorted keys are stored as differences, which compress, and logarithms in eighths.
        return np.cumsum(file["keys"], dtype=np.uint32), file["frequencies"] / np.float32(8)


def look_up_words(hashes: Hashes) -> tuple[Ints, Floats]:
    """Each word's row, which is -1 if jieba lacks it, and log2 of its frequency."""
    keys, frequencies = _table()
    rows = find_rows(keys, hashes)
    return np.where(rows < len(keys), rows, -1), frequencies[rows]
