"""How many of the yearly buzzwords does `wordtide replay` report in time, and at what noise?

python -m benchmarks.emerging [STREAM...] [--data FOLDER] [--misses] [--cycle]
python -m benchmarks.emerging [STREAM...] --alerts|--chance [--cycles-a-day N] [--documents N]
"""

import argparse
import csv
import gzip
import json
import random
import resource
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from itertools import groupby, islice
from pathlib import Path
from statistics import median
from timeit import repeat

import structlog
from fastapi.testclient import TestClient

from benchmarks.speed.inputs import Inputs
from tests.support.redis_server import redis_server
from wordtide.corpus.batch import gather_texts, in_batches
from wordtide.discovery.explain import look_up
from wordtide.discovery.ranking import rank
from wordtide.documents import Document
from wordtide.pipeline.cycle import KEPT_SCORE
from wordtide.pipeline.replay import Replay
from wordtide.settings import Settings
from wordtide.storage.bases import BaseStore
from wordtide.storage.connection import connect
from wordtide.storage.history import HistoryStore
from wordtide.storage.lease import Lease
from wordtide.storage.mirror import WindowMirror
from wordtide.storage.store import RedisStore
from wordtide.text.base import BaseDictionary
from wordtide.trends.days import HISTORY_DAYS, day_of
from wordtide.trends.detect.lanes import STAY_DAYS, Member
from wordtide.trends.detect.tracker import Tracker
from wordtide.trends.history.closing import MAX_ROWS_PER_DAY, WindowState
from wordtide.trends.history.counts import add_tables
from wordtide.trends.report.emerging import Reporter
from wordtide.trends.report.timeline import timeline
from wordtide_service.api.app import create_app
from wordtide_workers.context import Context
from wordtide_workers.ingest import ingest

GRACE_DAYS = 2


def replay(archive: Path) -> tuple[list[dict], int]:
    """The emerging events, and the number of days that had documents."""
    command = [sys.executable, "-m", "wordtide_service", "replay", archive, "--format", "jsonl"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    days = int(result.stderr.splitlines()[-1].split()[0].replace(",", ""))
    return [
        e for e in map(json.loads, result.stdout.splitlines()) if e["event"] == "emerging"
    ], days


def measure(data: Path, stream: str, list_misses: bool) -> None:
    started, cpu_before = time.monotonic(), _children_cpu_seconds()
    events, days = replay(data / "streams" / f"{stream}.jsonl.gz")
    seconds, cpu_seconds = time.monotonic() - started, _children_cpu_seconds() - cpu_before
    first = {e["word"].lower(): date.fromisoformat(e["date"]) for e in reversed(events)}
    rows = _buzzwords(data, stream)
    missed = [
        row
        for row in rows
        if (first.get(row["word"], date.max) - date.fromisoformat(row["reached"])).days > GRACE_DAYS
    ]
    print(
        f"{stream}: {len(rows) - len(missed)} of {len(rows)} on time, "
        f"{len(events) / days:.2f} events a day over {days:,} days, "
        f"{seconds:.0f} s ({cpu_seconds:.0f} s of CPU)"
    )
    for row in missed if list_misses else ():
        print(f"  {row['word']}: reached {row['reached']}, reported {first.get(row['word'])}")


def alerts(data: Path, stream: str, shuffled: bool, cycles: int, limit: int | None) -> None:
    """Follow the `words` lane through every cycle. With the dates shuffled, all of it is chance."""
    replayed = Replay(settings := Settings(auto_publish=False), BaseDictionary())
    days = defaultdict(list)
    for document in _documents(data / "streams" / f"{stream}.jsonl.gz", shuffled, limit):
        days[day_of(document.published.timestamp(), settings.zone)].append(document)
    shown, entries, confirmed, lost = set(), set(), {}, set()
    for day, documents in sorted(days.items()):
        for part in range(cycles):
            some = documents[
                len(documents) * part // cycles : len(documents) * (part + 1) // cycles
            ]
            if not some:
                continue
            replayed.run_day(day, gather_texts(some, 2**33))
            members = replayed.store.load_trends()[1].members
            lane = {key: member for key, member in members.items() if _in_words_lane(member)}
            shown |= {(key, member.entered) for key, member in lane.items()}
            confirmed |= {(key, m.confirmed): m for key, m in lane.items() if m.confirmed}
            lost |= {key for key, since in confirmed if day - since < STAY_DAYS and key not in lane}
        entries |= {(key, member.entered) for key, member in lane.items()}
    first = dict(sorted(confirmed, key=lambda pair: -pair[1]))
    at_once = sum(member.confirmed_after == 0 for member in confirmed.values())
    print(
        f"{stream}, {len(days):,} days: {len(entries) / len(days):.2f} entries a day, and "
        f"{len(shown - entries):,} of {len(shown):,} entrants replaced before midnight; "
        f"{len(first):,} alerts ({len(first) / len(days):.3f} a day), {len(lost)} replaced; "
        f"{at_once:,} of {len(confirmed):,} confirmations on the day of entry"
    )
    if not shuffled and not limit and (rows := _buzzwords(data, stream)):
        late = sorted(
            first[row["word"]] - date.fromisoformat(row["reached"]).toordinal()
            for row in rows
            if row["word"] in first
        )
        on_time = sum(delay <= GRACE_DAYS for delay in late)
        print(
            f"  {len(late)} of {len(rows)} buzzwords alerted, {on_time} on time; days late: {late}"
        )


def _in_words_lane(member: Member) -> bool:
    return member.lane == "words" and not (member.annotations and member.annotations.is_name)


def _documents(archive: Path, shuffled: bool, limit: int | None) -> list[Document]:
    """In order of time, and in random order where times are equal."""
    with gzip.open(archive) as file:
        records = [json.loads(line) for line in islice(file, limit)]
    times = [datetime.fromisoformat(record["published"]) for record in records]
    rng = random.Random(0)
    if shuffled:
        rng.shuffle(times)
    documents = [
        Document(record["text"], record["title"], record["source"], published)
        for record, published in zip(records, times, strict=True)
    ]
    return sorted(documents, key=lambda document: (document.published, rng.random()))


def _buzzwords(data: Path, stream: str) -> list[dict[str, str]]:
    with (data / "words" / "buzzwords.tsv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["stream"] == stream]


def cycle(data: Path) -> None:
    """A 30M-character window from 8 sources, behind which its days repeat for a year."""
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    documents = Inputs(data, Path()).documents("articles", 30_000_000)
    for number, document in enumerate(documents):
        document.source = f"source {number % 8}"
    step = len(documents) // 100
    with redis_server() as url:
        settings = Settings(redis_url=url)
        context = Context(settings, database := connect(settings))
        BaseStore(database).request(BaseDictionary())
        (lease := context.store(Lease)).hold()
        store = RedisStore(database, lease, context.clock)
        mirror, tracker, reporter = WindowMirror(store.window), None, None

        def run(name: str, added: list[Document]) -> None:
            """Time the last step of a cycle alone."""
            nonlocal tracker, reporter
            for batch in in_batches(added):
                ingest(context, gather_texts(batch, context.clock()))
            words = rank(corpus := mirror.corpus(), floor=KEPT_SCORE).words
            written, started = database.redis.info()["total_net_input_bytes"], time.process_time()
            if tracker is None or store.trends_were_replaced():
                reporter = Reporter(tracker := Tracker(settings, *store.load_trends()))
            changes = tracker.update(corpus, words, WindowState())
            store.save_trends(tracker, changes, lambda: reporter.report(corpus, words))
            seconds = time.process_time() - started
            written = database.redis.info()["total_net_input_bytes"] - written
            print(f"cycle, {name}: {seconds:.3f} s of CPU, {written / 1e6:.2f} MB written")

        run("first", documents[: -2 * step])
        client = TestClient(create_app(context), base_url="http://127.0.0.1")
        _time("/api/emerging, whole", lambda: client.get("/api/emerging?lane=all&limit=1000"))
        _add_year(history := HistoryStore(database))
        run("after a restart", documents[-2 * step : -step])
        run("after 1% more", documents[-step:])
        size = sum(database.redis.memory_usage(k, 0) for k in database.redis.keys("*:history:*"))
        print(f"history: {size / 1e6:.0f} MB in Redis")
        _time(
            "a word's history",
            lambda: timeline(
                history.of_word("台湾"), look_up(mirror.corpus(), "台湾"), settings.zone
            ),
        )


def _time(name: str, call: Callable[[], object]) -> None:
    print(f"{name}: median {median(repeat(call, number=1, repeat=21)) * 1000:.0f} ms")


def _add_year(store: HistoryStore) -> None:
    saved = store.read()
    tables = groupby(saved.history.tables, lambda table: table.day)
    days = [add_tables(list(parts)).capped(MAX_ROWS_PER_DAY) for _, parts in tables]
    for day in range(days[-1].day - HISTORY_DAYS + 1, days[0].day):
        saved.history.closed[day] = replace(days[day % len(days)], day=day, end=0)
    store.replace(saved.history, replace(saved.lanes, previous_day=saved.lanes.day - 1))


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streams", nargs="*", default=["weibo_titles", "cctv_news"])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--misses", action="store_true", help="list the words that were missed")
    parser.add_argument("--alerts", action="store_true", help="count entries and alerts")
    parser.add_argument("--chance", action="store_true", help="the same, with the dates shuffled")
    parser.add_argument("--cycles-a-day", type=int, default=1, help="for --alerts and --chance")
    parser.add_argument("--documents", type=int, help="for those too: only the stream's first")
    parser.add_argument("--cycle", action="store_true", help="only time trends in a large window")
    given = parser.parse_args()
    if given.cycle:
        cycle(given.data)
        return
    for stream in given.streams:
        if given.alerts or given.chance:
            alerts(given.data, stream, given.chance, given.cycles_a_day, given.documents)
        else:
            measure(given.data, stream, given.misses)


if __name__ == "__main__":
    main()
