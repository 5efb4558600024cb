import json

import pytest

from wordtide.documents import Document
from wordtide.errors import InputError, SettingsError
from wordtide.settings import FeedSettings, Seconds
from wordtide.sources.feeds.schedule import FeedState
from wordtide.storage.backup import Backup
from wordtide.storage.feeds import Backlog, FeedStore
from wordtide.storage.lexicon import LexiconStore

A, B, C = (FeedSettings(f"http://{name}.test/feed", name) for name in "abc")
KEYED = FeedSettings("http://a.test/rss?key=k7Q")


@pytest.fixture
def store(context):
    return FeedStore(context.database)


def test_the_file_governs_its_own_feeds_only(store):
    store.sync_configured([A, B], 0)
    store.add([C], 0)
    for claim in store.claim(0, 9):
        store.finish(claim, FeedState(result="ok"), {1, 2**64 - 1}, 500)
    store.sync_configured([A, B], 1)
    assert not store.any_due(499)
    changed = FeedSettings(A.url, "a", Seconds(60))
    store.sync_configured([changed], 2)
    assert [(s.name, s.result) for s in store.statuses()] == [("a", "pending"), ("c", "ok")]
    (claim,) = store.claim(2, 9)
    assert (claim.feed, claim.seen) == (changed, {1, 2**64 - 1})


@pytest.mark.parametrize("seconds", [-13, 3600], ids=["ran out", "clock set back"])
def test_a_dead_pollers_claim_passes_to_one_other(context, store, seconds):
    store.add([A], 0)
    (dead,) = store.claim(0, 9)
    assert (store.any_due(10**10), store.claim(10**10, 9)) == (False, [])
    context.database.redis.zincrby(context.database.key("feeds", "claims"), seconds, "a")
    assert store.any_due(0)
    (alive,) = store.claim(0, 9)
    store.release([dead])
    store.finish(dead, FeedState(result="timeout"), {1}, 0)
    assert (store.any_due(0), store.statuses()[0].result) == (False, "pending")
    store.finish(alive, FeedState(result="ok"), {1}, 5)
    assert store.statuses()[0].next_poll == 5


def test_the_stored_state_keeps_its_field_names(context, store):
    store.add([A], 0)
    key = context.database.key("feeds", "states")
    context.database.redis.hset(key, "a", '{"bookmark": {"etag": "7"}}')
    (claim,) = store.claim(0, 9)
    assert claim.state.request.etag == "7"
    store.finish(claim, claim.state, set(), 0)
    assert json.loads(context.database.redis.hget(key, "a"))["bookmark"]["etag"] == "7"


def test_a_feed_removed_in_mid_poll_leaves_nothing(context, store):
    store.add([A], 0)
    (claim,) = store.claim(0, 9)
    store.remove("a")
    store.renew([claim])
    store.finish(claim, FeedState(), {1}, 0)
    assert context.database.redis.keys(context.database.key("feeds", "*")) == []


def test_a_dump_restores_through_json(context, store):
    secret = FeedSettings(B.url, "b", Seconds(1.5), cookies={"id": "1"}, full_text=True)
    store.sync_configured([A], 0)
    store.add([secret], 0)
    dumped = json.loads(json.dumps(store.dump()))
    context.database.redis.flushall()
    store.load(dumped, 0, b"key")
    assert store.feeds() == [A, secret]
    assert [status.origin for status in store.statuses()] == ["file", "added"]
    with pytest.raises(InputError, match="damaged"):
        store.load([{"feed": 1}], 0, b"key")


def test_feeds_that_differ_only_in_their_query_get_different_names(store):
    store.sync_configured([FeedSettings(f"http://a.test/rss?fid={n}") for n in (1, 2, 2)], 0)
    assert [status.url for status in store.statuses()] == ["http://a.test/rss?fid=***"] * 2


def names(store):
    return [feed.name for feed in store.feeds()]


def test_a_default_name_cannot_be_worked_out_from_the_address(store, control):
    other = FeedStore(control.context.database)
    for one in (store, other):
        one.sync_configured([KEYED], 0)
    assert names(store) != names(other)


def test_a_feed_gets_its_default_name_again_after_removal_or_a_lost_redis(context, store):
    [first] = store.add([KEYED], 0)
    store.remove(first.name)
    assert store.add([KEYED], 0)[0].name == first.name
    context.database.redis.flushall()
    store.sync_configured([KEYED], 0)
    assert names(store) == [first.name]


def test_a_restore_on_another_machine_keeps_the_name_and_polls_the_feed_once(
    context, store, control
):
    database = control.context.database
    other = FeedStore(database)
    for one in (store, other):
        one.sync_configured([KEYED], 0)
    Backup.of(context.database).restore(database, 0, LexiconStore(database).lexicon())
    assert names(other) == names(store)
    other.sync_configured([KEYED], 0)
    assert names(other) == names(store)


@pytest.mark.parametrize(("days", "is_kept"), [(7, True), (9, False)])
def test_a_feed_that_another_file_left_out_returns_with_its_name_and_entries(store, days, is_kept):
    old_name, backlog = "a.test/rss~0123abcd", Backlog(ready=(Document("一"),))
    store.sync_configured([FeedSettings(KEYED.url, old_name)], 0)
    store.finish(store.claim(0, 9)[0], FeedState(), {1}, 0, backlog)
    for now in (0, days * 86_400):
        store.sync_configured([B], now)
    assert names(store) == ["b"]
    store.sync_configured([KEYED], now)
    (claim,) = store.claim(now, 9)
    kept = claim.feed.name == old_name, claim.seen == {1}, claim.backlog == backlog
    assert kept == (is_kept,) * 3


@pytest.mark.parametrize(
    ("feed", "message"),
    [
        (FeedSettings("a.test/feed?key=SECRET"), "url must look like"),
        (FeedSettings("http://me:SECRET@a.test:port/"), "url must look like"),
        (FeedSettings(A.url, headers={"X-Key": "SECRET\r\nHost: b"}), "printable ASCII"),
        (FeedSettings(A.url, encoding="klingon"), "encoding must be"),
        (FeedSettings(A.url, timezone="Mars"), "timezone must be"),
        (FeedSettings(A.url, interval=Seconds(0.01)), "at least 1s"),
        (FeedSettings(A.url, "b"), 'two feeds are named "b"'),
    ],
)
def test_a_bad_feed_is_refused_without_showing_secrets(store, feed, message):
    with pytest.raises(SettingsError, match=message) as refusal:
        store.sync_configured([B, feed], 0)
    assert "SECRET" not in str(refusal.value)
    assert store.feeds() == []
