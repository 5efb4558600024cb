"""The one test that keeps garbled text and Japanese from being counted as Chinese.

It is a likelihood-ratio test on characters. A table gives, for Japanese and for each mix-up of
charsets, how much likelier a character is there than in Chinese. `training.readable` builds it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from wordtide.arrays import Bools, Ints
from wordtide.text.folding import characters_in, to_codes
from wordtide.text.han import BASIC_HAN

Cause = Literal["garbled", "japanese"]

REPLACEMENT = "\ufffd"
EXPLANATIONS: dict[Cause, str] = {
    "garbled": "the text decodes to nonsense; name its charset, such as utf-8, gb18030 or big5,"
    " with the encoding setting or --encoding",
    "japanese": "the text is Japanese, not Chinese",
}

TABLE_FILE = Path(__file__).with_name("readable.npz")
CODES = 0x10000
"""The table covers the Basic Multilingual Plane. Higher characters count for nothing."""
STEPS_PER_BIT = 2

# A garbled line, such as a title, fails the readable text around it if it scores this many times
# the limit and is this share of the text.
_LINE_LIMIT_FACTOR = 2
_MAX_GARBLED_SHARE = 0.02
# On the five streams, words' examples are at least 15 bits likelier to be Chinese than garbled.
# In garbled copies of the streams, they are at most 4 bits likelier.
_CLEARLY_CHINESE_BITS = 8
# Chinese read as Korean is Hangul mixed with ordinary Han, and the table does not score Hangul.
_HANGUL, _MAX_HANGUL_SHARE = re.compile("[\uac00-\ud7a3]"), 0.1
_JAPANESE = 0
_FIRST_CJK = 0x2E80


@dataclass(frozen=True)
class _Table:
    scores: Ints
    """By code point: a row for Japanese, then one for each kind of garbled text."""
    limits: Ints
    """For each row, the sum of scores above which a text fails."""
    worst: Ints
    """Each character's highest score for garbled text; the highest of all if it is Japanese."""
    is_scored: Bools
    counts_alone: Bools


@cache
def _table() -> _Table:
    with np.load(TABLE_FILE) as arrays:
        scores, limits = arrays["scores"], arrays["limits"]
    worst = scores[_JAPANESE + 1 :].max(axis=0).astype(np.int32)
    worst[scores[_JAPANESE] > 0] = np.iinfo(np.int8).max
    counts_alone = np.zeros(CODES, bool)
    counts_alone[to_codes(characters_in(BASIC_HAN + REPLACEMENT))] = True
    return _Table(scores, limits[:, None], worst, scores.any(axis=0), counts_alone)


def is_readable(text: str) -> bool:
    return not find_unreadable([text])


def is_clearly_chinese(text: str) -> bool:
    """Stricter than `is_readable`: a text with little evidence either way fails too."""
    table = _table()
    scores = table.scores[:, _telling_characters(to_codes(f"{text}\n\n\n"))].sum(axis=1)
    # The rows with higher limits are too like a list of rare words to judge by.
    is_sure = table.limits.ravel() == table.limits.min()
    is_sure[_JAPANESE] = False
    return (
        int(scores[is_sure].max()) <= -_CLEARLY_CHINESE_BITS * STEPS_PER_BIT
        and len(_HANGUL.findall(text)) <= _MAX_HANGUL_SHARE * len(text)
        and is_readable(text)
    )


def find_unreadable(texts: Sequence[str]) -> dict[int, Cause]:
    """The index and cause of each text that fails. No text's result depends on the others."""
    joined = "\n".join([*texts, ""])
    if joined.isascii():
        return {}
    codes = to_codes(joined)
    # Nearly all Chinese passes even with each character at its worst, which takes one look-up.
    lines = _line_starts(codes)
    worst = np.add.reduceat(_table().worst.take(codes, mode="clip"), lines, dtype=np.int32)
    doubts = np.add.reduceat(worst.clip(min=0), _first_lines(texts, lines))
    suspects = np.flatnonzero(doubts > _table().limits.min()).tolist()
    if not suspects:
        return {}
    causes = _causes([texts[index] for index in suspects])
    return {index: cause for index, cause in zip(suspects, causes, strict=True) if cause}


def _causes(texts: Sequence[str]) -> list[Cause | None]:
    # The blank lines keep a run of accents from reaching into the next text.
    texts = [f"{text}\n\n" for text in texts]
    codes = _telling_characters(to_codes("\n".join([*texts, ""])))
    lines = _line_starts(codes)
    firsts = _first_lines(texts, lines)
    by_line = np.array(
        [np.add.reduceat(row.take(codes), lines, dtype=np.int32) for row in _table().scores]
    )
    by_text = np.add.reduceat(by_line, firsts, axis=1) - _table().limits
    fails = by_text.max(axis=0) > 0
    is_japanese = fails & (by_text.argmax(axis=0) == _JAPANESE)

    sizes = np.add.reduceat(_table().is_scored.take(codes), lines, dtype=np.int32)
    by_line -= _LINE_LIMIT_FACTOR * _table().limits
    is_garbled = (by_line.max(axis=0) > 0) & (by_line.argmax(axis=0) != _JAPANESE)
    garbled = np.add.reduceat(sizes * is_garbled, firsts)
    fails |= garbled > _MAX_GARBLED_SHARE * np.add.reduceat(sizes, firsts)
    return [
        "japanese" if japanese else "garbled" if failed else None
        for failed, japanese in zip(fails.tolist(), is_japanese.tolist(), strict=True)
    ]


def _telling_characters(codes: Ints) -> Ints:
    """With 0 for a doubled character, and for stray accents and kana, as in ação or an emoticon."""
    table = _table()
    codes = codes.clip(max=CODES - 1)
    is_scored = table.is_scored.take(codes)
    before = [np.roll(is_scored, step) for step in (1, 2, 3)]
    # Half of Big5's second bytes are ASCII, so a run of accents may have gaps.
    is_in_run = np.where(codes >= _FIRST_CJK, before[0], np.sum(before, axis=0) >= 2)
    telling = np.where(is_scored & ~is_in_run & ~table.counts_alone.take(codes), 0, codes)
    at = np.flatnonzero(is_scored | (codes == ord("\n")))
    later = codes[at[1:]]
    is_doubled = (later == codes[at[:-1]]) & (later != ord("\n")) & (later != ord(REPLACEMENT))
    telling[at[1:][is_doubled]] = 0
    return telling.astype(np.intp)


def _line_starts(codes: Ints) -> Ints:
    return np.append(0, np.flatnonzero(codes == ord("\n"))[:-1] + 1)


def _first_lines(texts: Sequence[str], line_starts: Ints) -> Ints:
    if len(texts) == len(line_starts):
        return np.arange(len(texts))
    lengths = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    return np.searchsorted(line_starts, np.cumsum(lengths) - lengths)
