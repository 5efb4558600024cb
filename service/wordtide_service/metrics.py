"""Prometheus metrics, read from Redis at each scrape so that they cover every process."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from redis import RedisError

from wordtide.storage.cycles import CycleStore
from wordtide.storage.emerging import EmergingStore
from wordtide.storage.lexicon import LexiconStore
from wordtide.storage.metrics import COUNTERS, DURATION_BUCKETS_SECONDS, DURATIONS, MetricStore
from wordtide.storage.totals import queue_totals
from wordtide.trends.detect.lanes import LANES
from wordtide.trends.report.filters import select_emerging
from wordtide_service.status import read_status
from wordtide_workers.context import Context

EMERGING_PER_LANE = 10


class RedisCollector(Collector):
    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[Metric]:
        try:
            metrics = [*self._accumulated(), *self._gauges()]
        except RedisError:
            metrics = []
        yield from metrics
        yield GaugeMetricFamily("wordtide_redis_up", "Whether Redis answered.", bool(metrics))

    def _accumulated(self) -> Iterator[Metric]:
        stored = MetricStore(self._context.database).read()
        for name, counter in COUNTERS.items():
            labels = [counter.label] if counter.label else []
            family = CounterMetricFamily(f"wordtide_{name}", counter.help, labels=labels)
            for value in counter.values:
                family.add_metric([value], stored.get(f"{name}:{value}" if value else name, 0))
            yield family
        for name, help_text in DURATIONS.items():
            bounds = DURATION_BUCKETS_SECONDS
            counts = accumulate(stored.get(f"{name}:{index}", 0) for index in range(len(bounds)))
            buckets = list(zip(map(floatToGoString, bounds), counts, strict=True))
            total = stored.get(f"{name}:sum", 0)
            yield HistogramMetricFamily(f"wordtide_{name}", help_text, buckets, total)

    def _gauges(self) -> Iterator[Metric]:
        context = self._context
        status, cycle = read_status(context), CycleStore(context.database).cycle()
        lexicon = context.store(LexiconStore).lexicon()
        gauges: dict[str, tuple[float | None, str]] = {
            "window_documents": (status.documents, "Documents in the window."),
            "window_characters": (status.characters, "Characters in the window."),
            "kept_documents": (status.kept_documents, "Out of the window, and kept for a week."),
            "window_capped": (status.window_capped, "Whether buckets are leaving early."),
            "queue_depth_documents": (status.queued, "Documents waiting to be counted."),
            "queue_depth_characters": (queue_totals(context.database).characters, "Their size."),
            "queue_limit_characters": (context.settings.max_queued_characters, "The setting."),
            "failed_documents": (status.failed, "Documents set aside after repeated failures."),
            "last_cycle_age_seconds": (status.cycle_age_seconds, "Time since the last cycle."),
            "score_interval_seconds": (context.settings.score_interval, "The setting."),
            "proposals": (status.proposals, "Words that the last cycle proposed."),
            "published_words": (len(lexicon.published), "Words in the published dictionary."),
            "judged_candidates": (cycle.scored, "Scored in the last cycle; 120,000 is the cap."),
            "min_count_in_effect": (cycle.min_count, "Above min_count when candidates are capped."),
            "feeds": (status.feeds, "Feeds being polled."),
            "failing_feeds": (status.failing_feeds, "Feeds whose last poll failed."),
            "redis_memory_bytes": (status.redis_memory_bytes, "Memory that Redis uses."),
            "redis_memory_limit_bytes": (status.redis_memory_limit_bytes, "maxmemory, or 0."),
            "redis_saving": (context.database.is_saving(), "Whether its append-only file works."),
            "store_lost": (bool(status.store_lost), "Whether Redis came back empty or older."),
            "disk_free_bytes": (context.database.free_disk_bytes(), "For the private Redis."),
        }
        for name, (value, help_text) in gauges.items():
            if value is not None:
                yield GaugeMetricFamily(f"wordtide_{name}", help_text, value)


class EmergingCollector(Collector):
    """The only series with a word as a label. They are few, and scraped apart from the rest."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[Metric]:
        report = self._context.store(EmergingStore).report()
        lexicon = self._context.store(LexiconStore).lexicon()
        labels = ["lane", "word"]
        growth = GaugeMetricFamily(
            "wordtide_emerging_growth_ratio", "Recent over expected documents.", labels=labels
        )
        documents = GaugeMetricFamily(
            "wordtide_emerging_documents", "Recent documents that hold the word.", labels=labels
        )
        for lane in LANES:
            for item in select_emerging(report, lexicon, lane=lane)[:EMERGING_PER_LANE]:
                growth.add_metric([lane, item.word], item.growth)
                documents.add_metric([lane, item.word], item.recent_documents)
        yield from (growth, documents)
