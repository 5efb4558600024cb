"""A Redis of our own in the data folder: on a unix socket, syncing every write, never evicting."""

import fcntl
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import structlog

from wordtide.errors import SettingsError, StorageError
from wordtide.settings import Settings
from wordtide.storage.database import connect, private_socket
from wordtide_service.supervisor import Child, stop

log = structlog.get_logger()
# The Redis of a supervisor that was killed takes a moment to notice and exit.
_ORPHAN_SECONDS = 15


@contextmanager
def locked(path: Path, wait_seconds: float, busy: str) -> Iterator[IO[bytes]]:
    """An exclusive lock that the kernel frees when its last holder ends, however that happens."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = path.open("ab")
    except OSError as error:
        raise SettingsError(
            f"cannot use the data folder {path.parent}: {error.strerror}"
        ) from error
    with file:
        deadline = time.monotonic() + wait_seconds
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise SettingsError(busy) from None
                time.sleep(0.1)
        yield file


def find_server(data_dir: Path) -> str:
    """The server on PATH, or else conda-forge's, installed into the data folder."""
    prefix = data_dir / "redis-server"
    path = f"{os.environ.get('PATH', '')}{os.pathsep}{prefix / 'bin'}"
    if server := shutil.which("redis-server", path=path) or shutil.which(
        "valkey-server", path=path
    ):
        return server
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        how = "brew install redis" if shutil.which("brew") else "sudo apt-get install redis-server"
        raise StorageError(f"no redis-server or valkey-server on PATH; install one with: {how}")
    log.info("installing_redis", source="conda-forge", into=str(prefix))
    channel = ["--override-channels", "--channel", "conda-forge"]
    command = [conda, "create", "--yes", "--prefix", str(prefix), *channel, "redis-server"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        reason = (result.stderr.strip() or "no message").splitlines()[-1]
        raise StorageError(f"{Path(conda).name} could not install redis-server: {reason}")
    return str(prefix / "bin" / "redis-server")


@contextmanager
def private_redis(settings: Settings) -> Iterator[Child]:
    """Run it for the length of the block. It has loaded its data when the block begins."""
    folder, socket = settings.data_dir.resolve() / "redis", private_socket(settings.data_dir)
    busy = f"another Redis is still using {folder}"
    with locked(folder / "lock", _ORPHAN_SECONDS, busy) as lock:
        socket.parent.mkdir(mode=0o700, exist_ok=True)
        if socket.parent.lstat().st_uid != os.getuid():
            raise StorageError(f"{socket.parent} belongs to another user")
        options = {
            "port": 0,
            "unixsocket": socket,
            "unixsocketperm": 600,
            "dir": folder,
            "appendonly": "yes",
            "appendfsync": "always",
            "save": "",
            "maxmemory-policy": "noeviction",
            "logfile": folder / "redis.log",
            "loglevel": "warning",
        }
        arguments = [text for name, value in options.items() for text in (f"--{name}", str(value))]
        # Redis inherits the lock, so that two never write to one append-only file.
        child = Child("redis", [find_server(settings.data_dir), *arguments], lock)
        try:
            child.keep_running()
            _wait_until_loaded(child, settings, folder / "redis.log")
            yield child
        finally:
            stop([child])


def _wait_until_loaded(child: Child, settings: Settings, log_file: Path) -> None:
    while child.running:
        try:
            connect(settings).redis.close()
        except StorageError as error:
            if error.__cause__ is None:
                raise
            time.sleep(0.02)
        else:
            return
    lines = log_file.read_text(errors="replace").splitlines() if log_file.exists() else []
    raise StorageError(f"Redis did not start: {lines[-1] if lines else 'it left no log'}")
