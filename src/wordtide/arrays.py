"""Sorting and grouping for integer arrays, which counting spends most of its time on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Hashes = NDArray[np.uint64]

# For hashing: multiplying by an odd number mixes the bits and loses none.
ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
ODD_MULTIPLIER_32 = np.uint32(0x9E3779B1)


def sort_with(keys: Ints, values: Ints) -> tuple[Ints, Ints]:
    """Sort pairs of non-negative numbers by key, then by value."""
    value_bits = int(values.max(initial=0)).bit_length()
    if int(keys.max(initial=0)).bit_length() + value_bits > 63:
        order = np.lexsort((values, keys))
        return keys[order], values[order]
    # One SIMD sort of packed pairs is several times faster than argsort and two gathers.
    packed = keys.astype(np.int64)
    packed <<= value_bits
    packed |= values.astype(np.int64, copy=False)
    packed.sort()
    sorted_values = packed & ((1 << value_bits) - 1)
    packed >>= value_bits
    return packed, sorted_values


def run_starts(values: Ints) -> Ints:
    """Where each run of equal values begins."""
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return np.flatnonzero(begins)


def run_lengths(starts: Ints, total: int) -> Ints:
    lengths = np.empty(len(starts), np.int64)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1:] = total - starts[-1:]
    return lengths


def first_few(ascending: Ints, limit: int) -> Bools:
    """Which are among the first `limit` of their run of equal values."""
    is_early: Bools = np.arange(len(ascending)) - ascending.searchsorted(ascending) < limit
    return is_early


def tally(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and how often each occurs."""
    keys = np.sort(keys)
    starts = run_starts(keys)
    return keys[starts], run_lengths(starts, len(keys))


def sum_by_key(keys: Ints, weights: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and the sum of each one's non-negative weights."""
    keys, weights = sort_with(keys, weights)
    starts = run_starts(keys)
    return keys[starts], np.add.reduceat(weights, starts)


def distinct_pairs(keys: Ints, values: Ints) -> tuple[Ints, Ints]:
    """Each pair of non-negative 32-bit numbers once, by key and then by value."""
    pairs, _ = tally(keys.astype(np.int64) << 32 | values)
    return pairs >> 32, pairs & 0xFFFFFFFF


def is_among(values: Ints, ascending: Ints) -> Bools:
    if not len(ascending):
        return np.zeros(len(values), bool)
    found: Bools = ascending.take(ascending.searchsorted(values), mode="clip") == values
    return found


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    ends = np.cumsum(lengths)
    indexes: Ints = np.repeat(starts - (ends - lengths), lengths)
    indexes += np.arange(len(indexes))
    return indexes
