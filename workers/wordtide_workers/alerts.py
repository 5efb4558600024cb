"""Sends each confirmed emerging word to each webhook once.

There is no queue of messages. A webhook is sent the words in its lane that it has not had yet. A
word is marked as sent after delivery, so a crash in between repeats a message and never loses one.
"""

from contextlib import suppress
from threading import Thread

import structlog
from redis import RedisError

from wordtide.storage.alerts import AlertLedger
from wordtide.storage.emerging import EmergingStore
from wordtide.storage.lexicon import LexiconStore
from wordtide.storage.metrics import MetricStore
from wordtide.trends.report.alerts import WORDS_PER_MESSAGE, DeliveryState, news
from wordtide.trends.report.emerging import EmergingWord
from wordtide.trends.report.filters import select_emerging
from wordtide_workers.context import Context, current
from wordtide_workers.loss_alert import announce_loss
from wordtide_workers.watchdog import watched
from wordtide_workers.webhooks import SEND_SECONDS, Webhook, open_webhooks

log = structlog.get_logger()


class WebhookSender:
    """Each webhook has a thread of its own while it is being sent to, so none waits for another."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._lexicon = LexiconStore(context.database)
        self._webhooks = open_webhooks(context.settings)
        self._registered: set[int] = set()
        self.threads: dict[int, Thread] = {}

    def dispatch(self) -> None:
        for webhook in self._webhooks:
            if not (thread := self.threads.get(webhook.number)) or not thread.is_alive():
                # Not a daemon thread: a delivery under way is marked before the process ends.
                thread = self.threads[webhook.number] = Thread(target=self._serve, args=[webhook])
                thread.start()

    def _serve(self, webhook: Webhook) -> None:
        ledger = AlertLedger(self._context.database, webhook.settings.url)
        # The next wake-up tries again, and every other process is reporting the outage.
        with watched(), suppress(RedisError):
            announce_loss(self._context, webhook)
            if webhook.number not in self._registered:
                ledger.register()
                self._registered.add(webhook.number)
            if (
                self._has_work(webhook, ledger)
                and (lock := ledger.lock(2 * SEND_SECONDS)).acquire()
            ):
                try:
                    if self._has_work(webhook, ledger):
                        self._deliver(webhook, ledger)
                finally:
                    lock.release()

    def _has_work(self, webhook: Webhook, ledger: AlertLedger) -> bool:
        hook, context = webhook.settings, self._context
        is_due = ledger.progress().is_due(hook, context.clock(), context.settings.zone)
        return is_due and (hook.digest or bool(self._news(webhook, ledger)))

    def _news(self, webhook: Webhook, ledger: AlertLedger) -> list[EmergingWord]:
        report = news(self._context.store(EmergingStore).report())
        items = select_emerging(report, self._lexicon.lexicon(), lane=webhook.settings.lane)
        told = ledger.told_among([item.key for item in items])
        return [item for item in items if item.key not in told]

    def _deliver(self, webhook: Webhook, ledger: AlertLedger) -> None:
        """One message. What does not fit follows at the next wake-up."""
        clock, metrics = self._context.clock, MetricStore(self._context.database)
        due, progress = self._news(webhook, ledger), ledger.progress()
        items = due[:WORDS_PER_MESSAGE]
        if items and (problem := webhook.send(items)):
            ledger.record(progress.failed(clock()), [], clock())
            metrics.increment("alert_failures")
            log.warning("alert_failed", webhook=webhook.number, error=problem)
            return
        done = DeliveryState(digest_at=clock() if len(items) == len(due) else progress.digest_at)
        ledger.record(done, [item.key for item in items], clock())
        if items:
            metrics.increment("alerted_words", amount=len(items))
            log.info("alert", webhook=webhook.number, words=len(items))


def send_alerts() -> None:
    current.get().shared(WebhookSender).dispatch()
