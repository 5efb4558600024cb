"""The lanes: coinages, and the words and names that are surging."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query

from wordtide.errors import InputError
from wordtide.settings import Seconds
from wordtide.storage.emerging import EmergingStore
from wordtide.storage.lexicon import LexiconStore
from wordtide.trends.detect.past import OLD_DAYS
from wordtide.trends.detect.surge import DAYS_NEEDED
from wordtide.trends.report.emerging import EmergingWord
from wordtide.trends.report.filters import LaneFilter, StatusFilter, select_emerging
from wordtide.words import Category, Language, Novelty
from wordtide_service.api.dependencies import AppContext, Limit, Offset

router = APIRouter(tags=["trends"])
Period = Annotated[
    str, Query(description="Only words that entered within this long of `as_of`, as in 1d or 7d.")
]
Confirmed = Annotated[bool, Query(description="Only words whose surge is clear of chance.")]


@dataclass
class EmergingPage:
    items: list[EmergingWord]
    total: int
    as_of: date | None
    """The day of the newest document, on which sparklines end."""
    days_of_history: int
    days_needed: int
    """Nothing can emerge from a source until it has this many days of history."""
    days_needed_for_past: int
    """With no more history than this, the sources' past cannot show that a word is established."""
    sources: list[str]
    """The values that the `source` filter can take."""


@router.get("/api/emerging")
def emerging(
    context: AppContext,
    lane: LaneFilter | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
    q: str = "",
    category: Category | None = None,
    status: StatusFilter | None = None,
    language: Language | None = None,
    novelty: Novelty | None = None,
    source: str = "",
    period: Period = "",
    confirmed: Confirmed = False,
) -> EmergingPage:
    """The strongest and newest first: by default the `words` lane, less the rejected and the glue.

    `lane=coinages` has what is new to the language and spreading, and `all` lists each word once.
    `category=name` selects the `names` lane. `q` matches part of a word, in either script.
    """
    try:
        seconds = Seconds.parse(period) if period else None
    except ValueError as error:
        raise InputError(f"period: {error}") from error
    report = context.store(EmergingStore).report()
    items = select_emerging(
        report,
        context.store(LexiconStore).lexicon(),
        lane=lane,
        part=q,
        category=category,
        status=status,
        language=language,
        novelty=novelty,
        source=source,
        period_seconds=seconds,
        confirmed=confirmed,
    )
    return EmergingPage(
        items=items[offset : offset + limit],
        total=len(items),
        as_of=report.as_of,
        days_of_history=report.days_of_history,
        days_needed=DAYS_NEEDED,
        days_needed_for_past=OLD_DAYS,
        sources=sorted({share.name for item in report.items for share in item.sources}),
    )
