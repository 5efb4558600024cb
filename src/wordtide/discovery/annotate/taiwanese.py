"""Which words are Taiwanese.

The Taiwanese list also holds thousands of Mandarin words, and the press seldom follows its
spellings. So a spelling is seldom proof: most do not hold in Simplified characters, and the weakest
hold only if writers put the word in quotation marks, as they do with one from another language.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import product

import numpy as np

from wordtide.arrays import tally
from wordtide.corpus import Occurrences, find
from wordtide.discovery.annotate.sounds import pinyin, sounds, sounds_like
from wordtide.text.wordlists import is_proper_noun, mandarin_gloss, taiwanese

_FROM_TAIWANESE = re.compile(rb"from Taiwanese|Tai-lo|\(Taiwanese\)")
# "(Tw)" at the head of a later sense is about that sense alone.
_OF_TAIWAN = re.compile(rb"(?:\] /|[^/])\(Tw\)")
_INFORMAL = re.compile(rb"coll\.|slang|loanword")
_INFIX = "仔"
# The mean keyness of its characters at which a listed word is likely, and sure, to be Taiwanese.
_TYPICAL, _DISTINCTIVE = 0.8, 2.0
_LONGEST_UNLISTED, _LONGEST_RESPELLING = 4, 3
_QUOTES = "「{}」", "『{}』", "“{}”"
_LEAST_QUOTED = 0.25


def is_spelt_as_taiwanese(key: str, is_name: bool = False) -> bool:
    """Whether the spelling alone is proof."""
    if gloss := mandarin_gloss(key):
        return _is_loan(key, gloss)
    if is_name:
        return False
    if key[1:-1] == _INFIX:
        return True
    return key in taiwanese() and _is_listed_alone(key) and _keyness(key) >= _DISTINCTIVE


def is_listed_as_taiwanese(key: str) -> bool:
    """Whether a dictionary vouches for it as a word, and as no word of Mandarin's own."""
    return bool(mandarin_gloss(key) or key in taiwanese()) and is_spelt_as_taiwanese(key)


def find_taiwanese(found: Occurrences, spellings: Mapping[int, str]) -> list[int]:
    """Of some words, given by index with their usual spelling, those that are Taiwanese by use."""
    simplified = sounds().simplified
    keys = {at: found.keys[at] for at, word in spellings.items() if simplified.isdisjoint(word)}
    marks = {at: _is_likely(key) for at, key in keys.items()}
    doubtful = [at for at, is_likely in marks.items() if is_likely is None]
    if doubtful:
        sentences = tally(found.select(np.array(doubtful)).sentences)[0]
        strings = [quote.format(keys[at]) for at in doubtful for quote in _QUOTES]
        quoted = find(found.corpus, strings, sentences)
        shares = quoted.counts.reshape(-1, len(_QUOTES)).sum(axis=1) / found.counts[doubtful]
        marks.update(zip(doubtful, np.greater_equal(shares, _LEAST_QUOTED).tolist(), strict=True))
    return [at for at, is_taiwanese in marks.items() if is_taiwanese]


# The daemon meets nearly the same words in every cycle.
@lru_cache(1 << 17)
def _is_likely(key: str) -> bool | None:
    """Whether it is Taiwanese unless Simplified. None if only quotation marks can tell."""
    if key in taiwanese():
        return _is_listed_alone(key) and (_keyness(key) >= _TYPICAL or None)
    if len(key) > _LONGEST_UNLISTED or mandarin_gloss(key):
        return False
    if len(key) > 2 and (_INFIX in key[1:-1] or _is_compound(key)):
        return True
    if len(key) > _LONGEST_RESPELLING or sounds().productive.issuperset(key):
        return False
    if any(_is_listed_alone(word) and _keyness(word) > 0 for word in _by_sound(key)):
        return True
    return None if _is_written_by_sound(key) else False


def _is_loan(key: str, gloss: bytes) -> bool:
    """CC-CEDICT has many Taiwanese words as loans, in the press's spelling."""
    if is_proper_noun(gloss):
        return False
    if _FROM_TAIWANESE.search(gloss):
        return True
    if not _OF_TAIWAN.search(gloss):
        return False
    # Taiwan's Japanese loans, such as 阿莎力, came into Mandarin through Taiwanese.
    if b"from Japanese" in gloss:
        return True
    if _is_listed(key):
        return bool(_INFORMAL.search(gloss)) or _keyness(key) >= _TYPICAL
    return any(_by_sound(key))


def _is_compound(key: str) -> bool:
    """Whether it begins or ends with a word that is surely Taiwanese."""
    parts = taiwanese().keys() & (key[:2], key[-2:], key[:3], key[-3:])
    return any(map(is_spelt_as_taiwanese, parts - {key}))


def _by_sound(key: str) -> Iterator[str]:
    """The listed words that it may spell, with one character borrowed for its sound."""
    listed, known = taiwanese(), sounds()
    for at, character in enumerate(key):
        if character not in known.productive:
            head, tail, reading = key[:at], key[at + 1 :], pinyin(character)
            for alike in sounds_like(reading, not tail):
                word = head + alike[0] + tail
                if word in listed and alike[1:] in listed[word] and _is_listed(word):
                    yield word
            # Mandarin has so many homophones that a rare word would be met by chance.
            for other in known.homophones.get(reading, ""):
                word = head + other + tail
                if word in listed and _is_listed(word) and _is_common(word):
                    yield word


def _is_written_by_sound(key: str) -> bool:
    """Whether both its characters, read in Mandarin, give the sound of a listed word."""
    if len(key) != 2:
        return False
    readings = product(_syllables(pinyin(key[0]), False), _syllables(pinyin(key[1]), True))
    return not _readings().isdisjoint(map("-".join, readings))


@cache
def _syllables(reading: str, is_last: bool) -> set[str]:
    return {alike[1:] for alike in sounds_like(reading, is_last)}


def _is_listed_alone(key: str) -> bool:
    """In the Taiwanese list, and in no spelling a Mandarin word."""
    if not _is_listed(key) or mandarin_gloss(key):
        return False
    return not mandarin_gloss("".join(sounds().variants.get(c, c) for c in key))


def _is_listed(key: str) -> bool:
    """In the Taiwanese list, and not as a name."""
    return taiwanese().get(key, "")[:1].islower()


def _is_common(word: str) -> bool:
    """The list has no frequencies, but a common word is also part of others."""
    return _entries().count(word) > 1


def _keyness(listed: str) -> float:
    return sum(map(sounds().keyness.__getitem__, listed)) / len(listed)


@cache
def _entries() -> str:
    return "\n".join(taiwanese())


@cache
def _readings() -> frozenset[str]:
    return frozenset(taiwanese().values())
