"""Reading the files named on the command line, with a progress bar."""

import ctypes
import os
import platform
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from wordtide.corpus import Corpus
from wordtide.corpus.building import build_corpus
from wordtide.documents import Document
from wordtide.lexicon.reading import read_base
from wordtide.settings import Settings
from wordtide.sources.files.reader import list_files, read_documents
from wordtide.sources.screening import Screen
from wordtide_service.cli.terminal import progress

# One process reads for all the others, and can keep about this many busy.
MAX_COUNTING_PROCESSES = 4
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@contextmanager
def read_files(
    settings: Settings,
    files: Sequence[str],
    column: str | None,
    encoding: str | None,
    on_screened: Callable[[Screen], None] | None = None,
) -> Iterator[Iterator[Document]]:
    size = sum(path.stat().st_size for path in map(Path, list_files(files)) if path.is_file())
    with progress("Reading", size or None) as advance:
        yield read_documents(
            files,
            zone=settings.zone,
            column=column,
            encoding=encoding,
            on_bytes=advance,
            on_screened=on_screened,
        )


def count_files(
    settings: Settings, files: Sequence[str], column: str | None, encoding: str | None
) -> Corpus:
    _keep_freed_memory()
    base = read_base(settings.dictionaries)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with read_files(settings, files, column, encoding) as documents:
        return build_corpus(documents, base, time.time(), min(cores or 1, MAX_COUNTING_PROCESSES))


def _keep_freed_memory() -> None:
    """glibc gives large freed arrays back at once, and faulting them in again takes 6% of a run."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in ((_M_MMAP_THRESHOLD, 32 << 20), (_M_TRIM_THRESHOLD, 200 << 20)):
            ctypes.CDLL(None).mallopt(option, size)
