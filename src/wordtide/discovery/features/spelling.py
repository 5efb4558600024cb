"""Features from a string's characters alone: whether it looks like a word, and of what kind.

The spelling network learnt this from jieba's dictionary against chance runs of units in real text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from wordtide.arrays import Floats, Ints
from wordtide.discovery.features.matrix import Features, join
from wordtide.discovery.features.tables import PADDING, TAG_NAMES, tables
from wordtide.discovery.features.units import Units
from wordtide.discovery.network import Network, load_arrays, softmax
from wordtide.text.folding import to_codes
from wordtide.text.wordlists import mandarin_gloss

SPELLING_FILE = Path(__file__).with_name("spelling.npz")
SLOTS = 3
"""How many characters are read at each end."""
_ONE_HOT_LENGTHS = Features([f"length.{n}" for n in range(2, 8)], np.eye(6, dtype=np.float32))
_REPEATS = ["starts_aa", "ends_aa", "starts_aba", "ends_aba"]


@dataclass(frozen=True)
class SpellingModel:
    vectors: Floats
    """By character row."""
    network: Network
    """Two logits for chance run and word, then one for each `Tag`."""


@cache
def spelling_model() -> SpellingModel:
    arrays = load_arrays(SPELLING_FILE)
    return SpellingModel(arrays["vectors"], Network.from_arrays(arrays, "spelling"))


def spelling_inputs(
    keys: Sequence[str], units: Units, firsts: Ints, lasts: Ints
) -> tuple[Ints, Features]:
    """The character rows read inwards from each end, and the rest of the network's inputs."""
    lengths = np.fromiter(map(len, keys), np.intp, len(keys))
    codes, ends = to_codes("".join(keys)), np.cumsum(lengths)
    steps = np.arange(SLOTS)
    at = np.hstack([(ends - lengths)[:, None] + steps, ends[:, None] - 1 - steps])
    inside = np.tile(steps < lengths[:, None], 2)
    slots = codes.take(at, mode="clip") * inside
    front, back = slots[:, :SLOTS].T, slots[:, SLOTS:].T
    repeats = front[0] == front[1], back[0] == back[1], front[0] == front[2], back[0] == back[2]
    shape = join(
        _ONE_HOT_LENGTHS.rows((lengths - 2).clip(0, 5)),
        Features.of(
            **dict(zip(_REPEATS, repeats, strict=True)),
            first_is_character=units.lengths[firsts] == 1,
            last_is_character=units.lengths[lasts] == 1,
            middle_length=np.minimum(lengths - units.lengths[firsts] - units.lengths[lasts], 4),
            first_log_frequency=units.frequencies[firsts] / 8,
            last_log_frequency=units.frequencies[lasts] / 8,
        ),
        units.one_hot_tags(firsts).prefixed("first"),
        units.one_hot_tags(lasts).prefixed("last"),
    )
    return np.where(inside, tables().characters(slots), PADDING), shape


def spelling_features(keys: Sequence[str], units: Units, firsts: Ints, lasts: Ints) -> Features:
    """`firsts` and `lasts` are the ids of each string's first and last unit."""
    model = spelling_model()
    slots, shape = spelling_inputs(keys, units, firsts, lasts)
    vectors = model.vectors[slots].reshape(len(keys), slots.shape[1] * model.vectors.shape[1])
    *_, hidden, logits = model.network.layers(np.hstack([vectors, shape.values]))
    log_odds = logits[:, 1] - logits[:, 0]
    return join(
        Features(TAG_NAMES, softmax(logits[:, 2:])).prefixed("spelt_as"),
        Features.of(word_log_odds=log_odds, word_margin=np.tanh(log_odds / 2)),
        _in_cedict(keys),
        _letters(keys),
        Features.numbered("spelling_hidden", hidden),
        shape.columns([*_ONE_HOT_LENGTHS.names, *_REPEATS]),
        tables().statistics(slots[:, 1]).prefixed("second_character"),
        Features.numbered("first_character_vector", model.vectors[slots[:, 0]]),
        Features.numbered("last_character_vector", model.vectors[slots[:, SLOTS]]),
    )


def _in_cedict(keys: Sequence[str]) -> Features:
    flags = np.zeros((len(keys), 3), np.float32)
    for at, gloss in enumerate(map(mandarin_gloss, keys)):
        if gloss:
            flags[at] = 1, gloss[1:2].isupper(), b"abbr." in gloss
    # `listed` is given three times, so that dropout in training seldom hides it.
    names = ["listed", "listed_2", "listed_3", "proper_name", "abbreviation"]
    return Features(names, flags[:, [0, 0, 0, 1, 2]]).prefixed("cedict")


def _letters(keys: Sequence[str]) -> Features:
    """To the network all letters are alike, but acronyms lack vowels and products have digits."""
    shares = np.zeros((len(keys), 2), np.float32)
    for at, key in enumerate(keys):
        if key.isascii():
            shares[at] = sum(map(key.count, "aeiou")) / len(key), not key.isalpha()
    return Features(["vowel_share", "has_digit"], shares)
