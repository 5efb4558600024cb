"""Keys that format 1 stored, in links and in default names, are gone once it is opened."""

from datetime import UTC, datetime

import msgspec
import pytest

from tests.sources.site import ZONE, item, rss
from wordtide.documents import Document
from wordtide.settings import FeedSettings, encode_settings
from wordtide.sources.feeds.parsing import parse_feed
from wordtide.sources.feeds.schedule import FeedState
from wordtide.storage.backup import Backup
from wordtide.storage.connection import connect
from wordtide.storage.lexicon import LexiconStore
from wordtide.storage.packing import pack, unpack
from wordtide_workers.ingest import drain_inbox, open_inbox
from wordtide_workers.score import score_window

LISTING = rss(item("旧的一篇"))


def store_as_format_1(feeds, url):
    """A feed of the configuration, named after its whole path and polled once."""
    database, name = feeds.context.database, url.removeprefix("http://")
    known = {"feed": FeedSettings(url, name), "origin": "file"}
    database.redis.hset(database.key("feeds", "settings"), name, encode_settings(known))
    database.redis.zadd(database.key("feeds", "due"), {name: 0})
    (claim,) = feeds.store.claim(0, 1)
    seen = {document.key for document in parse_feed(LISTING, source=name, zone=ZONE).documents}
    feeds.store.finish(claim, FeedState(documents=1), seen, feeds.context.clock() + 900)
    database.redis.set(database.key("format"), 1)
    return name


@pytest.fixture
def url(context, feeds, site):
    url = site.serve("/k3y9/rss", LISTING)
    name, now = store_as_format_1(feeds, url), context.clock()
    for day, text in enumerate(["他吃电子榨菜", "我看电子榨菜", "你买电子榨菜"]):
        published = datetime.fromtimestamp(now - day * 86_400, UTC)
        link = f"http://a.test/t?id={day}&u=k3y9"
        open_inbox(context).add([Document(text, "", name, published, url=link)], now)
        if day < 2:
            drain_inbox()
    score_window()
    return url


def test_stored_links_and_names_lose_the_key(context, url, api):
    example = {"source": url.removeprefix("http://"), "url": "http://a.test/k3y9"}
    report = {"items": [{"sources": [{"name": example["source"]}], "example": example}]}
    redis, key = context.database.redis, context.database.key("emerging")
    redis.hset(key, "report", pack(report))
    connect(context.settings)
    assert "k3y9" not in str(unpack(redis.hget(key, "report"), dict))
    redis.delete(key)
    drain_inbox()
    word = api.get("/api/words/电子榨菜")
    assert [e["url"] for e in word.json()["examples"]] == [f"http://a.test/t?id={n}" for n in "012"]
    assert "k3y9" not in word.text + api.get("/api/feeds").text
    history = str(list(map(msgspec.json.decode, Backup.of(context.database).history)))
    assert ("k3y9" in history, "/***/rss~" in history) == (False, True)


def test_a_renamed_feed_does_not_count_its_entries_again(context, feeds, site, url):
    connect(context.settings)
    feeds.store.sync_configured([FeedSettings(url)], context.clock())
    site.serve("/k3y9/rss", rss(item("旧的一篇"), item("新的一篇")))
    feeds.taken.clear()
    assert feeds.poll().documents == feeds.poll().documents == 2
    assert feeds.taken == ["新的一篇"]


def test_a_backup_from_before_is_restored_without_the_key(context, feeds, url):
    database = context.database
    saved = Backup.of(database)
    database.redis.flushall()
    saved.restore(database, context.clock(), LexiconStore(database).lexicon())
    history = str(list(map(msgspec.json.decode, Backup.of(database).history)))
    (status,) = feeds.store.statuses()
    assert ("k3y9" in history + status.name, status.name in history) == (False, True)


@pytest.mark.parametrize("path", ["atom/Gossiping.xml", "rsscna/lifehealth", "zhihu/hotlist"])
def test_a_name_that_holds_no_secret_is_kept(context, feeds, path):
    name = store_as_format_1(feeds, f"http://a.test/{path}")
    connect(context.settings)
    feeds.store.sync_configured([FeedSettings(f"http://a.test/{path}")], context.clock())
    assert [(s.name, s.documents) for s in feeds.store.statuses()] == [(name, 1)]
