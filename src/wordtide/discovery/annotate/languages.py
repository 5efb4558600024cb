"""Which strings are known already, and which language a new one is in."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import opencc

from wordtide.discovery.features.tables import tables
from wordtide.text.base import BaseDictionary
from wordtide.text.folding import fold, to_codes
from wordtide.text.han import CAPITAL_NUMERALS, NUMERALS
from wordtide.text.wordlists import english, mandarin_gloss, taiwanese
from wordtide.words import Category, Language

_FROM_TAIWANESE = re.compile(rb"from Taiwanese|Tai-lo|\(Taiwanese\)")
_INFORMAL = re.compile(rb"coll\.|slang|loanword")
# The Taiwanese list also holds Mandarin words. One is taken for Taiwanese if some character of it
# is typical of that list, as 仔 and 厝 are.
_LEAST_RATIO = 0.4
_TAIWANESE_INFIX = "仔"
_LATIN = re.compile("[a-z]")
# An amount such as 10kg, a version such as v1.2, or a scrap of code such as a+b.
_NOT_A_WORD = re.compile(r"(?<![a-z0-9])[0-9]|[+#&._%-]")
# A sum or a serial number in capital numerals. One of them may begin a name, as in 陆毅.
_CAPITAL_AMOUNT = re.compile(
    f"[{CAPITAL_NUMERALS}]{{2}}|^(?=.*[{CAPITAL_NUMERALS}整])[{NUMERALS}参第号元圆角分整]+$"
)


@cache
def _converters() -> tuple[opencc.OpenCC, ...]:
    return opencc.OpenCC("tw2s"), opencc.OpenCC("hk2s")


def is_new(key: str, base: BaseDictionary) -> bool:
    """Not in the base dictionary, not English, and not an amount or code."""
    is_amount = _NOT_A_WORD.search(key) or _CAPITAL_AMOUNT.search(key)
    return not (base.knows(key) or is_amount or (key.isascii() and key in english()))


def respelt(spellings: Sequence[str], base: BaseDictionary) -> list[bool]:
    """Which are known, in a spelling that folding misses: 隨著 is 随着, 帶著 is 带 and 着."""
    if not spellings:
        return []
    forms = (fold(c.convert("\n".join(spellings))).split("\n") for c in _converters())
    return [
        any(base.knows(form) or (form[-1] == "着" and base.knows(form[:-1])) for form in both)
        for both in zip(*forms, strict=True)
    ]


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
