"""Does the `coinages` lane find a year's coinages, and does `discover` tell slang from old news?

python -m benchmarks.coinages [--data FOLDER] [--list] [--no-replay]

Both files of labels are model-labelled, and nothing is trained on either.

- `coinages_2023.tsv` was drawn up from the titles, without sight of the lane. Its columns are the
  word, its year, its kind, its titles, `sure` or `doubtful`, and its other forms between spaces.
- `coinage_events_2023.tsv` labels the lane's events blind: the word, then `coinage`, `established`,
  or anything else, such as `name`, `topic` or `fragment`.
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import wordtide
from wordtide.corpus.batch import gather_texts
from wordtide.documents import Document
from wordtide.pipeline.replay import Replay
from wordtide.settings import Settings
from wordtide.text.base import BaseDictionary
from wordtide.text.folding import fold

YEAR = 2023


@dataclass(frozen=True)
class Coinage:
    word: str
    forms: frozenset[str]
    is_sure: bool


def listed_coinages() -> list[Coinage]:
    return [
        Coinage(word, frozenset(map(_key, [word, *" ".join(forms).split()])), doubt == "sure")
        for word, _, _, _, doubt, *forms in _rows(f"coinages_{YEAR}.tsv")
    ]


def titles_by_day(data: Path, start: str = "", end: str = "9") -> dict[int, list[Document]]:
    """From one ISO date until before another."""
    days = defaultdict(list)
    with gzip.open(data / "streams" / "weibo_titles.jsonl.gz") as file:
        for row in map(json.loads, file):
            if start <= row["published"] < end:
                time = datetime.fromisoformat(row["published"])
                days[time.toordinal()].append(Document(row["text"], "", row["source"], time))
    return dict(sorted(days.items()))


def coinage_events(days: dict[int, list[Document]]) -> list[str]:
    """The keys of the `coinage` events of `YEAR`, with a cycle on each of the days."""
    replay = Replay(Settings(auto_publish=False), BaseDictionary())
    return [
        _key(event.word)
        for day, documents in days.items()
        for event in replay.run_day(day, gather_texts(documents, 2**33))
        if event.event == "coinage" and event.date.year == YEAR
    ]


def found_among(coinages: Sequence[Coinage], events: Sequence[str]) -> list[Coinage]:
    return [coinage for coinage in coinages if coinage.forms.intersection(events)]


def measure_lane(data: Path, show: bool) -> None:
    days = titles_by_day(data, end=str(YEAR + 1))
    events, coinages = coinage_events(days), listed_coinages()
    of_year = [day for day in days if datetime.fromordinal(day).year == YEAR]
    weeks = (of_year[-1] + 1 - of_year[0]) / 7
    print(f"{len(events)} coinage events in {YEAR}, {len(events) / weeks:.1f} a week")
    for name, some in ("listed", coinages), ("sure", [c for c in coinages if c.is_sure]):
        print(f"{name} coinages found: {_share(len(found_among(some, events)), len(some))}")
    forms = {form for coinage in coinages for form in coinage.forms}
    print(f"events that are on that list: {_share(len(forms.intersection(events)), len(events))}")
    labels = {_key(word): label for word, label, *_ in _rows(f"coinage_events_{YEAR}.tsv")}
    for label, count in Counter(labels.get(key, "unlabelled") for key in events).most_common():
        print(f"events labelled blind, {label}: {_share(count, len(events))}")
    if show:
        print("events:", *events)
        print("unlabelled:", *(key for key in events if key not in labels))
        print("missed:", *(c.word for c in coinages if c.forms.isdisjoint(events)))


def slang_novelty(data: Path) -> Counter[str | None]:
    """The `novelty` that `discover` gives the listed slang words that it proposes."""
    listed = set(map(_key, (data / "slang" / "words.txt").read_text("utf-8").splitlines()))
    with gzip.open(data / "slang" / "posts.jsonl.gz") as file:
        words = wordtide.discover([json.loads(line)["text"] for line in file])
    return Counter(word.novelty for word in words if word.key in listed)


def old_news_novelty(data: Path) -> Counter[str | None]:
    """The `novelty` that `discover` gives its proposals from the news of 1998."""
    with gzip.open(data / "gold" / "news_1998.txt.gz", "rt", encoding="utf-8") as file:
        return Counter(w.novelty for w in wordtide.discover([x.replace(" ", "") for x in file]))


def _rows(name: str) -> Iterator[list[str]]:
    path = Path(__file__).with_name(name)
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return (line.split("\t") for line in lines if line)


def _key(word: str) -> str:
    return fold(word).replace(" ", "")


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--list", action="store_true", help="list the events and the misses")
    parser.add_argument("--no-replay", action="store_true", help="only measure discover")
    given = parser.parse_args()
    for name, measure in ("slang", slang_novelty), ("news_1998", old_news_novelty):
        counts = measure(given.data)
        shares = (f"{k} {_share(counts[k], counts.total())}" for k in ("new", "established"))
        print(f"{name}: {', '.join(shares)}")
    if not given.no_replay:
        measure_lane(given.data, given.list)


if __name__ == "__main__":
    main()
