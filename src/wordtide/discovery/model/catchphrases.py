"""Catchphrases, which the ranker misses because they are made of common words.

One network shortlists them from counts alone. Others then read the text around the shortlist.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from wordtide.arrays import Floats, Ints
from wordtide.discovery.candidates.selection import Candidates
from wordtide.discovery.features.extractor import FeatureExtractor, chunks
from wordtide.discovery.features.matrix import Features, join, stack
from wordtide.discovery.features.phrases import FROM_SCORER, phrase_features, possible_phrases
from wordtide.discovery.features.topics import topic_features
from wordtide.discovery.network import Network, load_arrays, mean_logits, softmax

CATCHPHRASES_FILE = Path(__file__).with_name("catchphrases.npz")
CLASSES = ("junk", "word or term", "catchphrase")
SCORERS = 3
_LEAST_SHORTLISTED = 0.02
_ALWAYS_SHORTLISTED = 1500
_UNITS_PER_SHORTLISTED = 2000


@dataclass(frozen=True)
class CatchphraseModel:
    shortlister: Network
    scorers: list[Network]

    def shortlist(self, extractor: FeatureExtractor) -> Ints:
        """Rows of the n-gram table."""
        rows = possible_phrases(extractor)
        features = (phrase_features(extractor, rows[chunk]) for chunk in chunks(len(rows)))
        scores = softmax(np.concatenate([self.shortlister.logits(f.values) for f in features]))[
            :, -1
        ]
        room = _ALWAYS_SHORTLISTED + extractor.corpus.total // _UNITS_PER_SHORTLISTED
        best = np.argsort(-scores, kind="stable")[:room]
        return rows[best[scores[best] >= _LEAST_SHORTLISTED]]

    def score(
        self,
        extractor: FeatureExtractor,
        candidates: Candidates,
        features: Iterable[Features],
        shortlist: Ints,
    ) -> Floats:
        """For each candidate, from the `features` of their chunks. It is 0 off the shortlist."""
        is_listed = np.isin(candidates.rows, shortlist)
        parts = zip(features, chunks(len(candidates)), strict=True)
        listed = stack(part.rows(np.flatnonzero(is_listed[chunk])) for part, chunk in parts)
        inputs = scorer_inputs(extractor, candidates.select(np.flatnonzero(is_listed)), listed)
        scores = np.zeros(len(candidates), np.float32)
        scores[is_listed] = softmax(mean_logits(self.scorers, inputs.values))[:, -1]
        return scores


def scorer_inputs(extractor: FeatureExtractor, phrases: Candidates, features: Features) -> Features:
    return join(
        phrase_features(extractor, phrases.rows),
        topic_features(phrases, extractor.units),
        features.columns(FROM_SCORER),
    )


@cache
def catchphrase_model() -> CatchphraseModel:
    arrays = load_arrays(CATCHPHRASES_FILE)
    scorers = [Network.from_arrays(arrays, f"scorer{member}") for member in range(SCORERS)]
    return CatchphraseModel(Network.from_arrays(arrays, "shortlister"), scorers)
