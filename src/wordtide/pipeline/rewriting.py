"""Changes to documents that are already stored."""

import numpy as np

from wordtide.arrays import Hashes
from wordtide.corpus.batch import Texts, bucket_ends, count_texts, not_after, select_texts
from wordtide.storage.memory import AnyWindow
from wordtide.storage.window import StoredBatch


def drop_documents(window: AnyWindow, batch: StoredBatch, keys: Hashes) -> None:
    """Nothing is dropped if another process has changed the batch since, so look again."""
    if texts := window.texts(batch.id):
        rest = select_texts(texts, np.flatnonzero(~np.isin(texts.keys, keys)))
        _rewrite(window, batch, batch.bucket, rest)


def bring_forward(window: AnyWindow, batch: StoredBatch, now: float, bucket: int) -> None:
    """Date a batch that lies in the future as first seen now, which falls in `bucket`."""
    if (texts := window.texts(batch.id)) and texts.times.max() > now:
        _rewrite(window, batch, bucket, not_after(texts, now))


def split_at(window: AnyWindow, batch: StoredBatch, start: int, window_seconds: float) -> None:
    """Part the documents from before `start`, and put each of the others in its own bucket."""
    if texts := window.texts(batch.id):
        base, buckets = window.totals().base, bucket_ends(texts.times, window_seconds).clip(start)
        groups = {b: np.flatnonzero(buckets == b) for b in np.unique(buckets).tolist()}
        parts = [
            (bucket, count_texts(select_texts(texts, rows), window.base(base)))
            for bucket, rows in groups.items()
        ]
        window.split(batch.id, parts, base)


def _rewrite(window: AnyWindow, batch: StoredBatch, bucket: int, texts: Texts) -> None:
    base = window.totals().base
    new = [(bucket, count_texts(texts, window.base(base)))] if len(texts.keys) else []
    window.rewrite(batch.id, new, base)
