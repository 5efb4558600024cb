"""How candidates were used: in which spellings, documents, sources, days and contexts."""

from dataclasses import dataclass

import numpy as np

from wordtide.arrays import Ints, ranges, run_lengths, run_starts, sort_with, tally
from wordtide.counts.corpus import Corpus
from wordtide.discovery.candidates import Strings
from wordtide.text.folding import to_codes
from wordtide.text.kinds import Kind

_DAY_SECONDS = 86_400
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Usage:
    documents: Ints
    sources: Ints
    days: Ints
    contexts: Ints


def count_distinct(owners: Ints, values: Ints) -> Ints:
    """For owners numbered from 0 with none missing, how many different values each has."""
    bits = int(values.max(initial=0)).bit_length()
    pairs, _ = tally(owners << bits | values)
    return np.bincount(pairs >> bits)


def measure_usage(candidates: Strings) -> Usage:
    corpus = candidates.corpus
    days = corpus.documents.times // _DAY_SECONDS
    days -= days.min(initial=0)
    usage = Usage(*np.zeros((4, len(candidates)), np.int64))
    for group, owners, positions in candidates.groups():
        documents = corpus.documents_at(positions)
        usage.documents[group] = count_distinct(owners, documents)
        usage.sources[group] = count_distinct(owners, corpus.documents.sources[documents])
        usage.days[group] = count_distinct(owners, days[documents])
        left = corpus.units[positions - 1].astype(np.int64)
        right = corpus.units[positions + candidates.sizes[group][owners]]
        kinds, radix = corpus.vocabulary.kinds, len(corpus.unigrams)
        bounded = (kinds[left] == Kind.BOUNDARY) | (kinds[right] == Kind.BOUNDARY)
        owners, pairs = sort_with(
            owners, np.where(bounded, radix * radix + positions, left * radix + right)
        )
        new = np.ones(len(pairs), bool)
        new[1:] = (pairs[1:] != pairs[:-1]) | (owners[1:] != owners[:-1])
        usage.contexts[group] = np.bincount(owners[new])
    return usage


def find_spellings(candidates: Strings) -> list[tuple[str, ...]]:
    """The spellings of each candidate in the original text, commonest first."""
    spellings: list[tuple[str, ...]] = []
    lengths = np.fromiter(map(len, candidates.keys), np.int64, len(candidates))
    for group, owners, positions in candidates.groups():
        seen: list[list[tuple[int, str]]] = [[] for _ in range(group.start, group.stop)]
        for owner, spelling, count in _read(candidates.corpus, owners, positions, lengths[group]):
            seen[owner].append((-count, spelling))
        spellings += (tuple(spelling for _, spelling in sorted(pairs)) for pairs in seen)
    return spellings


def _read(
    corpus: Corpus, owners: Ints, positions: Ints, lengths: Ints
) -> list[tuple[int, str, int]]:
    """Each owner's spellings and their counts. Only one occurrence of each becomes a string."""
    powers = np.cumprod(np.full(lengths.max(), _MULTIPLIER))
    hashes = np.empty(len(owners), np.uint64)
    texts_of: dict[int, str] = {}
    salts = owners.astype(np.uint64)
    met = np.empty(0, np.uint64)
    for texts, indexes, offsets in corpus.locate(positions):
        text, sizes = texts.text, lengths[owners[indexes]]
        codes = to_codes(text).take(ranges(offsets, sizes))
        terms = codes * powers.take(ranges(np.zeros_like(sizes), sizes))
        here = hashes[indexes] = np.add.reduceat(terms, np.cumsum(sizes) - sizes) + salts[indexes]
        distinct, firsts = np.unique(here, return_index=True)
        firsts = firsts[~np.isin(distinct, met, assume_unique=True)]
        met = np.append(met, here[firsts])
        spans = zip(offsets[firsts].tolist(), sizes[firsts].tolist(), strict=True)
        strings = (text[start : start + size] for start, size in spans)
        texts_of.update(zip(here[firsts].tolist(), strings, strict=True))
    order = np.argsort(hashes)
    starts = run_starts(hashes[order])
    strings = (texts_of[value] for value in hashes[order[starts]].tolist())
    counts = run_lengths(starts, len(order)).tolist()
    return list(zip(owners[order[starts]].tolist(), strings, counts, strict=True))
