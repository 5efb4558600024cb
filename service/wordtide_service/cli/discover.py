"""`wordtide discover`."""

import click

from wordtide.discovery.ranking import rank
from wordtide.lexicon.review.likeliest import with_novelty
from wordtide.settings import Settings
from wordtide.words import Novelty
from wordtide_service.cli.files import count_files
from wordtide_service.cli.listing import (
    novelty_option,
    print_words,
    rows_to_show,
    top_option,
    word_columns,
)
from wordtide_service.cli.options import file_options, ranking_options, with_settings
from wordtide_service.cli.terminal import progress


@click.command()
@file_options
@ranking_options
@click.option(
    "--max-units",
    type=click.IntRange(2, 8),
    default=4,
    show_default=True,
    help="The longest collocation, for that method.",
)
@novelty_option
@top_option
@click.option("--all", "everything", is_flag=True, help="Every ranked candidate, proposed or not.")
@click.option(
    "--format",
    "output",
    type=click.Choice(["table", "jsonl", "csv", "jieba"]),
    default="table",
    help="`jieba` is a user dictionary of the words that are safe to publish.",
)
@with_settings
def discover(
    settings: Settings,
    files: tuple[str, ...],
    column: str | None,
    encoding: str | None,
    max_units: int,
    novelty: Novelty | None,
    top: int | None,
    everything: bool,
    output: str,
) -> None:
    """Find the new words in FILES, best first. A folder, or - for standard input, will do.

    With --novelty new, the likeliest coinages come first.
    """
    corpus = count_files(settings, files, column, encoding)
    with progress("Ranking", None):
        ranking = rank(
            corpus,
            zone=settings.zone,
            method=settings.method,
            min_count=settings.min_count,
            everything=everything,
            max_units=max_units,
        )
    if ranking.min_count > settings.min_count:
        click.echo(f"To bound memory, --min-count was raised to {ranking.min_count}.", err=True)
    chosen = with_novelty(ranking.words, novelty)
    words = chosen[: rows_to_show(top, output)]
    if output == "jieba":
        from wordtide.lexicon.export.formats import in_order, render
        from wordtide.lexicon.publish.publisher import publishable

        entries = in_order(publishable(corpus, words, settings.publish_score))
        click.echo(render(entries, "jieba").body, nl=False)
        return
    columns = (*word_columns(novelty), "full_form", *["proposed"] * everything)
    print_words(words, len(chosen), output, columns)
    if output == "table" and not ranking.words:
        hint = f"A word must occur in {settings.min_count} different sentences (--min-count)."
        click.echo(f"No new words. {hint}", err=True)
    elif output == "table" and not chosen:
        click.echo(f"None of the {len(ranking.words):,} words is judged {novelty}.", err=True)
