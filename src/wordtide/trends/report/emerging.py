"""The report of emerging words: each lane's words with their figures and an example."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from wordtide.corpus import Corpus, Example, find, newest_examples
from wordtide.discovery.annotate.languages import language_of
from wordtide.lexicon.records import Status
from wordtide.trends.detect.baseline import MONTH_DAYS, SPANS
from wordtide.trends.detect.lanes import Annotations, Lane, Member
from wordtide.trends.detect.selection import SurgeTest
from wordtide.trends.detect.tracker import Tracker
from wordtide.trends.history.counts import CountTable, word_ids
from wordtide.trends.report.timeline import SourceShare, shares
from wordtide.words import Description, Word, extend, unranked

MAX_SOURCES_SHOWN = 20
# A word that entered a week ago needs twice the z to be listed as high as one that entered today.
_HALF_LIFE_DAYS = 7


@dataclass(slots=True, kw_only=True)
class EmergingWord(Description[float | None]):
    """A word in a lane. Discovery's figures are null for one that is not a candidate."""

    lane: Lane
    entered: date
    first_seen: date
    """Its first day in the year of history."""
    span_days: int
    """The length of the recent span, ending on the report's date, in which it stands out most."""
    recent_documents: int
    expected_documents: float
    """What its own past would have given in that span."""
    growth: float
    """Recent over expected documents."""
    z: float
    sparkline: list[int | None]
    """Documents on each of the last 30 days, oldest first; null where unknown."""
    sources: list[SourceShare]
    """Over those days, largest first."""
    example: Example | None
    known: bool
    """Whether the base dictionary has it."""
    status: Status = "unlisted"
    confirmed: date | None = None
    """When its surge became clear of chance. Only then is it announced, and it stays 30 days.
    A coinage is confirmed as it enters."""


@dataclass(frozen=True)
class Report:
    as_of: date | None = None
    """The day of the newest document."""
    days_of_history: int = 0
    items: list[EmergingWord] = field(default_factory=list)
    """Coinages, then the other lanes; the strongest and newest first. A word may be in both."""


class Reporter:
    """Describes a tracker's lanes. A word's example and first day are found only once a day."""

    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self._day = 0
        self._examples: dict[str, Example] = {}
        self._first_days: dict[str, int] = {}

    def report(self, corpus: Corpus, words: Sequence[Word]) -> Report:
        """The arguments are those of the tracker's last update."""
        lanes, tables = self.tracker.lanes, self.tracker.history.tables
        if not tables:
            return Report()
        today = date.fromordinal(lanes.day)

        def place(item: EmergingWord) -> tuple[float, str]:
            strength = (item.novelty_score or 0) if item.lane == "coinages" else item.z
            return -strength / 2 ** ((today - item.entered).days / _HALF_LIFE_DAYS), item.key

        items = sorted(self.describe_coinages(corpus, words, list(lanes.coinages)), key=place)
        items += sorted(self.describe(corpus, words, list(lanes.members)), key=place)
        return Report(today, len({table.day for table in tables}), items)

    def describe(
        self, corpus: Corpus, words: Sequence[Word], keys: list[str]
    ) -> list[EmergingWord]:
        """Only these members of `words` and `names`."""
        test, tables = self.tracker.test, self.tracker.history.tables
        assert test is not None
        return self._describe(corpus, words, keys, self.tracker.lanes.members, test, tables)

    def describe_coinages(
        self, corpus: Corpus, words: Sequence[Word], keys: list[str]
    ) -> list[EmergingWord]:
        """Only these members of `coinages`."""
        if not keys:
            return []
        test, tables = self.tracker.test_coinages(corpus, keys)
        return self._describe(corpus, words, keys, self.tracker.lanes.coined, test, tables)

    def _describe(
        self,
        corpus: Corpus,
        words: Sequence[Word],
        keys: list[str],
        members: Mapping[str, Member],
        test: SurgeTest,
        tables: Sequence[CountTable],
    ) -> list[EmergingWord]:
        lanes = self.tracker.lanes
        if lanes.day != self._day:
            self._day, self._examples, self._first_days = lanes.day, {}, {}
        found = find(corpus, keys)
        unread = found.select(np.flatnonzero([key not in self._examples for key in keys]))
        newest = zip(unread.keys, newest_examples(unread, 1), strict=True)
        self._examples |= {key: examples[0] for key, examples in newest if examples}
        undated = [key for key in keys if key not in self._first_days]
        self._first_days |= _first_days(tables, undated)

        ranked = {word.key: word for word in words if word.key in members}
        rows = {key: row for row, key in enumerate(test.keys) if key in members}
        baseline, surges, items = test.baseline, test.surges, []
        has_text = baseline.volumes[:MONTH_DAYS].any(1)
        for key, count, documents in zip(keys, found.counts, found.document_counts(), strict=True):
            word, example, member = ranked.get(key), self._examples.get(key), members[key]
            row, annotations = rows[key], member.annotations or Annotations(0, key)
            at = row, test.spans[row]
            is_known = has_text & (np.arange(MONTH_DAYS) < test.known_days[row])
            daily = zip(baseline.periods[row].tolist(), is_known.tolist(), strict=False)
            item = extend(
                word or unranked(key, None),
                EmergingWord,
                word=annotations.word,
                spellings=annotations.spellings,
                category=annotations.category,
                pos=annotations.pos,
                full_form=annotations.full_form,
                count=int(count),
                documents=int(documents),
                language=word.language if word else annotations.language or language_of(key),
                lane=member.lane,
                entered=date.fromordinal(member.entered),
                confirmed=date.fromordinal(member.confirmed) if member.confirmed else None,
                first_seen=date.fromordinal(self._first_days.get(key, member.entered)),
                span_days=SPANS[test.spans[row]],
                recent_documents=int(surges.documents[at]),
                expected_documents=round(float(surges.expected[at]), 2),
                growth=round(float(surges.documents[at] / max(surges.expected[at], 0.1)), 1),
                z=round(float(surges.z[at]), 2),
                sparkline=[count if known else None for count, known in daily][::-1],
                sources=shares(baseline.month_by_source(row))[:MAX_SOURCES_SHOWN],
                example=example,
                known=corpus.base.knows(key),
            )
            if item.known and item.language == "nan":
                # The Taiwanese list also holds the many words that it shares with Mandarin.
                item.language = "zh"
            rated = lanes.coined.get(key, member).annotations or annotations
            item.novelty = rated.novelty or ("established" if item.known else None)
            item.novelty_score = rated.novelty_score
            # The ranker may have come to take it for a name since it entered.
            if member.lane == "names" or annotations.is_name:
                item.lane, item.category = "names", "name"
            elif item.category == "name":
                item.category = "ambiguous"
            items.append(item)
        return items


def _first_days(tables: Sequence[CountTable], keys: Sequence[str]) -> dict[str, int]:
    days: dict[str, int] = {}
    if keys:
        words = word_ids(keys)
        for table in sorted(tables, key=lambda table: -table.day):
            days |= {keys[held]: table.day for held in table.first_rows(words)[0].tolist()}
    return days
