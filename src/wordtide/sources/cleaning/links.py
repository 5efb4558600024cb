"""Relative links."""

from contextlib import suppress
from urllib.parse import urljoin, urlsplit

# Every link repeats its base, so a long one would multiply the size of a feed.
_MAX_BASE_CHARACTERS = 2000


def resolve(base: str, reference: str) -> str:
    """By RFC 3986. If that fails, the reference is returned as it is."""
    if len(base) <= _MAX_BASE_CHARACTERS:
        with suppress(ValueError):
            return urljoin(base, reference.strip())
    return reference


def rebase(base: str, *declared: str) -> str:
    """Apply nested bases, the outermost first. As in HTML, one that cannot serve is ignored."""
    for reference in filter(None, declared):
        with suppress(ValueError):
            parts = urlsplit(joined := resolve(base, reference))
            # Reading `port` raises if it is malformed.
            if parts.scheme not in ("data", "javascript") and parts.port != 0:
                base = joined
    return base
