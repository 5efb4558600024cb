"""Phrases: the strings of several units that history counts. Single units are always counted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from wordtide.arrays import ODD_MULTIPLIER_32, Ints
from wordtide.corpus.vocabulary import Vocabulary
from wordtide.text.base import BaseDictionary
from wordtide.text.folding import to_codes
from wordtide.trends.history.counts import word_ids
from wordtide.trends.known import cut_in_pieces

_FILTER_BITS = 22


@dataclass(frozen=True, slots=True)
class Tracking:
    """Since when a candidate's daily counts have been kept."""

    since: int
    """The first day with complete counts. Earlier days are unknown, not zero."""
    last: int
    """Roughly the last day on which it was a candidate."""
    was_rare: bool
    """It had few uses on becoming a candidate, so its unknown earlier counts must be low."""


class PhraseIndex:
    """Picks out the few phrases that a piece of text could hold, without cutting them all again."""

    def __init__(self, base: BaseDictionary) -> None:
        self.base = base
        self.keys: list[str] = []
        self.words: Ints = np.empty(0, np.int64)
        self._openings: Ints = np.empty(0, np.int64)

    def add(self, keys: Sequence[str]) -> list[str]:
        """Index, and return, those of the new keys that have several units."""
        added = cut_in_pieces(self.base, keys)
        self.keys += added
        self.words = np.append(self.words, word_ids(added))
        codes = to_codes("".join(key[:3].ljust(3, "\0") for key in added))
        self._openings = np.append(self._openings, _hash(*codes.reshape(-1, 3).T))
        return added

    def remove(self, keys: Collection[str]) -> None:
        kept = np.array([key not in keys for key in self.keys], bool)
        self.keys = list(compress(self.keys, kept))
        self.words, self._openings = self.words[kept], self._openings[kept]

    def possible_in(self, vocabulary: Vocabulary, units: Ints) -> list[str]:
        """The phrases whose first three characters may stand together in this sequence."""
        present, codes = np.zeros(1 << _FILTER_BITS, bool), vocabulary.spell(units)
        for third in (codes[2:], np.zeros_like(codes[2:])):
            present[_hash(codes[:-2], codes[1:-1], third)] = True
        return [self.keys[at] for at in np.flatnonzero(present[self._openings]).tolist()]


def _hash(first: Ints, second: Ints, third: Ints) -> Ints:
    pairs = first * ODD_MULTIPLIER_32 + second
    mixed: Ints = (pairs * ODD_MULTIPLIER_32 + third) * ODD_MULTIPLIER_32
    return mixed >> 32 - _FILTER_BITS
