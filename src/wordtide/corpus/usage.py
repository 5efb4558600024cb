"""How strings were used: in which spellings, sources, days and contexts."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

import numpy as np

from wordtide.arrays import (
    ODD_MULTIPLIER,
    Hashes,
    Ints,
    distinct_pairs,
    run_lengths,
    run_starts,
    sort_with,
)
from wordtide.clock import DAY_SECONDS
from wordtide.corpus.batch import Texts
from wordtide.corpus.corpus import Corpus
from wordtide.corpus.occurrences import Occurrences
from wordtide.corpus.templates import are_alike
from wordtide.text.folding import to_codes
from wordtide.text.kinds import Kind

# From 1970 to the year 9000. Other times cannot be converted between zones.
_TIMES = (0, 222 * 10**9)
# Enough to tell one word's few spellings apart, and few enough to sort packed.
_HASH_BITS = 24
_COMPARED_DOCUMENTS = 24
# Two uses of a string are alike if, apart from it, they share this many of their pairs of adjacent
# units, and this share of them.
_MIN_SHARED_PAIRS, _MIN_SHARED_SHARE = 3, 0.3


@dataclass(frozen=True)
class Usage:
    """For each string, the number of distinct sources, days and neighbour pairs."""

    sources: Ints
    days: Ints
    contexts: Ints
    span_seconds: Ints
    """From its first use to its last."""


def measure_usage(found: Occurrences, zone: tzinfo) -> Usage:
    """Every string must occur."""
    corpus = found.corpus
    days = _number_days(corpus.documents.times, zone)
    usage = Usage(*np.zeros((4, len(found)), np.int64))
    for group, owners, positions in found.groups():
        documents = corpus.documents_at(positions)
        for counts, values in ((usage.sources, corpus.documents.sources), (usage.days, days)):
            counts[group] = np.bincount(distinct_pairs(owners, values[documents])[0])
        times, firsts = corpus.documents.times[documents], run_starts(owners)
        usage.span_seconds[group] = np.maximum.reduceat(times, firsts)
        usage.span_seconds[group] -= np.minimum.reduceat(times, firsts)
        left = corpus.units[positions - 1].astype(np.int64)
        right = corpus.units[positions + found.sizes[group][owners]]
        kinds, radix = corpus.vocabulary.kinds, len(corpus.unigrams)
        bounded = (kinds[left] == Kind.BOUNDARY) | (kinds[right] == Kind.BOUNDARY)
        owners, pairs = sort_with(
            owners, np.where(bounded, radix * radix + positions, left * radix + right)
        )
        new = np.ones(len(pairs), bool)
        new[1:] = (pairs[1:] != pairs[:-1]) | (owners[1:] != owners[:-1])
        usage.contexts[group] = np.bincount(owners[new])
    return usage


def _number_days(times: Ints, zone: tzinfo) -> Ints:
    """Equal numbers for times on the same day in `zone`."""
    times = times.clip(*_TIMES)
    # In any zone, the midnight after a time is within two days of its date in UTC.
    dates = np.unique(np.unique(times // DAY_SECONDS)[:, None] + np.arange(3))
    epoch = datetime(1970, 1, 1, tzinfo=zone)
    midnights = [(epoch + timedelta(days)).timestamp() for days in dates.tolist()]
    return np.searchsorted(np.array(midnights, np.int64), times, "right")


def count_distinct_uses(found: Occurrences) -> Ints:
    """For each string, how many of a few documents use it in a sentence unlike the others'.

    This finds templates that the window keeps: those with few copies, or with many slots.
    """
    sentences = found.corpus.sentences
    firsts = run_starts(found.owners << 32 | found.documents)
    owners, rows = found.owners[firsts], found.sentences[firsts]
    rows = rows[np.lexsort((sentences.hashes[rows], owners))]
    documents = np.bincount(owners, minlength=len(found))
    starts, uses = np.cumsum(documents) - documents, np.zeros(len(found), np.int64)
    for place in range(_COMPARED_DOCUMENTS):
        [live] = (documents > place).nonzero()
        sketches = sentences.sketches[rows[starts[live, None] + np.arange(place + 1)]]
        own = found.sizes[live, None] - 1
        alike = are_alike(
            sketches[:, :-1], sketches[:, -1:], _MIN_SHARED_PAIRS, _MIN_SHARED_SHARE, own
        )
        uses[live] += ~alike.any(axis=1)
    return uses


def find_spellings(found: Occurrences) -> list[tuple[str, ...]]:
    """The spellings of each string in the original text, commonest first."""
    spellings: list[tuple[str, ...]] = [()] * len(found)
    for group, owners, positions in found.groups():
        seen = _spellings(found.corpus, found.keys[group], owners, positions)
        for owner, _, spelling in sorted(seen):
            spellings[group.start + owner] += (spelling,)
    return spellings


def _spellings(
    corpus: Corpus, keys: list[str], owners: Ints, positions: Ints
) -> Iterable[tuple[int, int, str]]:
    """For each spelling: its string's index, minus its count (to sort by), and its text.

    Occurrences are grouped by a hash of their original text, so that few need to be read.
    """
    lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    # The key's own hash is taken off, so an occurrence that is spelt as the key has 0.
    hashes = -_hash_spans(to_codes("".join(keys)), np.cumsum(lengths) - lengths, lengths)[owners]
    batches, offsets = np.empty((2, len(owners)), np.int32)
    located: list[Texts] = []
    for texts, indexes, starts in corpus.locate(positions):
        hashes[indexes] += _hash_spans(to_codes(texts.text), starts, lengths[owners[indexes]])
        batches[indexes], offsets[indexes] = len(located), starts
        located.append(texts)
    short = (hashes >> np.uint64(64 - _HASH_BITS)).view(np.int64)
    kinds, order = sort_with(owners << _HASH_BITS | short, np.arange(len(owners)))
    firsts = run_starts(kinds)
    samples = order[firsts]

    # One occurrence stands for each spelling, and is read only if it is not the key itself.
    strings = np.array(keys, object)[owners[samples]]
    differing = np.flatnonzero(hashes[samples])
    in_batch, others = sort_with(batches[samples[differing]], differing)
    for some in np.split(others, run_starts(in_batch))[1:]:
        at = samples[some]
        spans = map(slice, offsets[at].tolist(), (offsets[at] + lengths[owners[at]]).tolist())
        strings[some] = list(map(located[batches[at[0]]].text.__getitem__, spans))
    counts = run_lengths(firsts, len(order))
    return zip(owners[samples].tolist(), (-counts).tolist(), strings, strict=True)


def _hash_spans(codes: Ints, starts: Ints, lengths: Ints) -> Hashes:
    hashes = np.zeros(len(starts), np.uint64)
    live = np.arange(len(starts))
    for step in range(lengths.max(initial=0)):
        live = live[lengths[live] > step]
        hashes[live] = (hashes[live] + codes.take(starts[live] + step)) * ODD_MULTIPLIER
    return hashes
