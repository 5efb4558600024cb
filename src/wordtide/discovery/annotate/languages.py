"""Which strings are known already, and which language a new one is in."""

import re
from functools import cache, lru_cache

from wordtide.discovery.features.tables import tables
from wordtide.discovery.features.wordlists import mandarin_gloss, taiwanese
from wordtide.text.folding import to_codes
from wordtide.words import Category, Language

_FROM_TAIWANESE = re.compile(rb"from Taiwanese|Tai-lo|\(Taiwanese\)")
_INFORMAL = re.compile(rb"coll\.|slang|loanword")
# The Taiwanese list also holds Mandarin words. One is taken for Taiwanese if some character of it
# is typical of that list, as 仔 and 厝 are.
_LEAST_RATIO = 0.4
_TAIWANESE_INFIX = "仔"
_LATIN = re.compile("[a-z]")


def script_language(key: str) -> Language:
    """The language going by script alone, which cannot tell Taiwanese from Mandarin."""
    return "zh" if not _LATIN.search(key) else "en" if key.isascii() else "mixed"


# The daemon meets nearly the same words in every cycle.
@lru_cache(1 << 17)
def language_of(key: str, category: Category = "new") -> Language:
    if (language := script_language(key)) != "zh":
        return language
    return "nan" if category in ("new", "derived", "ambiguous") and _is_taiwanese(key) else "zh"


def _is_taiwanese(key: str) -> bool:
    # The press spells many Taiwanese words in ways that only the Mandarin list has, as loans.
    gloss = mandarin_gloss(key)
    if _FROM_TAIWANESE.search(gloss):
        return True
    if gloss and b"(Tw)" not in gloss:
        return False
    # Taiwan's Japanese loans, such as 阿莎力, came into Mandarin through Taiwanese.
    if b"from Japanese" in gloss:
        return True
    if key not in _taiwanese_words():
        return _TAIWANESE_INFIX in key[1:-1]
    return bool(_INFORMAL.search(gloss)) or max(map(_taiwanese_ratio, key)) >= _LEAST_RATIO


@cache
def _taiwanese_words() -> frozenset[str]:
    return frozenset(taiwanese().split())


@lru_cache(4096)
def _taiwanese_ratio(character: str) -> float:
    """The character's uses in the Taiwanese list, over its uses in jieba's dictionary."""
    known = tables()
    mandarin = 2 ** known.statistics(known.characters(to_codes(character)))["log_words"][0]
    return taiwanese().count(character) / (float(mandarin) + 5)
