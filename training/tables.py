"""Derives the tables of words and characters from jieba's dictionary and the streams."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from jieba.finalseg import emit_P

from wordtide.corpus import Corpus
from wordtide.corpus.vocabulary import Vocabulary
from wordtide.discovery.features.tables import (
    CHARACTER_STATISTICS,
    LIFT_PER_BIT,
    NEUTRAL_LIFT,
    OPEN_CLASSES,
    TABLES_FILE,
    Tag,
)
from wordtide.text.base import jieba_dictionary
from wordtide.text.folding import NAME_DOT, fold, to_codes
from wordtide.text.frequencies import FREQUENCIES_FILE, short_hashes
from wordtide.text.kinds import Kind, character_kinds

_JIEBA_TAGS = {
    Tag.NOUN: "n vn an",
    Tag.VERB: "v vd vi vq",
    Tag.ADJECTIVE: "a ad b z",
    Tag.PERSON: "nr nrfg",
    Tag.FOREIGN_NAME: "nrt",
    Tag.PLACE: "ns",
    Tag.OTHER_NAME: "nt nz",
    Tag.IDIOM: "i l",
    Tag.ADVERB: "d df dg",
    Tag.CONNECTIVE: "p c",
    Tag.PARTICLE: "u ud ug uj ul uv uz y e o",
    Tag.PRONOUN: "r rr rz rg",
    Tag.NUMERAL: "m mq mg",
    Tag.MEASURE: "q",
    Tag.LOCATIVE: "f s",
    Tag.TIME: "t tg",
    Tag.ABBREVIATION: "j",
}
_TAGS = {name: tag for tag, names in _JIEBA_TAGS.items() for name in names.split()}
_CHARACTERS = 8000
_CONTEXT_UNITS = 25_000
# The character rows after the padding.
RARE, _LETTER, _DIGIT, _DOT, FIRST_HAN = range(1, 6)


@cache
def dictionary() -> dict[str, tuple[int, Tag]]:
    """Each folded word's frequency and tag, by its commonest spelling."""
    rows = sorted(map(str.split, fold(jieba_dictionary()).splitlines()), key=lambda r: int(r[1]))
    return {word: (int(count), _TAGS.get(tag, Tag.MORPHEME)) for word, count, tag in rows}


def save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    halved = {k: a.astype(np.float16) if a.dtype.kind == "f" else a for k, a in arrays.items()}
    np.savez_compressed(path, **halved)


def build_tables(corpora: Sequence[Corpus]) -> None:
    words = dictionary()
    keys, kept = np.unique(short_hashes(Vocabulary(list(words)).hashes), return_index=True)
    counts, tags = np.array(list(words.values()))[kept].T
    eighths = np.append(8 * np.log2(counts), 8).round().astype(np.uint8)
    save(FREQUENCIES_FILE, {"keys": np.diff(keys, prepend=np.uint32(0)), "frequencies": eighths})
    rows = _character_rows(corpora)
    save(
        TABLES_FILE,
        {
            "word_tags": np.append(tags, Tag.NOUN).astype(np.uint8),
            "character_rows": rows,
            "character_statistics": _character_statistics(rows),
            **_contexts(corpora),
        },
    )


def _character_rows(corpora: Sequence[Corpus]) -> np.ndarray:
    size = 0xA001
    uses = np.bincount(to_codes("".join(dictionary())).clip(max=size - 1), minlength=size)
    for corpus in corpora:
        present = "".join(corpus.vocabulary.strings)
        repeats = np.repeat(corpus.unigrams, corpus.vocabulary.lengths)
        uses = uses + np.sqrt(np.bincount(to_codes(present).clip(max=size - 1), repeats, size))
    kinds = character_kinds()[:size]
    rows = np.full(size, RARE, np.uint16)
    rows[kinds == Kind.LATIN], rows[kinds == Kind.NUMBER], rows[ord(NAME_DOT)] = (
        _LETTER,
        _DIGIT,
        _DOT,
    )
    commonest = np.argsort(-uses * (kinds == Kind.HAN), kind="stable")[:_CHARACTERS]
    rows[commonest] = np.arange(_CHARACTERS) + FIRST_HAN
    return rows


def _character_statistics(rows: np.ndarray) -> np.ndarray:
    """How each character is used in jieba's words: by their frequency, or once for each word."""
    words = dictionary()
    tallies = defaultdict(lambda: np.zeros(rows.max() + 1))
    for word, (count, tag) in words.items():
        at = rows.take(to_codes(word), mode="clip").tolist()
        if len(word) == 1:
            tallies["uses_alone"][at[0]] += count
            continue
        person = tag == Tag.PERSON and len(word) == 3 and word[:2] not in words
        foreign = tag == Tag.FOREIGN_NAME
        for row in at:
            tallies["uses_in_words"][row] += count
            tallies["words"][row] += 1
            tallies["foreign_name"][row] += foreign
        tallies["uses_first"][at[0]] += count
        tallies["uses_last"][at[-1]] += count
        tallies["pairs_first"][at[0]] += len(word) == 2
        tallies["pairs_last"][at[-1]] += len(word) == 2
        tallies["prefix"][at[0]] += len(word) > 2 and word[1:] in words
        tallies["suffix"][at[-1]] += len(word) > 2 and word[:-1] in words
        tallies["surname"][at[0]] += person
        tallies["given_name"][at[1:]] += person
        tallies["place_suffix"][at[-1]] += tag == Tag.PLACE
    types = tallies["words"] + 5
    emissions = np.full((4, len(types)), -16.0)
    for state, emitted in zip(emissions, map(emit_P.get, "BMES"), strict=True):
        at = rows.take(to_codes(fold("".join(emitted))), mode="clip")
        np.maximum.at(state, at, list(emitted.values()))
    alone = tallies["uses_alone"]
    columns = {
        "alone_share": (alone + 1) / (alone + tallies["uses_in_words"] + 20),
        **{f"{name}_share": np.sqrt(tally / types) for name, tally in tallies.items()},
        **{f"log_{name}": np.log2(tally + 1) for name, tally in tallies.items()},
        **{f"log_words_as_{name}": np.log2(tallies[name] + 1) for name in ("suffix", "surname")},
        **dict(zip(("hmm_begin", "hmm_middle", "hmm_end", "hmm_single"), emissions, strict=True)),
    }
    statistics = np.column_stack([columns[name] for name in CHARACTER_STATISTICS])
    # Letters, digits and unlisted characters are given those of the rarest listed ones.
    statistics[:FIRST_HAN] = statistics[-500:].mean(axis=0)
    return statistics


def _contexts(corpora: Sequence[Corpus]) -> dict[str, np.ndarray]:
    """Which classes of known word follow and precede each common unit."""
    words = dictionary()
    vocabulary = Vocabulary()
    ids = [vocabulary.add(corpus.vocabulary.strings) for corpus in corpora]
    # Common words have contexts of their own, such as idioms, that say nothing of new words.
    tags = np.array([words.get(s, (0, OPEN_CLASSES))[1] for s in vocabulary.strings])
    tags = np.where(vocabulary.lengths > 1, np.minimum(tags, OPEN_CLASSES), OPEN_CLASSES)
    width, radix = OPEN_CLASSES + 1, len(vocabulary)
    after, before = np.zeros((2, radix, width))
    beside_numbers, is_number = np.zeros((2, radix)), vocabulary.kinds == Kind.NUMBER
    for corpus, renumbered in zip(corpora, ids, strict=True):
        units = renumbered[corpus.units].astype(np.int64)
        pairs, counts = np.unique(units[:-1] * radix + units[1:], return_counts=True)
        left, right = np.divmod(pairs, radix)
        np.add.at(after, (left, tags[right]), np.sqrt(counts))
        np.add.at(before, (right, tags[left]), np.sqrt(counts))
        np.add.at(beside_numbers[0], right, np.sqrt(counts) * is_number[left])
        np.add.at(beside_numbers[1], left, np.sqrt(counts) * is_number[right])
    common = np.argsort(-(after + before).sum(axis=1), kind="stable")[:_CONTEXT_UNITS]
    keys, kept = np.unique(short_hashes(vocabulary.hashes[common]), return_index=True)

    def lifts(seen: np.ndarray) -> np.ndarray:
        prior = seen.sum(axis=0) / seen.sum()
        seen = np.vstack([seen[common[kept]], np.zeros(width)]) + 40 * prior
        bits = np.log2(seen / seen.sum(axis=1, keepdims=True) / prior)[:, :OPEN_CLASSES]
        return (NEUTRAL_LIFT + LIFT_PER_BIT * (bits * 6).round() / 6).clip(0, 255).astype(np.uint8)

    shares = beside_numbers / (np.array([before.sum(axis=1), after.sum(axis=1)]) + 10)
    follows, precedes = np.pad(shares[:, common[kept]], ((0, 0), (0, 1)))
    return {
        "follows_numbers": follows.round(2),
        "precedes_numbers": precedes.round(2),
        "context_keys": np.diff(keys, prepend=np.uint32(0)),
        "tags_after": lifts(after),
        "tags_before": lifts(before),
    }
