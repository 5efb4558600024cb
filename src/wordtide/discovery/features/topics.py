"""Features from the passages around a few of a string's uses: what they share, and their tone."""

import numpy as np

from wordtide.arrays import Ints, distinct_pairs, first_few, run_starts, tally
from wordtide.discovery.candidates.selection import Candidates
from wordtide.discovery.features.matrix import Features
from wordtide.discovery.features.units import Units
from wordtide.text.folding import to_codes
from wordtide.text.kinds import Kind

_SAMPLED_DOCUMENTS = 6
_REACH = np.arange(1, 16)
"""A passage is this many units on each side of a use, within its document."""
# A word says what a passage is about if jieba's frequency for it is under 2 to this power.
_TOPICAL_LOG_FREQUENCY = 12
_SPEAKERS_AND_MOOD = to_codes("我你啊吧呢吗呀啦哈嘛哦")


def topic_features(candidates: Candidates, units: Units) -> Features:
    """The documents of an event share its other words. Those of a catchphrase share few."""
    corpus, uses = candidates.corpus, _sample(candidates)
    owners, starts = candidates.owners[uses], candidates.positions[uses, None]
    around = np.hstack([starts - _REACH, starts + candidates.sizes[owners, None] - 1 + _REACH])
    of_sentences, documents = corpus.sentences.documents, candidates.documents[uses, None]
    first, last = (
        corpus.sentences.starts[of_sentences.searchsorted(documents, side)]
        for side in ("left", "right")
    )
    inside = (around >= first) & (around < last)
    passages, ids = inside.nonzero()[0], corpus.units[around[inside]]

    def count(of_passages: Ints) -> Ints:
        return np.bincount(owners[of_passages], minlength=len(candidates))

    is_word = units.kinds[ids] != Kind.BOUNDARY
    is_topical = is_word & (units.frequencies[ids] < _TOPICAL_LOG_FREQUENCY)
    holders, topical = distinct_pairs(passages[is_topical], ids[is_topical])
    pairs, holding = tally(owners[holders] << 32 | topical)
    shared = np.bincount(pairs >> 32, holding * (holding > 1), len(candidates))
    words, sampled = count(passages[is_word]), count(np.arange(len(uses)))
    is_spoken = np.isin(units.first_codes, _SPEAKERS_AND_MOOD)[ids]
    return Features.of(
        shared_words_share=(shared + 1) / (count(holders) + 4),
        spoken_share=np.sqrt(count(passages[is_spoken]) / (words + 10)),
        words_per_passage=words / sampled,
    )


def _sample(candidates: Candidates) -> Ints:
    """One use in each of a few documents, chosen by the hash of its sentence."""
    uses = run_starts(candidates.owners << 32 | candidates.documents)
    hashes = candidates.corpus.sentences.hashes[candidates.sentences[uses]]
    uses = uses[np.lexsort((hashes, candidates.owners[uses]))]
    return uses[first_few(candidates.owners[uses], _SAMPLED_DOCUMENTS)]
