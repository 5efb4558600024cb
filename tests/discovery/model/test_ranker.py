from pathlib import Path

import numpy as np
import pytest

import wordtide.discovery
from tests.discovery.samples import uses
from wordtide import Document
from wordtide.corpus.building import build_corpus
from wordtide.discovery.features.extractor import FeatureExtractor
from wordtide.discovery.features.matrix import join
from wordtide.discovery.model.ranker import prefilter, reranking_features, shipped_model


@pytest.fixture(scope="module")
def candidates_and_features(base):
    corpus = build_corpus(map(Document, uses("螺蛳粉")), base, now=0)
    extractor = FeatureExtractor(corpus, 5)
    candidates = prefilter(extractor, shipped_model().prefilter, extractor.rows)
    [features] = extractor.features(candidates)
    overlaps = reranking_features(candidates, np.zeros((len(candidates), 3), np.float32))
    return candidates, join(features, overlaps)


def test_the_shipped_model_was_trained_on_these_features_in_this_order(candidates_and_features):
    _, features = candidates_and_features
    assert features.names == shipped_model().feature_names
    assert len(set(features.names)) == features.values.shape[1]


def test_a_feature_is_read_by_its_name(candidates_and_features):
    candidates, features = candidates_and_features
    row = candidates.keys.index("螺蛳粉")
    assert features["characters"][row] == features["length.3"][row] * 3 == 3
    assert 2 ** features["log_count"][row] == pytest.approx(candidates.counts[row])
    assert features["documents_per_use"][row] == 1


def test_the_model_is_small():
    files = list(Path(wordtide.discovery.__file__).parent.rglob("*.npz"))
    assert sum(file.stat().st_size for file in files) < 5_000_000
