"""Rebuilds every file of the model, in about fifteen minutes on one core."""

import argparse
from pathlib import Path

import numpy as np

from training.background import build_background
from training.catchphrases import fit_catchphrases, save_catchphrases
from training.coinages import train_novelty
from training.labels import read_labels
from training.ranker import Examples, fit_model, held_out, save_model
from training.spelling import build_spelling_model
from training.streams import STREAMS, corpus_of, excerpts, read_stream, slices
from training.tables import build_tables
from wordtide.discovery.annotate.categories import LEAST_WORD
from wordtide.discovery.features.extractor import FeatureExtractor
from wordtide.discovery.model.ranker import CLASSES, class_probabilities

_EXCERPTS = 60


def report(examples: Examples, logits: np.ndarray) -> None:
    """Each label is predicted by the network that never saw it. They were drawn to be hard."""
    weights, kinds = examples.weights, examples.targets[:, len(CLASSES) :]
    _, word, term = class_probabilities(logits)
    terms = (term > word) & (np.array([len(key) for key in examples.keys]) > 3)
    is_word, chosen = kinds.any(axis=1), (word + term / 2 >= LEAST_WORD) & ~terms
    agrees = logits[:, len(CLASSES) :].argmax(axis=1) == kinds.argmax(axis=1)
    print(f"{len(set(examples.keys)):,} labelled strings in {len(weights):,} rows; held out:")
    print(f"precision {np.average(is_word[chosen], weights=weights[chosen]):.3f}")
    print(f"recall    {np.average(chosen[is_word], weights=weights[is_word]):.3f}")
    print(f"category  {np.average(agrees[is_word], weights=weights[is_word]):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument(
        "--labels-only", action="store_true", help="keep the tables and the spelling network"
    )
    arguments = parser.parse_args()
    data = arguments.data
    if not (data / "data" / "streams").is_dir():
        parser.error(f"{data} has no data/streams folder")
    if not arguments.labels_only:
        build_background(data)
        corpora = [corpus_of(read_stream(data, name)) for name in STREAMS]
        build_tables(corpora)
        build_spelling_model(corpora)

    labels = read_labels()
    words = [key for key, label in labels.items() if label.category not in ("junk", "ambiguous")]
    extractors = [
        FeatureExtractor(corpus, 5)
        for name in STREAMS
        for corpus in (*slices(data, name), *excerpts(data, name, words, _EXCERPTS))
    ]
    phrases = fit_catchphrases(extractors, labels)
    save_catchphrases(phrases)
    model, examples = fit_model(extractors, labels, phrases)
    save_model(model)
    report(examples, held_out(model.rerankers, examples.keys, examples.features))
    train_novelty(data)


if __name__ == "__main__":
    main()
