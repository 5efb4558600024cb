"""`wordtide emerging`."""

from typing import Any, get_args

import click
import msgspec

from wordtide.settings import Seconds, Settings
from wordtide.storage.emerging import EmergingStore
from wordtide.storage.lexicon import LexiconStore
from wordtide.trends.detect.past import OLD_DAYS
from wordtide.trends.detect.surge import DAYS_NEEDED
from wordtide.trends.report.emerging import EmergingWord
from wordtide.trends.report.filters import LaneFilter, select_emerging
from wordtide_service.cli.connection import stored_data
from wordtide_service.cli.listing import filter_options, rows_to_show, top_option
from wordtide_service.cli.options import with_storage_settings
from wordtide_service.cli.terminal import print_table
from wordtide_service.likely_coinages import likely_coinages
from wordtide_workers.context import Context

_BARS = "▁▂▃▄▅▆▇█"
_COLUMNS = ("word", "documents", "in days", "growth", "entered", "first seen", "last 30 days")
_LIKELY_COLUMNS = ("word", "novelty_score", "documents", "category", "language")
_LIKELY_ROWS = 20


@click.command()
@click.option("--lane", type=click.Choice(get_args(LaneFilter)), help="[default: words]")
@click.option(
    "--period",
    "period_seconds",
    type=Seconds.parse,
    metavar="DURATION",
    help="Only words that entered within this long, as in 1d or 7d.",
)
@click.option("--source", default="", metavar="NAME", help="Only words seen in this source.")
@click.option("--confirmed", is_flag=True, help="Only words whose surge is clear of chance.")
@filter_options
@top_option
@click.option("--format", "output", type=click.Choice(["table", "jsonl"]), default="table")
@with_storage_settings
def emerging(settings: Settings, top: int | None, output: str, **filters: Any) -> None:
    """List the words that are surging against their own past, the strongest and newest first.

    --lane coinages lists what is new to the language and spreading.
    """
    with stored_data(settings) as context:
        report, lexicon = (
            context.store(EmergingStore).report(),
            context.store(LexiconStore).lexicon(),
        )
        items = select_emerging(report, lexicon, **filters)
        shown = items[: rows_to_show(top, output)]
        if output == "jsonl":
            click.echo(msgspec.json.Encoder().encode_lines(shown), nl=False)
        elif items:
            with_lane = filters["lane"] == "all"
            rows = ((*_row(item), *[item.lane] * with_lane) for item in shown)
            print_table((*_COLUMNS, *["lane"] * with_lane), rows)
            click.echo(f"{len(shown):,} of {len(items):,}, as of {report.as_of}.", err=True)
            if filters["lane"] == "coinages" and report.days_of_history <= OLD_DAYS:
                click.echo(
                    f"Until it has over {OLD_DAYS} days of text, Wordtide cannot tell which words "
                    f"these sources have long used. It has {report.days_of_history}, so older "
                    "words may be listed.",
                    err=True,
                )
        else:
            _explain_empty(context, report.days_of_history, filters)


def _explain_empty(context: Context, days: int, filters: dict[str, Any]) -> None:
    """All of it goes to standard error, so that a pipe gets only the lane's words."""
    if days < DAYS_NEEDED:
        click.echo(
            f"Too early to tell what is spreading. Trends need {DAYS_NEEDED} days of text, and "
            f"there {'is' if days == 1 else 'are'} {days}. "
            "Wait, or add recent text with `wordtide ingest`.",
            err=True,
        )
    elif filters["lane"] != "coinages":
        click.echo("No emerging words match.", err=True)
        return
    elif any(value for name, value in filters.items() if name != "lane"):
        click.echo("No coinages match.", err=True)
        return
    else:
        click.echo(
            "No coinage is spreading now. Even a busy source gives only a few a week.", err=True
        )
    words = likely_coinages(context, part=filters["part"], language=filters["language"])
    if words and filters["lane"] != "names":
        click.echo(
            "\nThe likeliest new words, which may also be old words or passing news:", err=True
        )
        rows = ([getattr(word, name) for name in _LIKELY_COLUMNS] for word in words[:_LIKELY_ROWS])
        print_table(_LIKELY_COLUMNS, rows, err=True)


def _row(item: EmergingWord) -> tuple[object, ...]:
    highest = max(count or 1 for count in item.sparkline)
    bars = (
        " " if n is None else _BARS[-(-n * (len(_BARS) - 1) // highest)] for n in item.sparkline
    )
    figures = item.recent_documents, item.span_days, round(item.growth)
    return item.word, *figures, item.entered, item.first_seen, "".join(bars)
