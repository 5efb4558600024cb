"""Evidence of novelty from the company that a string keeps.

An event's uses share other words, a title stands among names, and a fragment has one neighbour. A
coinage is free at both ends and turns up on any subject. Only the nearest units are read, so that
a long sentence gives the same figures as a headline.
"""

import numpy as np

from wordtide.arrays import Bools, Floats, Ints, distinct_pairs, first_few, run_starts, tally
from wordtide.corpus import Occurrences
from wordtide.corpus.vocabulary import Vocabulary
from wordtide.discovery.features.matrix import Features, join
from wordtide.discovery.features.tables import FUNCTION_TAGS, TAG_NAMES, Tag
from wordtide.discovery.features.units import Units
from wordtide.discovery.novelty.reference import character_vectors
from wordtide.text.folding import to_codes
from wordtide.text.kinds import Kind

SAMPLED_USES = 16
_REACH = 8
# Logarithms, base 2, of jieba's frequencies. A single character above the first is grammar, and
# one below the second is seldom a word by itself.
_GRAMMAR_FREQUENCY, _BOUND_FREQUENCY = 15, 13
_NAME_TAGS = (Tag.PERSON, Tag.FOREIGN_NAME, Tag.PLACE, Tag.OTHER_NAME)
_INFORMAL = to_codes("我你她他咱吗吧呢啊呀啦哈嘛么太真啥别很")
_OPENING_QUOTES, _CLOSING_QUOTES = to_codes('“「『"‘'), to_codes('”」』"’')
_TITLE_MARKS = to_codes("《〈")
# As in 是什么梗 and 所谓的, within `_CUE_REACH` units.
_CUES, _CUE_REACH = ["什么", "啥", "梗", "所谓", "意思", "叫", "何为", "称为", "俗称"], 3


class Contexts:
    """A sample of each string's uses. Every string must occur."""

    def __init__(self, found: Occurrences) -> None:
        corpus, rows = found.corpus, _sample(found)
        self._found, self._owners = found, found.owners[rows]
        self._uses = np.bincount(self._owners)
        left, right = found.beside(rows)
        steps, sentences = np.arange(-1, _REACH), found.sentences[rows, None]
        places = np.stack([left[:, None] - steps, right[:, None] + steps])
        starts = corpus.sentences.starts
        units = corpus.units[places.clip(starts[sentences] - 1, starts[sentences + 1] - 1)]
        # The units that were read are numbered afresh, so that only they are looked up.
        ids = tally(units.ravel())[0]
        numbers = np.empty(len(corpus.vocabulary), np.int32)
        numbers[ids] = np.arange(len(ids))
        self._vocabulary = Vocabulary([corpus.vocabulary.strings[at] for at in ids.tolist()])
        self._units, self._counts = Units.of(self._vocabulary), corpus.unigrams[ids]
        self._ends = numbers[units[:, run_starts(self._owners), 0]]
        """Each string's own first unit, and its last."""
        self._around = numbers[units[:, :, 1:]]
        """By side, use and distance."""

    def features(self) -> Features:
        units, counts = self._units, self._found.counts
        parts = [self._company(), self._cues()]
        for side, nearest in zip(("left", "right"), self._around[:, :, 0], strict=True):
            parts.append(self._neighbours(nearest).prefixed(side))
        for end, own in zip(("first", "last"), self._ends, strict=True):
            share = np.log2(counts / self._counts[own].clip(counts))
            figures = Features.of(log_frequency=units.frequencies[own], log_share=share)
            parts.append(join(figures, units.one_hot_tags(own)).prefixed(end))
        return join(*parts, Features.of(log_units=np.log2(self._found.sizes))).prefixed("context")

    def _company(self) -> Features:
        units, around = self._units, np.hstack(list(self._around))
        is_word = units.kinds[around] != Kind.BOUNDARY
        uses, words = np.nonzero(is_word)[0], around[is_word]
        owners, strings = self._owners[uses], len(self._uses)
        sizes = np.bincount(owners, minlength=strings)
        is_content = (units.frequencies < _GRAMMAR_FREQUENCY) | (units.lengths > 1)
        is_content &= ~np.isin(units.tags, FUNCTION_TAGS)
        holders, distinct = distinct_pairs(uses[is_content[words]], words[is_content[words]])
        shared, in_common = self._agreement(self._owners[holders], distinct)
        is_informal = np.isin(units.first_codes, _INFORMAL) | np.isin(units.last_codes, _INFORMAL)

        vectors = (character_vectors(units.first_codes) + character_vectors(units.last_codes)) / 2
        of_units = np.column_stack([units.frequencies, units.lengths == 1, vectors])
        means = np.zeros((strings, of_units.shape[1]), np.float32)
        means[sizes > 0] = np.add.reduceat(of_units[words], run_starts(owners))
        means /= sizes.clip(1)[:, None]
        return join(
            Features.of(
                shared_word=shared,
                log_words_in_common=np.log2(in_common + 0.05),
                informal=self._share(is_informal[around].any(1)),
                beside_names=self._share(np.isin(units.tags, _NAME_TAGS)[around].any(1)),
                log_frequency=means[:, 0],
                single_characters=means[:, 1],
            ),
            _tag_shares(owners, units.tags[words], sizes),
            Features.numbered("vector", means[:, 2:]),
        )

    def _cues(self) -> Features:
        units, (before, after) = self._units, self._around[:, :, 0]
        opens = np.isin(units.last_codes, _OPENING_QUOTES)[before]
        closes = np.isin(units.first_codes, _CLOSING_QUOTES)[after]
        asks = np.isin(self._around[:, :, :_CUE_REACH], self._vocabulary.find(_CUES))
        return Features.of(
            quoted=self._share(opens & closes),
            asked_about=self._share(asks.sum((0, 2)) > 0),
            titled=self._share(np.isin(units.last_codes, _TITLE_MARKS)[before]),
        )

    def _neighbours(self, nearest: Ints) -> Features:
        units = self._units
        is_word = units.kinds[nearest] != Kind.BOUNDARY
        is_bound = (units.lengths[nearest] == 1) & (units.frequencies[nearest] < _BOUND_FREQUENCY)
        same, agreement = self._agreement(self._owners[is_word], nearest[is_word])
        return join(
            Features.of(same=same, agreement=agreement, bound=self._share(is_word & is_bound)),
            _tag_shares(self._owners, units.tags[nearest], self._uses),
        )

    def _share(self, of_uses: Bools) -> Floats:
        return np.bincount(self._owners, of_uses) / self._uses

    def _agreement(self, owners: Ints, units: Ints) -> tuple[Floats, Floats]:
        """The share of other uses that repeat the commonest unit, and the units that two share."""
        pairs, counts = tally(owners << 32 | units)
        others, most = (self._uses - 1).clip(1), np.zeros(len(self._uses), np.int64)
        np.maximum.at(most, pairs >> 32, counts - 1)
        shared = np.bincount(pairs >> 32, counts * (counts - 1), len(most))
        return most / others, shared / (self._uses * others)


def _sample(found: Occurrences) -> Ints:
    """Each string's uses with the lowest sentence hashes, so that arrival order does not matter."""
    hashes, owners = found.corpus.sentences.hashes[found.sentences], found.owners
    rows = np.lexsort((hashes, owners))
    rows = rows[run_starts(owners << 32 | found.sentences[rows])]
    return rows[first_few(owners[rows], SAMPLED_USES)]


def _tag_shares(owners: Ints, tags: Ints, totals: Ints) -> Features:
    counts = np.bincount(owners * len(Tag) + tags, minlength=len(totals) * len(Tag))
    return Features(TAG_NAMES, counts.reshape(-1, len(Tag)) / totals.clip(1)[:, None]).prefixed(
        "tag"
    )
