"""Emerging words as an Atom feed (RFC 4287)."""

import re
from datetime import date, datetime, time, tzinfo
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import APIRouter, Request, Response

from wordtide.storage.emerging import EmergingStore
from wordtide.storage.lexicon import LexiconStore
from wordtide.trends.report.alerts import use_in_words
from wordtide.trends.report.emerging import EmergingWord
from wordtide.trends.report.filters import LaneFilter, select_emerging
from wordtide.words import Category, Language, Novelty
from wordtide_service.api.access import FEED_PATH, feed_key
from wordtide_service.api.dependencies import AppContext

router = APIRouter(tags=["trends"])
MEDIA_TYPE = "application/atom+xml"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@router.get(FEED_PATH, response_class=Response, responses={200: {"content": {MEDIA_TYPE: {}}}})
def emerging_feed(
    request: Request,
    context: AppContext,
    lane: LaneFilter | None = None,
    category: Category | None = None,
    language: Language | None = None,
    novelty: Novelty | None = None,
    source: str = "",
) -> Response:
    """One entry for each confirmed word, newest first. The filters are those of /api/emerging.

    Where it needs the token, it also takes it as the password of HTTP Basic. Its `self` link then
    holds a `key` that opens this feed and nothing else.
    """
    report, zone = context.store(EmergingStore).report(), context.settings.zone
    lexicon, home = context.store(LexiconStore).lexicon(), str(request.base_url)
    items = select_emerging(
        report,
        lexicon,
        lane=lane,
        category=category,
        language=language,
        novelty=novelty,
        source=source,
        confirmed=True,
    )
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    # A feed's id must never change, so a filter that was added later counts only where it is set.
    name = f"{lane} {category} {language} {source}" + (f" {novelty}" if novelty else "")
    title = "coinages" if lane == "coinages" else "emerging words"
    _add(feed, id=_urn(name), title=f"Wordtide: {title}")
    _add(feed, updated=_midnight(report.as_of or date(1970, 1, 2), zone))
    _add(SubElement(feed, "author"), name="Wordtide")
    # Built anew, since the address that was asked for may hold the token.
    query = {"lane": lane, "category": category, "language": language, "novelty": novelty}
    own_query = {**query, "source": source, "key": feed_key(context.settings)}
    own = request.url.replace_query_params(**{k: v for k, v in own_query.items() if v})
    SubElement(feed, "link", rel="self", href=str(own))
    SubElement(feed, "link", href=home)
    for item in sorted(items, key=_announced, reverse=True):
        entry = SubElement(feed, "entry")
        _add(entry, id=_urn(item.key), title=item.word, updated=_midnight(_announced(item), zone))
        _add(entry, summary=_summary(item))
        SubElement(entry, "category", term=item.lane)
        SubElement(entry, "link", href=f"{home}#/word/{quote(item.word, safe='')}")
    return Response(tostring(feed, "utf-8", xml_declaration=True), media_type=MEDIA_TYPE)


def _announced(item: EmergingWord) -> date:
    return item.confirmed or item.entered


def _add(parent: Element, **texts: str) -> None:
    """Add a child for each text. With no `type` attribute, Atom reads it as plain text."""
    for name, text in texts.items():
        SubElement(parent, name).text = _NOT_XML.sub(" ", text)


def _urn(name: str) -> str:
    """An id that does not depend on the host name, so that a feed reader shows each word once."""
    return uuid5(NAMESPACE_URL, f"wordtide:emerging:{name}").urn


def _midnight(day: date, zone: tzinfo) -> str:
    return datetime.combine(day, time(), zone).isoformat()


def _summary(item: EmergingWord) -> str:
    example = f" {item.example.text} ({item.example.source})" if item.example else ""
    return f"{use_in_words(item)}. First seen {item.first_seen}.{example}"
