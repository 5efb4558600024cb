"""What trends need of the base dictionary: its tags, and its words that are cut in pieces."""

from collections.abc import Sequence
from functools import cache, lru_cache

from wordtide.text.base import BaseDictionary, jieba_dictionary
from wordtide.text.folding import fold

# Numerals, measures, pronouns, times, places in space, and the little words between.
GRAMMAR_TAGS = frozenset({"m", "mq", "q", "r", "t", "f", "s", "c", "p", "u", "y"})


@cache
def jieba_entries() -> dict[str, str]:
    """Each folded word, and the rest of its line. The first spelling in the file wins."""
    lines = reversed(fold(jieba_dictionary()).splitlines())
    return dict(line.split(" ", 1) for line in lines)


def frequency_and_tag(key: str) -> tuple[int, str]:
    """As jieba lists the word, or 0 and no tag."""
    frequency, tag = jieba_entries().get(key, "0 ").split(" ")
    return int(frequency), tag


@lru_cache(maxsize=1)
def listed_phrases(base: BaseDictionary) -> frozenset[str]:
    """Known strings such as 一晚, which are listed so rare that they are still cut in two."""
    return frozenset(cut_in_pieces(base, [*jieba_entries(), *(e.word for e in base.entries)]))


def cut_in_pieces(base: BaseDictionary, keys: Sequence[str]) -> list[str]:
    """The keys that have several units."""
    cuts = "\0".join(base.cut("\n".join(keys))).split("\0\n\0")
    return [cut.replace("\0", "") for cut in cuts if "\0" in cut]


@lru_cache(maxsize=1)
def users_words(base: BaseDictionary) -> frozenset[str]:
    return frozenset(entry.word for entry in base.entries)
