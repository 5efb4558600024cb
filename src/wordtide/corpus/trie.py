"""Finds many strings of units in one pass. A unit is any small number: an id, or a code point."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

import numpy as np

from wordtide.arrays import ODD_MULTIPLIER, ODD_MULTIPLIER_32, Hashes, Ints, ranges, sort_with

# Units are scanned this many at a time, so that the working arrays stay in the processor's cache.
SCAN_UNITS = 1 << 17
# Matches are sorted for this many units of text at a time, to bound the working memory.
_SORT_UNITS = 48 * SCAN_UNITS


class Trie:
    """Matches from all positions of the text at once, one level of the trie at a time."""

    def __init__(self, wanted: Ints, firsts: Ints, sizes: Ints, alphabet: int) -> None:
        """String n is `sizes[n]` units of `wanted` from `firsts[n]`. An empty one is not found."""
        self._strings = len(sizes)
        live = np.flatnonzero(sizes)
        self._openings = _Openings(wanted, firsts[live], sizes[live], alphabet)
        # A node of the first level is its unit.
        nodes: Ints = wanted[firsts[live]]
        self._steps: list[_Step] = []
        self._endings: list[_Ending] = []
        while len(live):
            complete = sizes[live] == len(self._steps) + 1
            width = len(self._steps[-1]) if self._steps else alphabet
            self._endings.append(_Ending(live[complete], nodes[complete], width))
            live, nodes = live[~complete], nodes[~complete]
            following = wanted[firsts[live] + len(self._steps) + 1]
            self._steps.append(_Step(nodes, following))
            nodes = self._steps[-1].take(nodes, following)[1]

    def find(self, sequence: Ints) -> tuple[Ints, Ints]:
        """Each string's count, and where they occur: the first's positions, then the second's.

        `sequence` must end with a unit that no string holds, where every walk stops.
        """
        starts = range(0, len(sequence) * bool(self._steps), _SORT_UNITS)
        parts = [self._find_from(sequence, start) for start in starts]
        counts: Ints = sum((counts for counts, _ in parts), np.zeros(self._strings, np.int64))
        positions = np.empty(counts.sum(), np.int32)
        filled = np.cumsum(counts) - counts
        for part_counts, part in parts:
            positions[ranges(filled, part_counts)] = part
            filled += part_counts
        return counts, positions

    def _find_from(self, sequence: Ints, start: int) -> tuple[Ints, Ints]:
        found: list[tuple[Ints, Ints]] = [(np.empty(0, np.int64), np.empty(0, np.int64))]
        end = min(start + _SORT_UNITS, len(sequence))
        for first in range(start, end, SCAN_UNITS):
            units = sequence[first : min(first + SCAN_UNITS, end) + 1]
            found += self._walk(sequence, self._openings.find(units) + first)
        strings, positions = sort_with(*map(np.concatenate, zip(*found, strict=True)))
        counts = np.bincount(strings, minlength=self._strings)
        return counts.astype(np.int32), positions.astype(np.int32)

    def _walk(self, sequence: Ints, positions: Ints) -> Iterator[tuple[Ints, Ints]]:
        nodes = sequence.take(positions)
        for size, (ending, step) in enumerate(zip(self._endings, self._steps, strict=True), 1):
            if not len(positions):
                return
            yield from ending.at(nodes, positions)
            onward, nodes = step.take(nodes, sequence[size:].take(positions))
            positions = positions.take(onward)


class _Openings:
    """A quick test for where a string may begin, by its first two units."""

    def __init__(self, wanted: Ints, firsts: Ints, sizes: Ints, alphabet: int) -> None:
        self._firsts: list[int] = np.unique(wanted[firsts]).tolist()
        self._singles = np.zeros(alphabet if (sizes == 1).any() else 0, bool)
        self._singles[wanted[firsts[sizes == 1]]] = True
        firsts = firsts[sizes > 1]
        self._bits = min(len(firsts).bit_length() + 6, 22)
        self._pairs = np.zeros(1 << self._bits, bool)
        self._pairs[self._hash(wanted[firsts], wanted[firsts + 1])] = True

    def find(self, units: Ints) -> Ints:
        """Among all but the last of the units."""
        # A look-up costs as much as half a dozen comparisons.
        if len(self._firsts) < 6:
            return np.flatnonzero(reduce(or_, (units[:-1] == unit for unit in self._firsts)))
        opens = self._pairs.take(self._hash(units[:-1], units[1:]))
        if len(self._singles):
            opens |= self._singles.take(units[:-1])
        return np.flatnonzero(opens)

    def _hash(self, firsts: Ints, seconds: Ints) -> Ints:
        mixed = firsts.astype(np.uint32) * ODD_MULTIPLIER_32
        mixed += seconds.astype(np.uint32, copy=False)
        mixed *= ODD_MULTIPLIER_32
        mixed >>= 32 - self._bits
        return mixed


class _Ending:
    """The strings that end at each node of one level. Several spellings may share one."""

    def __init__(self, strings: Ints, nodes: Ints, width: int) -> None:
        self._strings = sort_with(nodes, strings)[1]
        self._counts = np.bincount(nodes, minlength=width)
        self._starts = np.cumsum(self._counts) - self._counts
        self._ends = self._counts > 0
        self._is_shared = self._counts.max(initial=0) > 1

    def at(self, nodes: Ints, positions: Ints) -> Iterator[tuple[Ints, Ints]]:
        if len(self._strings):
            hits = np.flatnonzero(self._ends.take(nodes))
            nodes, positions = nodes.take(hits), positions.take(hits)
            rows: Ints = self._starts.take(nodes)
            if self._is_shared:
                counts = self._counts[nodes]
                rows, positions = ranges(rows, counts), np.repeat(positions, counts)
            yield self._strings.take(rows), positions


class _Step:
    """From a node and the next unit to a node of the next level.

    Keys are sorted, and their top bits index a table: several times faster than `searchsorted`.
    """

    def __init__(self, nodes: Ints, units: Ints) -> None:
        keys = np.unique(_keys(nodes, units))
        bits = len(keys).bit_length() + 3
        self._shift = np.uint64(64 - bits)
        self._keys = np.append(keys, np.iinfo(np.uint64).max)
        slots, firsts = np.unique(keys >> self._shift, return_index=True)
        self._used = np.zeros(1 << bits, bool)
        self._used[slots] = True
        self._firsts = np.zeros(1 << bits, np.int32)
        self._firsts[slots] = firsts

    def __len__(self) -> int:
        return len(self._keys)

    def take(self, nodes: Ints, units: Ints) -> tuple[Ints, Ints]:
        """Which of the pairs lead on, and to which nodes."""
        keys = _keys(nodes, units)
        slots = (keys >> self._shift).view(np.int64)
        onward = np.flatnonzero(self._used.take(slots))
        keys, found = keys.take(onward), self._firsts.take(slots.take(onward)).astype(np.intp)
        short = np.flatnonzero(self._keys.take(found) < keys)
        while len(short):
            found[short] += 1
            short = short[self._keys[found[short]] < keys[short]]
        equal = np.flatnonzero(self._keys.take(found) == keys)
        return onward.take(equal), found.take(equal)


def _keys(nodes: Ints, units: Ints) -> Hashes:
    """Equal keys are equal pairs, since the multiplier loses no bits."""
    pairs = nodes.astype(np.int64)
    pairs <<= 32
    pairs |= units
    return pairs.view(np.uint64) * ODD_MULTIPLIER
