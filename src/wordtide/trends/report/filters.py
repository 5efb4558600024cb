"""Applies people's decisions and a request's filters to the report of emerging words."""

from dataclasses import replace
from typing import Literal

from wordtide.lexicon.records import Lexicon, Status
from wordtide.lexicon.review.typed import typed_key
from wordtide.trends.detect.lanes import Lane
from wordtide.trends.report.emerging import EmergingWord, Report
from wordtide.words import Category, Language, Novelty

LaneFilter = Literal[Lane, "all"]
StatusFilter = Literal[Status, "all"]
_HIDDEN: tuple[Status, ...] = ("rejected", "glue")


def select_emerging(
    report: Report,
    lexicon: Lexicon,
    *,
    lane: LaneFilter | None = None,
    part: str = "",
    category: Category | None = None,
    status: StatusFilter | None = None,
    language: Language | None = None,
    novelty: Novelty | None = None,
    source: str = "",
    period_seconds: float | None = None,
    confirmed: bool = False,
) -> list[EmergingWord]:
    """By default the `words` lane, less the rejected and the glue.

    Each word is listed once. If it matches in `coinages` and in another lane, it keeps the other.
    """
    part, lane = typed_key(lexicon, part), lane or ("names" if category == "name" else "words")
    items = (_as_decided(item, lexicon) for item in report.items if part in item.key)
    matches = [
        item
        for item in items
        if lane in ("all", item.lane)
        and (item.confirmed or not confirmed)
        and category in (None, item.category)
        and language in (None, item.language)
        and novelty in (None, item.novelty)
        and (status in ("all", item.status) if status else item.status not in _HIDDEN)
        and (not source or any(share.name == source for share in item.sources))
        and not (
            period_seconds
            and report.as_of
            and (report.as_of - item.entered).total_seconds() >= period_seconds
        )
    ]
    listed: dict[str, EmergingWord] = {}
    for item in matches:
        if item.key not in listed or listed[item.key].lane == "coinages":
            listed[item.key] = item
    return list(listed.values())


def _as_decided(item: EmergingWord, lexicon: Lexicon) -> EmergingWord:
    item = replace(item, status=lexicon.status(item.key, item.proposed))
    if category := lexicon.decision(item.key).category:
        item.category = category
        if category == "name":
            item.lane = "names"
        elif item.lane == "names":
            item.lane = "words"
    return item
