"""Floors a little under what docs/accuracy.md reports. Lowering one is a decision to explain."""

import pytest

from benchmarks.accuracy import measure


@pytest.mark.parametrize(
    ("corpus", "average_precision", "f1"),
    [
        ("cantonese_speech", 0.59, 0.58),
        ("medical_forum", 0.6, 0.55),
        ("patents", 0.65, 0.65),
        ("web_novel", 0.8, 0.72),
    ],
)
def test_the_ranker_holds_its_accuracy(shared, corpus, average_precision, f1):
    figures = measure(shared, corpus)
    assert figures["average_precision"] >= average_precision
    assert figures["proposed_f1"] >= f1
