"""Where given strings occur in a corpus: wherever they begin and end with a unit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from wordtide.arrays import Hashes, Ints, ranges, sort_with
from wordtide.counts.batch import END
from wordtide.counts.corpus import Corpus
from wordtide.text.folding import fold
from wordtide.text.sentences import SENTENCE_END

# Units are scanned this many at a time, so that the working arrays stay in the processor's cache.
_SCAN_UNITS = 1 << 17
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Occurrences:
    """One row per occurrence, ordered by string and then by position."""

    strings: Ints
    """An index into the strings asked for."""
    positions: Ints
    sizes: Ints
    """For each string asked for, how many units it spans."""

    @property
    def counts(self) -> Ints:
        return np.bincount(self.strings, minlength=len(self.sizes))


def find_all(corpus: Corpus, strings: Sequence[str]) -> Occurrences:
    """Search for all the strings in one pass, in either script."""
    return Search(corpus, strings).between(0, len(corpus.units))


class Search:
    """A trie of the strings' units, which all positions walk down together, a level at a time."""

    def __init__(self, corpus: Corpus, strings: Sequence[str]) -> None:
        lines = "".join(string.replace(SENTENCE_END, " ") + SENTENCE_END for string in strings)
        wanted = corpus.vocabulary.find(corpus.base.cut(fold(lines).replace("\r", " ")))
        ends = np.flatnonzero(wanted == END)
        firsts = np.append(0, ends + 1)[:-1]
        self.sizes: Ints = ends - firsts
        live = np.flatnonzero((self.sizes > 0) & (np.add.reduceat(wanted < 0, firsts) == 0))

        self._units = corpus.units
        self._opens = np.zeros(len(corpus.vocabulary), bool)
        self._opens[wanted[firsts[live]]] = True
        self._openings: list[int] = np.flatnonzero(self._opens).tolist()
        # A node of the first level is its unit's id.
        nodes: Ints = wanted[firsts[live]]
        self._steps: list[_Step] = []
        self._endings: list[_Ending] = []
        while len(live):
            complete = self.sizes[live] == len(self._steps) + 1
            width = len(self._steps[-1]) if self._steps else len(self._opens)
            self._endings.append(_Ending(live[complete], nodes[complete], width))
            live, nodes = live[~complete], nodes[~complete]
            following = wanted[firsts[live] + len(self._steps) + 1]
            self._steps.append(_Step(nodes, following))
            nodes = self._steps[-1].take(nodes, following)[1]

    def between(self, start: int, end: int) -> Occurrences:
        """Those that begin in this range of positions."""
        found: list[tuple[Ints, Ints]] = [(np.empty(0, np.int64), np.empty(0, np.int64))]
        for first in range(start, end, _SCAN_UNITS):
            units = self._units[first : min(first + _SCAN_UNITS, end)]
            found += self._walk(self._openings_in(units) + first)
        return Occurrences(*sort_with(*map(np.concatenate, zip(*found, strict=True))), self.sizes)

    def _openings_in(self, units: Ints) -> Ints:
        # A look-up costs as much as half a dozen comparisons.
        if 0 < len(self._openings) < 6:
            return np.flatnonzero(reduce(or_, (units == unit for unit in self._openings)))
        return np.flatnonzero(self._opens.take(units))

    def _walk(self, positions: Ints) -> Iterator[tuple[Ints, Ints]]:
        """No string holds `END`, so a position drops out before it can leave its sentence."""
        nodes = self._units.take(positions)
        for size, (ending, step) in enumerate(zip(self._endings, self._steps, strict=True), 1):
            if not len(positions):
                return
            yield from ending.at(nodes, positions)
            onward, nodes = step.take(nodes, self._units[size:].take(positions))
            positions = positions.take(onward)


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
    """Multiplying by an odd number mixes the bits and loses none, so equal keys are equal pairs."""
    pairs = nodes.astype(np.int64)
    pairs <<= 32
    pairs |= units
    return pairs.view(np.uint64) * _ODD_MULTIPLIER
