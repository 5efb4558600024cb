import json
import logging
import sys
from dataclasses import replace as changed
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import feedparser
import pytest
from msgspec.structs import replace

from tests.support.coinages import store_lanes
from tests.support.processes import wait_for
from tests.support.streams import moment, steady, stories
from wordtide.errors import SettingsError
from wordtide.settings import Settings, WebhookSettings, read_settings
from wordtide.storage import alerts as ledgers
from wordtide.storage.alerts import AlertLedger
from wordtide.storage.emerging import EmergingStore
from wordtide.storage.lease import Lease
from wordtide.storage.metrics import MetricStore
from wordtide.trends.report.alerts import DeliveryState, chat_message
from wordtide_service.cli.daemon import _worker_commands
from wordtide_workers.alerts import WebhookSender
from wordtide_workers.jobs import QUEUES
from wordtide_workers.webhooks import open_webhooks


@pytest.fixture
def receiver():
    """Takes POSTs. It answers with `statuses` in turn, and holds /slow until `release` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/slow":
                server.release.wait(20)
            status = server.statuses.pop(0) if server.statuses else 200
            if status == 200:
                server.taken.append((self.path, body))
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.taken, server.statuses, server.release = [], [], Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.words = lambda: [sorted(w["word"] for w in b["words"]) for _, b in server.taken]
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


@pytest.fixture
def surging(live):
    live.cycle(12, steady(range(13)) + stories(12, 9, word="天花板") + stories(12, 9, word="淄博"))


def courier_for(context, *webhooks):
    context.settings = replace(context.settings, webhooks=webhooks)
    return WebhookSender(context)


def deliver(courier):
    courier.dispatch()
    for thread in courier.threads.values():
        thread.join()


def test_each_word_is_sent_once_to_the_exact_address(live, surging, receiver):
    url = f"{receiver.url}/hook?key=a%2Bb&to=1"
    deliver(courier_for(live.context, url))
    live.cycle(13, stories(13, 30) + stories(13, 9, word="多巴胺") + stories(13, 9, word="天花板"))
    for _ in range(2):
        deliver(courier_for(live.context, url))
    assert receiver.words() == [["天花板"], ["多巴胺"]]
    path, body = receiver.taken[0]
    assert path == "/hook?key=a%2Bb&to=1"
    assert body["message"].startswith("天花板 (9 documents in 1 day")


@pytest.mark.parametrize("status", [500, 302])
def test_a_failure_is_retried_after_a_pause_and_leaks_nothing(
    context, surging, receiver, status, capsys, monkeypatch
):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(sys.stdout)])
    courier, receiver.statuses = courier_for(context, f"{receiver.url}/s3cret"), [status]
    deliver(courier)
    deliver(courier)
    assert not receiver.taken
    context.clock.now += 6
    deliver(courier)
    assert receiver.words() == [["天花板"]]
    metrics = MetricStore(context.database).read()
    assert (metrics["alert_failures"], metrics["alerted_words"]) == (1, 1)
    output = capsys.readouterr().out
    assert f"HTTP {status}" in output
    assert "s3cret" not in output + str(context.database.redis.keys())


def test_a_slow_webhook_delays_no_other_and_is_not_sent_to_twice(context, surging, receiver):
    hooks = f"{receiver.url}/slow", WebhookSettings(f"{receiver.url}/quick", lane="names")
    first, second = courier_for(context, *hooks), courier_for(context, *hooks)
    for courier in (first, second, first):
        courier.dispatch()
    wait_for(lambda: receiver.taken, 3)
    assert receiver.words() == [["淄博"]]
    receiver.release.set()
    deliver(first)
    deliver(second)
    assert receiver.words() == [["淄博"], ["天花板"]]


def test_a_digest_comes_once_a_day_at_its_hour(live, receiver):
    courier = courier_for(live.context, WebhookSettings(receiver.url, digest=True))
    live.cycle(11, steady(range(12)))
    deliver(courier)
    live.context.clock.now = moment(12, 8).timestamp()
    deliver(courier)
    for hour, word in ((10, "天花板"), (15, "多巴胺")):
        live.cycle(12, stories(12, 9, word=word, hour=hour), hour=hour)
        deliver(courier)
    live.context.clock.now = moment(13, 7.9).timestamp()
    deliver(courier)
    assert not receiver.taken
    live.context.clock.now = moment(13, 8.1).timestamp()
    deliver(courier)
    assert receiver.words() == [["多巴胺", "天花板"]]


def test_a_weak_entrant_is_announced_only_once_its_surge_is_clear(live, api, cli, receiver):
    def announced():
        deliver(courier_for(live.context, receiver.url))
        entries = feedparser.parse(api.get("/emerging.atom").content).entries
        items = api.get("/api/emerging?confirmed=true").json()["items"]
        assert len(items) == len(
            cli("emerging", "--confirmed", "--format=jsonl").stdout.splitlines()
        )
        return receiver.words(), [entry.title for entry in entries], [i["word"] for i in items]

    weak = stories(2, 1, word="天花板") + steady(range(10, 13), 2, word="天花板")
    live.cycle(12, steady(range(13)) + weak)
    assert [item["word"] for item in api.get("/api/emerging").json()["items"]] == ["天花板"]
    assert announced() == ([], [], [])
    live.cycle(13, stories(13, 30) + stories(13, 9, word="天花板"))
    assert announced() == ([["天花板"]], ["天花板"], ["天花板"])


def test_a_word_of_every_morning_is_not_announced_in_the_morning(live, receiver):
    mornings = steady(range(9), 6, word="天花板", hour=0.1)
    live.cycle(8, steady(range(8), 200) + mornings, hour=0.2)
    items = live.context.store(EmergingStore).report().items
    assert [item.word for item in items if item.lane == "words"] == ["天花板"]
    deliver(courier_for(live.context, receiver.url))
    assert not receiver.taken


def test_a_backfill_that_ended_yesterday_is_announced(live, receiver):
    live.cycle(13, steady(range(13)) + stories(11, 12, word="天花板"), hour=9)
    deliver(courier_for(live.context, receiver.url))
    assert receiver.words() == [["天花板"]]


@pytest.mark.parametrize("days_ahead", [14, 366])
def test_times_written_by_a_wrong_clock_hold_nothing_back(settings, days_ahead):
    def is_due(state, hour, digest):
        hook = WebhookSettings("http://127.0.0.1:1/", digest=digest)
        return state.is_due(hook, moment(0, hour).timestamp(), settings.zone)

    ahead = moment(days_ahead).timestamp()
    assert is_due(DeliveryState().failed(ahead), 7, digest=False)
    assert [is_due(DeliveryState(digest_at=ahead), hour, True) for hour in (7, 8)] == [False, True]


def test_no_clock_can_expire_what_a_webhook_was_told(context, surging, receiver):
    redis = context.database.redis
    deliver(courier_for(context, receiver.url))
    keys = redis.keys("*:alerts:*")
    assert {redis.ttl(key) for key in keys} == {-1}
    for key in redis.keys("*:alerts:*:*"):
        redis.expire(key, 366 * 86_400)  # As format 1 did.
    deliver(courier_for(context, receiver.url))
    assert {redis.ttl(key) for key in keys} == {-1}


def test_a_lock_left_by_a_wrong_clock_lapses(context):
    ledger = AlertLedger(context.database, "a")
    assert ledger.lock(366 * 86_400).acquire()
    wait_for(lambda: ledger.lock(1).acquire())


def test_the_ledgers_configured_longest_ago_give_way(context, monkeypatch):
    monkeypatch.setattr(ledgers, "MAX_LEDGERS", 2)
    for url in "abac":
        (ledger := AlertLedger(context.database, url)).register()
        ledger.record(DeliveryState(), ["word"], 0)
    assert [url for url in "abc" if AlertLedger(context.database, url).told_among(["word"])] == [
        "a",
        "c",
    ]


def test_a_rejected_word_is_not_sent(context, api, surging, receiver):
    api.put("/api/words/天花板/decision", json={"decision": "reject"})
    deliver(courier_for(context, WebhookSettings(receiver.url, lane="all")))
    assert receiver.words() == [["淄博"]]


def test_each_webhook_hears_of_its_own_lane_and_of_no_word_twice(context, receiver):
    store_lanes(context, words=["天花板", "冰雹"], coinages=["天花板", "慢闪店"])
    hooks = [WebhookSettings(f"{receiver.url}/{lane}", lane) for lane in ("coinages", "all")]
    for _ in range(2):
        deliver(courier_for(context, f"{receiver.url}/default", *hooks))
    assert sorted((p, b["title"], [w["word"] for w in b["words"]]) for p, b in receiver.taken) == [
        ("/all", "Wordtide: 1 coinage and 2 emerging words", ["天花板", "冰雹", "慢闪店"]),
        ("/coinages", "Wordtide: 2 coinages", ["天花板", "慢闪店"]),
        ("/default", "Wordtide: 2 emerging words", ["天花板", "冰雹"]),
    ]
    lines = dict(receiver.taken)["/all"]["message"].splitlines()
    assert [line.partition(" (")[0] for line in lines] == ["New: 慢闪店", "天花板", "冰雹"]


@pytest.mark.parametrize("first", ["words", "coinages"])
def test_a_word_in_two_lanes_is_told_when_the_first_confirms_it(context, receiver, first):
    store_lanes(context, words=["天花板"], coinages=["天花板"])
    store, lease = context.store(EmergingStore), context.store(Lease)
    both = store.report()
    items = [item if item.lane == first else changed(item, confirmed=None) for item in both.items]
    for report in (changed(both, items=items), both):
        store.publish(lease, report)
        deliver(courier_for(context, WebhookSettings(receiver.url, "all")))
        assert receiver.words() == [["天花板"]]


def test_a_word_in_a_chat_message_stays_text(context, surging):
    item = context.store(EmergingStore).report().items[0]
    _, body = chat_message([changed(item, word="@all<!here>[a](b.cn)*_`#1")])
    assert not set("@<>[]*_`#.") & set(body)


def test_a_bad_address_is_refused_without_being_shown():
    for url in ("nonsense://s3cret", "s3cret", "http://127.0.0.1:s3cret/"):
        with pytest.raises(SettingsError, match="webhook 2") as raised:
            open_webhooks(Settings(webhooks=("http://127.0.0.1:1/", url)))
        assert "s3cret" not in str(raised.value)


def test_the_alerts_process_starts_only_for_webhooks(tmp_path):
    assert ["worker", "--queue", "alerts"] not in _worker_commands(Settings(), QUEUES)
    (tmp_path / "w.toml").write_text('[[webhooks]]\nurl = "http://127.0.0.1:1/"\ndigest = true')
    for settings in (
        read_settings(tmp_path / "w.toml", environ={}).settings,
        read_settings(environ={"WORDTIDE_WEBHOOKS": "http://127.0.0.1:1/"}).settings,
    ):
        assert ["worker", "--queue", "alerts"] in _worker_commands(settings, QUEUES)


def test_the_atom_feed_is_valid_whatever_the_text(live, api):
    assert not feedparser.parse(api.get("/emerging.atom").content).bozo
    documents = stories(12, 9, word="天花板<b>&\x0b\x01", source="daily")
    live.cycle(12, steady(range(13)) + documents)
    response = api.get("/emerging.atom")
    feed = feedparser.parse(response.content)
    assert (feed.version, feed.bozo) == ("atom10", False)
    (entry,) = feed.entries
    assert (entry.title, entry.summary_detail.type) == ("天花板", "text/plain")
    assert "天花板<b>&" in entry.summary
    live.cycle(13, stories(13, 30))
    assert feedparser.parse(api.get("/emerging.atom").content).entries[0].id == entry.id


def test_the_command_lists_the_lane(cli, live):
    assert "Trends need 6 days" in cli("emerging").output
    live.cycle(12, steady(range(13)) + stories(12, 9, word="天花板"))
    assert "▁█" in cli("emerging", "--period", "1d").stdout
    assert json.loads(cli("emerging", "--format", "jsonl").stdout)["word"] == "天花板"
    assert "expected a duration" in cli("emerging", "--period", "soon").output
