"""Which strings are known already, and which language a new one is in."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import opencc

from wordtide.corpus import Occurrences
from wordtide.discovery.annotate.cantonese import find_cantonese, is_spelt_as_cantonese
from wordtide.discovery.annotate.taiwanese import find_taiwanese, is_spelt_as_taiwanese
from wordtide.text.base import BaseDictionary
from wordtide.text.folding import fold
from wordtide.text.han import CAPITAL_NUMERALS, NUMERALS
from wordtide.text.wordlists import english
from wordtide.words import Category, Language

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
    """The language going by spelling alone, for a word whose uses are not at hand."""
    if (language := script_language(key)) != "zh":
        return language
    if is_spelt_as_cantonese(key):
        return "yue"
    return "nan" if is_spelt_as_taiwanese(key, category == "name") else "zh"


def languages_of(
    found: Occurrences, spellings: Sequence[str], categories: Sequence[Category]
) -> list[Language]:
    """Each word's language, from its usual spelling and from the sentences that use it."""
    languages = list(map(language_of, found.keys, categories))
    cantonese, undecided = find_cantonese(found, categories), {}
    for at, language in enumerate(languages):
        # Cantonese shares many words and characters with Taiwanese, such as 仔.
        if at in cantonese and language in ("zh", "nan"):
            languages[at] = "yue" if cantonese[at] else "zh"
        elif language == "zh" and categories[at] != "name":
            undecided[at] = spellings[at]
    for at in find_taiwanese(found, undecided):
        languages[at] = "nan"
    return languages
