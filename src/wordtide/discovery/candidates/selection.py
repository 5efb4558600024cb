"""The n-grams that could be words, their strings, and where they occur."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wordtide.arrays import Ints, ranges
from wordtide.corpus import Corpus, Occurrences
from wordtide.corpus.batch import END
from wordtide.corpus.search import find_whole_units
from wordtide.discovery.candidates.ngrams import Ngrams
from wordtide.text.kinds import Kind


def possible_words(corpus: Corpus, grams: Ngrams) -> Ints:
    """Rows of several units with no dot at either end, and of single Latin words and numbers."""
    kinds = corpus.vocabulary.kinds[corpus.units[grams.positions]]
    dotted = (kinds == Kind.DOT) | (kinds[grams.lasts] == Kind.DOT)
    return np.flatnonzero(
        ~dotted & ((grams.sizes > 1) | ((kinds != Kind.HAN) & (grams.lengths > 1)))
    )


def prefilter_rows(grams: Ngrams, rows: Ints) -> Ints:
    """The rows less the pieces of stock phrases: long runs with one fixed neighbour."""
    commonest = grams.commonest_neighbour(rows)
    return rows[(grams.sizes[rows] < 4) | (commonest < grams.counts[rows])]


@dataclass(frozen=True)
class Candidates(Occurrences):
    """The occurrences of some rows of an n-gram table. No two have the same string."""

    grams: Ngrams
    rows: Ints

    def select(self, chosen: Ints) -> Self:
        return replace(super().select(chosen), rows=self.rows[chosen])


def spell(corpus: Corpus, grams: Ngrams, rows: Ints) -> list[str]:
    """The folded string of each row."""
    sizes = grams.sizes[rows].astype(np.int64) + 1
    units = corpus.units[ranges(grams.positions[rows], sizes)]
    units[np.cumsum(sizes) - 1] = END
    return "".join(map(corpus.vocabulary.strings.__getitem__, units.tolist())).split("\n")[:-1]


def locate(corpus: Corpus, grams: Ngrams, rows: Ints) -> Candidates:
    """Find the rows' occurrences, and keep one row for each string."""
    keys = spell(corpus, grams, rows)
    if len(set(keys)) < len(keys):
        # Where two cuts tie, as in 哈哈哈, a string has two rows. The commoner stands for it.
        commonest = {keys[at]: at for at in np.argsort(grams.counts[rows], kind="stable").tolist()}
        kept = sorted(commonest.values())
        rows, keys = rows[kept], [keys[at] for at in kept]

    found = find_whole_units(corpus, keys)
    located = Candidates(corpus, keys, found.sizes, found.counts, found.positions, grams, rows)
    # Cut alone, a string may have other units than it had in its sentence.
    sound = (found.sizes == grams.sizes[rows]) & (found.counts >= grams.min_count)
    return located if sound.all() else located.select(np.flatnonzero(sound))
