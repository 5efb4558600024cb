"""History after the window's length changes, as if documents had arrived under the new length."""

from dataclasses import replace

import numpy as np

from wordtide.arrays import Hashes, is_among
from wordtide.corpus.batch import window_start
from wordtide.pipeline.subsets import partition, without_unused_phrases
from wordtide.retention import TOLERANCE_SECONDS
from wordtide.settings import Settings
from wordtide.storage.conditions import LateDocuments
from wordtide.storage.store import RedisStore
from wordtide.storage.totals import WindowTotals
from wordtide.trends.history.closing import WindowState, close_departed
from wordtide.trends.history.recorder import Recorder


def recount_history(
    store: RedisStore, settings: Settings, totals: WindowTotals, former_seconds: float, now: float
) -> None:
    """A cycle counts only the window. This also counts the tables before it that change."""
    # Under a clock that was ahead, every document seemed old.
    late = [d for d in store.window.conditions.late() if d.arrived < now + TOLERANCE_SECONDS]
    refused, first = _judge_again(late, totals, former_seconds)
    history, lanes = store.load_trends()
    start = max([totals.kept_from, *(end for end in history.open if end <= first)])
    left_out, taken = partition(store.window, start, lambda texts: is_among(texts.keys, refused))
    state = WindowState(start, totals.kept_from, totals.rewrites, now)
    # A table that has lost some of its text cannot be counted again, and stays as it is.
    times = np.append(left_out.documents.times, taken.documents.times)
    last_final, _ = close_departed(history, times, state)
    for end in [end for end in history.open if end > last_final]:
        del history.open[end]
        history.open_sentences.pop(end, None)
    recorder = Recorder(history, settings.zone, totals.window_seconds)
    recorder.record(taken, [], settings.min_count, replace(state, start=last_final))
    store.replace_trends(without_unused_phrases(history) if len(refused) else history, lanes)


def _judge_again(
    late: list[LateDocuments], totals: WindowTotals, former_seconds: float
) -> tuple[Hashes, int]:
    """The keys, ascending, of the documents that were too old for this window when they arrived.

    Also the time to count again from: the window's start, or the earliest document that only one
    of the two windows would have taken.
    """
    refused: list[Hashes] = [np.empty(0, np.uint64)]
    first = totals.start
    for some in late:
        is_timely = some.times >= window_start(some.arrived, totals.window_seconds)
        was_timely = some.times >= window_start(some.arrived, former_seconds)
        refused.append(some.keys[~is_timely])
        first = int(some.times[is_timely != was_timely].min(initial=first))
    return np.sort(np.concatenate(refused)), first
