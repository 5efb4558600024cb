"""Fits the classifiers of coinages on 2021 and 2022, each year judged against earlier text.

    python -m training.coinages [DATA]

`coinages.tsv` is model-labelled. Each line holds a folded string, a label, and for a coinage the
year in which the streams took it up. A string that it does not list is no coinage, except that
the benchmarks' own words teach nothing.

| Label | Meaning |
| --- | --- |
| `coinage` | New to the language since about 2019, or an old word in a new sense |
| `likely` | The same, with some doubt |
| `slang` | Older slang. To a reference that lacks it, it looks just like a coinage |
| `unsure` | It teaches nothing |
"""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from training.background import UNSEEN_FROM
from training.coinage_examples import FIRST_YEAR, MEASURED_STREAM, Examples, gather_examples
from training.evaluation_words import evaluation_words
from training.fitting import Recipe, fit
from training.older_text import older_text_table
from training.tables import save
from wordtide.arrays import Bools, Floats
from wordtide.discovery.features.matrix import Features
from wordtide.discovery.novelty.model import LEAST_NEW, Classifier, Purpose, model_file
from wordtide.discovery.novelty.older_text import OLDER_TEXT_FILE
from wordtide.trends.detect.coinages import distinct_coinages


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    members: int
    oversampling: float
    """Coinages are one string in a hundred, so they are drawn this many times as often."""
    shift: float
    """Added to the log-odds. It sets what a score of a half means."""


# A few hundred coinages are easily learnt by heart, so the networks are small and decay is strong.
# The lane's shift gives two or three entries a week in the headlines.
_SMOOTH = Recipe(hidden=(16,), steps=1500, rate=5e-3, decay=1.0, input_dropout=0.3)
_CLOSE = Recipe(hidden=(64,), steps=1500, rate=5e-3, decay=1.0, input_dropout=0.2)
PLANS: dict[Purpose, Plan] = {
    "spelling": Plan(_SMOOTH, members=1, oversampling=40, shift=-1.0),
    "word": Plan(_SMOOTH, members=3, oversampling=40, shift=-0.5),
    "lane": Plan(_CLOSE, members=5, oversampling=60, shift=-1.15),
}
_LABEL_WEIGHTS = {"coinage": 1, "likely": 0.6, "slang": 0.4, "unsure": 0}
_WITHOUT_PAST = 0.25


@dataclass(frozen=True)
class Label:
    kind: str = ""
    year: int = 0

    @property
    def is_coinage(self) -> bool:
        return self.kind in ("coinage", "likely")


def read_labels() -> dict[str, Label]:
    lines = Path(__file__).with_name("coinages.tsv").read_text("utf-8").splitlines()
    return {key: Label(kind, *map(int, year)) for key, kind, *year in map(str.split, lines)}


@dataclass(frozen=True)
class Lessons:
    features: Features
    is_coinage: Bools
    weights: Floats


def lessons_of(examples: Examples, labels: dict[str, Label], purpose: Purpose) -> Lessons:
    features, years = examples.features, examples.years
    known = [labels.get(key, Label()) for key in examples.keys]
    is_coinage = np.array([label.is_coinage for label in known])
    is_slang = np.array([label.kind == "slang" for label in known])
    positive = is_coinage | (is_slang & (features["string.in_older_text"] == 0))
    weights = np.array([_LABEL_WEIGHTS.get(label.kind, 1) for label in known], float)
    # A string weighs more for recurring in many cycles, but only up to a point.
    groups = list(zip(examples.keys, examples.streams, years.tolist(), strict=True))
    rows = np.array(list(map(Counter(groups).__getitem__, groups)))
    weights *= np.sqrt(rows.clip(max=8)) / rows * np.where(positive, PLANS[purpose].oversampling, 1)
    if purpose == "lane":
        # The lane is for what is new now: not older slang, nor last year's coinage.
        is_late = is_coinage & (np.array([label.year for label in known]) < years)
        weights *= np.where(is_slang, 0.1, np.where(is_late, 0.2, 1))
        random, values = np.random.default_rng(0), features.values
        # CC-CEDICT is later than these years, and has most of their coinages only for that reason.
        listed = features.names.index("use.in_cedict")
        values[
            is_coinage & (features["use.in_jieba"] == 0) & (random.random(len(rows)) < 0.8), listed
        ] = 0
        # A new installation has no past.
        past = [at for at, name in enumerate(features.names) if name.startswith("past.")]
        values[np.ix_(random.random(len(rows)) < _WITHOUT_PAST, past)] = 0
    return Lessons(features, positive, weights)


def fit_classifier(lessons: Lessons, rows: Bools, plan: Plan) -> Classifier:
    values, weights = lessons.features.values[rows], lessons.weights[rows]
    targets = np.eye(2, dtype=np.float32)[lessons.is_coinage[rows].astype(int)]
    networks = [fit(values, [targets], weights, plan.recipe, seed) for seed in range(plan.members)]
    shift = np.float32([0, plan.shift])
    shifted = [replace(n, biases=[*n.biases[:-1], n.biases[-1] + shift]) for n in networks]
    classifier = Classifier(list(lessons.features.names), shifted)
    return replace(classifier, mean_score=float(classifier.scores(lessons.features).mean()))


def entrants(examples: Examples, scores: Floats, rows: Sequence[int]) -> list[str]:
    """What the lane would admit from these rows."""
    entered: list[str] = []
    for _, of_day in groupby(rows, examples.days.__getitem__):
        entered += distinct_coinages({examples.keys[row]: scores[row] for row in of_day}, entered)
    return entered


def report(examples: Examples, lessons: Lessons, labels: dict[str, Label]) -> None:
    """Each year's entries in the headlines, by a classifier that learnt from the other year."""
    years, is_measured = examples.years, np.array(examples.streams) == MEASURED_STREAM
    plan = replace(PLANS["lane"], members=2)
    for year in range(FIRST_YEAR, int(UNSEEN_FROM)):
        scores = fit_classifier(lessons, years != year, plan).scores(examples.features)
        rows = np.flatnonzero((years == year) & is_measured & (scores >= LEAST_NEW))
        known = [labels.get(key, Label()) for key in entrants(examples, scores, rows.tolist())]
        real, unsure = sum(k.is_coinage for k in known), sum(k.kind == "unsure" for k in known)
        print(f"{year}, held out: {len(known)} entries, {real} coinages, {unsure} unsure")


def train_novelty(data: Path) -> None:
    save(OLDER_TEXT_FILE, older_text_table(data, UNSEEN_FROM))
    labels = read_labels() | dict.fromkeys(evaluation_words(data), Label("unsure"))
    for purpose, examples in gather_examples(data).items():
        lessons = lessons_of(examples, labels, purpose)
        classifier = fit_classifier(lessons, lessons.weights > 0, PLANS[purpose])
        save(model_file(purpose), classifier.to_arrays())
        if purpose == "lane":
            report(examples, lessons, labels)


if __name__ == "__main__":
    train_novelty(Path(sys.argv[1] if sys.argv[1:] else "../shared"))
