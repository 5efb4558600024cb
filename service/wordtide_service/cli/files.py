"""Reading the files named on the command line, with a progress bar."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from wordtide.documents import Document
from wordtide.settings import Settings
from wordtide.sources.files import read_documents
from wordtide_service.cli.terminal import progress


@contextmanager
def read_files(
    settings: Settings, files: Sequence[str], column: str | None, encoding: str | None
) -> Iterator[Iterator[Document]]:
    paths = [found for name in files for found in (Path(name), *Path(name).rglob("*"))]
    size = sum(path.stat().st_size for path in paths if path.is_file())
    with progress("Reading", size or None) as advance:
        yield read_documents(
            files, zone=settings.zone, column=column, encoding=encoding, on_bytes=advance
        )
