"""`wordtide status`."""

import click
import msgspec

from wordtide.settings import Settings
from wordtide.storage.backup_folder import BackupFolder
from wordtide.storage.connection import connect
from wordtide_service.cli.connection import open_context
from wordtide_service.cli.options import with_storage_settings
from wordtide_service.status import read_status


@click.command()
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table")
@with_storage_settings
def status(settings: Settings, output: str) -> None:
    """Show the window, the queue, the feeds, the last scoring cycle and the newest backup."""
    now = read_status(open_context(settings, connect(settings)))
    if output == "json":
        click.echo(msgspec.json.encode(now))
        return
    window = f"{now.documents:,} documents, {now.characters:,} characters"
    if now.window_capped:
        window += " (at max_window_characters: the oldest leave early)"
    if now.kept_documents:
        window += f"; {now.kept_documents:,} older documents are kept for up to a week"
    if now.recounting:
        window += " (being recounted with a new base dictionary)"
    cycle = "none yet"
    if now.cycle_age_seconds is not None:
        cycle = (
            f"{now.cycle_age_seconds:.0f} s ago, {now.proposals:,} proposals from "
            f"{now.scored_documents:,} documents in {now.cycle_duration_seconds:.1f} s"
        )
    failed = f", {now.failed:,} set aside after failures" if now.failed else ""
    backup = BackupFolder(settings).newest()
    if now.store_lost:
        click.echo(f"STORE LOST  {now.store_lost}.")
    click.echo(
        f"Window      {window}\n"
        f"Queue       {now.queued:,} documents{failed}\n"
        f"Last cycle  {cycle}\n"
        f"Feeds       {now.feeds:,}, {now.failing_feeds:,} failing\n"
        f"Redis       {now.redis_memory_bytes / 1e6:,.1f} MB\n"
        f"Backup      {backup.path if backup else 'none in this data folder'}"
    )
    for skipped in now.unreadable:
        click.echo(f"Unreadable  {skipped.documents:,} from {skipped.source} ({skipped.cause})")
