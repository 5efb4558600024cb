"""The window's counts of strings that history does not count, since they were never candidates."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import tzinfo

import numpy as np

from wordtide.arrays import distinct_pairs, sum_by_key
from wordtide.corpus import Corpus, find
from wordtide.trends.days import day_of
from wordtide.trends.history.counts import (
    SOURCE_BITS,
    CountTable,
    SourceTotals,
    pool_sources,
    word_ids,
)
from wordtide.trends.history.history import History
from wordtide.trends.history.intervals import series_name
from wordtide.trends.known import cut_in_pieces, listed_phrases


def uncounted_tables(
    history: History, corpus: Corpus, keys: Sequence[str], zone: tzinfo
) -> list[CountTable]:
    """A table for each day that used one. They have no volume, so they add to history's own."""
    listed, documents = listed_phrases(corpus.base), corpus.documents
    keys = [key for key in keys if key not in history.tracked and key not in listed]
    if not (keys := cut_in_pieces(corpus.base, keys)):
        return []
    found, days = find(corpus, keys), defaultdict[int, Counter[tuple[str, str]]](Counter)
    for owner, document in zip(*distinct_pairs(found.owners, found.documents), strict=True):
        source = series_name(documents.source_names[documents.sources[document]])
        days[day_of(int(documents.times[document]), zone)][keys[owner], source] += 1
    tables = []
    for day, counts in days.items():
        sources, columns = pool_sources([SourceTotals(source, 0, 0) for _, source in counts])
        rows = word_ids([key for key, _ in counts]) << SOURCE_BITS | columns
        tables.append(
            CountTable(day, 0, 0, sources, *sum_by_key(rows, np.array([*counts.values()])))
        )
    return tables
