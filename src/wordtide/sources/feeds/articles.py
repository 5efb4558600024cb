"""Entries that wait for their articles. Each becomes one document: the article, or the excerpt."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo

from wordtide.clock import DAY_SECONDS
from wordtide.documents import Document
from wordtide.errors import InputError
from wordtide.sources.cleaning.pages import read_page
from wordtide.sources.feeds.schedule import MAX_BACKOFF_SECONDS, WaitingEntry
from wordtide.sources.http.errors import FetchError
from wordtide.sources.http.pauses import PausedError
from wordtide.sources.http.session import FeedSession, web_url

# The rest wait for the next poll, which follows at once, so that a crash wastes few requests.
MAX_ARTICLES_PER_POLL = 50
# After this many passing failures, or this long a wait, the excerpt counts.
MAX_TRIES = 6
MAX_WAIT_SECONDS = 2 * DAY_SECONDS
# For each feed. The excerpts of entries that do not fit count at once.
MAX_WAITING_CHARACTERS = 2_000_000

_Outcome = Document | FetchError | InputError


@dataclass
class Articles:
    documents: list[Document] = field(default_factory=list)
    waiting: list[WaitingEntry] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """For each excerpt that counts in place of its article, the reason."""
    delays: list[str] = field(default_factory=list)
    """For each article that was put off in this poll, the reason."""
    has_more: bool = False
    """Whether some that wait should be requested at once."""


def with_new_entries(
    waiting: Sequence[WaitingEntry],
    listed: Mapping[int, Document],
    new: Sequence[Document],
    now: float,
) -> list[WaitingEntry]:
    """An entry that is still listed takes its present link, since links can expire."""
    entries = {entry.excerpt.key: entry for entry in waiting}
    for key in entries.keys() & listed.keys():
        entries[key] = replace(entries[key], excerpt=listed[key])
    return [*entries.values(), *(WaitingEntry(d, now) for d in new if d.key not in entries)]


async def fetch_articles(
    session: FeedSession, entries: Sequence[WaitingEntry], interval: float, zone: tzinfo, now: float
) -> Articles:
    """Request the first articles that are due. The wait after a failure starts at `interval`."""
    outcomes: dict[int, _Outcome] = {}
    due = []
    for row, entry in enumerate(entries):
        if not entry.excerpt.url:
            outcomes[row] = entry.excerpt
        elif session.is_paused(entry.excerpt.url):
            outcomes[row] = PausedError()
        # A retry that lies too far ahead was planned before the clock was set back.
        elif not now < entry.retry_at <= now + MAX_BACKOFF_SECONDS:
            due.append(row)
    due.sort(key=lambda row: entries[row].retry_at)
    taken, left = due[:MAX_ARTICLES_PER_POLL], due[MAX_ARTICLES_PER_POLL:]
    fetched = await asyncio.gather(*(_article(session, entries[n].excerpt, zone) for n in taken))
    outcomes.update(zip(taken, fetched, strict=True))
    # Retries that all fail are no reason to poll again at once.
    has_article = any(isinstance(outcome, Document) for outcome in fetched)
    result = Articles(has_more=bool(left) and (has_article or not entries[left[0]].retry_at))
    room = MAX_WAITING_CHARACTERS
    for row, entry in enumerate(entries):
        outcome, excerpt = outcomes.get(row), entry.excerpt
        if isinstance(outcome, Document):
            result.documents.append(outcome)
            continue
        size = len(excerpt.content) + len(excerpt.url) + len(excerpt.id)
        later = _after_failure(entry, outcome, interval, now) if outcome else entry
        if later and size <= room:
            room -= size
            result.waiting.append(later)
            result.delays += [str(outcome)] if outcome else []
        else:
            result.documents.append(excerpt)
            result.failures.append(str(outcome or "too many entries are waiting"))
    return result


def _after_failure(
    entry: WaitingEntry, error: FetchError | InputError, interval: float, now: float
) -> WaitingEntry | None:
    """None if the article is given up."""
    is_passing = isinstance(error, FetchError) and error.is_passing
    if not is_passing or now - entry.since > MAX_WAIT_SECONDS:
        return None
    if isinstance(error, PausedError):
        return replace(entry, retry_at=max(entry.retry_at, now))
    retry_at = now + min(interval * 2**entry.tries, MAX_BACKOFF_SECONDS)
    tries = entry.tries + 1
    return replace(entry, tries=tries, retry_at=retry_at) if tries < MAX_TRIES else None


async def _article(session: FeedSession, entry: Document, zone: tzinfo) -> _Outcome:
    """The entry with its article in place of its excerpt, so that the story counts once."""
    try:
        response = await session.get_article(web_url(entry.url))
        if "html" not in response.headers.get("content-type", "html").lower():
            raise InputError("the article is not a web page")
        page = await asyncio.to_thread(lambda: read_page(response.text(), source="", zone=zone))
    except (FetchError, InputError) as error:
        return error
    except Exception as error:
        # A page that trips a bug would otherwise wait for ever, and fail every poll of its feed.
        return InputError(f"internal error ({type(error).__name__})")
    # A page shorter than the excerpt is a login wall or an error page.
    if len(page.text) < len(entry.text):
        return entry
    text = page.text.removeprefix(f"{entry.title}\n")
    return replace(entry, text=text, published=entry.published or page.published)
