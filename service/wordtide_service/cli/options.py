"""Options that commands share."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click
import msgspec

from wordtide.settings import SETTINGS_DESCRIPTOR, Settings, decode_setting, load_settings
from wordtide.words import Method

Command = Callable[..., None]


def with_settings(command: Command) -> Command:
    """Pass `settings` first. Any of the command's options named like a setting overrides it."""

    @click.option("--config", type=Path, metavar="FILE", help="Settings.  [default: wordtide.toml]")
    @wraps(command)
    def wrapper(config: Path | None, **options: Any) -> None:
        given = {name: options.pop(name) for name in Settings.__struct_fields__ if name in options}
        if descriptor := os.environ.get(SETTINGS_DESCRIPTOR):
            encoded = os.pread(int(descriptor), os.fstat(int(descriptor)).st_size, 0)
            settings = msgspec.json.decode(encoded, type=Settings, dec_hook=decode_setting)
        else:
            config = config or click.get_current_context().find_root().params.get("config")
            flags = {name: value for name, value in given.items() if value != ()}
            settings = load_settings(config or _named_by_environment(), flags)
        command(settings, **options)

    return wrapper


def _named_by_environment() -> Path | None:
    return Path(name) if (name := os.environ.get("WORDTIDE_CONFIG")) else None


def with_storage_settings(command: Command) -> Command:
    """`with_settings`, and the flags that say where the data is."""
    command = with_settings(command)
    command = click.option("--redis-url", metavar="URL", help="A shared Redis.")(command)
    return click.option("--data-dir", metavar="FOLDER", help="The private Redis's folder.")(command)


def reading_options(command: Command) -> Command:
    command = click.option("--encoding", help="The files' encoding.  [default: detected]")(command)
    return click.option("--column", help="The column or field that holds the text.")(command)


def file_options(command: Command) -> Command:
    """`files`, `column` and `encoding`, for `read_files`."""
    return click.argument("files", nargs=-1, required=True)(reading_options(command))


dictionary_option = click.option(
    "--dict",
    "dictionaries",
    multiple=True,
    metavar="FILE",
    help="A dictionary of your own, whose words are known. Repeatable.",
)
method_option = click.option(
    "--method",
    type=click.Choice(get_args(Method)),
    help="How candidates are scored.  [default: ranker]",
)
min_count_option = click.option("--min-count", help="Ignore rarer strings.  [default: 5]", type=int)
