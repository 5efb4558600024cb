"""Writes a file so that a reader sees the old one or the new one, and never half of either."""

import os
from pathlib import Path
from uuid import uuid4

from wordtide.errors import InputError


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """`mode`, less the umask, is for a new file: one that exists keeps its permissions."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A device or a pipe, which must not be replaced.
        else:
            _replace(path.resolve(), data, mode)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _replace(path: Path, data: bytes, mode: int) -> None:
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
