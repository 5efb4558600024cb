"""Bytes to text, and the test that keeps garbled text from being counted as words."""

import codecs
import re

from wordtide.errors import InputError

REPLACEMENT = "\ufffd"

_FILE_ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5")
# Names that people give for a charset of which their text uses a superset.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs", "utf-8": "utf-8-sig"}
# Wrongly decoded Chinese breaks a quarter of its characters or more; cut excerpts break a few.
_MAX_BROKEN_SHARE = 0.1
_JUDGED_CHARACTERS = 20_000
# What a wrong charset leaves: undecodable bytes, private-use characters, runs of Latin-1 symbols
# and accents, and 锟斤拷, which is two replacement characters read again as GBK.
_NONSENSE = re.compile("[\ufffd\ue000-\uf8ff]|[\x80-\x9f\xa1-\xb6\xb8-\xff]{4,}|锟斤拷")


def codec_named(encoding: str) -> str:
    """The Python codec for an `encoding` setting."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f'encoding must be a name such as utf-8, gb18030 or big5, got "{encoding}"'
        ) from None
    name = codecs.lookup(encoding).name
    return _SUPERSETS.get(name, name)


def detect_codec(head: bytes) -> str:
    """The codec of a file that carries no label, from its first bytes."""
    if b"\0" not in head and (head.isascii() or _reads_as_utf8(head)):
        return "utf-8-sig"
    import chardet

    found = chardet.detect(head, include_encodings=_FILE_ENCODINGS, no_match_encoding=None)
    return codec_named(found["encoding"] or "utf-8")


def decode_markup(body: bytes, content_type: str = "", encoding: str | None = None) -> str:
    """A feed or page as a browser decodes it, unless `encoding` says otherwise."""
    from w3lib.encoding import html_to_unicode, to_unicode

    # Proxies and converters re-encode a feed as UTF-8 and leave its old label in place.
    if encoding or _reads_as_utf8(body):
        return to_unicode(body, codec_named(encoding or "utf-8")).removeprefix("\ufeff")
    return html_to_unicode(content_type, body)[1]


def is_garbled(text: str) -> bool:
    """Whether `text` looks like the result of decoding with the wrong charset."""
    sample = text[:_JUDGED_CHARACTERS]
    return _too_broken(sum(map(len, _NONSENSE.findall(sample))), sample, allowed=3)


def is_undecodable(text: str) -> bool:
    """A quicker `is_garbled` for long text, which only counts bytes that did not decode."""
    return REPLACEMENT in text and _too_broken(text.count(REPLACEMENT), text, allowed=3)


def _reads_as_utf8(data: bytes) -> bool:
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    return not text.isascii() and not _too_broken(text.count(REPLACEMENT), text, allowed=0)


def _too_broken(broken: int, text: str, *, allowed: int) -> bool:
    if broken <= allowed:
        return False
    return broken > _MAX_BROKEN_SHARE * (len(text) - len(text.encode("ascii", "ignore")))
