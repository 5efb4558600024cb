"""`wordtide proposals`."""

from dataclasses import fields
from typing import get_args

import click
import msgspec

from wordtide.lexicon.policy import Policy
from wordtide.lexicon.proposals import Proposal, StatusFilter, as_proposal, select_proposals
from wordtide.settings import Settings
from wordtide.spreadsheet import to_csv
from wordtide.storage.cycles import CycleStore
from wordtide.storage.lexicon import LexiconStore
from wordtide.words import Category, Language
from wordtide_service.cli.connection import stored_data
from wordtide_service.cli.options import with_storage_settings
from wordtide_service.cli.terminal import print_table

TABLE_ROWS = 50
_COLUMNS = ("word", "score", "count", "documents", "category", "language", "status", "held")


@click.command()
@click.option(
    "--status",
    type=click.Choice(get_args(StatusFilter)),
    help="`proposed` is what waits for a person.  [default: proposed and published]",
)
@click.option("--category", type=click.Choice(get_args(Category)))
@click.option("--language", type=click.Choice(get_args(Language)))
@click.option("--search", default="", metavar="TEXT", help="Part of a word, in either script.")
@click.option(
    "--top",
    "--limit",
    type=click.IntRange(min=0),
    help=f"Only this many.  [default: {TABLE_ROWS} in a table, else all]",
)
@click.option("--format", "output", type=click.Choice(["table", "jsonl", "csv"]), default="table")
@with_storage_settings
def proposals(
    settings: Settings,
    status: StatusFilter | None,
    category: Category | None,
    language: Language | None,
    search: str,
    top: int | None,
    output: str,
) -> None:
    """List the words that the last cycle proposed, best first.

    `held` names the test that keeps a word waiting; `wordtide explain WORD` says more.
    """
    with stored_data(settings) as context:
        scored = CycleStore(context.database).scored().words.values()
        lexicon = LexiconStore(context.database).lexicon()
    words = select_proposals(
        lexicon, scored, status=status, part=search, category=category, language=language
    )
    top, policy = TABLE_ROWS if top is None and output == "table" else top, Policy.of(settings)
    shown = [as_proposal(lexicon, word, policy) for word in words[:top]]
    if output == "jsonl":
        click.echo(msgspec.json.Encoder().encode_lines(shown), nl=False)
    elif output == "csv":
        names = [field.name for field in fields(Proposal)]
        click.echo(to_csv(names, ([getattr(p, name) for name in names] for p in shown)), nl=False)
    elif not words:
        hint = "match" if scored else "yet. Add text with `wordtide feeds add` or `wordtide ingest`"
        click.echo(f"No proposals {hint}.", err=True)
    else:
        print_table(_COLUMNS, ([getattr(p, name) for name in _COLUMNS] for p in shown))
        if len(shown) < len(words):
            click.echo(f"{len(shown):,} of {len(words):,}; --top shows more.", err=True)
