"""A sorted table of bigram counts. With boundaries in it, it is also the neighbour table."""

from dataclasses import dataclass, field

import numpy as np

from wordtide.arrays import Ints, sum_by_key

# Room for 16 million distinct units, leaving 15 bits to sort a count along with its key.
ID_BITS = 24
RADIX = 1 << ID_BITS


@dataclass(frozen=True, slots=True)
class Bigrams:
    """Keys are `left * RADIX + right`, ascending. Every count is positive."""

    keys: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    counts: Ints = field(default_factory=lambda: np.empty(0, np.int32))

    @property
    def left(self) -> Ints:
        return self.keys >> ID_BITS

    @property
    def right(self) -> Ints:
        return self.keys & (RADIX - 1)

    def count(self, left: Ints, right: Ints) -> Ints:
        """How often each left unit is followed by its right unit."""
        keys = left.astype(np.int64) * RADIX + right
        if not len(self.keys):
            return np.zeros_like(keys)
        at = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.counts[at], 0)

    def plus(self, keys: Ints, counts: Ints) -> "Bigrams":
        keys, counts = sum_by_key(keys, counts)
        at = np.searchsorted(self.keys, keys)
        known = at < len(self.keys)
        known[known] = self.keys[at[known]] == keys[known]
        summed = self.counts.copy()
        summed[at[known]] += counts[known]
        new = ~known
        return Bigrams(
            np.insert(self.keys, at[new], keys[new]), np.insert(summed, at[new], counts[new])
        )

    def minus(self, distinct_keys: Ints, counts: Ints) -> "Bigrams":
        """Take off counts that were added before."""
        if not len(distinct_keys):
            return self
        remaining = self.counts.copy()
        remaining[np.searchsorted(self.keys, distinct_keys)] -= counts
        kept = remaining > 0
        return Bigrams(self.keys[kept], remaining[kept])
