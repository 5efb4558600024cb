"""Fits the sieve, the judges and the arbiters to the labels, met in corpora of every size."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from training.fitting import Recipe, fit
from training.tables import save
from wordtide.discovery.candidates import spell
from wordtide.discovery.network import Network, matrix
from wordtide.discovery.ranker import KINDS, MEMBERS, Inquiry, Model, contest

LABELS = Path(__file__).with_name("labels.tsv")
# The share of each of junk, word and term. Segmentation standards disagree on the ambiguous.
_VERDICTS = {
    "junk": (1, 0, 0),
    "ambiguous": (0.65, 0.35, 0),
    "term": (0, 0.05, 0.95),
    **dict.fromkeys(KINDS, (0, 1, 0)),
    "derived": (0, 0.72, 0.28),
}
SIEVE = Recipe((32,), steps=2000, decay=1, input_dropout=0.15, dropout=0.1)
JUDGE = Recipe((64,), steps=1500, decay=1.5, input_dropout=0.4, dropout=0.3)
ARBITER = JUDGE


def read_labels() -> dict[str, str]:
    return dict(line.split("\t") for line in LABELS.read_text("utf-8").splitlines())


def folds(keys: Sequence[str]) -> np.ndarray:
    """The member of each ensemble that never sees a word's label."""
    return np.array([xxh3_64_intdigest(key.encode()) % MEMBERS for key in keys], int)


def held_out(members: Sequence[Network], keys: Sequence[str], evidence: np.ndarray) -> np.ndarray:
    """Each row's logits by the member that has not seen it."""
    logits = np.stack([member.logits(evidence) for member in members])
    return logits[folds(keys), np.arange(len(keys))]


@dataclass(frozen=True)
class Examples:
    """A labelled word has one row for each corpus in which it is a candidate."""

    keys: list[str]
    labels: list[str]
    evidence: np.ndarray
    corpora: np.ndarray

    @classmethod
    def gather(
        cls,
        parts: Sequence[Sequence[str]],
        evidence: Callable[[int, np.ndarray], np.ndarray],
        labels: dict[str, str],
    ) -> "Examples":
        """`evidence` is given the number of a corpus and the places of its labelled keys."""
        chosen = [np.flatnonzero([key in labels for key in keys]) for keys in parts]
        keys = [part[at] for part, places in zip(parts, chosen, strict=True) for at in places]
        rows = [evidence(number, places) for number, places in enumerate(chosen) if len(places)]
        corpora = np.repeat(np.arange(len(parts)), [len(places) for places in chosen])
        return cls(keys, [labels[key] for key in keys], np.concatenate(rows), corpora)

    @property
    def weights(self) -> np.ndarray:
        """A word met in many corpora is still one word, so it counts for little more."""
        rows = Counter(self.keys)
        return np.array([rows[key] ** -0.75 for key in self.keys])

    @property
    def targets(self) -> list[np.ndarray]:
        kinds = np.array(self.labels)[:, None] == np.array(KINDS)
        return [np.array([_VERDICTS[label] for label in self.labels], np.float32), 0.4 * kinds]

    def fit_members(self, recipe: Recipe) -> list[Network]:
        fold, weights, targets = folds(self.keys), self.weights, self.targets
        return [
            fit(self.evidence, targets, weights * (fold != member), recipe, seed=member)
            for member in range(MEMBERS)
        ]


def fit_sieve(inquiries: Sequence[Inquiry], labels: dict[str, str]) -> Network:
    examples = Examples.gather(
        [spell(q.corpus, q.grams, q.rows) for q in inquiries],
        lambda number, places: inquiries[number].cohesion.evidence(inquiries[number].rows[places]),
        labels,
    )
    return fit(examples.evidence, examples.targets[:1], examples.weights, SIEVE, seed=0)


def fit_model(inquiries: Sequence[Inquiry], labels: dict[str, str]) -> tuple[Model, Examples]:
    """The model, and the examples that its arbiters learnt from."""
    sieve = fit_sieve(inquiries, labels)
    sifted = [inquiry.sift(sieve) for inquiry in inquiries]
    keys = [candidates.keys for candidates in sifted]
    evidence = [
        np.concatenate([chunk for chunk, _ in q.evidence(c)])
        for q, c in zip(inquiries, sifted, strict=True)
    ]
    judges = Examples.gather(keys, lambda n, at: evidence[n][at], labels).fit_members(JUDGE)

    def with_rivals(number: int, places: np.ndarray) -> np.ndarray:
        rivals = contest(sifted[number], held_out(judges, keys[number], evidence[number]))
        return matrix(evidence[number][places], rivals[places])

    examples = Examples.gather(keys, with_rivals, labels)
    return Model(sieve, judges, examples.fit_members(ARBITER)), examples


def save_model(model: Model) -> None:
    arrays = model.sieve.to_arrays("sieve")
    for role, members in (("judge", model.judges), ("arbiter", model.arbiters)):
        for number, member in enumerate(members):
            arrays |= member.to_arrays(f"{role}{number}")
    save("ranker", arrays)
