"""The text that the harm check reads: a word's own uses, and where it lies across known words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordtide.corpus import Corpus, Example, find_across_units, find_whole_units, sampled_examples
from wordtide.corpus.usage import count_distinct_uses

MAX_EXAMPLES = 6
MAX_OVERLAPS = 24
# Overlaps are slow to find, so they are sought in about two million characters.
SAMPLE_UNITS = 1_300_000
# Further away, text seldom changes jieba's cut of a word.
CONTEXT_CHARACTERS = 5


@dataclass
class Sample:
    count: int
    """The word's occurrences as whole units. Any other use would break a known word."""
    distinct_uses: int
    """How many of a few documents use it in a sentence unlike those of the others."""
    examples: list[Example]
    overlaps: list[Example]
    """Examples in which the word's characters begin or end inside a known word."""
    overlap_count: int
    share: float
    """The part of the window that the overlaps were counted in."""


def sample_words(corpus: Corpus, keys: Sequence[str]) -> list[Sample]:
    """Sentences are chosen by their hashes, so the samples do not depend on arrival order."""
    found, share = find_whole_units(corpus, keys), min(SAMPLE_UNITS / len(corpus.units), 1.0)
    sentences = np.flatnonzero(corpus.sentences.hashes / 2.0**64 <= share)
    across = find_across_units(corpus, keys, sentences)
    return [
        Sample(count, uses, list(map(_unpadded, examples)), overlaps, overlap_count, share)
        for count, uses, examples, overlaps, overlap_count in zip(
            found.counts.tolist(),
            count_distinct_uses(found).tolist(),
            sampled_examples(found, MAX_EXAMPLES, CONTEXT_CHARACTERS),
            sampled_examples(across, MAX_OVERLAPS, CONTEXT_CHARACTERS),
            across.counts.tolist(),
            strict=True,
        )
    ]


def _unpadded(example: Example) -> Example:
    """jieba joins nothing across a space, so an entry is tested on `B站` and not on `B 站`."""
    return replace(example, match="".join(example.match.split()))
