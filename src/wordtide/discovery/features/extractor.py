"""The features of one corpus's candidates. Training and ranking both get them here."""

from collections.abc import Iterator

from wordtide.arrays import Ints
from wordtide.corpus import Corpus
from wordtide.discovery.candidates.edges import mend_cut
from wordtide.discovery.candidates.ngrams import count_ngrams
from wordtide.discovery.candidates.selection import Candidates, locate, possible_words
from wordtide.discovery.features.cohesion import Cohesion
from wordtide.discovery.features.contexts import context_features
from wordtide.discovery.features.keyness import Keyness
from wordtide.discovery.features.matrix import Features, join
from wordtide.discovery.features.numbers import Numbers
from wordtide.discovery.features.spelling import spelling_features
from wordtide.discovery.features.units import Units

# This many rows are processed at a time, so that their features stay in the processor's cache.
_CHUNK = 4096


def chunks(size: int) -> Iterator[slice]:
    """Slices that cover `size` rows. There is always one, even if `size` is 0."""
    return (slice(start, start + _CHUNK) for start in range(0, max(size, 1), _CHUNK))


class FeatureExtractor:
    def __init__(self, corpus: Corpus, min_count: int) -> None:
        self.corpus = corpus = mend_cut(corpus, min_count)
        self.grams = grams = count_ngrams(corpus, min_count)
        self.units = Units.of(corpus.vocabulary)
        self.cohesion = Cohesion(corpus, grams, self.units)
        self.keyness = Keyness(corpus, grams, self.units)
        self._numbers = Numbers(corpus, grams, self.units)
        rows = possible_words(corpus, grams)
        self.rows = rows[~self._numbers.amounts()[rows]]
        """The n-grams that could be words."""

    def candidates(self, rows: Ints) -> Candidates:
        return self._numbers.without_quantities(locate(self.corpus, self.grams, rows))

    def counted_features(self, rows: Ints) -> Features:
        """Those that need no search of the text, and so are cheap enough for every n-gram."""
        return join(self.cohesion.features(rows), self.keyness.features(rows))

    def features(self, candidates: Candidates) -> Iterator[Features]:
        """Spelling, contexts, numbers and cohesion, for each of the candidates' `chunks`."""
        contexts = join(
            context_features(candidates, self.units), self._numbers.features(candidates)
        )
        for chunk in chunks(len(candidates)):
            rows = candidates.rows[chunk]
            edges = self.cohesion.first_units[rows], self.cohesion.last_units[rows]
            spelling = spelling_features(candidates.keys[chunk], self.units, *edges)
            yield join(spelling, contexts.rows(chunk), self.counted_features(rows))
