"""Trends from one corpus to the next: record history, test for surges, and fill the lanes."""

from collections.abc import Container, Mapping, Sequence
from itertools import compress

import numpy as np

from wordtide.arrays import Bools, Ints, is_among, tally
from wordtide.clock import DAY_SECONDS
from wordtide.corpus import Corpus, Example, Occurrences, find, newest_examples
from wordtide.settings import Settings
from wordtide.text.kinds import Kind
from wordtide.trends.detect import selection
from wordtide.trends.detect.baseline import MONTH_DAYS, BaselineReader
from wordtide.trends.detect.coinage_evidence import Scene
from wordtide.trends.detect.coinages import admit_coinages, mark_coinages
from wordtide.trends.detect.lanes import Annotations, Lanes
from wordtide.trends.detect.names import is_name, is_part_of_latin_name
from wordtide.trends.detect.past import Past
from wordtide.trends.detect.surge import measure_surges
from wordtide.trends.history.closing import WindowState
from wordtide.trends.history.counts import SOURCE_BITS, CountTable, from_hashes, word_ids
from wordtide.trends.history.history import History
from wordtide.trends.history.recorder import Changes, Recorder
from wordtide.trends.history.uncounted import uncounted_tables
from wordtide.trends.known import listed_phrases
from wordtide.words import Word

# A word is tested only if it was used on or after the last earlier day that had a cycle. That is
# usually yesterday, but after a first start or a bulk load it is up to this many days ago.
_LONGEST_LOOK_BACK_DAYS = 14


class Tracker:
    """Today is the day of the newest document, so an outage leaves the lanes as they were."""

    def __init__(self, settings: Settings, history: History, lanes: Lanes) -> None:
        self.history = history
        self.lanes = lanes
        self._recorder = Recorder(history, settings.zone, settings.window)
        self._settings = settings
        self._reader = BaselineReader()
        self.test: selection.SurgeTest | None = None
        """The surge test made by the last `update`."""
        self.words: list[Word] = []
        """Those of the last `update`, with the novelty that the sources' past gives them."""
        self._expressions: dict[str, Word] = {}
        self._past = Past(history, 0, [])

    def update(self, corpus: Corpus, words: Sequence[Word], window: WindowState) -> Changes:
        """Take in the window and its ranked candidates, and choose today's entrants."""
        history, settings = self.history, self._settings
        tracked = selection.worth_tracking(words, settings.method)
        changes = self._recorder.record(corpus, tracked, settings.min_count, window)
        today = history.last_day
        first_day = min((table.day for table in history.tables), default=today)
        lanes = self.lanes.on(today, first_day, settings.emerging_per_day, str(settings.zone))
        self._expressions = {word.key: word for word in tracked if selection.is_expression(word)}
        self._past = Past.of(history, self._reader)
        words = self._past.refine(words, corpus.base)
        self.lanes = self._fill(lanes, corpus, words, self._expressions)
        self.lanes = admit_coinages(self.lanes, self.scene(corpus), settings.emerging_per_day)
        self.words = mark_coinages(words, self.lanes)
        return changes

    def scene(self, corpus: Corpus) -> Scene:
        """What the last `update`, which was given this corpus, chose coinages from."""
        assert self.test is not None
        first_day = max(self.lanes.previous_day + 1, self.lanes.day - _LONGEST_LOOK_BACK_DAYS)
        return Scene(
            corpus, self._expressions, self.test, self._past, first_day, self._settings.zone
        )

    def test_coinages(
        self, corpus: Corpus, keys: list[str]
    ) -> tuple[selection.SurgeTest, list[CountTable]]:
        """They are tested apart from `test`, in which one word can displace another.

        Also returns the tables that they were counted in.
        """
        today = self.lanes.day
        extra = uncounted_tables(self.history, corpus, keys, self._settings.zone)
        tables = self.history.tables + [t for t in extra if 0 <= today - t.day < MONTH_DAYS]
        return self._test(corpus, tables, keys, (), today), tables

    def _fill(
        self, lanes: Lanes, corpus: Corpus, words: Sequence[Word], expressions: Mapping[str, Word]
    ) -> Lanes:
        """Test the members and the words in use, then admit, confirm and annotate."""
        used = self._used(lanes)
        in_use = set(self._in_use(corpus, expressions, used))
        before = {key: m.annotations for key, m in lanes.members.items() if m.annotations}
        candidates = expressions.keys() | {key for key, old in before.items() if old.category}
        keys = [*in_use.union(lanes.members)]
        test = self.test = self._test(corpus, self.history.tables, keys, candidates, lanes.day)

        passing = {test.keys[row] for row in np.flatnonzero(test.passes).tolist()}
        relevant = passing.union(lanes.members)
        ranked = {word.key: word for word in words if word.key in relevant}
        sought = passing.union(lanes.members.keys() - before.keys())
        found = find(corpus, sorted(key for key in sought if key.isascii() or key not in ranked))
        documents = dict(zip(found.keys, found.document_counts().tolist(), strict=True))
        documents |= {key: word.documents for key, word in ranked.items()}
        # These still surge in history, but the window has lost their text and cannot judge them.
        faded = {key for key in passing & before.keys() if documents[key] < before[key].documents}

        former = {key: category for key in faded if (category := before[key].category)}
        older = {key for key, member in lanes.members.items() if member.entered < lanes.day}
        eligible = in_use | faded | older
        surging = selection.trend_candidates(test, expressions, former)
        latin = _newest(found, {c.key for c in surging if c.key.isascii()})
        eligible -= {key for key, example in latin.items() if is_part_of_latin_name(example)}
        surging = [candidate for candidate in surging if candidate.key in eligible]
        confirmed = {key for key, member in lanes.members.items() if member.confirmed}
        clear = self._clear(test, corpus, {c.key for c in surging} - confirmed, len(used))
        lanes = lanes.admit(surging, clear, faded)

        listed = lanes.members.keys() & ranked
        new = {key: Annotations.of(ranked[key], is_name(key, ranked[key])) for key in listed}
        unannotated = {key for key, m in lanes.members.items() if not m.annotations} - new.keys()
        for key, example in _newest(found, unannotated).items():
            new[key] = Annotations(documents[key], example.match)
        return lanes.annotated(new)

    def _used(self, lanes: Lanes) -> Ints:
        """The ids of the words that history has counted lately, ascending."""
        since = max(min(lanes.previous_day, lanes.day - 1), lanes.day - _LONGEST_LOOK_BACK_DAYS)
        fresh = [table.keys for table in self.history.tables if table.day >= since]
        return tally(np.concatenate([np.empty(0, np.int64), *fresh]) >> SOURCE_BITS)[0]

    def _in_use(self, corpus: Corpus, ranked: Container[str], used: Ints) -> list[str]:
        """The window's candidates and known words that are among `used`."""
        vocabulary = corpus.vocabulary
        # Units too rare to reach `MIN_DOCUMENTS` in a month are skipped; a short window asks less.
        least = max(
            int(selection.MIN_DOCUMENTS * min(self._settings.window / DAY_SECONDS / MONTH_DAYS, 1)),
            1,
        )
        units = np.flatnonzero(corpus.unigrams >= least)
        units = units[(vocabulary.lengths[units] > 1) & (vocabulary.kinds[units] >= Kind.LATIN)]
        units = units[is_among(from_hashes(vocabulary.hashes[units]), used)]
        index, listed = self._recorder.index, listed_phrases(corpus.base)
        phrases = (index.keys[at] for at in np.flatnonzero(is_among(index.words, used)).tolist())
        return [
            *(vocabulary.strings[unit] for unit in units.tolist()),
            *(key for key in phrases if key in ranked or key in listed),
        ]

    def _test(
        self,
        corpus: Corpus,
        tables: list[CountTable],
        keys: list[str],
        ranked: Container[str],
        today: int,
    ) -> selection.SurgeTest:
        words = word_ids(keys)
        order = words.argsort()
        keys = [keys[at] for at in order.tolist()]
        baseline = self._reader.read(tables, today, words[order])
        known_days, was_rare = self._coverage(corpus, keys, today)
        is_candidate = np.array([key in ranked for key in keys], bool)
        surges = measure_surges(baseline, known_days, was_rare)
        return selection.SurgeTest.of(keys, is_candidate, known_days, baseline, surges)

    def _coverage(self, corpus: Corpus, keys: list[str], today: int) -> tuple[Ints, Bools]:
        """How many days each word's counts go back, and whether it was rare before that."""
        trackings = self.history.trackings(keys, corpus.base)
        known_days = today + 1 - np.array([tracking.since for tracking in trackings], np.int64)
        return known_days, np.array([tracking.was_rare for tracking in trackings], bool)

    def _clear(
        self, test: selection.SurgeTest, corpus: Corpus, surging: Container[str], words_in_use: int
    ) -> set[str]:
        """The surges that are beyond chance even if the rest of today adds nothing to them."""
        least = selection.clear_z(words_in_use)
        strong = np.flatnonzero(test.surges.z.max(1) >= least)
        rows = strong[[test.keys[row] in surging for row in strong.tolist()]]
        if not len(rows):
            return set()
        keys = [test.keys[row] for row in rows.tolist()]
        baseline = test.baseline.select(rows).with_today_complete()
        surges = measure_surges(baseline, *self._coverage(corpus, keys, self.history.last_day))
        z = surges.z[np.arange(len(rows)), test.spans[rows]]
        return set(compress(keys, z >= least))


def _newest(found: Occurrences, keys: Container[str]) -> dict[str, Example]:
    chosen = found.select(np.flatnonzero([key in keys for key in found.keys]))
    examples = zip(chosen.keys, newest_examples(chosen, 1), strict=True)
    return {key: newest[0] for key, newest in examples if newest}
