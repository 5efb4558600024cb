"""Tells words with digits (5G, 双11, 996) from quantities, dates and prices.

A quantity has a counter after it (3个, 5月) or an opener before it (第3, 约500), and any other
number would do in its place. In a word, the number is fixed.
"""

import re

import numpy as np

from wordtide.arrays import Bools, Floats, Ints
from wordtide.corpus import Corpus
from wordtide.corpus.search import find_units
from wordtide.discovery.candidates.ngrams import Ngrams
from wordtide.discovery.candidates.selection import Candidates
from wordtide.discovery.features.matrix import Features
from wordtide.discovery.features.tables import Tag, tables
from wordtide.discovery.features.units import Units
from wordtide.text.folding import to_codes
from wordtide.text.kinds import Kind

# In the streams, a counter follows a number, and an opener precedes one, in this share of its uses.
_LEAST_BESIDE_NUMBERS = 0.15
_SIGNS_AFTER, _SIGNS_BEFORE = to_codes("%‰°℃+"), to_codes("$¥￥€£#")
# These join numbers to each other, as in 3.5, 10:30 and 1,000.
_SEPARATORS = to_codes(".:,-/~—–×*")
_LEADING_NUMBER = re.compile("[0-9]+")
_UNIT_OF_MEASURE = re.compile(
    "[0-9]+(?:[kcmn]m|[km]g|ml|[kmgt]b(?:ps)?|[kmg]?hz|[kmg]?wh?|[mn]s|mins?|hrs?|px|fps|mah|rmb|usd"
    "|st|nd|rd|th|[ap]m|[hlmvx])[0-9]*|[0-9]{2,}[a-z]"
)
_YEAR = re.compile("(?:19|20)[0-9]{2}")
_WORD_DIGITS = range(3, 7)
"""How long a number may be that is a word by itself."""
# After more characters than this, a number is a label: a part in a drawing, a version, a sequel.
_LONGEST_STEM = 2
_MOSTLY = 0.6
_OTHER_NUMBERS = (-3, -2, -1, 1, 2, 3)


class Numbers:
    def __init__(self, corpus: Corpus, grams: Ngrams, units: Units) -> None:
        self._corpus, self._grams, known = corpus, grams, tables()
        is_mark = units.lengths == 1
        self._is_number = units.kinds == Kind.NUMBER
        self._has_digits = (units.first_codes >= ord("0")) & (units.first_codes <= ord("9"))
        self._is_separator = is_mark & np.isin(units.first_codes, _SEPARATORS)
        self._is_counter = known.follows_numbers[units.context_rows] >= _LEAST_BESIDE_NUMBERS
        self._is_counter |= np.isin(units.tags, (Tag.MEASURE, Tag.NUMERAL))
        self._is_opener = known.precedes_numbers[units.context_rows] >= _LEAST_BESIDE_NUMBERS
        for flags, signs in ((self._is_counter, _SIGNS_AFTER), (self._is_opener, _SIGNS_BEFORE)):
            flags &= units.kinds == Kind.HAN
            flags |= is_mark & np.isin(units.first_codes, signs)
        at = find_units(corpus, self._has_digits)
        self._beside_numbers = [
            np.bincount(corpus.units[at + step], minlength=len(is_mark)) for step in (-1, 1)
        ]

    def amounts(self) -> Bools:
        """The rows of the n-grams that are, or hold, a quantity, a date or a price."""
        grams, strings = self._grams, self._corpus.vocabulary.strings
        lasts = self._corpus.units[grams.positions[grams.lasts]]
        is_amount = np.zeros(len(lasts), bool)
        [rows] = ((grams.sizes == 1) & self._has_digits[lasts]).nonzero()
        numbers = [strings[unit] for unit in lasts[rows].tolist()]
        is_amount[rows] = [
            bool(_YEAR.fullmatch(n) or _UNIT_OF_MEASURE.fullmatch(n)) for n in numbers
        ]
        numbers_held = self._has_digits[lasts].astype(np.int8)
        for size in range(2, int(grams.sizes.max(initial=0)) + 1):
            [level] = (grams.sizes == size).nonzero()
            prefixes, last = grams.prefixes[level], lasts[level]
            numbers_held[level] += numbers_held[prefixes]
            is_amount[level] = (
                is_amount[prefixes]
                | is_amount[grams.lasts[level]]
                | (numbers_held[level] > 1)
                | (self._is_number[lasts[prefixes]] & self._is_counter[last])
                | (self._is_opener[lasts[prefixes]] & self._is_number[last])
            )
        follows_a_word = grams.lengths[grams.prefixes] > _LONGEST_STEM
        is_amount |= follows_a_word & (grams.sizes > 1) & self._is_number[lasts]
        bare = [n.isdigit() and (len(n) not in _WORD_DIGITS or n.endswith("00")) for n in numbers]
        is_amount[rows[bare]] = True
        attached = grams.commonest_neighbour(rows)
        is_amount[rows] |= self._is_number[lasts[rows]] & (attached > _MOSTLY * grams.counts[rows])
        return is_amount

    def without_quantities(self, candidates: Candidates) -> Candidates:
        """Less those whose number is mostly part of a quantity that runs on beyond them."""
        [rows] = np.logical_or(*(self._has_digits[units] for units in _ends(candidates))).nonzero()
        quantities = rows[self._quantity_shares(candidates.select(rows)) > _MOSTLY]
        return candidates.select(np.delete(np.arange(len(candidates)), quantities))

    def features(self, candidates: Candidates) -> Features:
        """All 0 for a candidate with no number at either end."""
        sequence, starts = self._corpus.units, self._grams.positions[candidates.rows]
        ends = _ends(candidates)
        opens, closes = (self._has_digits[units] for units in ends)
        [rows] = (opens | closes).nonzero()
        some, opens, closes = candidates.select(rows), opens[rows], closes[rows]
        numbers = np.where(opens, ends[0][rows], ends[1][rows])
        # The unit that is next to the number inside the candidate, and its uses beside any number.
        inner = sequence[starts[rows] + np.where(opens, 1, some.sizes - 2)]
        slots = np.where(opens, self._beside_numbers[1][inner], self._beside_numbers[0][inner])
        features = Features.of(
            opens=opens,
            closes=closes,
            is_bare=(some.sizes == 1) & self._is_number[numbers],
            has_letters=~self._is_number[numbers],
            length=np.minimum(self._corpus.vocabulary.lengths[numbers], 5),
            quantity_share=self._quantity_shares(some),
            share_of_slot=np.where(some.sizes > 1, some.counts / np.maximum(slots, 1), 0).clip(
                0, 1
            ),
            share_of_number=some.counts / self._corpus.unigrams[numbers],
            log_excess_over_similar=self._excess(numbers),
        )
        values = np.zeros((len(candidates), len(features.names)), np.float32)
        values[rows] = features.values
        return Features(features.names, values).prefixed("number")

    def _quantity_shares(self, found: Candidates) -> Floats:
        """The share of uses in which a number at either end belongs to a quantity."""
        sequence, is_quantity = self._corpus.units, np.zeros(len(found.positions), bool)
        edges = found.positions, found.positions + found.sizes[found.owners] - 1
        for at, step, marks in zip(
            edges, (-1, 1), (self._is_opener, self._is_counter), strict=True
        ):
            beside, beyond = sequence[at + step], sequence.take(at + 2 * step, mode="clip")
            goes_on = self._is_separator[beside] & self._has_digits[beyond]
            is_quantity |= self._has_digits[sequence[at]] & goes_on
            is_quantity |= self._is_number[sequence[at]] & marks[beside]
        return np.bincount(found.owners, is_quantity, len(found)) / found.counts

    def _excess(self, numbers: Ints) -> Floats:
        """log2 of each unit's count over that of the nearest numbers that are as round."""
        corpus, similar = self._corpus, []
        for unit in map(corpus.vocabulary.strings.__getitem__, numbers.tolist()):
            rest = _LEADING_NUMBER.sub("", unit, count=1)
            value = int(unit[: len(unit) - len(rest)])
            step = 10 if value > 10 and value % 10 in (0, 9) else 1
            similar += [f"{value + step * away}{rest}" for away in _OTHER_NUMBERS]
        ids = corpus.vocabulary.find(similar).reshape(-1, len(_OTHER_NUMBERS))
        counts = corpus.unigrams.take(ids, mode="clip") * (ids >= 0) * (ids < len(corpus.unigrams))
        return np.asarray(np.log2(corpus.unigrams[numbers] / (counts.mean(axis=1) + 1)))


def _ends(candidates: Candidates) -> tuple[Ints, Ints]:
    """Each one's first and last unit."""
    sequence, starts = candidates.corpus.units, candidates.grams.positions[candidates.rows]
    return sequence[starts], sequence[starts + candidates.sizes - 1]
