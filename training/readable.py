"""Builds the table behind the test of readable text: `python -m training.readable`.

Chinese is modelled by how often each character occurs in the streams and the dictionaries. Each
kind of garbled text is modelled the same way, on a sample of that Chinese in the wrong charset.
"""

import argparse
from pathlib import Path

import numpy as np
import opencc

from training.streams import STREAMS, read_stream
from wordtide.text.base import jieba_dictionary
from wordtide.text.folding import characters_in, from_codes, to_codes
from wordtide.text.han import BASIC_HAN
from wordtide.text.readable import CODES, REPLACEMENT, STEPS_PER_BIT, TABLE_FILE
from wordtide.text.wordlists import taiwanese

_SAMPLE_CHARACTERS = 1_000_000
# A text fails if it is 2^14 times likelier to be something other than Chinese.
_LIMIT_BITS, _UNSURE_LIMIT_BITS = 14, 80
# No character decides a text alone, however rare it is: it may be part of a name.
_MAX_BITS, _LEAST_BITS = 10, -7
# Real text holds some of these: katakana and Japanese forms in names, U+FFFD where it was cut.
_WEAK_BITS = 7
_HIRAGANA, _KATAKANA = "ぁ-ん", "ァ-ヶー"
_HALF_WIDTH_KANA, _HANGUL, _PRIVATE_USE = "\uff61-\uff9f", "\uac00-\ud7a3", "\ue000-\uf8ff"
# What bytes become when they are read as Latin-1 or Windows-1252.
_WESTERN = "\x80-\xff\u0152-\u02dc"
_SCORED = (
    f"{BASIC_HAN}{_HIRAGANA}{_KATAKANA}{_HALF_WIDTH_KANA}{_PRIVATE_USE}{_WESTERN}{REPLACEMENT}"
)
# For each row: the true charsets, and those that the bytes were read in.
_MIX_UPS = (
    (["utf-8"], ["gb18030", "gbk", "gb2312"]),
    (["utf-8"], ["big5hkscs", "cp950"]),
    (["utf-8"], ["cp932"]),
    (["gbk"], ["big5hkscs"]),
    (["big5hkscs"], ["gb18030"]),
    (["big5hkscs"], ["gbk", "gb2312"]),
    (["gbk"], ["euc_jp"]),
    (["gbk"], ["cp949"]),
    (["gbk", "big5hkscs"], ["cp932"]),
    (["gbk", "big5hkscs"], ["utf-8"]),
    (["utf-8", "gbk", "big5hkscs"], ["cp1252", "latin-1"]),
)


def frequencies(text: str) -> np.ndarray:
    counts = np.bincount(to_codes(text).clip(max=CODES - 1), minlength=CODES)
    counts[:0x80] = 0
    return counts / counts.sum()


def evenly(ranges: str) -> np.ndarray:
    return frequencies(characters_in(ranges))


def convert(conversion: str, text: str) -> str:
    return str(opencc.OpenCC(conversion).convert(text))


def chinese_frequencies(streams: list[str]) -> np.ndarray:
    """Running text, and word lists, in which rare and classical characters have more weight."""
    words = jieba_dictionary() + "\n".join(taiwanese())
    listed = f"{words}{convert('s2tw', words)}"
    known = frequencies("".join(set(listed + "".join(streams))))
    return (
        0.75 * np.mean([frequencies(text) for text in streams], axis=0)
        + 0.2 * frequencies(listed)
        + 0.045 * known
        + 0.005 * evenly(_SCORED)
    )


def japanese_frequencies(chinese: str) -> np.ndarray:
    """Kana, and the same characters as Chinese in their Japanese forms."""
    kanji = convert("t2jp", convert("s2t", chinese)).encode("cp932", "ignore").decode("cp932")
    return 0.5 * frequencies(kanji) + 0.35 * evenly(_HIRAGANA) + 0.15 * evenly(_KATAKANA)


def japanese_bits(chinese: np.ndarray, japanese: np.ndarray) -> np.ndarray:
    """Set by rule, since a Japanese headline may have one kana, and Chinese may quote several.

    One hiragana or three katakana fail a text, unless it has characters that only Chinese uses.
    """
    han = characters_in(BASIC_HAN)
    forms = convert("t2jp", "\n".join(han)).split("\n")
    unused = [
        c
        for c, form in zip(han, forms, strict=True)
        if c != form or not c.encode("cp932", "ignore")
    ]
    bits = np.zeros(CODES)
    bits[to_codes(han)] = -0.25
    bits[to_codes("".join(unused))] = -40
    bits[japanese > 30 * chinese] = _WEAK_BITS
    bits[to_codes(characters_in(_HIRAGANA))] = 21
    # Chinese borrows の for 的.
    bits[to_codes(characters_in(f"{_KATAKANA}の"))] = _WEAK_BITS
    return bits


def misread(text: str, true: list[str], used: list[str]) -> str:
    return "".join(text.encode(a, "ignore").decode(b, "replace") for a in true for b in used)


def build_readable_table(data: Path) -> None:
    random = np.random.default_rng(0)

    def draw(chances: np.ndarray) -> str:
        drawn = random.choice(CODES, _SAMPLE_CHARACTERS, p=chances / chances.sum())
        return from_codes(drawn.astype(np.uint32))

    # Three documents in four are left for measuring.
    streams = ["\n".join(read_stream(data, name)[::4]) for name in STREAMS]
    chinese = chinese_frequencies(streams)
    sample = "".join(text[: _SAMPLE_CHARACTERS // len(streams)] for text in streams)
    japanese = japanese_frequencies(sample)
    sample += convert("s2tw", sample) + convert("t2s", sample) + draw(chinese)
    korean = "".join(c for c in characters_in(_HANGUL) if len(c.encode("euc_kr")) == 2)
    garbled = [misread(sample, *pair) for pair in _MIX_UPS]
    garbled += [
        # Replacement characters that were saved and misread again, which gives 锟斤拷.
        misread(misread(sample, ["gbk"], ["utf-8"]), ["utf-8"], ["gb18030"]),
        misread(draw(japanese), ["cp932", "utf-8"], ["gb18030"]),
        misread(draw(japanese), ["cp932", "euc_jp", "utf-8"], ["big5hkscs"]),
    ]
    # These are close to a list of rare words, so they need far more evidence.
    unsure = [
        misread(korean, ["euc_kr"], ["gb18030"]),
        # UTF-16 in the wrong byte order, or other bytes read as UTF-16, give any character.
        characters_in(BASIC_HAN),
    ]
    scored = np.flatnonzero(evenly(_SCORED))
    others = np.array([frequencies(text) for text in garbled + unsure])
    bits = np.zeros(others.shape)
    bits[:, scored] = np.log2(others[:, scored] / chinese[scored] + 2.0**_LEAST_BITS)
    bits[:, ord(REPLACEMENT)] = bits[:, ord(REPLACEMENT)].clip(max=_WEAK_BITS)
    bits = np.vstack([japanese_bits(chinese, japanese), bits.clip(max=_MAX_BITS)])
    limits = np.repeat([_LIMIT_BITS, _UNSURE_LIMIT_BITS], [1 + len(garbled), len(unsure)])
    np.savez_compressed(
        TABLE_FILE,
        scores=(bits * STEPS_PER_BIT).round().astype(np.int8),
        limits=limits * STEPS_PER_BIT,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared"))
    build_readable_table(parser.parse_args().data)
