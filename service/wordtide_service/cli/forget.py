"""`wordtide forget`."""

from collections.abc import Iterable
from datetime import date, datetime
from difflib import get_close_matches

import click

from wordtide.errors import NotFoundError
from wordtide.lexicon.updates import Author
from wordtide.pipeline.forget import carry_out, forget_expired
from wordtide.pipeline.forget_plan import ForgetPlan, Selection
from wordtide.settings import Settings
from wordtide.storage.feeds import FeedStore
from wordtide.storage.totals import queue_totals, window_totals
from wordtide.storage.window import WindowStore
from wordtide.trends.history.intervals import series_name
from wordtide_service.cli.connection import stored_data
from wordtide_service.cli.decisions import signed
from wordtide_service.cli.options import with_storage_settings
from wordtide_service.cli.terminal import plain
from wordtide_workers.context import Context
from wordtide_workers.jobs import Job, wake

_LISTED = 20


@click.command()
@click.option("--source", "sources", multiple=True, metavar="NAME", help="Repeatable.")
@click.option(
    "--after",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DAY",
    help="Only documents dated later than this day, as in 2024-05-31.",
)
@click.option("--expired", is_flag=True, help="Only delete the text kept outside the window.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@signed
@with_storage_settings
def forget(
    settings: Settings,
    sources: tuple[str, ...],
    after: datetime | None,
    expired: bool,
    yes: bool,
    by: str,
    reason: str,
) -> None:
    """Take documents out, with the history and the automatic words that came of them.

    It shows what would go, and asks first. What people decided stays. It cannot be undone.
    """
    if expired == bool(sources or after):
        raise click.UsageError("give --source, --after or both; or --expired alone")
    with stored_data(settings) as context:
        if expired:
            _forget_expired(context, yes)
            return
        author = Author(by, context.clock(), reason or "its documents were forgotten")
        first_day = min(after.toordinal() + 1, date.max.toordinal()) if after else 1
        selection = Selection(frozenset(sources), first_day, context.settings.zone)
        forgetting = ForgetPlan(context.database, context.settings, selection)
        _require_known(sources, forgetting.sources)
        if not forgetting.documents and not forgetting.days:
            click.echo("Nothing matches, so nothing was forgotten.")
            return
        _show(context, forgetting, selection)
        if not yes:
            click.confirm("Forget these?", abort=True)
        retracted = carry_out(context.database, forgetting, author)
        wake(context.database, Job.SCORE)
    click.echo(f"Forgot {forgetting.documents.total():,} documents and {len(retracted):,} words.")


def _forget_expired(context: Context, yes: bool) -> None:
    count = window_totals(context.database).kept_documents
    click.echo(f"{count:,} documents are kept outside the window, in case a change is taken back.")
    if yes or click.confirm("Delete them, and trust the present clock and settings?", abort=True):
        forget_expired(context.store(WindowStore), context.clock())
        click.echo("Deleted.")


def _require_known(sources: Iterable[str], known: set[str]) -> None:
    for source in sorted(set(sources) - known - set(map(series_name, known))):
        close = get_close_matches(source, known, 1)
        names = _some(sorted(known)) or "none"
        hint = f'did you mean "{close[0]}"?' if close else f"those stored are: {names}"
        raise NotFoundError(plain(f'no source is named "{source}"; {hint}'))


def _show(context: Context, forgetting: ForgetPlan, selection: Selection) -> None:
    sources = [f"{name or '(no name)'} ({n:,})" for name, n in forgetting.documents.most_common()]
    days = [str(date.fromordinal(day)) for day in forgetting.days]
    words = forgetting.words()
    for title, count, details in (
        ("Documents", forgetting.documents.total(), _some(sources)),
        ("Days of history", len(days), " to ".join(dict.fromkeys(days[:1] + days[-1:]))),
        ("Published words", len(words), _some(words)),
        ("Emerging words", len(forgetting.emerging), _some(forgetting.emerging)),
    ):
        click.echo(plain(f"{title:<16}{count:>8,}  {details}").rstrip())
    if polled := selection.sources & {feed.name for feed in FeedStore(context.database).feeds()}:
        click.echo(plain(f"Still polled, until the feed is removed: {_some(sorted(polled))}"))
    if queued := queue_totals(context.database).documents:
        click.echo(f"{queued:,} queued documents are not counted yet, and are not forgotten.")


def _some(items: list[str]) -> str:
    more = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return ", ".join(items[:_LISTED]) + more
