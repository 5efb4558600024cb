"""Which strings are known already, and which language a new one is in."""

import gzip
import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
import opencc

from wordtide.text.base import BaseDictionary
from wordtide.text.folding import fold
from wordtide.words import Language

_LATIN = re.compile("[a-z]")
# An amount such as 10kg, a version such as v1.2, or a scrap of code such as a+b.
_NOT_A_WORD = re.compile(r"(?<![a-z0-9])[0-9]|[+#&._%-]")


def _package_file(package: str, path: str) -> bytes:
    """Read a dependency's word list without running the package, which is slower."""
    spec = find_spec(package)
    assert spec is not None
    assert spec.origin is not None
    return (Path(spec.origin).parent / path).read_bytes()


@cache
def _english() -> dict[str, int]:
    listed = gzip.decompress(_package_file("spellchecker", "resources/en.json.gz"))
    return msgspec.json.decode(listed, type=dict[str, int])


@cache
def _taiwanese() -> frozenset[str]:
    listed = msgspec.msgpack.decode(_package_file("taibun", "data/words.msgpack"))
    return frozenset(fold("\n".join(listed)).split("\n"))


@cache
def _converters() -> tuple[opencc.OpenCC, ...]:
    return opencc.OpenCC("tw2s"), opencc.OpenCC("hk2s")


def is_new(key: str, base: BaseDictionary) -> bool:
    """Not in the base dictionary, not English, and not an amount or code."""
    return not (base.knows(key) or _NOT_A_WORD.search(key) or (key.isascii() and key in _english()))


def respelt(spellings: Sequence[str], base: BaseDictionary) -> list[bool]:
    """Which are known words in a regional spelling that folding misses, as 帶著 is 带着."""
    if not spellings:
        return []
    forms = (fold(c.convert("\n".join(spellings))).split("\n") for c in _converters())
    return [any(map(base.knows, both)) for both in zip(*forms, strict=True)]


def language_of(key: str) -> Language:
    if key.isascii():
        return "en"
    if _LATIN.search(key):
        return "mixed"
    return "nan" if key in _taiwanese() else "zh"
