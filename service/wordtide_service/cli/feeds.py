"""`wordtide feeds`."""

from collections.abc import Iterator
from typing import IO, Any

import click
import msgspec
from msgspec.structs import replace

from wordtide.errors import SettingsError
from wordtide.settings import FeedSettings, Seconds, Settings
from wordtide.sources.http.addresses import checked_feed
from wordtide.storage.feeds import FeedStatus, FeedStore
from wordtide.storage.naming_key import naming_key
from wordtide_service.cli.connection import stored_data
from wordtide_service.cli.options import request_options, with_storage_settings
from wordtide_service.cli.terminal import plain, print_table


@click.group()
def feeds() -> None:
    """List, add and remove feeds. Changes take effect at once and survive a restart."""


@feeds.command("list")
@click.option("--format", "output", type=click.Choice(["table", "jsonl"]), default="table")
@with_storage_settings
def list_feeds(settings: Settings, output: str) -> None:
    """Show each feed's last result, yield and error."""
    with stored_data(settings, create=True) as context:
        statuses, now = FeedStore(context.database).statuses(), context.clock()
    if output == "jsonl":
        click.echo(msgspec.json.Encoder().encode_lines(statuses), nl=False)
    elif statuses:
        print_table(
            ("Name", "Result", "New", "Total", "Next poll", "Address", "Error"),
            (
                (s.name, s.result, s.last_documents, s.documents, _next(s, now), s.url, s.error)
                for s in statuses
            ),
        )
    elif settings.feeds:
        click.echo("No feeds yet. Those of the configuration are added when Wordtide starts.")
    else:
        click.echo("No feeds yet. Add one with `wordtide feeds add URL`.")


def _next(status: FeedStatus, now: float) -> str:
    seconds = (status.next_poll or now) - now
    if seconds < 1:
        return "now"
    return f"in {seconds:.0f} s" if seconds < 120 else f"in {seconds / 60:.0f} min"


@feeds.command()
@click.argument("url")
@click.option("--name", default="", help="Its name in lists and examples.  [default: its address]")
@click.option("--interval", type=Seconds.parse, metavar="TIME", default="15m", show_default=True)
@click.option("--timezone", "zone", default="", help="For dates that name no zone.")
@click.option("--encoding", default="", help="Its charset, where it declares a wrong one.")
@request_options
@with_storage_settings
def add(settings: Settings, zone: str, **options: Any) -> None:
    """Poll the feed at URL, or the feed that the page at URL links to."""
    feed = FeedSettings(timezone=zone, **options)
    checked_feed(feed)  # Before a data folder is made for it.
    with stored_data(settings, create=True) as context:
        [added] = FeedStore(context.database).add([feed], context.clock())
    click.echo(f"Added {added.name}")


@feeds.command()
@click.argument("name")
@with_storage_settings
def remove(settings: Settings, name: str) -> None:
    """Stop polling the feed with this name or address. What it yielded stays counted."""
    with stored_data(settings) as context:
        store = FeedStore(context.database)
        urls = {feed.name: feed.url for feed in store.feeds()}
        name = next((known for known, url in urls.items() if url == name), name)
        store.remove(name)
    click.echo(f"Removed {name}")
    if any(feed.url.strip() == urls.get(name) for feed in settings.feeds):
        click.echo("The configuration lists it too; delete it there, or it returns at a restart.")


@feeds.command("import")
@click.argument("file", type=click.File("rb"))
@with_storage_settings
def import_feeds(settings: Settings, file: IO[bytes]) -> None:
    """Add the feeds of an OPML file; "-" is standard input."""
    from wordtide.sources.feeds.opml import MAX_OPML_BYTES, read_opml

    listed = read_opml(file.read(MAX_OPML_BYTES + 1))
    with stored_data(settings, create=True) as context:
        store = FeedStore(context.database)
        new = _new_among(listed, store.feeds(), naming_key(context.database))
        added = store.add(new, context.clock())
    rest = "; the rest were known already, or invalid" if len(added) < len(listed) else ""
    click.echo(f"Added {len(added):,} of {len(listed):,} feeds{rest}")


def _new_among(
    listed: list[FeedSettings], known: list[FeedSettings], key: bytes
) -> Iterator[FeedSettings]:
    urls, names = {feed.url for feed in known}, {feed.name for feed in known}
    for given in listed:
        try:
            feed = checked_feed(given, key)
        except SettingsError as error:
            click.echo(f"Skipped {plain(str(error))}", err=True)
            continue
        # Feed readers let feeds share a title, and may title one with its address and secrets.
        if feed.name in names or "://" in feed.name:
            feed = checked_feed(replace(feed, name=""), key)
        if feed.url not in urls and feed.name not in names:
            urls.add(feed.url)
            names.add(feed.name)
            yield feed


@feeds.command()
@with_storage_settings
def export(settings: Settings) -> None:
    """Print the feeds as OPML. Addresses are whole, with any keys that they hold."""
    from wordtide.sources.feeds.opml import write_opml

    with stored_data(settings) as context:
        click.echo(write_opml(FeedStore(context.database).feeds()), nl=False)
