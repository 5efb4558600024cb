"""Users' dictionaries and word lists, in jieba's format: `word[ frequency][ tag]`."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from wordtide.errors import InputError
from wordtide.lexicon.files import read_capped
from wordtide.sources.decoding import detect_codec, is_garbled
from wordtide.text.base import BaseDictionary, Entry

MAX_LINE_CHARACTERS = 200

_HEAD_BYTES = 128 * 1024
_TAG = re.compile(r"[A-Za-z][A-Za-z_]{0,19}")
_FREQUENCY = re.compile(r"\d{1,12}")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?")
# A spreadsheet's row: a word, then cells that are empty, numbers or tags.
_CELLS = re.compile(r'"?([^,;"]+)"?((?:[,;] ?"?[-\w.]*"?)+)', re.ASCII)
_LIST = re.compile(r"\w[,;][^\W\x00-\x7f]|[，；、].+[，；、]")
_MAX_ROWS_ABOVE_HEADER = 5
_COLUMNS = (
    {"word", "words", "词语", "詞語", "词条", "詞條"},
    {"frequency", "freq", "词频", "詞頻"},
    {"tag", "pos", "词性", "詞性"},
)


def read_base(paths: Sequence[Path]) -> BaseDictionary:
    """jieba's dictionary plus these files. Of two lines for one word, the later counts."""
    return BaseDictionary(entry for path in paths for entry in read_entries(path))


def read_entries(path: Path) -> list[Entry]:
    """A line that jieba would silently take for one long word is refused, with its number."""
    entries = []
    for number, line in _lines(path):
        try:
            entries.append(_parse(line))
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from error
    return entries


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    data = read_capped(path)
    text = io.TextIOWrapper(io.BytesIO(data), detect_codec(data[:_HEAD_BYTES]), "replace").read()
    if "\0" in text or is_garbled(text):
        raise InputError(f"{path}: not readable as text; save it as plain text in UTF-8")
    # Files that were joined end to end carry a byte-order mark in the middle.
    lines = text.translate(dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))).split("\n")
    for number, line in _table_rows(lines, path) or enumerate(lines, 1):
        if line.strip().strip(",;") and not line.lstrip().startswith("#"):
            yield number, line.strip()


def _table_rows(lines: list[str], path: Path) -> list[tuple[int, str]] | None:
    """The rows under a header that names a column of words, as lines of a dictionary."""
    for above, delimiter in product(range(min(len(lines), _MAX_ROWS_ABOVE_HEADER + 1)), ",\t;"):
        names = [name.strip('" ').lower() for name in lines[above].split(delimiter)]
        columns = [next((i for i, n in enumerate(names) if n in of), None) for of in _COLUMNS]
        # Alone on a line, "word" is a heading only at the very top.
        if columns[0] is not None and (len(names) > 1 or (not above and delimiter == ";")):
            break
    else:
        return None
    rows = csv.reader(lines[above + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    found = [(above + 1, "")]
    try:
        for row in rows:
            cells = [row[i] for i in columns if i is not None and i < len(row)]
            if cells and cells[0].strip() and cells[0].lower() not in _COLUMNS[0]:
                # Spreadsheet exports put an apostrophe before what looks like a formula.
                found.append((above + 1 + rows.line_num, " ".join(cells).removeprefix("'")))
    except csv.Error as error:
        raise InputError(f"{path}:{found[-1][0] + 1}: a quote is misplaced ({error})") from error
    return found


def _parse(line: str) -> Entry:
    if len(line) > MAX_LINE_CHARACTERS:
        raise ValueError(f"a line holds one word, in at most {MAX_LINE_CHARACTERS} characters")
    if "\ufffd" in line:
        raise ValueError("the line does not decode; save the file in UTF-8")
    if row := _CELLS.fullmatch(line):
        line = row[1] + re.sub('[,;"]', " ", row[2])
    word, *rest = line.split()
    # Spaces belong to a word such as Star OS, which jieba reads although it cannot join it.
    while rest and word.isascii() and not _NUMBER.fullmatch(rest[0]) and not _is_short_tag(rest[0]):
        word += " " + rest.pop(0)
    match rest:
        case [] if _LIST.search(word):
            raise ValueError(f'write one word a line, not a list: "{line}"')
        case []:
            return Entry(word)
        case [tag] if _TAG.fullmatch(tag):
            return Entry(word, None, tag.lower())
        case [frequency] if _FREQUENCY.fullmatch(frequency):
            return Entry(word, int(frequency))
        case [frequency, tag] if _FREQUENCY.fullmatch(frequency) and _TAG.fullmatch(tag):
            return Entry(word, int(frequency), tag.lower())
        case [tag, frequency, *_] if _TAG.fullmatch(tag) and _FREQUENCY.fullmatch(frequency):
            raise ValueError(f'the frequency goes before the tag: "{word} {frequency} {tag}"')
        case [frequency] | [frequency, _] if _NUMBER.fullmatch(frequency):
            raise ValueError(f'frequency must be a whole number below 10^12, got "{frequency}"')
    raise ValueError(f'expected a word, then a frequency and a tag if any, got "{line}"')


def _is_short_tag(field: str) -> bool:
    return field == "eng" or (len(field) <= 2 and field.islower())
