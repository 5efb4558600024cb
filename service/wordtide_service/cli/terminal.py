"""Tables that align Chinese text, and progress bars. Both keep out of the way of a pipe."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
from rich.cells import cell_len

# Feed text could otherwise move the cursor or retitle the window.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers align right. Rich's own table takes seconds for thousands of rows."""
    rows = list(rows)
    numeric = [all(isinstance(row[i], int | float) for row in rows) for i in range(len(header))]
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def align(line: list[str]) -> str:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = zip(line, pads, numeric, strict=True)
        return "  ".join(pad + cell if right else cell + pad for cell, pad, right in cells).rstrip()

    click.secho(align(lines[0]), bold=True)
    click.echo("".join(f"{align(line)}\n" for line in lines[1:]), nl=False)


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
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda amount: bar.advance(task, amount)
