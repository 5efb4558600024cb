"""Features from the units that stand beside each occurrence."""

import numpy as np

from wordtide.arrays import Floats, Hashes, Ints, run_starts
from wordtide.discovery.candidates.selection import Candidates
from wordtide.discovery.features.matrix import Features, join
from wordtide.discovery.features.tables import (
    FUNCTION_TAGS,
    LIFT_PER_BIT,
    NEUTRAL_LIFT,
    OPEN_CLASSES,
    TAG_NAMES,
    Tag,
    tables,
)
from wordtide.discovery.features.units import Units
from wordtide.text.folding import to_codes
from wordtide.text.kinds import Kind

_MARKS = {
    "sentence_end": "\n",
    "comma": ",:",
    "list_comma": "、",
    "quotation_mark": '“”「」『』"‘’#',
    "title_mark": "《》〈〉【】",
    "bracket": "()",
    "code_symbol": "./\\_-=<>{}[]&$'+%*",
    "space": " ",
    "de": "的",
}
_KINDS = {"dot": Kind.DOT, "number": Kind.NUMBER, "latin": Kind.LATIN, "other_script": Kind.OTHER}
_TAG_GROUPS = {
    "noun": (Tag.NOUN, Tag.ABBREVIATION),
    "verb": (Tag.VERB,),
    "name": (Tag.PERSON, Tag.FOREIGN_NAME, Tag.PLACE, Tag.OTHER_NAME),
    "adverb": (Tag.ADVERB,),
    "connective": (Tag.CONNECTIVE,),
    "pronoun": (Tag.PRONOUN,),
    "particle": (Tag.PARTICLE,),
    "quantity": (Tag.NUMERAL, Tag.MEASURE),
    "locative": (Tag.LOCATIVE,),
}
_LIFTS = [f"lift.{name}" for name in TAG_NAMES[:OPEN_CLASSES]]
# A neighbour's traits are integers up to this, so that their sums are exact in any order.
_FULL = 255


def context_features(candidates: Candidates, units: Units) -> Features:
    """The mean traits of the left neighbours and of the right, and how the uses are spread."""
    corpus, known, traits = candidates.corpus, tables(), _traits(units)
    as_bytes = np.column_stack([(trait * _FULL).astype(np.uint8) for trait in traits.values()])
    by_side = [
        _in_pairs(np.hstack([lifts[units.context_rows], as_bytes]))
        for lifts in (known.tags_after, known.tags_before)
    ]
    names = [*_LIFTS, *traits, "padding"]
    means = np.empty((2, len(candidates), len(names)), np.float32)
    enclosed = np.empty(len(candidates))
    is_boundary = units.kinds == Kind.BOUNDARY
    for group, owners, positions in candidates.groups():
        starts, counts = run_starts(owners), candidates.counts[group]
        edges = positions - 1, positions + candidates.sizes[group][owners]
        both = np.ones(len(owners), bool)
        gaps = edges[0], edges[1] - 1
        for side, pairs, at, gap in zip(means, by_side, edges, gaps, strict=True):
            neighbours = corpus.units.take(at)
            both &= is_boundary.take(neighbours)
            side[group, :-1] = _sums(pairs, neighbours, starts) / (counts[:, None] * _FULL)
            padded = corpus.is_padded.take(gap)
            side[group, -1] = np.add.reduceat(padded, starts, dtype=np.int64) / counts
        enclosed[group] = np.add.reduceat(both, starts, dtype=np.int64) / counts
    sides = dict(zip(("left", "right"), means, strict=True))
    # Square roots give weight to a trait that only a few neighbours have.
    roots = {side: np.sqrt(values[:, len(_LIFTS) :]) for side, values in sides.items()}
    return join(
        *(Features(_LIFTS, v[:, : len(_LIFTS)]).prefixed(side) for side, v in sides.items()),
        *(Features(names[len(_LIFTS) :], v).prefixed(side) for side, v in roots.items()),
        Features.of(
            between_boundaries=np.sqrt(enclosed),
            documents_per_use=candidates.document_counts() / candidates.counts,
        ),
    )


def tag_scores(features: Features) -> Floats:
    """How well each candidate's spelling and neighbours suit each open class of `Tag`, in bits.

    This generalises the code-switching paper's Table 1: 很 comes before an adjective, 的 and 一些
    before a noun, 旁 after one. The tables hold such odds for every common unit.
    """
    left, right, spelt_as = (
        features.columns(f"{prefix}.{name}" for name in TAG_NAMES[:OPEN_CLASSES]).values
        for prefix in ("left.lift", "right.lift", "spelt_as")
    )
    # Doubled, since a mean over several occurrences is worth more than one occurrence.
    by_neighbours = 2 * ((left + right) * _FULL - 2 * NEUTRAL_LIFT) / LIFT_PER_BIT
    return np.asarray(np.log2(spelt_as + 0.01) + by_neighbours)


def _traits(units: Units) -> dict[str, np.ndarray]:
    """What each unit is like as a neighbour, from 0 to 1."""
    is_mark, known = units.lengths == 1, tables()
    is_character = is_mark & (units.kinds == Kind.HAN)
    first = known.statistics(known.characters(units.first_codes))
    # A character that seldom stands alone suggests that the candidate is part of a longer word.
    bound = is_character * (1 - first["alone_share"])
    return {
        **{name: is_mark & np.isin(units.first_codes, to_codes(m)) for name, m in _MARKS.items()},
        **{name: units.kinds == kind for name, kind in _KINDS.items()},
        **{name: np.isin(units.tags, tags) for name, tags in _TAG_GROUPS.items()},
        "character": is_character,
        "function_word": np.isin(units.tags, FUNCTION_TAGS),
        "bound_character": bound,
        "strongly_bound_character": bound**4,
        "surname": is_character * first["surname_share"],
        "given_name": is_character * first["given_name_share"],
        "foreign_name": is_character * first["foreign_name_share"],
        "log_frequency": units.frequencies / 24,
    }


def _sums(pairs: Hashes, neighbours: Ints, starts: Ints) -> Ints:
    at = neighbours.astype(np.intp)
    sums = np.array([np.add.reduceat(pair.take(at), starts) for pair in pairs])
    return np.ascontiguousarray(sums.T).view(np.uint32)


def _in_pairs(traits: Ints) -> Hashes:
    """Two traits in each 64-bit number, so that one pass sums both."""
    return np.ascontiguousarray(traits.astype(np.uint32, order="C").view(np.uint64).T)
