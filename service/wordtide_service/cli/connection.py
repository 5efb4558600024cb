"""How a command reaches the stored data."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from msgspec.structs import replace

from wordtide.errors import StorageError
from wordtide.settings import Settings
from wordtide.storage.connection import connect
from wordtide.storage.database import Database, local_folder
from wordtide.storage.settings import stored_settings
from wordtide_service.cli.options import given_settings
from wordtide_workers.context import Context


def open_context(settings: Settings, database: Database) -> Context:
    """With no configuration file, the data's last one stands in, below variables and flags."""
    given = given_settings()
    if given and not given.file:
        stored = stored_settings(database)
        settings = replace(settings, **{k: stored[k] for k in stored.keys() - given.overrides})
    return Context(settings, database)


@contextmanager
def stored_data(
    settings: Settings, *, create: bool = False, recover: bool = False
) -> Iterator[Context]:
    """Connect to the daemon's Redis. If its private Redis is stopped, run that for this block.

    A new data folder needs `create`, so that a mistyped path is an error and not an empty export.
    With `recover`, files that the private Redis cannot load are set aside, and it starts empty.
    """
    with ExitStack() as stack:
        try:
            database = connect(settings)
        except StorageError as error:
            can_start = create or any(
                folder.is_dir() for folder in (settings.data_dir / "redis", local_folder(settings))
            )
            if settings.redis_url or error.__cause__ is None or not can_start:
                raise
            from wordtide_service.private_redis import private_redis

            stack.enter_context(private_redis(settings, recover))
            database = connect(settings)
        yield open_context(settings, database)
