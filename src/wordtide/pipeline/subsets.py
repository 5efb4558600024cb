"""The stored text and its history, with some of the documents left out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from wordtide.arrays import Bools, Ints
from wordtide.corpus import Corpus
from wordtide.corpus.batch import Texts, count_texts, select_texts
from wordtide.corpus.window import Window
from wordtide.storage.window import WindowStore
from wordtide.text.base import BaseDictionary
from wordtide.trends.history.counts import CountTable, word_ids
from wordtide.trends.history.history import History


def partition(
    window: WindowStore, start: int, choose: Callable[[Texts], Bools]
) -> tuple[Corpus, Corpus]:
    """The chosen documents of the buckets after `start`, and the others."""
    totals, batches = window.contents()
    base = window.base(totals.base) if totals.base else BaseDictionary()
    chosen, others = Window(base), Window(base)
    for stored in (batch for batch in batches if batch.bucket > start):
        if (batch := window.load(stored.id, totals.base)) is None:
            return partition(window, start, choose)  # It was merged meanwhile.
        is_chosen = choose(batch.texts)
        for part, rows in ((chosen, is_chosen), (others, ~is_chosen)):
            if rows.any():
                some = select_texts(batch.texts, np.flatnonzero(rows))
                part.add(stored.id, batch if rows.all() else count_texts(some, base))
    return chosen.corpus(), others.corpus()


def without_unused_phrases(history: History) -> History:
    keys = list(history.tracked)
    used = documents_in_tables(history.tables, keys, np.zeros(len(keys), np.int64)) > 0
    return replace(history, tracked={key: history.tracked[key] for key in compress(keys, used)})


def documents_in_tables(
    tables: Sequence[CountTable], keys: Sequence[str], since_days: Ints
) -> Ints:
    words, counts = word_ids(keys), np.zeros(len(keys), np.int64)
    for table in tables:
        owners, _, documents = table.rows_of(words)
        np.add.at(counts, owners, documents * (table.day >= since_days[owners]))
    return counts
