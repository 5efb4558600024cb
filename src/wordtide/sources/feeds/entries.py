"""The entries of RSS, Atom and JSON Feed, as their publishers wrote them."""

import io
import re
from dataclasses import dataclass
from html import escape, unescape
from html.entities import name2codepoint

import feedparser

from wordtide.errors import InputError
from wordtide.sources.cleaning.json_text import parse_json, without_surrogates
from wordtide.sources.cleaning.links import rebase

MAX_ENTRIES = 50_000

_TAG_OR_COMMENT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<name>[A-Za-z][\w:.-]{0,40}+)[^<>]{0,4000}+>", re.DOTALL
)
_FEED_ROOT = re.compile(r"(?:\w+:)?(?:rss|feed|rdf)", re.IGNORECASE)
_ENTITY = re.compile(r"<!ENTITY\s+([^%\s]+)")
# CDATA or a comment. One that is still open where the next begins is damaged, and does not match.
_NOT_MARKUP = (
    r"<!\[CDATA\[(?:[^<\]]++|(?!<!\[CDATA\[|\]\]>).)*+\]\]>|<!--(?:[^<-]++|(?!<!--|-->).)*+-->"
)
_ENTRY_START = re.compile(rf"{_NOT_MARKUP}|<(?P<name>(?:\w+:)?(?i:item|entry))(?=[\s>])")
# An excerpt cut inside a GBK or Big5 character takes the first bracket of "]]>" as its other half.
_EATEN_BRACKET = re.compile(r"[^\x00-\x7f]\]>(?=\s*</(?:title|description|summary|content))")
_FORBIDDEN_IN_XML = re.compile(r"\x1b\[[\d;]*+m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Half an emoji or a number beyond Unicode, on which feedparser raises.
_IMPOSSIBLE_REFERENCE = re.compile(
    r"&#(?:x0*+(?:d[89a-f][\da-f]{2}|[\da-f]{6,}+)|5(?:5[3-9]|6\d|7[0-3])\d\d|5529[6-9]|\d{7,}+);",
    re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""\s++([^\s=<>]++)\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')""")
_TAG = re.compile(rf"{_NOT_MARKUP}|(?P<open></?)(?P<name>[\w:.-]++)(?:{_ATTRIBUTE.pattern})*+")
_UNUSED_ELEMENT = re.compile(
    r"(?:media|itunes):.*|(?:.*:)?"
    r"(?:category|keywords|subject|tags|author|creator|publisher|managingeditor|webmaster)"
)
_USED_ATTRIBUTES = frozenset(
    "type mode rel href class style xmlns xmlns:atom xmlns:content xmlns:dc".split()
)
_XML_BASE = re.compile(r"""\sxml:base\s*+=\s*+("[^"<]*+"|'[^'<]*+')""")
_EMPTY_END = re.compile(r"\s*+/>")
_HTML_TAG = re.compile(r"</\w|<(?:br|p|img)\b", re.IGNORECASE)


class NotAFeedError(InputError):
    """The text is a web page, an error message or anything else but a feed."""


@dataclass(slots=True)
class Entry:
    """`title` and `body` are HTML."""

    title: str
    body: str
    link: str
    id: str
    date: str
    base: str
    """The address that `link` is relative to."""


def read_entries(text: str, url: str = "") -> list[Entry | None]:
    """The entries of the feed at `url` in order, with None for each one that is beyond repair."""
    if text.lstrip().startswith("{"):
        return _json_entries(text, url)
    root = find_root(text)
    if not root:
        raise NotAFeedError("not a feed: expected RSS, Atom or JSON Feed")
    if any(name not in name2codepoint for name in _ENTITY.findall(text, 0, root.start())):
        raise InputError("the feed declares XML entities, which are never expanded")
    text = _EATEN_BRACKET.sub("]]>", text[root.start() :])
    starts = [tag for tag in _ENTRY_START.finditer(text) if tag["name"]]
    _check_count(len(starts))
    if not starts and is_cut_short(text):
        raise InputError("the feed is cut short before its first entry")
    # Each entry is parsed alone, since feedparser lets a fault in one swallow those that follow.
    ends = [*(start.start() for start in starts[1:]), len(text)]
    # feedparser is given no xml:base: it would also apply it to ids, and in quadratic time.
    wrapper = _XML_BASE.sub("", root[0]), f"</{root['name']}>"
    bases, entries = [("", url)], []
    _follow_bases(text[: starts[0].start()] if starts else "", bases)
    for start, end in zip(starts, ends, strict=False):
        xml, closing_tag, after = text[start.start() : end].rpartition(f"</{start['name']}>")
        entries.append(_xml_entry(xml + closing_tag, wrapper, bases[-1][1]) if xml else None)
        _follow_bases(after if xml else "", bases)
    return entries


def is_cut_short(text: str) -> bool:
    """Whether an XML feed lacks its end. Without Content-Length, HTTP cannot tell."""
    root = find_root(text)
    return root is not None and not root[0].endswith("/>") and f"</{root['name']}" not in text


def find_root(text: str) -> re.Match[str] | None:
    """The feed's opening tag, even below a server's warnings, but not inside a web page."""
    for tag in _TAG_OR_COMMENT.finditer(text):
        name = (tag["name"] or "").lower()
        if _FEED_ROOT.fullmatch(name):
            return tag
        if name not in ("", "br", "b", "font"):
            break
    return None


def _check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(f"a feed may hold at most {MAX_ENTRIES:,} entries")


def _follow_bases(xml: str, bases: list[tuple[str, str]]) -> None:
    """Keep `bases` as the open elements that have an xml:base, each with the address it gives."""
    for tag in _TAG.finditer(xml):
        # An inner element of the same name is listed too, so that its end does not end the outer.
        is_same = tag["name"] == bases[-1][0]
        if tag["open"] == "</" and is_same:
            bases.pop()
        elif ((base := _base_of(tag)) or is_same) and not _EMPTY_END.match(xml, tag.end()):
            bases.append((tag["name"], rebase(bases[-1][1], base)))


def _base_of(tag: re.Match[str] | None) -> str:
    found = _XML_BASE.search(tag[0]) if tag and tag["name"] else None
    return unescape(found[1][1:-1]) if found else ""


def _xml_entry(xml: str, wrapper: tuple[str, str], base: str) -> Entry | None:
    xml = _IMPOSSIBLE_REFERENCE.sub(" ", _FORBIDDEN_IN_XML.sub("", xml))
    entry_base = _base_of(_TAG.match(xml))
    xml = _TAG.sub(_without_unused_parts, xml)
    # Nothing above the root is passed on, so feedparser sees no entity declaration. The outer <rss>
    # turns off its trimming of Atom's XHTML, which is quadratic in the number of blank lines.
    xml = f"<rss>{wrapper[0]}{xml}{wrapper[1]}</rss>"
    try:
        (entry,) = feedparser.parse(
            io.BytesIO(xml.encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        ).entries
    except Exception:  # It documents no exceptions, and raises several kinds on broken markup.
        return None

    def texts(*names: str) -> list[str]:
        # The entry's own `get` warns when "updated" is missing.
        return [value for name in names if isinstance(value := dict.get(entry, name), str)]

    contents = filter(None, [*entry.get("content", ()), entry.get("summary_detail")])
    bodies = [*map(_as_html, contents), *texts("encoded", "fulltext", "full-text")]
    links = (link for link in entry.get("links", ()) if link.get("rel") == "alternate")
    link: dict[str, str] = next((link for link in links if link.get("href")), {})
    identifier = entry.get("id", "")
    return Entry(
        title=entry.get("title", ""),
        body=max(bodies, key=len, default=""),
        link=link.get("href", identifier if identifier.startswith("http") else ""),
        id=identifier,
        # As written: feedparser reads CST as US Central, and 2024年1月5日 as 1 January.
        date=next(filter(None, texts("published", "date", "created", "updated")), ""),
        base=rebase(base, entry_base, link.get("linkbase", "")),
    )


def _without_unused_parts(tag: re.Match[str]) -> str:
    """feedparser would take an attachment's title for the entry's, and it needs quadratic time for
    many categories, attributes or namespaces, or a long author, xml:base or xml:lang.
    """
    if not tag["name"]:
        return tag[0]
    name = "unused" if _UNUSED_ELEMENT.fullmatch(tag["name"].lower()) else tag["name"]
    used = [found[0] for found in _ATTRIBUTE.finditer(tag[0]) if found[1] in _USED_ATTRIBUTES]
    if name.endswith("link") and (base := _base_of(tag)):
        # Under another name, feedparser passes it on with the link.
        used.append(f' linkbase="{escape(base)}"')
    return f"{tag['open']}{name}{''.join(used)}"


def _as_html(content: dict[str, str]) -> str:
    if content["type"].startswith(("image/", "audio/", "video/")):
        return ""
    text = content["value"]
    # feedparser also reports plain text where a feed names no type, and that is often HTML.
    is_plain = content["type"] == "text/plain" and not _HTML_TAG.search(text)
    return text.replace("<", "&lt;") if is_plain else text


def _json_entries(text: str, url: str) -> list[Entry | None]:
    feed = parse_json(text, "not a feed")
    if "jsonfeed" not in str(feed.get("version")) or not isinstance(feed.get("items"), list):
        raise NotAFeedError("not a feed: this JSON is not a JSON Feed")
    _check_count(len(feed["items"]))
    return [_json_entry(item, url) if isinstance(item, dict) else None for item in feed["items"]]


def _json_entry(item: dict[str, object], url: str) -> Entry:
    def first(*names: str) -> str:
        values = (item.get(name) for name in names)
        return without_surrogates(next((str(v) for v in values if v and type(v) in (str, int)), ""))

    return Entry(
        title=escape(first("title")),
        body=first("content_html") or escape(first("content_text", "summary")),
        link=first("url", "external_url"),
        id=first("id"),
        date=first("date_published", "date_modified"),
        base=url,
    )
