"""Dictionary files, read and written whole."""

import os
from pathlib import Path
from uuid import uuid4

from wordtide.errors import InputError

# jieba's largest dictionary, of 584,000 words, is 8.6 MB.
MAX_FILE_BYTES = 100_000_000


def read_capped(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: a dictionary may hold at most {MAX_FILE_BYTES // 10**6} MB")
    return data


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """A reader sees the old file or the new one, never half of either.

    `mode`, less the umask, is for a new file: one that exists keeps its permissions.
    """
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A device or a pipe, which must not be replaced.
        else:
            _replace(path.resolve(), data, mode)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _replace(path: Path, data: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with os.fdopen(
            os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb"
        ) as file:
            if path.exists():
                temporary.chmod(path.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
