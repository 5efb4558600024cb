"""Evidence of novelty that needs no text: a string's spelling, and what the ranker said of it."""

from collections.abc import Sequence

import numpy as np

from wordtide.arrays import Bools, Floats
from wordtide.discovery.features.matrix import Features, join
from wordtide.discovery.novelty.reference import Reference, character_vectors
from wordtide.text.folding import to_codes
from wordtide.text.kinds import Kind, character_kinds
from wordtide.words import Word

UNSEEN_DAYS = 0.7
"""Added to the days on which older text used a string, since it lists none with fewer than 2."""
_RANKER_FEATURES = ["ranked", "score", "term_score", "name", "derived", "new"]


def string_features(keys: Sequence[str], reference: Reference) -> Features:
    """Bits are the background's -log2 P. A lift is the bits that a character saves the next."""
    codes = to_codes("\n".join(["", *keys, ""]))
    ends = np.flatnonzero(codes == ord("\n"))
    firsts, lasts, lengths = ends[:-1] + 1, ends[1:] - 1, np.diff(ends) - 1
    alone = -reference.background.log_unigram(codes)
    bits = np.append(np.float32(0), -reference.background.log_bigram(codes[:-1], codes[1:]))
    lifts = alone - bits
    alone[ends] = 0
    inside = np.ones(len(codes), bool)
    inside[ends] = inside[firsts] = False
    pairs, kinds = (lengths - 1).clip(1), character_kinds().take(codes)

    def total(values: Floats | Bools) -> Floats:
        return np.asarray(np.add.reduceat(values, firsts, dtype=np.float32))

    older = reference.older_text
    days = older.days_with_parts(keys)
    rates = np.log2((days + UNSEEN_DAYS) * 1e6 / older.characters)
    vectors, letters = character_vectors(codes), total(kinds == Kind.LATIN)
    return join(
        Features.of(
            log_length=np.log2(lengths),
            two_characters=lengths == 2,
            three_characters=lengths == 3,
            four_characters=lengths == 4,
            latin_share=letters / lengths,
            digit_share=total(kinds == Kind.NUMBER) / lengths,
            mixed=letters * total(kinds == Kind.HAN) > 0,
            bits_a_pair=total(bits * inside) / pairs,
            most_bits=np.maximum.reduceat(bits * inside, firsts),
            log_bits=np.log2(total(bits * inside) + alone[firsts]),
            mean_lift=total(lifts * inside) / pairs,
            least_lift=np.minimum.reduceat(np.where(inside, lifts, 10), firsts),
            opening_lift=lifts[firsts],
            closing_lift=lifts[lasts + 1],
            character_bits=total(alone) / lengths,
            rarest_character_bits=np.maximum.reduceat(alone, firsts),
            first_character_bits=alone[firsts],
            last_character_bits=alone[lasts],
            in_older_text=days[0] > 0,
            older_rate=rates[0],
            older_rate_less_first=rates[1],
            older_rate_less_last=rates[2],
        ),
        Features.numbered("first_vector", vectors[firsts]),
        Features.numbered("last_vector", vectors[lasts]),
        Features.numbered("mean_vector", np.add.reduceat(vectors, firsts) / lengths[:, None]),
    ).prefixed("string")


def ranker_features(words: Sequence[Word | None]) -> Features:
    """Zeros for a string that is not among the ranked words."""
    values = np.array([_ranker_row(word) for word in words], np.float32)
    return Features(_RANKER_FEATURES, values.reshape(len(words), -1)).prefixed("ranker")


def _ranker_row(word: Word | None) -> tuple[float, ...]:
    if word is None:
        return (0,) * len(_RANKER_FEATURES)
    kind = word.category
    is_new = kind in ("new", "abbreviation", "catchphrase")
    return 1, word.score, word.term_score, kind == "name", kind == "derived", is_new
