"""What novelty knows of Chinese before it reads any text."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from wordtide.arrays import Floats, Ints
from wordtide.discovery.background import Background, background
from wordtide.discovery.network import load_arrays
from wordtide.discovery.novelty.older_text import OlderText, older_text

VECTORS_FILE = Path(__file__).with_name("character_vectors.npz")
STEPS_PER_DEVIATION = 16
"""The vectors are stored in signed bytes."""


@dataclass(frozen=True)
class Reference:
    """Ordinary Chinese as of some day. Training makes one for each year, from earlier text."""

    background: Background
    older_text: OlderText


def shipped_reference() -> Reference:
    return Reference(background(), older_text())


def character_vectors(codes: Ints) -> Floats:
    """Characters of like meaning have like vectors. All but the commoner Han have zeros."""
    rows, vectors = _vectors()
    return vectors.take(rows.take(codes, mode="clip"), axis=0)


@cache
def _vectors() -> tuple[Ints, Floats]:
    arrays = load_arrays(VECTORS_FILE)
    rows = np.zeros(int(arrays["codes"].max()) + 2, np.int32)
    rows[arrays["codes"]] = np.arange(len(arrays["codes"])) + 1
    return rows, np.pad(arrays["vectors"], ((1, 0), (0, 0))) / np.float32(STEPS_PER_DEVIATION)
