"""The scoring cycle: after a small change, after none, and over a year."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from statistics import median

import psutil

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.measuring import cost_of
from tests.support.processes import PROGRAM
from tests.support.redis_server import redis_server
from wordtide.corpus.batch import gather_texts, in_batches
from wordtide.corpus.building import build_corpus
from wordtide.discovery.ranking import rank
from wordtide.documents import Document
from wordtide.settings import Settings
from wordtide.storage.bases import BaseStore
from wordtide.storage.connection import connect
from wordtide.storage.cycles import CycleStore
from wordtide.storage.lease import Lease
from wordtide.text.base import BaseDictionary
from wordtide_workers.context import Context, current
from wordtide_workers.ingest import expire, ingest, maintain_window
from wordtide_workers.score import score_window

DAY = 86_400
# Publishing spreads its first, large harm check over several cycles.
MAX_SETTLING_CYCLES = 40


@contextmanager
def _scorer() -> Iterator[Context]:
    with redis_server() as url:
        settings = Settings(redis_url=url)
        context = Context(settings, connect(settings))
        BaseStore(context.database).request(BaseDictionary())
        context.store(Lease).hold()
        current.set(context)
        yield context


def _add(context: Context, documents: list[Document]) -> None:
    for batch in in_batches(documents):
        ingest(context, gather_texts(batch, context.clock()))


def _cycle_seconds() -> float:
    started = time.process_time()
    score_window()
    return time.process_time() - started


def cycles(inputs: Inputs, sizes: list[int], repeats: int) -> None:
    for size in sizes:
        documents = inputs.documents("articles", size)
        step = max(len(documents) // 100, 1)
        with _scorer() as context:
            _add(context, documents[: -step * repeats])
            first = _cycle_seconds()
            for _ in range(MAX_SETTLING_CYCLES):
                if _cycle_seconds() < 0.05:
                    break
            changed = []
            for left in range(repeats, 0, -1):
                _add(context, documents[-step * left :][:step])
                changed.append(_cycle_seconds())
            idle = median(_cycle_seconds() for _ in range(9))
            words = CycleStore(context.database).scored().words.values()
        afresh = rank(build_corpus(documents, BaseDictionary(), time.time())).words
        equal = [word for word in words if word.proposed] == afresh
        whole = cost_of([*PROGRAM, "discover", inputs.file("articles", size)], repeats).cpu_seconds
        print(
            f"cycle, {size:,} characters: first {first:.2f} s CPU; after 1% more "
            f"{median(changed):.2f} s, {median(changed) / whole:.0%} of discover's {whole:.2f} s, "
            f"equal results: {equal}; unchanged {idle * 1000:.1f} ms"
        )


def year(inputs: Inputs) -> None:
    """80,000 characters a day for 365 days, through every job, on a simulated clock."""
    documents, now = inputs.documents("articles", 365 * 80_000), time.time()
    with _scorer() as context:
        context.clock, redis = lambda: now, context.database.redis
        for day in range(365):
            now += DAY
            today = documents[day::365]
            for number, document in enumerate(today):
                document.published = datetime.fromtimestamp(now - DAY * number / len(today), UTC)
            for delivery in range(4):
                _add(context, today[delivery::4])
            expire(context)
            maintain_window()
            score_window()
            if day % 60 == 59 or day == 364:
                keys = redis.keys()
                window = sum(redis.memory_usage(key, 0) for key in keys if b":window:" in key)
                print(
                    f"year, day {day + 1}: Redis {context.database.memory()[0] / 1e6:.1f} MB, "
                    f"of which the window {window / 1e6:.1f} MB; {len(keys)} keys; "
                    f"worker {psutil.Process().memory_info().rss / 1e6:.0f} MB"
                )
