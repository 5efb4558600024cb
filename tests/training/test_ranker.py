from dataclasses import replace

import pytest

pytest.importorskip("torch", reason="needs the `training` extra: pip install -e '.[training]'")

from tests.discovery.samples import uses
from training import ranker as training
from training.labels import Label
from wordtide import Document
from wordtide.corpus.building import build_corpus
from wordtide.discovery import ranking
from wordtide.discovery.features.extractor import FeatureExtractor
from wordtide.discovery.model import ranker
from wordtide.discovery.model.catchphrases import catchphrase_model

WORDS = ["螺蛳粉", "澜汐茶", "鸮眠舱", "桫椤糕", "菘蓝酥", "霁岚笔"]
JUNK = ["的了在", "是他的", "也都就", "和我在", "把这个", "又很不"]


def test_a_trained_model_is_saved_as_the_product_loads_it(base, tmp_path, monkeypatch):
    corpus = build_corpus(map(Document, uses(*WORDS, *JUNK)), base, now=0)
    labels = dict.fromkeys(WORDS, Label("new")) | dict.fromkeys(JUNK, Label("junk"))
    fit, shipped_names = training.fit, ranker.shipped_model().feature_names
    monkeypatch.setattr(
        training,
        "fit",
        lambda *a, **k: fit(*a[:3], replace(a[3], steps=120, batch=32), *a[4:], **k),
    )
    # The prefilter would learn to drop the junk, and leave the scorers nothing to tell apart.
    monkeypatch.setattr(ranker, "_LEAST_PREFILTER_SCORE", 0)
    monkeypatch.setattr(ranker, "RANKER_FILE", tmp_path / "ranker.npz")
    model, _ = training.fit_model([FeatureExtractor(corpus, 5)], labels, catchphrase_model())
    training.save_model(model)

    loaded = ranker.shipped_model.__wrapped__()
    assert loaded.feature_names == shipped_names
    monkeypatch.setattr(ranking, "shipped_model", lambda: loaded)
    scores = {word.key: word.score for word in ranking.rank(corpus, everything=True).words}
    assert min(scores[word] for word in WORDS) > 0.5 > max(scores.get(junk, 0) for junk in JUNK)
