"""How much commoner each n-gram is than ordinary Chinese would make it."""

import numpy as np

from wordtide.arrays import Floats, Ints
from wordtide.corpus import Corpus
from wordtide.discovery.background import background
from wordtide.discovery.candidates.ngrams import Ngrams
from wordtide.discovery.features.matrix import Features
from wordtide.discovery.features.units import Units


class Keyness:
    """A join is the place between two units. Its association is the background's PMI there."""

    def __init__(self, corpus: Corpus, grams: Ngrams, units: Units) -> None:
        self._grams, vocabulary, model = grams, corpus.vocabulary, background()
        firsts = corpus.units[grams.positions]
        lasts, [singles] = firsts[grams.lasts], (grams.sizes == 1).nonzero()
        codes, lengths = vocabulary.spell(firsts[singles]), grams.lengths[singles]
        starts = np.cumsum(lengths) - lengths
        bits = model.log_bigram(np.roll(codes, 1), codes).astype(np.float64)
        bits[starts] = model.log_unigram(codes[starts])
        of_units = np.zeros(len(firsts), np.float32)
        of_units[singles] = np.add.reduceat(bits, starts)

        opening = units.first_codes[lasts]
        joins = model.log_bigram(units.last_codes[lasts[grams.prefixes]], opening)
        joins = (joins - model.log_unigram(opening)) * (grams.sizes > 1)
        self._log_probabilities = of_units[grams.lasts] + joins
        self._weakest, self._strongest = joins.copy(), joins.copy()
        for size in range(2, int(grams.sizes.max(initial=0)) + 1):
            [rows] = (grams.sizes == size).nonzero()
            prefixes = grams.prefixes[rows]
            self._log_probabilities[rows] += self._log_probabilities[prefixes]
            if size > 2:
                self._weakest[rows] = np.minimum(joins[rows], self._weakest[prefixes])
                self._strongest[rows] = np.maximum(joins[rows], self._strongest[prefixes])
        characters = corpus.unigrams @ vocabulary.lengths[: len(corpus.unigrams)]
        self._log_characters = np.log2(max(int(characters), 1))

    def bits(self, rows: Ints) -> Floats:
        """log2 of each row's count over the count that the background expects."""
        expected = self._log_probabilities[rows] + self._log_characters
        return np.asarray(np.log2(self._grams.counts[rows]) - expected)

    def features(self, rows: Ints) -> Features:
        bits, lengths = self.bits(rows), self._grams.lengths[rows]
        return Features.of(
            keyness=np.arcsinh(bits / 4),
            keyness_per_character=bits / lengths,
            surprise_per_character=-self._log_probabilities[rows] / lengths,
            weakest_join=self._weakest[rows],
            strongest_join=self._strongest[rows],
        ).prefixed("background")
