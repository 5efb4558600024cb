"""Fits the networks that find catchphrases."""

from collections.abc import Sequence

import numpy as np

from training.fitting import Recipe, fit
from training.labels import Label
from training.ranker import Examples
from training.tables import save
from wordtide.discovery.candidates.selection import spell
from wordtide.discovery.features.extractor import FeatureExtractor
from wordtide.discovery.features.matrix import Features, stack
from wordtide.discovery.features.phrases import phrase_features, possible_phrases
from wordtide.discovery.model import catchphrases
from wordtide.discovery.network import Network

SHORTLISTER = Recipe((16,), steps=1200, decay=1, input_dropout=0.1, dropout=0.1)
SCORER = Recipe((24,), steps=1500, decay=1, input_dropout=0.15, dropout=0.1)
# One label in eighty is a catchphrase, too few to fill a batch.
_CATCHPHRASE_WEIGHT = 5
_CLASS_OF = {"junk": 0, "ambiguous": 0, "catchphrase": 2}


def fit_catchphrases(
    extractors: Sequence[FeatureExtractor], labels: dict[str, Label]
) -> catchphrases.CatchphraseModel:
    counted, read = [], []
    for extractor in extractors:
        corpus, grams, rows = extractor.corpus, extractor.grams, possible_phrases(extractor)
        is_labelled = np.array([key in labels for key in spell(corpus, grams, rows)], bool)
        phrases = extractor.candidates(rows[is_labelled])
        counted.append((phrases.keys, phrase_features(extractor, phrases.rows)))
        features = stack(extractor.features(phrases))
        read.append((phrases.keys, catchphrases.scorer_inputs(extractor, phrases, features)))
    [shortlister] = _fit(counted, labels, SHORTLISTER, 1)
    return catchphrases.CatchphraseModel(
        shortlister, _fit(read, labels, SCORER, catchphrases.SCORERS)
    )


def _fit(
    parts: list[tuple[list[str], Features]], labels: dict[str, Label], recipe: Recipe, members: int
) -> list[Network]:
    examples = Examples.of(parts, labels)
    classes = np.array([_CLASS_OF.get(labels[key].category, 1) for key in examples.keys])
    targets = np.eye(len(catchphrases.CLASSES), dtype=np.float32)[classes]
    weights = examples.weights * np.where(targets[:, -1], _CATCHPHRASE_WEIGHT, 1)
    return [fit(examples.features, [targets], weights, recipe, seed) for seed in range(members)]


def save_catchphrases(model: catchphrases.CatchphraseModel) -> None:
    arrays = model.shortlister.to_arrays("shortlister")
    for number, scorer in enumerate(model.scorers):
        arrays |= scorer.to_arrays(f"scorer{number}")
    save(catchphrases.CATCHPHRASES_FILE, arrays)
