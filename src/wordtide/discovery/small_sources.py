"""Picks out the sources whose words a much larger one would drown."""

from collections.abc import Iterator

import numpy as np

from wordtide.corpus import Corpus

# Beside less text than four times their own, sources lose few words. The share also bounds the
# cost: all the parts together are at most a quarter of the corpus.
_MOST_SHARE = 0.2


def small_parts(corpus: Corpus) -> Iterator[Corpus]:
    """The text of the small sources, then that of the small ones among those, and so on.

    Sources are small if together they have at most half the text of any other source.
    """
    while True:
        sources, sizes = corpus.source_sizes()
        ascending = np.sort(sizes[sizes > 0])
        totals = np.cumsum(ascending)[:-1]
        [ends] = ((2 * totals <= ascending[1:]) & (totals <= _MOST_SHARE * sizes.sum())).nonzero()
        if not len(ends):
            return
        corpus = corpus.select(np.flatnonzero(sizes[sources] <= ascending[ends[-1]]))
        yield corpus
