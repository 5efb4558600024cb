"""Lists of words as a table, JSON lines or CSV."""

import sys
from collections.abc import Sequence
from dataclasses import fields
from typing import get_args

import click
import msgspec

from wordtide.spreadsheet import to_csv
from wordtide.words import Language, Novelty, Word
from wordtide_service.cli.options import Command
from wordtide_service.cli.terminal import print_table

TERMINAL_ROWS = 50
top_option = click.option(
    "--top",
    "--limit",
    type=click.IntRange(min=0),
    help=f"Only this many.  [default: all, but {TERMINAL_ROWS} in a table on a terminal]",
)
novelty_option = click.option(
    "--novelty",
    type=click.Choice(get_args(Novelty)),
    help="Only words that are new to the language, or only established ones.",
)
# Programs read CSV by position, so these columns keep their places and any others follow them.
_FIRST_CSV_COLUMNS = (
    *("word", "key", "count", "documents", "score", "proposed", "pmi", "left_entropy"),
    *("right_entropy", "left_ratio", "right_ratio", "category", "language", "term_score", "pos"),
    *("spellings", "full_form", "contexts", "sources", "days", "status", "held", "reason"),
    *("span_seconds", "novelty", "novelty_score"),
)


def filter_options(command: Command) -> Command:
    part = "Part of a word, in either script."
    command = click.option("--search", "part", default="", metavar="TEXT", help=part)(command)
    return click.option("--language", type=click.Choice(get_args(Language)))(
        novelty_option(command)
    )


def rows_to_show(top: int | None, output: str) -> int | None:
    return TERMINAL_ROWS if top is None and output == "table" and sys.stdout.isatty() else top


def word_columns(novelty: Novelty | None) -> tuple[str, ...]:
    """How a table begins. A list of new words shows the figure that orders it."""
    newness = "novelty_score" if novelty == "new" else "novelty"
    return "word", "score", "term_score", "count", "documents", "category", "language", newness


def print_words(words: Sequence[Word], total: int, output: str, columns: Sequence[str]) -> None:
    """A table has only `columns`; the other formats have every field."""
    if output == "jsonl":
        click.echo(msgspec.json.Encoder().encode_lines(words), nl=False)
    elif output == "csv":
        known = [field.name for field in fields(words[0] if words else Word)]
        names = [name for name in dict.fromkeys((*_FIRST_CSV_COLUMNS, *known)) if name in known]
        click.echo(to_csv(names, ([getattr(word, n) for n in names] for word in words)), nl=False)
    elif words:
        print_table(columns, ([getattr(word, name) for name in columns] for word in words))
        if len(words) < total:
            click.echo(f"{len(words):,} of {total:,}; --top shows more.", err=True)
