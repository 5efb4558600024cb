"""Counting through RQ into Redis. Workers are separate processes that reach it over TCP."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from statistics import median

import psutil

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.measuring import cpu_seconds
from tests.support.processes import PROGRAM, environment, free_port, wait_for
from tests.support.redis_server import redis_server
from wordtide.corpus.batch import in_batches
from wordtide.documents import Document
from wordtide.settings import Settings
from wordtide.storage.bases import BaseStore
from wordtide.storage.connection import connect
from wordtide.storage.totals import queue_totals
from wordtide.text.base import BaseDictionary
from wordtide_workers.context import Context
from wordtide_workers.ingest import open_inbox
from wordtide_workers.jobs import Job, open_queue, wake

OURS = [*PROGRAM, "worker", "--queue", "ingest"]
USUAL = [sys.executable, "-m", "rq.cli", "worker", "-q", "-w", "rq.SimpleWorker", "wordtide-usual"]
# The baseline is slow, and its speed does not depend on the size of the input.
BASELINE_CHARACTERS = 1_000_000
Deliveries = list[list[Document]]


@contextmanager
def _system(command: list[str], workers: int) -> Iterator[tuple[Context, list[psutil.Process]]]:
    port = str(free_port())
    url = f"redis://127.0.0.1:{port}"
    with ExitStack() as stack:
        durable = ("--appendonly", "yes", "--appendfsync", "always")
        stack.enter_context(redis_server("--port", port, "--bind", "127.0.0.1", *durable))
        settings = Settings(redis_url=url)
        context = Context(settings, connect(settings))
        BaseStore(context.database).request(BaseDictionary())
        processes = [psutil.Process(context.database.redis.info()["process_id"])]
        variables = environment(redis_url=url) | {"RQ_REDIS_URL": url}
        for _ in range(workers):
            processes.append(psutil.Popen(command, env=variables, stderr=subprocess.DEVNULL))
            stack.callback(processes[-1].kill)
        yield context, processes


def _ours(context: Context, deliveries: Deliveries, workers: int) -> float:
    """Seconds from the wake-up until the backlog is counted."""
    for delivery in deliveries:
        open_inbox(context).add(delivery, context.clock())
    started = time.monotonic()
    for _ in range(workers):
        open_queue(context.database, "ingest").enqueue(Job.INGEST.function, result_ttl=0)
    while queue_totals(context.database).documents:
        time.sleep(0.01)
        if time.monotonic() - started > 19:
            wake(context.database, Job.INGEST)
    return time.monotonic() - started


def _usual(context: Context, deliveries: Deliveries, _workers: int) -> float:
    redis, started = context.database.redis, time.monotonic()
    done = int(redis.get("done") or 0) + len(deliveries)
    for delivery in deliveries:
        texts = [document.text for document in delivery]
        open_queue(context.database, "usual").enqueue("benchmarks.speed.hincrby.count", texts)
    wait_for(lambda: int(redis.get("done") or 0) == done, 600)
    return time.monotonic() - started


def _rates(rounds: list[Deliveries], ours: bool, workers: int = 1) -> tuple[float, float, float]:
    """Characters per CPU second and per wall second, and bytes of Redis per character."""
    run, command = (_ours, OURS) if ours else (_usual, [*USUAL, "-S", "json"])
    characters = sum(len(d.text) for deliveries in rounds for some in deliveries for d in some)
    with _system(command, workers) as (context, processes):
        time.sleep(2)
        run(context, [[Document("先加载词典")]], workers)
        time.sleep(1)
        cpu, memory = cpu_seconds(processes), context.database.memory()[0]
        wall = sum(run(context, deliveries, workers) for deliveries in rounds)
        cpu = cpu_seconds(processes) - cpu
        time.sleep(3)
        return (
            characters / cpu,
            characters / wall,
            (context.database.memory()[0] - memory) / characters,
        )


def _median_rates(repeats: int, *arguments) -> list[float]:
    return list(map(median, zip(*(_rates(*arguments) for _ in range(repeats)), strict=True)))


def _report(title: str, ours: list[float], usual: list[float]) -> None:
    print(
        f"ingest, {title}: {ours[0] / 1e6:.2f}M characters per CPU second, "
        f"{ours[0] / usual[0]:.1f} times HINCRBY's {usual[0] / 1e6:.3f}M; "
        f"{ours[2]:.1f} bytes per character against {usual[2]:.0f}"
    )


def ingest(inputs: Inputs, sizes: list[int], repeats: int) -> None:
    def backlog(kind: str, characters: int) -> list[Deliveries]:
        return [list(in_batches(inputs.documents(kind, characters), 100_000))]

    for kind in ("articles", "headlines"):
        usual = _median_rates(repeats, backlog(kind, BASELINE_CHARACTERS), False)
        for size in sizes:
            ours = _median_rates(repeats, backlog(kind, size), True)
            _report(f"{size:,} characters of {kind}", ours, usual)

    long = (d.text for d in inputs.documents("articles", 3_000_000) if len(d.text) >= 200)
    entries = [Document(text[:200]) for text in long]
    polls = [entries[first : first + 20] for first in range(0, 2000, 20)]
    for how, rounds in (("back to back", [polls]), ("one at a time", [[poll] for poll in polls])):
        ours, usual = _median_rates(repeats, rounds, True), _median_rates(repeats, rounds, False)
        _report(f"20 entries of 200 characters, {how}", ours, usual)

    large = backlog("articles", max(sizes))
    one, two = (_median_rates(repeats, large, True, workers)[1] for workers in (1, 2))
    print(f"ingest, two workers: {two / 1e6:.2f}M characters a second, {two / one:.2f} times one")
