"""Where given strings occur in a corpus: wherever they begin and end with a unit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordtide.arrays import Ints, ranges, sort_with
from wordtide.counts.batch import END
from wordtide.counts.corpus import Corpus
from wordtide.text.folding import fold
from wordtide.text.sentences import SENTENCE_END

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_FILTER_BITS = 22
_FILTER_SHIFT = np.uint64(64 - _FILTER_BITS)


@dataclass(frozen=True)
class Occurrences:
    """One row per occurrence, ordered by string and then by position."""

    strings: Ints
    """An index into the strings asked for."""
    positions: Ints
    sizes: Ints
    """For each string asked for, how many units it spans."""

    @property
    def counts(self) -> Ints:
        return np.bincount(self.strings, minlength=len(self.sizes))


def find_all(corpus: Corpus, strings: Sequence[str], since: int = 0) -> Occurrences:
    """Search for all the strings in one pass, in either script, from position `since` on."""
    lines = "".join(string.replace(SENTENCE_END, " ") + SENTENCE_END for string in strings)
    wanted = corpus.vocabulary.find(corpus.base.cut(fold(lines).replace("\r", " ")))
    ends = np.flatnonzero(wanted == END)
    firsts = np.append(0, ends + 1)[:-1]
    sizes = ends - firsts
    absent = np.add.reduceat(wanted < 0, firsts)
    live = np.flatnonzero((sizes > 0) & (absent == 0))

    hashes = corpus.vocabulary.hashes
    opening = np.unique(wanted[firsts[live]])
    if len(opening) == 1:
        positions = np.flatnonzero(corpus.units[since:] == opening[0]) + since
    else:
        opens = np.zeros(len(hashes), bool)
        opens[opening] = True
        positions = np.flatnonzero(opens[corpus.units[since:]]) + since

    # Walk all strings and all positions forward a unit at a time, comparing running hashes.
    # No string holds END, so a position drops out before it can leave its sentence.
    found = [(np.empty(0, np.int64), np.empty(0, np.int64))]
    prefixes, seen = np.zeros(len(live), np.uint64), np.zeros(len(positions), np.uint64)
    step = 0
    while len(live) and len(positions):
        units = corpus.units[positions + step]
        prefixes = prefixes * _MULTIPLIER + hashes[wanted[firsts[live] + step]]
        seen = seen * _MULTIPLIER + hashes[units]
        possible = np.zeros(1 << _FILTER_BITS, bool)
        possible[prefixes >> _FILTER_SHIFT] = True
        keep = possible[seen >> _FILTER_SHIFT] & (units != END)
        positions, seen = positions[keep], seen[keep]
        step += 1
        complete = sizes[live] == step
        if complete.any():
            order = np.argsort(prefixes[complete])
            targets = prefixes[complete][order]
            low = np.searchsorted(targets, seen)
            hits = np.flatnonzero(targets.take(low, mode="clip") == seen)
            matches = np.searchsorted(targets, seen[hits], "right") - low[hits]
            which = live[complete][order][ranges(low[hits], matches)]
            found.append((which, np.repeat(positions[hits], matches)))
            live, prefixes = live[~complete], prefixes[~complete]
    return Occurrences(*sort_with(*map(np.concatenate, zip(*found, strict=True))), sizes)
