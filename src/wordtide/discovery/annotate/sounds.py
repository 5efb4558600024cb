"""What is known of each character's use in Taiwanese. `training.sounds` builds the table."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from wordtide.text.wordlists import mandarin_gloss

SOUNDS_FILE = Path(__file__).with_name("sounds.msgpack")


class Sounds(msgspec.Struct):
    keyness: dict[str, float]
    """log2 of a character's share of the Taiwanese list over its share of CC-CEDICT."""
    productive: frozenset[str]
    """Characters in so many Mandarin words that they are used for their meaning, not sound."""
    simplified: frozenset[str]
    """Characters that Traditional text never uses."""
    variants: dict[str, str]
    """The usual forms of the Taiwanese list's characters that folding leaves: 炮 for 砲."""
    homophones: dict[str, str]
    """By pinyin, the Taiwanese list's characters that Mandarin reads so."""
    alike: tuple[dict[str, str], dict[str, str]]
    """Within a word and at its end, by pinyin: Taiwanese characters that sound like it, each
    followed by its Tâi-lô and a space."""


@cache
def sounds() -> Sounds:
    return msgspec.msgpack.decode(SOUNDS_FILE.read_bytes(), type=Sounds)


@lru_cache(1 << 13)
def pinyin(character: str) -> str:
    """Its Mandarin reading in Taiwan, with a tone number, or nothing if CC-CEDICT lacks it."""
    gloss = mandarin_gloss(character)
    reading = gloss.partition(b"Taiwan pr. ")[2] or gloss
    return reading[1:].partition(b"]")[0].decode().lower()


@cache
def sounds_like(reading: str, is_last: bool) -> Sequence[str]:
    """The Taiwanese characters that this pinyin suggests, each followed by its syllable."""
    return sounds().alike[is_last].get(reading, "").split()
