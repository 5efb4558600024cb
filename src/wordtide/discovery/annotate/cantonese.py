"""Which words are Cantonese.

Most are spelt with characters that Mandarin uses too, so the sentences decide. A word is Cantonese
if its sentences are, no Mandarin dictionary lists it, and its characters are commoner in those
sentences than in Mandarin. The last test keeps out the jargon that Cantonese posts merely mention.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from wordtide.arrays import Floats, Ints, is_among, tally
from wordtide.corpus import Corpus, Occurrences, find
from wordtide.discovery.features.tables import tables
from wordtide.text.folding import fold, to_codes
from wordtide.text.han import HAN_RUN
from wordtide.text.wordlists import mandarin_gloss
from wordtide.words import Category

# Pronouns, particles and everyday verbs that only Cantonese writes.
_MARKERS = "佢哋嘅咗喺啲嗰咁噉冇唔嘢乜嚟啱睇瞓谂揾搵攞㗎𠺢𡃉喎㖞嗱嚿嘥攰餸𨋢撚"
_MARKER = re.compile(f"[{_MARKERS}]")
_LABELLED_CANTONESE = re.compile(rb"\(Cantonese\)")
_REGIONAL = re.compile(rb"Cantonese|dialect|\(HK\)")
# Short Cantonese sentences often hold no marker, so not all of a word's sentences need one.
_LEAST_SHARE = 0.5
# The mean, over a word's characters, of log2(frequency in Cantonese / frequency in Mandarin).
_LEAST_KEYNESS = 0.3
# Names and terms are made of rare characters, which one topic is enough to make common.
_WORD_CATEGORIES = ("new", "derived", "ambiguous", "collocation")
_SAMPLE_SENTENCES = 20_000
# Added to each character's uses in jieba's dictionary, which total about 100 million.
_SMOOTHING_USES = 300


def is_spelt_as_cantonese(key: str) -> bool:
    return bool(_MARKER.search(key) or _LABELLED_CANTONESE.search(mandarin_gloss(key)))


def find_cantonese(found: Occurrences, categories: Sequence[Category]) -> dict[int, bool]:
    """By index, the words used mostly in Cantonese sentences, and whether each is Cantonese."""
    corpus = found.corpus
    marked = tally(find(corpus, sorted(set(fold(_MARKERS)))).sentences)[0]
    # Mandarin text has few such sentences, which spares reading the uses of its common words.
    possible = np.flatnonzero(_LEAST_SHARE * found.counts < len(marked))
    found = found.select(possible)
    uses = np.bincount(found.owners[is_among(found.sentences, marked)], minlength=len(found))
    mostly = np.flatnonzero(uses > _LEAST_SHARE * found.counts)
    keyness = _keyness(corpus, marked) if len(mostly) else {}
    return {
        at: _is_cantonese(found.keys[index], categories[at], keyness)
        for at, index in zip(possible[mostly].tolist(), mostly.tolist(), strict=True)
    }


def _is_cantonese(key: str, category: Category, keyness: Mapping[str, float]) -> bool:
    if gloss := mandarin_gloss(key):
        return bool(_REGIONAL.search(gloss))
    mean = sum(keyness.get(character, 0) for character in key) / len(key)
    return category in _WORD_CATEGORIES and mean >= _LEAST_KEYNESS


def _keyness(corpus: Corpus, sentences: Ints) -> dict[str, float]:
    """For each character, log2 of its frequency in these sentences over that in Mandarin."""
    hashes = corpus.sentences.hashes[sentences]
    sample = sentences[hashes / 2.0**64 * len(sentences) <= _SAMPLE_SENTENCES]
    units, counts = tally(corpus.units[corpus.positions_in(sample)])
    strings = (corpus.vocabulary.strings[unit] for unit in units.tolist())
    text = "".join(string * count for string, count in zip(strings, counts.tolist(), strict=True))
    codes, uses = tally(to_codes("".join(HAN_RUN.findall(text))))
    keyness = np.log2(uses / uses.sum() / _mandarin_frequencies(codes))
    return dict(zip(map(chr, codes.tolist()), keyness.tolist(), strict=True))


def _mandarin_frequencies(codes: Ints) -> Floats:
    known = tables()
    every = known.statistics(np.arange(len(known.character_statistics)))
    uses = 2.0 ** every["log_uses_alone"] + 2.0 ** every["log_uses_in_words"]
    frequencies: Floats = (uses[known.characters(codes)] + _SMOOTHING_USES) / uses.sum()
    return frequencies
