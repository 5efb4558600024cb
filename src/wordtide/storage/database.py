"""The Redis client, the room that it has, and where its files are."""

import os
import shutil
from pathlib import Path
from typing import Any

import redis
from redis.connection import parse_url
from xxhash import xxh3_64_hexdigest

from wordtide.errors import BackpressureError
from wordtide.settings import Settings

# The kernel allows 104 to 108 bytes.
_LONGEST_SOCKET_PATH = 100
# Left free on the private Redis's disk, beyond the room for rewriting its append-only file.
DISK_RESERVE_BYTES = 32 * 2**20


class Database:
    """A Redis client and the prefix of every key that is ours."""

    def __init__(self, url: str, settings: Settings) -> None:
        self.url = url
        self.prefix = settings.key_prefix
        self.export_dir = settings.export_dir
        self.local_folder = local_folder(settings)
        self._folder = None if settings.redis_url else settings.data_dir
        # Typed as Any: redis-py's hints make every reply "a value or an awaitable".
        self.redis: Any = self.new_client()

    def new_client(self) -> redis.Redis:
        """Made from a URL, a client does not retry, so no command is applied twice."""
        return redis.Redis.from_url(self.url, socket_timeout=20, socket_connect_timeout=3)

    def key(self, *parts: str) -> str:
        return ":".join((self.prefix, *parts))

    def memory(self) -> tuple[int, int]:
        """Bytes in use, and `maxmemory` or 0."""
        info = self.redis.info("memory")
        return info["used_memory"], info.get("maxmemory", 0)

    def free_disk_bytes(self) -> int | None:
        """None for a shared Redis, whose disk we cannot see."""
        return shutil.disk_usage(self._folder).free if self._folder else None

    def is_saving(self) -> bool:
        """Whether Redis keeps an append-only file, and its last write and rewrite succeeded."""
        info = self.redis.info("persistence")
        statuses = {info.get("aof_last_write_status"), info.get("aof_last_bgrewrite_status")}
        return bool(info.get("aof_enabled")) and "err" not in statuses

    def durability_risk(self) -> str:
        """What a power cut could lose, and the remedy. Empty if it could lose nothing."""
        if not self.redis.info("persistence").get("aof_enabled"):
            return (
                "Redis keeps no append-only file, so a crash loses every decision since its last "
                "snapshot; set appendonly yes and appendfsync always"
            )
        try:
            policy = self.redis.config_get("appendfsync").get("appendfsync")
        except redis.ResponseError:
            policy = "hidden from us"
        if policy == "always":
            return ""
        return (
            f"Redis's appendfsync is {policy}, so a power cut may lose the latest decisions; "
            "set appendfsync always"
        )

    def require_room(self, share: float, incoming_bytes: int = 0) -> None:
        """Stop taking text short of `maxmemory` or a full disk, so that decisions still commit."""
        used, limit = self.memory()
        self.require_disk(incoming_bytes, used)
        if limit and used + incoming_bytes > limit * share:
            raise BackpressureError(
                f"Redis would pass {share:.0%} of its maxmemory; raise that, or shorten the window "
                "and run `wordtide forget --expired`"
            )

    def require_disk(self, incoming_bytes: int, used_memory: int | None = None) -> None:
        """Leave the private Redis the room to rewrite its append-only file."""
        if (free := self.free_disk_bytes()) is None:
            return
        needed = (used_memory or self.memory()[0]) + incoming_bytes + DISK_RESERVE_BYTES
        if free < needed:
            raise BackpressureError(
                f"the data folder's disk is nearly full; keep {needed // 2**20 + 1} MiB free"
            )


def local_folder(settings: Settings) -> Path:
    """Where this host keeps the backups of a store, and its record that the store exists."""
    name = settings.key_prefix
    if settings.redis_url:
        # Not the whole URL: a new password or option does not make it another store.
        given = parse_url(settings.redis_url)  # type: ignore[no-untyped-call]
        place = given.get("path") or f"{given.get('host', 'localhost')}:{given.get('port', 6379)}"
        name += "@" + xxh3_64_hexdigest(f"{place}/{given.get('db', 0)}".encode())
    return settings.data_dir / "backups" / name


def private_socket(data_dir: Path) -> Path:
    """Where the private Redis of this data folder listens."""
    socket = data_dir.resolve() / "redis" / "redis.sock"
    if len(bytes(socket)) <= _LONGEST_SOCKET_PATH:
        return socket
    folder = f"wordtide-{os.getuid()}-{xxh3_64_hexdigest(bytes(socket))}"
    # Not TMPDIR, which may be long too, and may differ between the daemon and a command.
    return Path("/tmp", folder, "redis.sock")
