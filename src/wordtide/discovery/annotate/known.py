"""Which strings are known already, or are no words at all."""

import re
from collections.abc import Sequence
from functools import cache

import opencc

from wordtide.text.base import BaseDictionary
from wordtide.text.folding import fold
from wordtide.text.han import CAPITAL_NUMERALS, NUMERALS
from wordtide.text.wordlists import english

# A scrap of code, such as c++ or a_b.
_NOT_A_WORD = re.compile(r"[+#&._%-]")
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
