"""The model-labelled candidates: each line holds a folded string, a category, and maybe `loose`.

A loose word is a real word whose parts are so plain that many segmenters would split it.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordtide.discovery.model.ranker import WORD_CATEGORIES

# The shares of junk, word and term that a label stands for. The middling ones reflect how far
# segmentation standards disagree, so that what they all keep whole is ranked first.
_CLASS_SHARES = {
    "junk": (1, 0, 0),
    "ambiguous": (0.65, 0.35, 0),
    "term": (0, 0.05, 0.95),
    "catchphrase": (0.25, 0.05, 0.7),
    "derived": (0, 0.72, 0.28),
    "loose": (0.15, 0.55, 0.3),
}


@dataclass(frozen=True)
class Label:
    category: str
    loose: bool = False

    @property
    def target(self) -> np.ndarray:
        """The shares of `CLASSES`, then of `WORD_CATEGORIES`."""
        shares = _CLASS_SHARES.get("loose" if self.loose else self.category, (0, 1, 0))
        return np.array([*shares, *(kind == self.category for kind in WORD_CATEGORIES)], np.float32)


def read_labels() -> dict[str, Label]:
    lines = Path(__file__).with_name("labels.tsv").read_text("utf-8").splitlines()
    return {key: Label(category, bool(rest)) for key, category, *rest in map(str.split, lines)}
