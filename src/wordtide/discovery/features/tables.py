"""What is known of words and characters before any text is read. `training` builds it."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

from wordtide.arrays import Floats, Ints
from wordtide.discovery.features.matrix import Features
from wordtide.discovery.network import load_arrays

TABLES_FILE = Path(__file__).with_name("tables.npz")
PADDING = 0
"""The row of the character tables that stands for no character."""
# A lift is stored in a byte, as `NEUTRAL_LIFT + LIFT_PER_BIT * log2(lift)`.
NEUTRAL_LIFT = 128
LIFT_PER_BIT = 24
# What jieba's dictionary says of a character. `training.tables` defines each.
CHARACTER_STATISTICS = (
    *("alone_share", "surname_share", "given_name_share", "foreign_name_share"),
    *("prefix_share", "suffix_share", "place_suffix_share"),
    *("log_uses_alone", "log_uses_in_words", "log_words", "log_uses_first", "log_uses_last"),
    *("log_pairs_first", "log_pairs_last", "log_words_as_suffix", "log_words_as_surname"),
    *("hmm_begin", "hmm_middle", "hmm_end", "hmm_single"),
)


class Tag(IntEnum):
    """jieba's parts of speech, coarsened. The first eight are those that new words take."""

    NOUN = 0
    VERB = 1
    ADJECTIVE = 2
    PERSON = 3
    FOREIGN_NAME = 4
    PLACE = 5
    OTHER_NAME = 6
    IDIOM = 7
    ADVERB = 8
    CONNECTIVE = 9
    PARTICLE = 10
    PRONOUN = 11
    NUMERAL = 12
    MEASURE = 13
    LOCATIVE = 14
    TIME = 15
    ABBREVIATION = 16
    MORPHEME = 17
    LATIN = 18
    SYMBOL = 19


FUNCTION_TAGS = (Tag.ADVERB, Tag.CONNECTIVE, Tag.PARTICLE, Tag.PRONOUN)
OPEN_CLASSES = Tag.IDIOM + 1
TAG_NAMES = [tag.name.lower() for tag in Tag]


@dataclass(frozen=True)
class Tables:
    """Each table of units has one more row than its keys, for the units it does not list."""

    word_tags: Ints
    """By the rows that `look_up_words` gives."""
    context_keys: Ints
    tags_after: Ints
    """Per unit, how much likelier than usual each open class is to follow it: its lift."""
    tags_before: Ints
    follows_numbers: Floats
    """Per unit, the share of its neighbours on the left that are numbers."""
    precedes_numbers: Floats
    character_rows: Ints
    """By code point. The last entry serves for all that are higher."""
    character_statistics: Floats
    """By character row, the columns of `CHARACTER_STATISTICS`."""

    def characters(self, codes: Ints) -> Ints:
        return self.character_rows.take(codes, mode="clip").astype(np.intp)

    def statistics(self, character_rows: Ints) -> Features:
        return Features(CHARACTER_STATISTICS, self.character_statistics[character_rows])


@cache
def tables() -> Tables:
    arrays = load_arrays(TABLES_FILE)
    # Sorted keys are stored as differences, which compress.
    arrays["context_keys"] = np.cumsum(arrays["context_keys"], dtype=np.uint32)
    return Tables(**arrays)
