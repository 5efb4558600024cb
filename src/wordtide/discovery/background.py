"""What ordinary Chinese makes likely: a character-bigram model. `training.background` builds it.

Characters fall into rows. Each common Han character and each Latin letter has its own. All digits
share one and all rare characters another, and a row's probability is divided evenly among them.
Punctuation and spaces are one symbol, so a line end as the previous character begins a phrase.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from wordtide.arrays import Floats, Ints
from wordtide.discovery.network import load_arrays

BACKGROUND_FILE = Path(__file__).with_name("background.npz")
BOUNDARY, DIGIT, RARE, FIRST_OWN_ROW = range(4)
ROW_BITS = 13
STEPS_PER_BIT = 8
"""A listed pair's cost is stored in a byte, as `1 - STEPS_PER_BIT * log2(P)`."""
# How many characters share each of the first rows.
_SHARED_BY = (1, 10, 4000)
# Pairs of the commonest characters are read from a square table, which is faster than a search.
_SQUARE_BITS = 11


class Background:
    """Its methods take arrays of folded code points, of any shape, and return logarithms base 2."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._rows = arrays["rows"]
        self._unigrams, self._lower_order = arrays["unigrams"], arrays["lower_order"]
        self._backoffs, self._costs = arrays["backoffs"], arrays["costs"]
        self._pairs = np.cumsum(arrays["pairs"], dtype=np.int32)
        self._shares = np.zeros(len(self._unigrams), np.float32)
        self._shares[:FIRST_OWN_ROW] = -np.log2(_SHARED_BY)
        first, second = self._pairs >> ROW_BITS, self._pairs & ((1 << ROW_BITS) - 1)
        common = (first | second) >> _SQUARE_BITS == 0
        self._square = np.zeros(1 << 2 * _SQUARE_BITS, np.uint8)
        self._square[(first << _SQUARE_BITS | second)[common]] = self._costs[common]

    def log_unigram(self, codes: Ints) -> Floats:
        """log2 P(code)."""
        return np.asarray((self._unigrams + self._shares).take(self._rows_of(codes)))

    def log_bigram(self, previous_codes: Ints, codes: Ints) -> Floats:
        """log2 P(code | previous)."""
        first, second = np.broadcast_arrays(self._rows_of(previous_codes), self._rows_of(codes))
        costs = np.asarray(self._square.take(first << _SQUARE_BITS | second, mode="clip"))
        rare = (first | second) >> _SQUARE_BITS > 0
        pairs = first[rare] << ROW_BITS | second[rare]
        at = self._pairs.searchsorted(pairs).clip(max=len(self._pairs) - 1)
        costs[rare] = self._costs[at] * (self._pairs[at] == pairs)
        listed = (1 - costs.astype(np.float32)) / STEPS_PER_BIT
        unlisted = self._backoffs.take(first) + self._lower_order.take(second)
        return np.asarray(np.where(costs > 0, listed, unlisted) + self._shares.take(second))

    def _rows_of(self, codes: Ints) -> Ints:
        return np.asarray(self._rows.take(codes, mode="clip"), np.int32)


@cache
def background() -> Background:
    return Background(load_arrays(BACKGROUND_FILE))
