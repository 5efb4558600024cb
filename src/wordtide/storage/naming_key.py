"""The secret that feeds' default names are hashed with. It is never shown, nor put in a backup."""

import os
from contextlib import suppress

from wordtide.errors import InputError
from wordtide.storage.database import Database
from wordtide.storage.private_files import write_private


def naming_key(database: Database) -> bytes:
    """The data folder has a copy, so that feeds get the same names again if Redis is lost."""
    path, copy = database.local_folder / "naming-key", b""
    with suppress(OSError):
        copy = path.read_bytes()
    name, pipeline = database.key("naming_key"), database.redis.pipeline()
    key: bytes = pipeline.setnx(name, copy or os.urandom(32)).get(name).execute()[-1]
    if key != copy:
        with suppress(InputError):  # The backups share this folder, and report its failures.
            write_private(path, key)
    return key
