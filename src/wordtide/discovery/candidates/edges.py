"""Finds, from characters, the ends of words that jieba's cut runs across, and mends the cut.

jieba cuts 王大为了解到 as 王/大/为了/解/到, so no run of its units is the name. The characters tell
otherwise: 王大 is mostly followed by 为, although by many different units. A word ends where what
comes next stops being predictable (Harris, "From Phoneme to Morpheme", 1955).
"""

from dataclasses import replace

import numpy as np

from wordtide.arrays import (
    ODD_MULTIPLIER,
    Bools,
    Hashes,
    Ints,
    is_among,
    ranges,
    run_lengths,
    run_starts,
    tally,
)
from wordtide.corpus import Corpus
from wordtide.corpus.search import shards_of_units
from wordtide.text.folding import from_codes
from wordtide.text.frequencies import look_up_words
from wordtide.text.kinds import Kind

# A character completes a word if it follows the same context in this share of that context's uses,
_LEAST_PREDICTED = 0.4
# and no one unit that begins with it has more than this share of those.
_MOST_OF_ONE_UNIT = 0.45
# The cut is mended if it crosses this share of the word's uses, or leaves it rare.
_LEAST_CROSSED = 0.5
# A commoner unit is no context by itself: a word with so many of its uses is found uncrossed too.
_TELLING_USES, _TELLING_SHARE = 500, 1e-4
# The units on each side of a new edge are cut again, since they may now join differently.
_UNITS_AROUND = np.arange(-2, 3)


def mend_cut(corpus: Corpus, min_count: int) -> Corpus:
    """The same text, cut also where its characters show that a word begins or ends."""
    units, hashes = corpus.vocabulary, corpus.vocabulary.hashes
    is_word = units.kinds >= Kind.LATIN
    counts = np.pad(corpus.unigrams, (0, len(is_word) - len(corpus.unigrams)))
    is_frequent = is_word & (counts >= min_count)
    is_character = is_frequent & (units.lengths == 1)
    is_telling = is_frequent & (counts <= max(_TELLING_USES, corpus.total * _TELLING_SHARE))
    # Latin words, numbers and the user's own words are never cut.
    is_divisible = (units.kinds == Kind.HAN) & (units.lengths > 1) & (look_up_words(hashes)[0] >= 0)
    facing = {1: units.starts, -1: units.starts + units.lengths - 1}
    sides = {step: _Side(units.codes[places], is_divisible) for step, places in facing.items()}
    crossed: dict[int, list[Ints]] = {step: [] for step in sides}
    for positions in shards_of_units(corpus, (is_telling | is_character)[: len(corpus.unigrams)]):
        near = corpus.units.take(positions)
        alone, singles = (np.flatnonzero(flags.take(near)) for flags in (is_telling, is_character))
        for step, side in sides.items():
            # A context is one unit or, since a character alone says little, that and the next.
            far = corpus.units.take(positions.take(singles) - step)
            [paired] = is_frequent.take(far).nonzero()
            rows = np.append(alone, singles.take(paired))
            contexts = hashes.take(near.take(rows))
            contexts[len(alone) :] ^= hashes.take(far.take(paired)) * ODD_MULTIPLIER
            beside = positions.take(rows) + step
            found = side.hidden_ends(contexts, corpus.units.take(beside), min_count)
            crossed[step].append(beside[found])
    ending, beginning = (np.concatenate(crossed[step]) for step in sides)
    return _cut_again(corpus, ending, beginning) if len(ending) + len(beginning) else corpus


class _Side:
    """The units as neighbours on one side of a context, ranked by the character that faces it."""

    def __init__(self, facing: Ints, is_divisible: Bools) -> None:
        order = np.argsort(facing)
        self._ranks = np.argsort(order)
        self._bits = len(order).bit_length()
        self._characters = facing[order]
        self._is_crossing = is_divisible[order]

    def hidden_ends(self, contexts: Hashes, neighbours: Ints, min_count: int) -> Ints:
        """Which neighbours have a facing character that completes a word with the context."""
        keys = (contexts >> np.uint64(self._bits + 1)).view(np.int64) << self._bits
        keys |= self._ranks.take(neighbours)
        distinct, counts = tally(keys)
        ranks = distinct & (1 << self._bits) - 1
        starts = run_starts(distinct >> self._bits << 21 ^ self._characters.take(ranks))
        by_context = run_starts(distinct.take(starts) >> self._bits)
        uses = np.add.reduceat(counts, starts)
        of_context = np.add.reduceat(uses, by_context).repeat(run_lengths(by_context, len(uses)))
        [words] = ((uses >= min_count) & (uses >= _LEAST_PREDICTED * of_context)).nonzero()

        sizes = np.append(starts, len(distinct))[words + 1] - starts[words]
        rows, firsts, uses = ranges(starts[words], sizes), np.cumsum(sizes) - sizes, uses[words]
        crossing = counts[rows] * self._is_crossing[ranks[rows]]
        crossed = np.add.reduceat(crossing, firsts)
        is_hidden = (crossed >= _LEAST_CROSSED * uses) | (uses - crossed < 2 * min_count)
        is_hidden &= np.maximum.reduceat(crossing, firsts) <= _MOST_OF_ONE_UNIT * uses
        chosen = rows[is_hidden.repeat(sizes) & (crossing > 0)]
        is_chosen = np.zeros(len(self._ranks), bool)
        is_chosen[ranks[chosen]] = True
        [likely] = is_chosen.take(keys & (1 << self._bits) - 1).nonzero()
        return likely[is_among(keys[likely], distinct[chosen])]


def _cut_again(corpus: Corpus, ending: Ints, beginning: Ints) -> Corpus:
    """Split the first character off the units at `ending`, and the last off at `beginning`."""
    units, vocabulary = corpus.units, corpus.vocabulary.copy()
    around = np.append(ending, beginning)[:, None] + _UNITS_AROUND
    old = np.unique(around.clip(0, len(units) - 1))
    old = old[vocabulary.kinds[units[old]] == Kind.HAN]
    widths = vocabulary.lengths[units[old]]
    offsets = np.cumsum(widths) - widths
    # Besides the new edges, the text is broken wherever other units or a space lay between.
    is_apart = (np.diff(old) > 1) | corpus.is_padded[old[:-1]]
    breaks = [offsets[old.searchsorted(ending)] + 1, offsets[1:][is_apart]]
    breaks.append((offsets + widths - 1)[old.searchsorted(beginning)])
    lines = np.insert(vocabulary.spell(units[old]), np.concatenate(breaks), ord("\n"))
    strings = [unit for unit in corpus.base.cut(from_codes(lines)) if unit != "\n"]
    vocabulary.add(list(dict.fromkeys(strings)))
    new = vocabulary.find(strings)

    # Each new unit takes the place of the old one that held its last character.
    places = old[offsets.searchsorted(np.cumsum(vocabulary.lengths[new])) - 1]
    is_padded = corpus.is_padded[places] & (np.diff(places, append=len(units)) > 0)
    at, starts = places - old.searchsorted(places), corpus.sentences.starts
    return corpus.with_units(
        vocabulary,
        np.insert(np.delete(units, old), at, new),
        np.insert(np.delete(corpus.is_padded, old), at, is_padded),
        replace(
            corpus.sentences, starts=starts + places.searchsorted(starts) - old.searchsorted(starts)
        ),
    )
