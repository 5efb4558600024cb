"""From the words of the last days to those that apply for a lane."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordtide.arrays import Bools, Ints
from wordtide.trends.known import NAME_TAGS, frequency_and_tag
from wordtide.trends.lanes import Applicant, Lane
from wordtide.trends.past import Past
from wordtide.trends.surge import Surges
from wordtide.words import Word

# Candidates that are not proposed are kept from this score up, for explanations and trends.
KEPT_SCORE = 0.1
MIN_DOCUMENTS = 6
MIN_GROWTH = 2.5
MIN_Z = 3.0


@dataclass(frozen=True)
class Assessment:
    """The words that were tested, in the order of the arrays' rows."""

    keys: list[str]
    known_days: Ints
    past: Past
    surges: Surges
    spans: Ints
    """Each word's most telling span, as an index into `SPANS`."""
    passes: Bools

    @classmethod
    def of(cls, keys: list[str], known_days: Ints, past: Past, surges: Surges) -> "Assessment":
        passes = (
            (surges.documents >= MIN_DOCUMENTS)
            & (surges.documents >= MIN_GROWTH * surges.expected)
            & (surges.z >= MIN_Z)
        )
        return cls(
            keys, known_days, past, surges, (surges.z + 1e6 * passes).argmax(1), passes.sum(1) > 0
        )


def lane_of(key: str, word: Word | None) -> Lane:
    is_name = word.category == "name" if word else frequency_and_tag(key)[1] in NAME_TAGS
    return "names" if is_name else "words"


def applicants(
    found: Assessment, ranked: Mapping[str, Word], members: Mapping[str, object]
) -> list[Applicant]:
    chosen = []
    for row in np.flatnonzero(found.passes).tolist():
        key = found.keys[row]
        word = ranked.get(key)
        if key in members or (word and word.score + word.term_score < 0.3):
            continue
        chosen.append(Applicant(key, lane_of(key, word), found.surges.z[row, found.spans[row]]))
    return chosen
