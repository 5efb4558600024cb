"""Text out of the window when it is old, and out of the store once it cannot come back."""

from collections.abc import Sequence

from wordtide.clock import DAY_SECONDS
from wordtide.corpus.batch import bucket_seconds, window_start
from wordtide.pipeline.rewriting import bring_forward, split_at
from wordtide.retention import TOLERANCE_SECONDS, Retention
from wordtide.settings import Settings
from wordtide.storage.memory import AnyWindow
from wordtide.storage.window import StoredBatch

_LEAP_SECONDS = 3 * DAY_SECONDS


def kept_from(retention: Retention, floor: int) -> int:
    """Buckets that end by this time are deleted."""
    now = min(retention.clock, retention.earliest_now) - retention.grace_seconds
    too_old = window_start(now, retention.limits.window_seconds)
    return max(too_old, floor) if floor else too_old


def expire(window: AnyWindow, settings: Settings, now: float) -> int:
    """Move the window's start, and delete what is past keeping.

    Returns how many documents left the window early because of its cap.
    """
    retention = window.retention().at(now, settings)
    window.save_retention(retention)
    totals, batches = window.contents()
    if not retention.is_clock_behind and _take_back_a_leap(window, batches, settings, now):
        totals, batches = window.contents()
    # A batch lies across the start only if it was stored under a window with other buckets.
    too_old = window_start(now, settings.window)
    if across := [batch for batch in batches if batch.earliest < too_old < batch.bucket]:
        for batch in across:
            split_at(window, batch, too_old, settings.window)
        totals, batches = window.contents()

    # The floor keeps late documents out of a bucket that the cap has deleted.
    floor, room = totals.floor, retention.limits.characters
    if floor <= kept_from(retention, 0) or sum(b.characters for b in batches) < room // 2:
        floor = 0
    excess = _excess([b for b in batches if b.bucket > kept_from(retention, floor)], room)
    floor = _last_older_bucket(excess, batches, floor)
    deleted_until = kept_from(retention, floor)

    timely = [b for b in batches if b.bucket > max(too_old, deleted_until)]
    over_cap = _excess(timely, settings.max_window_characters)
    start = _last_older_bucket(over_cap, batches, max(too_old, deleted_until))
    window.move(start, deleted_until, floor, start > too_old, retention.present(settings))

    deleted = {b.id for b in batches if b.bucket <= deleted_until} | {b.id for b in excess}
    for batch in batches:
        if batch.id in deleted:
            window.remove(batch.id)
    were_in = (b for b in batches if b.bucket > max(totals.start, too_old))
    return sum(b.documents for b in were_in if b.bucket <= start or b.id in deleted)


def _take_back_a_leap(
    window: AnyWindow, batches: Sequence[StoredBatch], settings: Settings, now: float
) -> bool:
    """Date as now the text that a clock which was ahead put in the future, where it holds trends.

    If text runs on from now into the future, it is this clock that is wrong, and the dates stay.
    Returns whether there was a leap to take back.
    """
    width = bucket_seconds(settings.window)
    bucket = (int(now) // width + 1) * width
    future = [b for b in batches if b.bucket > bucket + TOLERANCE_SECONDS]
    if not future or future[0].bucket <= bucket + _LEAP_SECONDS:
        return False
    for batch in future:
        bring_forward(window, batch, now, bucket)
    return True


def _excess(batches: Sequence[StoredBatch], characters: int) -> Sequence[StoredBatch]:
    """The oldest batches, without which the others fit."""
    size = sum(batch.characters for batch in batches)
    for count, batch in enumerate(batches):
        if size <= characters:
            return batches[:count]
        size -= batch.characters
    return batches


def _last_older_bucket(
    some: Sequence[StoredBatch], batches: Sequence[StoredBatch], default: int
) -> int:
    """The last bucket of `some`, short of the newest of all, which always stays open."""
    return max((b.bucket for b in some if b.bucket < batches[-1].bucket), default=default)
