"""The feeds that are polled."""

from dataclasses import asdict, dataclass, field

import msgspec
from fastapi import APIRouter

from wordtide.errors import InputError
from wordtide.settings import FeedSettings, decode_setting
from wordtide.storage.feeds import FeedStatus, FeedStore
from wordtide_service.api.dependencies import MAX_PAGE_SIZE, AppContext, Limit, Offset, Page

router = APIRouter(tags=["feeds"])


@dataclass
class NewFeed:
    """As a `[[feeds]]` table of the configuration. Its headers and cookies are never shown."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    url: str
    name: str = ""
    interval: str | float = "15m"
    timezone: str = ""
    encoding: str = ""
    full_text: bool = False
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)


@router.get("/api/feeds")
def list_feeds(
    context: AppContext, limit: Limit = MAX_PAGE_SIZE, offset: Offset = 0
) -> Page[FeedStatus]:
    """Each feed's last result, error and yield, by name."""
    statuses = FeedStore(context.database).statuses()
    return Page(statuses[offset : offset + limit], len(statuses))


@router.post("/api/feeds", status_code=201)
def add_feed(feed: NewFeed, context: AppContext) -> FeedStatus:
    """Add a feed, or a page that links to one. It is polled at once."""
    store = FeedStore(context.database)
    try:
        settings = msgspec.convert(asdict(feed), FeedSettings, dec_hook=decode_setting)
    except msgspec.ValidationError as error:
        raise InputError(
            f'interval must be a duration such as "15m", got {feed.interval!a:.50}'
        ) from error
    return store.add([settings], context.clock())[0]


@router.delete("/api/feeds/{name:path}", status_code=204)
def remove_feed(name: str, context: AppContext) -> None:
    """Stop polling a feed. One that the configuration lists returns at the next start."""
    FeedStore(context.database).remove(name)
