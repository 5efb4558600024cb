"""Finds what an abbreviation stands for: a phrase whose units its characters are drawn from.

Phrases come from three places, so that the search stays small whatever the corpus. Most trusted
first: the words before a bracket that holds the abbreviation, the frequent expressions, and
whatever follows a rare unit.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from wordtide.arrays import Bools, Ints
from wordtide.corpus import Corpus, Occurrences
from wordtide.corpus.search import find_units, find_whole_units
from wordtide.corpus.usage import find_spellings
from wordtide.discovery.candidates.ngrams import Ngrams
from wordtide.discovery.candidates.selection import Candidates
from wordtide.discovery.features.tables import FUNCTION_TAGS, Tag
from wordtide.discovery.features.units import Units
from wordtide.text.folding import to_codes
from wordtide.text.han import HAN_RUN
from wordtide.text.kinds import Kind

_LONGEST_ABBREVIATION = 6
_PHRASE_UNITS = 6
_RARE_OCCURRENCES = 10_000
_LEAST_SHARED_DOCUMENTS = 0.15
_CONJUNCTIONS = ("和", "与", "及", "暨")
_DEFINING = ("(", "简称", "下称")
_BETWEEN = (*_DEFINING, "以下", "为", ",", ":", "“", "”", "「", "」")

_Phrase = tuple[str, ...]


def find_full_forms(
    candidates: Candidates, which: Ints, expressions: Ints, units: Units
) -> dict[int, str]:
    """The full forms found for the candidates `which`, by their index, as spelt in the text.

    `expressions` are the rows of the n-grams that are complete words or terms.
    """
    keys = {
        at: key
        for at in which.tolist()
        if len(key := candidates.keys[at]) <= _LONGEST_ABBREVIATION and HAN_RUN.fullmatch(key)
    }
    if not keys:
        return {}
    corpus = candidates.corpus
    content = (units.kinds == Kind.HAN) & ~np.isin(units.tags, (*FUNCTION_TAGS, Tag.MEASURE))
    content |= _among(corpus, _CONJUNCTIONS)

    def opening(shortest: int) -> Bools:
        initials = "".join(key[0] for key in keys.values() if len(key) >= shortest)
        return (units.lengths > 1) & np.isin(units.first_codes, to_codes(initials))

    defined = _definitions(candidates, np.array(list(keys)), content)
    frequent = _Index(_frequent(corpus, candidates.grams, expressions, opening(2), content))
    # Two characters are found in a rare phrase by chance too often.
    rare = _Index(_rare(corpus, opening(3), content))
    forms = {}
    for at, key in keys.items():
        skips = int(len(key) > 2)
        form = (
            _commonest({p: n for p, n in defined[at].items() if _span(key, p, _PHRASE_UNITS)})
            or _commonest({p: n for p, n in frequent.near(key) if _is_whole(key, p, skips)})
            or _commonest(_beginnings(key, rare) if skips else {})
        )
        if form:
            forms[at] = form
    if not forms:
        return {}
    found = find_whole_units(corpus, list(forms.values()))
    return {
        at: spellings[0]
        for (place, at), spellings in zip(enumerate(forms), find_spellings(found), strict=True)
        if spellings and (len(keys[at]) > 2 or _used_together(candidates, at, found, place))
    }


def _used_together(short: Occurrences, at: int, full: Occurrences, place: int) -> bool:
    """Two characters fit many phrases, but the right one turns up in the same documents."""
    one, other = (
        set(s.corpus.documents_at(s.positions_of(n)).tolist())
        for s, n in ((short, at), (full, place))
    )
    return len(one & other) >= _LEAST_SHARED_DOCUMENTS * len(one)


class _Index:
    def __init__(self, phrases: Counter[_Phrase]) -> None:
        self._by_initial: defaultdict[str, list[tuple[str, _Phrase, int]]] = defaultdict(list)
        for phrase, count in phrases.items():
            self._by_initial[phrase[0][0]].append(("".join(phrase), phrase, count))

    def near(self, key: str) -> list[tuple[_Phrase, int]]:
        """The few phrases that are worth matching in full."""
        second, last, phrases = key[1], key[-1], self._by_initial[key[0]]
        return [(p, count) for text, p, count in phrases if second in text and last in text]


def _span(key: str, phrase: _Phrase, skips: int) -> int:
    """How many units it takes to give the key's characters in order, or 0 if they do not."""
    rest = key
    for size, unit in enumerate(phrase, start=1):
        before = len(rest)
        for character in unit:
            rest = rest.removeprefix(character)
        if not rest:
            form = "".join(phrase[:size])
            return size if len(form) >= len(key) + 2 and key not in form else 0
        if len(rest) == before:
            skips -= unit not in _CONJUNCTIONS
            if size == 1 or skips < 0:
                break
    return 0


def _is_whole(key: str, phrase: _Phrase, skips: int) -> bool:
    return _span(key, phrase, skips) == len(phrase) and key[-1] in (phrase[-1][0], phrase[-1][-1])


def _beginnings(key: str, rare: _Index) -> Counter[_Phrase]:
    """A rare phrase has no known end, so cut it at a longer word that ends as the key does."""
    found: Counter[_Phrase] = Counter()
    for phrase, count in rare.near(key):
        form = phrase[: _span(key, phrase, 1)]
        if form and len(form[-1]) > 1 and form[-1][-1] == key[-1]:
            found[form] += count
    return found


def _commonest(phrases: dict[_Phrase, int]) -> str:
    return "".join(min(phrases, key=lambda phrase: (-phrases[phrase], phrase), default=()))


def _among(corpus: Corpus, strings: Sequence[str]) -> Bools:
    return np.isin(np.arange(len(corpus.vocabulary)), corpus.vocabulary.find(strings))


def _read(corpus: Corpus, starts: Ints, sizes: Ints | int, content: Bools) -> Iterator[_Phrase]:
    """The phrases at these positions, each up to its first unit that is not `content`."""
    window = corpus.units.take(starts[:, None] + np.arange(_PHRASE_UNITS), mode="clip")
    usable = np.minimum(np.logical_and.accumulate(content[window], axis=1).sum(axis=1), sizes)
    string = corpus.vocabulary.strings.__getitem__
    for row, size in zip(window.tolist(), usable.tolist(), strict=True):
        yield tuple(map(string, row[:size]))


def _frequent(
    corpus: Corpus, grams: Ngrams, expressions: Ints, opens: Bools, content: Bools
) -> Counter[_Phrase]:
    rows = np.append(expressions, np.flatnonzero(grams.sizes == 1))
    rows = rows[opens[corpus.units[grams.positions[rows]]] & (grams.lengths[rows] > 3)]
    phrases = _read(corpus, grams.positions[rows], grams.sizes[rows], content)
    listed = zip(phrases, grams.sizes[rows].tolist(), grams.counts[rows].tolist(), strict=True)
    return Counter({phrase: count for phrase, size, count in listed if len(phrase) == size})


def _rare(corpus: Corpus, opens: Bools, content: Bools) -> Counter[_Phrase]:
    """What follows the rarest opening units. In a small corpus, that is all of them."""
    counts = corpus.unigrams * (opens & content)[: len(corpus.unigrams)]
    ascending = np.sort(counts)
    too_many = ascending[np.cumsum(ascending) > _RARE_OCCURRENCES]
    starts = find_units(corpus, (counts > 0) & (counts < too_many.min(initial=corpus.total + 1)))
    return Counter(_read(corpus, starts, _PHRASE_UNITS, content))


def _definitions(
    candidates: Candidates, which: Ints, content: Bools
) -> defaultdict[int, Counter[_Phrase]]:
    """For each candidate, the phrases that end just before a definition: （消基會）, 簡稱消基會."""
    corpus, uses = candidates.corpus, candidates.select(which)
    between, defining = _among(corpus, _BETWEEN), _among(corpus, _DEFINING)
    ends = uses.positions.astype(np.int64)
    defined, moving = np.zeros(len(ends), bool), np.arange(len(ends))
    while len(moving := moving[between[corpus.units[ends[moving] - 1]]]):
        ends[moving] -= 1
        defined[moving] |= defining[corpus.units[ends[moving]]]
    owners, ends = which[uses.owners][defined].tolist(), ends[defined]
    found: defaultdict[int, Counter[_Phrase]] = defaultdict(Counter)
    for size in range(1, _PHRASE_UNITS + 1):
        phrases = _read(corpus, np.maximum(ends - size, 0), size, content)
        for owner, phrase in zip(owners, phrases, strict=True):
            if len(phrase) == size:
                found[owner][phrase] += 1
    return found
