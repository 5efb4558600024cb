"""Tells a key from a word, in the path and the query of an address."""

import re
from functools import cache

from wordtide.text.wordlists import english

_FEED_WORDS = frozenset(
    """
    all api article articles atom blog comments default en export f feed feeds forum headlines hot
    index json latest list new news newsfeed post posts rdf rss syndication topics user users zh
    asp aspx cgi do htm html jsp php shtml xml
    """.split()
)
_KEY_NAME = re.compile(
    r"^k$|(?:key|token|secret|pass|passw(?:or)?d|passphrase|pwd?|auth|authorization|credential"
    r"|session|sess(?:ion)?_?id|ticket|signature|hash|code|(?<![a-z])(?:sid|sig|sign|pin))$",
    re.IGNORECASE,
)
# Narrower, since a segment such as "code" or "hockey" is more often a subject.
_KEY_SEGMENT = re.compile(r"(?:api|access|auth|pass|rss)?[_-]?(?:key|token)|secret|auth", re.I)
_ACCOUNT_NAME = re.compile(r"uid|users?|user_?id|member|people", re.IGNORECASE)
# Names whose values say what to list, and which the addresses of articles therefore share.
_TOPIC_NAME = re.compile(
    r"[acmq]|action|app|author|board|cat|category|channel|column|controller|format|keywords?|lang"
    r"|language|mod|module|node|option|query|search|section|tags?|topics?|type|view|utm_\w+",
    re.IGNORECASE,
)
_LONG_KEY = re.compile(r"[\w-]{20}", re.ASCII)
_KEY_WORD = re.compile("key|token|secret|pass|private")
_PIECE = re.compile(r"[A-Za-z0-9]+")
_CAPITALISED_WORDS = re.compile(r"[a-z]*(?:[A-Z][a-z]{2,})+")
_PINYIN = re.compile(
    r"(?:(?:[zcs]h|[bpmfdtnlgkhzcsrwy])(?:[aeo]ng|[ae][in]|ao|ou|[aeiou])"
    r"|(?:[zcs]h|[dtnlgkhzcsr])u(?:ang?|ai|[aino])|[bpmdtnljqx]i(?:a?ng?|ong|ao|[aeu])?"
    r"|[jqxy]u(?:an|[en])?|ying?){1,4}"
)
_MAX_WORD_CHARACTERS = 30
_MAX_NUMBER_DIGITS = 5
_SCRAMBLED_RUNS = 4


def is_feed_vocabulary(segment: str) -> bool:
    """Whether `segment`, such as rss2.xml, is so usual in feeds' addresses that it is no key."""
    words = re.split(r"[._-]", re.sub(r"(?<=rss)(?:2|20|2\.0)|^v\d$", "", segment.lower()))
    return all(word in _FEED_WORDS for word in words if word)


def is_key(name: str, value: str) -> bool:
    """Whether `value` is a key beyond doubt, by its name or by its length."""
    if name in ("k", "key") and not value.isascii():
        # A search's keyword.
        return False
    return bool(_KEY_NAME.search(name) or (_LONG_KEY.search(value) and may_be_key(value)))


def is_selector(name: str, value: str) -> bool:
    """Whether the pair says what the feed lists: a topic, a format or an account's number."""
    is_account = value.isdigit() and _ACCOUNT_NAME.fullmatch(name)
    return bool(is_account or _TOPIC_NAME.fullmatch(name)) or _is_short_number(value)


def as_name(segment: str) -> str:
    """The name that a path segment gives to the next one, as in /token/abc123."""
    return "" if _KEY_NAME.search(segment) and not _KEY_SEGMENT.fullmatch(segment) else segment


def may_be_key(value: str) -> bool:
    """Whether `value` holds anything but Han, English, pinyin, initials and short numbers."""
    return not all(map(_is_ordinary, _PIECE.findall(value)))


def is_scrambled(value: str) -> bool:
    """Whether it changes between digits, cases and signs more often than a product's name does."""
    return len(re.findall(r"\d+|[A-Z]+[a-z]*|[a-z]+|[^\w.-]", value)) >= _SCRAMBLED_RUNS


def _is_short_number(value: str) -> bool:
    return value.isdigit() and len(value) <= _MAX_NUMBER_DIGITS


def _is_ordinary(piece: str) -> bool:
    if _is_short_number(piece) or is_feed_vocabulary(piece):
        return True
    if not piece.isalpha() or len(piece) > _MAX_WORD_CHARACTERS:
        return False
    if not (piece.islower() or piece.isupper() or _CAPITALISED_WORDS.fullmatch(piece)):
        return False
    word = re.sub("^rss|rss$", "", piece.lower())
    if _KEY_WORD.search(word):
        return word in _english_words() and not _KEY_NAME.fullmatch(word)
    return len(word) <= 3 or bool(_PINYIN.fullmatch(word)) or _is_english(word)


def _is_english(text: str) -> bool:
    """Whether it is a word, is two words run together, or holds a long word, as "ettoday" does."""
    words, least = _english_words(), max(5, len(text) // 3)
    ends = range(len(text) + 1)
    return (
        text in words
        or any(text[:cut] in words and text[cut:] in words for cut in ends[3:-3])
        or any(text[start:end] in words for start in ends for end in ends[start + least :])
    )


@cache
def _english_words() -> frozenset[str]:
    counts = english()
    # Half of the list is rare words, which all have the lowest count.
    lowest = min(counts.values())
    return frozenset(word for word, count in counts.items() if count > lowest) | _FEED_WORDS
