"""Finds what an abbreviation stands for: a phrase with one of its characters in each unit.

Phrases come from three places, so that the search stays small whatever the corpus: the frequent
n-grams, whatever follows a rare unit, and the words before a bracket that holds the abbreviation.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from wordtide.arrays import Bools, Ints, ranges
from wordtide.counts.corpus import Corpus
from wordtide.discovery.candidates import Candidates, search
from wordtide.discovery.ngrams import Ngrams, positions_of
from wordtide.discovery.tables import FUNCTION_TAGS, Tag
from wordtide.discovery.units import Units
from wordtide.discovery.usage import find_spellings
from wordtide.text.folding import to_codes
from wordtide.text.kinds import Kind

_LONGEST_ABBREVIATION = 6
_PHRASE_UNITS = 6
_RARE_OCCURRENCES = 15_000
_CONJUNCTIONS = "和与及暨"
_INTRODUCTIONS = ("(", "简称", "下称", "以下", ",", "“", "”", "「", "」", "为", ":")
# How many plain occurrences a phrase is worth when the text itself gives it as the full form.
_DEFINED = 1_000_000


@dataclass(frozen=True, slots=True)
class _Phrase:
    units: list[str]
    position: int
    weight: int
    whole: bool
    """Whether a full form must take all of it, and not just its beginning."""


def find_full_forms(candidates: Candidates, which: Ints, units: Units) -> dict[int, str]:
    """By place among the candidates, as spelt in the text."""
    keys = {at: candidates.keys[at] for at in which.tolist()}
    keys = {at: k for at, k in keys.items() if len(k) <= _LONGEST_ABBREVIATION and min(k) > "·"}
    if not keys:
        return {}
    corpus = candidates.corpus
    content = (units.kinds == Kind.HAN) & ~np.isin(units.tags, (*FUNCTION_TAGS, Tag.MEASURE))
    opens = content & np.isin(units.first_codes, to_codes("".join(k[0] for k in keys.values())))
    content |= (units.lengths == 1) & np.isin(units.first_codes, to_codes(_CONJUNCTIONS))
    by_initial: defaultdict[str, list[tuple[str, _Phrase]]] = defaultdict(list)
    for phrase in _frequent(corpus, candidates.grams, opens, content) + _rare(
        corpus, opens, content
    ):
        by_initial[phrase.units[0][0]].append(("".join(phrase.units), phrase))

    definitions = _definitions(candidates, np.array(list(keys)), content)
    forms = {}
    for at, key in keys.items():
        second, last = key[1], key[-1]
        phrases = [p for text, p in by_initial[key[0]] if second in text and last in text]
        if form := _commonest_fit(key, phrases + definitions[at]):
            forms[at] = form
    found = search(corpus, list(forms.values()))
    return {at: seen[0] for at, seen in zip(forms, find_spellings(found), strict=True) if seen}


def _phrases(
    corpus: Corpus, starts: Ints, sizes: Ints, weights: Ints, content: Bools, whole: bool
) -> list[_Phrase]:
    """Each is cut short at the first unit that no full form holds, or dropped if `whole`."""
    window = corpus.units.take(starts[:, None] + np.arange(_PHRASE_UNITS), mode="clip")
    usable = np.minimum(np.logical_and.accumulate(content[window], axis=1).sum(axis=1), sizes)
    kept = (usable == sizes) if whole else (usable > 0)
    strings = corpus.vocabulary.strings
    columns = (column[kept].tolist() for column in (window, usable, starts, weights))
    return [
        _Phrase([strings[unit] for unit in row[:size]], start, weight, whole)
        for row, size, start, weight in zip(*columns, strict=True)
    ]


def _frequent(corpus: Corpus, grams: Ngrams, opens: Bools, content: Bools) -> list[_Phrase]:
    rows = np.flatnonzero(opens[corpus.units[grams.positions]] & (grams.lengths > 3))
    starts, sizes, counts = grams.positions[rows], grams.sizes[rows], grams.counts[rows]
    return _phrases(corpus, starts, sizes, counts, content, whole=True)


def _rare(corpus: Corpus, opens: Bools, content: Bools) -> list[_Phrase]:
    """What follows the rarest opening units. In a small corpus, that is all of them."""
    counts = corpus.unigrams * opens[: len(corpus.unigrams)]
    ascending = np.sort(counts)
    too_many = ascending[np.cumsum(ascending) > _RARE_OCCURRENCES]
    rare = (counts > 0) & (counts < too_many.min(initial=corpus.total + 1))
    starts = positions_of(corpus, rare)
    sizes = np.full(len(starts), _PHRASE_UNITS)
    return _phrases(corpus, starts, sizes, np.ones_like(starts), content, whole=False)


def _definitions(
    candidates: Candidates, which: Ints, content: Bools
) -> defaultdict[int, list[_Phrase]]:
    """The phrases that end just before such as （消基會） or ，簡稱消基會."""
    corpus, counts = candidates.corpus, candidates.counts[which]
    ids = corpus.vocabulary.find(_INTRODUCTIONS)
    ends = candidates.positions[ranges(candidates.starts[which], counts)].astype(np.int64)
    owners, defined = np.repeat(which, counts), np.zeros(len(ends), bool)
    after = np.flatnonzero(np.isin(corpus.units[ends - 1], ids))
    while len(after):
        ends[after] -= 1
        defined[after] |= np.isin(corpus.units[ends[after]], ids[:3])
        after = after[np.isin(corpus.units[ends[after] - 1], ids)]
    found: defaultdict[int, list[_Phrase]] = defaultdict(list)
    owner_at = dict(zip(ends[defined].tolist(), owners[defined].tolist(), strict=True))
    ends = np.repeat(ends[defined], _PHRASE_UNITS)
    sizes = np.arange(len(ends)) % _PHRASE_UNITS + 1
    starts = np.maximum(ends - sizes, 0)
    for phrase in _phrases(
        corpus, starts, sizes, np.full(len(ends), _DEFINED), content, whole=True
    ):
        found[owner_at[phrase.position + len(phrase.units)]].append(phrase)
    return found


def _commonest_fit(key: str, phrases: list[_Phrase]) -> str | None:
    weights: Counter[str] = Counter()
    for phrase in phrases:
        if (len(key) > 2 or phrase.whole) and (form := _fit(key, phrase)):
            weights[form] += phrase.weight
    return min(weights, key=lambda form: (-weights[form], form), default=None)


def _fit(key: str, phrase: _Phrase) -> str | None:
    """The units that the key's characters are drawn from, in order."""
    defined = phrase.weight == _DEFINED
    skips = 3 if defined else int(len(key) > 2)
    rest = key
    for size, unit in enumerate(phrase.units, start=1):
        before = len(rest)
        for character in unit:
            rest = rest.removeprefix(character)
        if len(rest) == before:
            skips -= unit not in _CONJUNCTIONS or len(key) == 2
            if size == 1 or skips < 0:
                return None
        elif not rest:
            form = "".join(phrase.units if defined else phrase.units[:size])
            complete = defined or not phrase.whole or size == len(phrase.units)
            ends_alike = defined or key[-1] in (unit[0], unit[-1])
            fits = complete and ends_alike and len(form) >= len(key) + 2 and key not in form
            return form if fits else None
    return None
