"""`wordtide proposals`."""

from typing import Any, get_args

import click

from wordtide.lexicon.publish.policy import Policy
from wordtide.lexicon.review.status import StatusFilter, as_proposal, select_proposals
from wordtide.settings import Settings
from wordtide.storage.cycles import CycleStore
from wordtide.storage.lexicon import LexiconStore
from wordtide.words import Category
from wordtide_service.cli.connection import stored_data
from wordtide_service.cli.listing import (
    filter_options,
    print_words,
    rows_to_show,
    top_option,
    word_columns,
)
from wordtide_service.cli.options import with_storage_settings


@click.command()
@click.option(
    "--status",
    type=click.Choice(get_args(StatusFilter)),
    help="`proposed` is what waits for a person.  [default: proposed and published]",
)
@click.option("--category", type=click.Choice(get_args(Category)))
@filter_options
@top_option
@click.option("--format", "output", type=click.Choice(["table", "jsonl", "csv"]), default="table")
@with_storage_settings
def proposals(settings: Settings, top: int | None, output: str, **filters: Any) -> None:
    """List the words that the last cycle proposed, best first.

    With --novelty new, the likeliest coinages come first.

    `held` names the test that keeps a word waiting; `wordtide explain WORD` says more.
    """
    with stored_data(settings) as context:
        scored = CycleStore(context.database).scored().words.values()
        lexicon = LexiconStore(context.database).lexicon()
    words = select_proposals(lexicon, scored, **filters)
    policy = Policy.of(settings)
    shown = [as_proposal(lexicon, word, policy) for word in words[: rows_to_show(top, output)]]
    print_words(shown, len(words), output, (*word_columns(filters["novelty"]), "status", "held"))
    if output == "table" and not words:
        hint = "match" if scored else "yet. Add text with `wordtide feeds add` or `wordtide ingest`"
        click.echo(f"No proposals {hint}.", err=True)
