"""Connecting to Redis: the checks that make it safe to keep data there, and the upgrade of that."""

from urllib.parse import quote, urlsplit

import redis

from wordtide.errors import SettingsError, StorageError
from wordtide.settings import Settings
from wordtide.storage.database import Database, private_socket
from wordtide.storage.redaction import redact_format_1
from wordtide.storage.settings import assume_settings

FORMAT_VERSION = 2
OLDEST_REDIS = (6, 2)


def connect(settings: Settings) -> Database:
    """Reach Redis, and refuse one that would lose our data or holds a newer format of it."""
    url = settings.redis_url or f"unix://{quote(str(private_socket(settings.data_dir)))}"
    try:
        database = Database(url, settings)
        address = urlsplit(url).netloc.rpartition("@")[2] or urlsplit(url).path
    except ValueError as error:
        raise SettingsError(
            "redis_url must look like redis://host:6379/0, rediss://host or unix:///path"
        ) from error
    try:
        _check(database, address)
    except redis.RedisError as error:
        if settings.redis_url:
            raise StorageError(f"cannot use Redis at {address}: {error}") from error
        raise StorageError(
            f"Wordtide is not running on {settings.data_dir}; start it with `wordtide run`"
        ) from error
    return database


def _check(database: Database, address: str) -> None:
    info = database.redis.info()
    if tuple(map(int, str(info["redis_version"]).split(".")[:2])) < OLDEST_REDIS:
        raise StorageError(f"Redis at {address} is {info['redis_version']}; 6.2 or later is needed")
    # A volatile-* policy evicts keys that expire: leases, locks and RQ's record of its workers.
    if info.get("maxmemory") and (policy := info["maxmemory_policy"]) != "noeviction":
        raise StorageError(
            f"Redis at {address} may evict Wordtide's keys, since its maxmemory-policy is "
            f"{policy}; set that to noeviction in redis.conf, or in your provider's settings"
        )
    stored = database.redis.get(database.key("format"))
    # Format 2 only adds to format 1. The new number keeps out a release that would misread it.
    if stored == b"1":
        redact_format_1(database)
        assume_settings(database)
    if stored in (None, b"1"):
        database.redis.set(database.key("format"), FORMAT_VERSION)
    elif stored != str(FORMAT_VERSION).encode():
        raise StorageError(
            f"Redis at {address} holds format {stored.decode(errors='replace')}, newer than this "
            f"release's {FORMAT_VERSION}; upgrade Wordtide. Nothing was changed"
        )
