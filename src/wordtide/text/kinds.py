"""What a unit is made of."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from wordtide.arrays import Bools, Ints
from wordtide.text.folding import NAME_DOT, characters_in, from_codes, to_codes
from wordtide.text.han import HAN


class Kind(IntEnum):
    """A unit has the highest kind of its characters: mp3 is Latin, t恤 is Han."""

    BOUNDARY = 0
    DOT = 1
    NUMBER = 2
    LATIN = 3
    OTHER = 4
    """Kana, Bopomofo, accented letters and other scripts, which jieba cuts letter by letter."""
    HAN = 5


@cache
def character_kinds() -> NDArray[np.uint8]:
    table = np.zeros(0x110000, np.uint8)
    table[[c for c in chain(range(0x3400), range(0xA000, 0xD7A4)) if chr(c).isalpha()]] = Kind.OTHER
    for ranges, kind in (
        (NAME_DOT, Kind.DOT),
        ("0-9", Kind.NUMBER),
        ("a-zA-Z", Kind.LATIN),
        (HAN, Kind.HAN),
    ):
        table[to_codes(characters_in(ranges))] = kind
    return table


def measure(units: Sequence[str]) -> tuple[NDArray[np.uint8], Ints]:
    """The kind and the length of each non-empty string."""
    lengths = np.fromiter(map(len, units), np.int32, len(units))
    kinds = character_kinds().take(to_codes("".join(units)))
    return np.maximum.reduceat(kinds, np.cumsum(lengths) - lengths), lengths


def pads(before: Ints, after: Ints) -> Bools:
    """Whether a space between these kinds is only padding, as careful typists write `B 站`."""
    is_ascii = [(kinds == Kind.LATIN) | (kinds == Kind.NUMBER) for kinds in (before, after)]
    padded: Bools = (is_ascii[0] & (after == Kind.HAN)) | (is_ascii[1] & (before == Kind.HAN))
    return padded


def without_padding(folded: str) -> str:
    codes = to_codes(folded)
    [spaces] = (codes[1:-1] == ord(" ")).nonzero()
    before, after = (character_kinds()[codes[spaces + step]] for step in (0, 2))
    return from_codes(np.delete(codes, spaces[pads(before, after)] + 1))
