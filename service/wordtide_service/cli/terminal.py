"""Tables that align Chinese text, and progress bars. A pipe gets no styles and no bar."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

# Feed text could otherwise move the cursor or retitle the window.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], err: bool = False) -> None:
    """Columns of numbers align right."""
    rows = list(rows)
    numeric = [
        all(isinstance(row[i], int | float | None) for row in rows) for i in range(len(header))
    ]
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def align(line: list[str]) -> str:
        pads = (" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        cells = zip(line, pads, numeric, strict=True)
        return "  ".join(pad + cell if right else cell + pad for cell, pad, right in cells).rstrip()

    click.secho(align(lines[0]), bold=True, err=err)
    click.echo("".join(f"{align(line)}\n" for line in lines[1:]), nl=False, err=err)


def _width(text: str) -> int:
    """Terminal columns: two for a wide character, and none for a combining or invisible one."""
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in ("W", "F") else 1 for c in visible)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else plain(str(value or ""))


def plain(text: str) -> str:
    return text.translate(_CONTROLS)


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, if that is a terminal. Call the result to advance it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {remaining}" if total else "{desc}..."
    with tqdm(desc=description, total=total, leave=False, bar_format=layout) as bar:
        yield bar.update
