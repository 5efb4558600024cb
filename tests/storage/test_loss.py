"""A Redis that comes back empty or older is never taken for a new one."""

import shutil
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from fastapi.testclient import TestClient
from msgspec.structs import replace

from tests.lexicon.support import NOW, put, word
from tests.support.corpora import documents, stored_corpus, tables
from tests.support.redis_server import redis_server
from wordtide.corpus.batch import gather_texts
from wordtide.discovery.ranking import Ranking
from wordtide.errors import StorageError
from wordtide.lexicon.export.cache import ExportCache
from wordtide.settings import Settings
from wordtide.storage.bases import BaseStore
from wordtide.storage.connection import connect
from wordtide.storage.database import local_folder
from wordtide.storage.lease import Lease
from wordtide.storage.lexicon import LexiconStore
from wordtide.storage.loss import LossDetector
from wordtide_service.api.app import create_app
from wordtide_service.downloads import Downloads
from wordtide_workers.backups import AutomaticBackups
from wordtide_workers.context import Context
from wordtide_workers.ingest import ingest
from wordtide_workers.loss_alert import announce_loss
from wordtide_workers.score import Scorer
from wordtide_workers.webhooks import open_webhooks

WORDS = "冻蒜\n奥步\n"


@pytest.fixture
def settings(settings, tmp_path):
    return replace(settings, export_dir=tmp_path / "exports")


@pytest.fixture
def cycle(context, base, monkeypatch):
    """Ingest some text, and score it as if discovery had found a word worth publishing."""
    scorer, seeds = Scorer(context), iter(range(100))

    def run(*words):
        BaseStore(context.database).request(base)
        context.store(Lease).hold()
        ingest(context, gather_texts(documents(50, NOW, next(seeds)), NOW))
        ranking = Ranking(list(map(word, words)), 5, (), 0)
        monkeypatch.setattr("wordtide.pipeline.cycle.rank", lambda *_, **__: ranking)
        scorer.run_cycle()

    return run


@pytest.fixture
def store(api, context):
    """At version 2, exported, served and backed up. It gives Redis's contents at version 1."""
    put(api, "冻蒜", "accept")
    older = contents_of(context)
    put(api, "奥步", "accept")
    ingest(context, gather_texts(documents(20, NOW, 99), NOW))
    ExportCache(context.store(LexiconStore).lexicon()).write_to(context.settings.export_dir)
    assert api.get("/dictionary/ik").text == WORDS
    AutomaticBackups(context).tick()
    return older


def contents_of(context):
    redis = context.database.redis
    return {key: redis.dump(key) for key in redis.scan_iter()}


def come_back(context, contents=()):
    context.database.redis.flushall()
    for key, value in dict(contents).items():
        context.database.redis.restore(key, 0, value)


@contextmanager
def another_server(settings, **changes):
    settings = replace(settings, **changes)
    with TestClient(create_app(Context(settings, connect(settings))), "http://127.0.0.1") as api:
        yield api


def is_lost(api):
    return bool(api.get("/api/status").json()["store_lost"])


@pytest.mark.parametrize("state", ["empty", "older"])
def test_nothing_replaces_the_dictionary_until_a_restore(store, api, cli, context, cycle, state):
    come_back(context, store if state == "older" else ())
    cycle("澜汐茶")
    refusal = api.put("/api/words/躺赢/decision", json={"decision": "accept"})
    assert (refusal.status_code, "wordtide restore" in refusal.text) == (503, True)
    exported = context.settings.export_dir / "ik.dic"
    for command in (["accept", "躺赢"], ["export", "-o", exported], ["backup", exported]):
        assert "has lost data" in cli(*command).stderr
    assert api.get("/dictionary/ik").text == exported.read_text() == WORDS
    assert "wordtide_store_lost 1" in api.get("/metrics").text
    assert state in cli("status").stdout.splitlines()[0]
    assert api.post("/api/documents", json=[{"text": "文章照常接收。"}]).is_success

    assert "Restored 2 words" in cli("restore").stdout
    assert not is_lost(api)
    assert put(api, "躺赢", "accept")["version"] == 3
    cycle()
    assert api.get("/dictionary/ik").text == exported.read_text() == WORDS + "躺赢\n"


def test_starting_afresh_resumes_publishing_and_its_backup_restores(store, api, cli, context):
    assert "nothing was changed" in cli("start-afresh").stdout
    modified = {"If-Modified-Since": api.get("/dictionary/ik").headers["last-modified"]}
    come_back(context)
    assert "the next is 1" in cli("start-afresh").stdout
    assert put(api, "躺赢", "accept")["version"] == 1
    assert api.get("/dictionary/ik", headers=modified).text == "躺赢\n"
    cli("backup", "saved.jsonl")
    assert "Restored 1 words" in cli("restore", "saved.jsonl").stdout


def test_a_restore_puts_the_text_back_and_keeps_what_came_meanwhile(store, cli, context):
    meanwhile = gather_texts(documents(5, NOW, 77), NOW)
    ingest(context, meanwhile)
    base, control = stored_corpus(context.database).base, tables(stored_corpus(context.database))
    come_back(context)
    BaseStore(context.database).request(base)
    ingest(context, meanwhile)
    AutomaticBackups(context).tick()
    (context.database.local_folder / "text" / "spoilt").write_text("damage")
    assert "Skipped 1 damaged" in cli("restore").stderr
    assert tables(stored_corpus(context.database)) == control


def test_a_restore_from_another_host_still_gets_the_text_back(store, api, cli, context):
    cli("backup", "saved.jsonl")
    come_back(context)
    assert is_lost(api)
    cli("restore", "saved.jsonl", "--data-dir", "elsewhere")
    AutomaticBackups(context).tick()
    assert api.get("/api/status").json()["documents"] == 20


def test_a_redis_that_went_back_by_text_alone_gets_it_again_unasked(store, api, context):
    earlier = contents_of(context)
    ingest(context, gather_texts(documents(5, NOW, 77), NOW))
    AutomaticBackups(context).tick()
    come_back(context, earlier)
    AutomaticBackups(context).tick()
    assert (api.get("/api/status").json()["documents"], is_lost(api)) == (25, False)


def test_a_backup_older_than_what_survived_needs_replace(store, api, cli, context):
    put(api, "躺赢", "accept")
    survived = contents_of(context)
    put(api, "躺赢", "reject")
    come_back(context, survived)
    assert "version 3, by version 2" in cli("restore").stderr


def test_a_restarted_server_gives_its_saved_copy_unless_that_fell_behind(store, api, context):
    context.shared(Downloads).save()
    before = api.get("/dictionary/json")
    intact = contents_of(context)
    come_back(context)
    with another_server(context.settings) as restarted:
        after = restarted.get("/dictionary/json")
        assert (after.content, after.headers) == (before.content, before.headers)

    come_back(context, intact)
    put(api, "躺赢", "accept")
    come_back(context)
    with another_server(context.settings) as restarted:
        assert restarted.head("/dictionary/ik").status_code == 503


def test_a_version_made_just_before_the_loss_is_the_one_served(store, api, context):
    put(api, "躺赢", "accept")
    come_back(context)
    assert api.get("/dictionary/ik").text == WORDS + "躺赢\n"


def test_hosts_share_the_loss_and_its_end(store, api, cli, context, tmp_path):
    with another_server(context.settings, data_dir=tmp_path / "new", export_dir=None) as new_host:
        come_back(context)
        assert put(new_host, "躺赢", "accept")["version"] == 1  # It has no way to know.
        assert api.get("/dictionary/ik").text == WORDS
        assert is_lost(new_host)
        cli("restore")
        assert not is_lost(new_host)
        assert new_host.get("/dictionary/ik").text == WORDS


def test_the_data_from_before_a_restore_is_not_taken_for_a_later_restore(store, api, cli, context):
    cli("restore", "--replace")
    first = contents_of(context)
    cli("restore", "--replace")
    come_back(context, first)
    assert is_lost(api)


def test_an_export_folder_is_the_record_when_the_data_folder_is_lost_too(store, context):
    shutil.rmtree(context.settings.data_dir)
    with another_server(context.settings) as adopting:
        assert not is_lost(adopting)
    come_back(context)
    with another_server(context.settings) as restarted:
        assert is_lost(restarted)


def test_a_running_part_notices_even_if_it_cannot_write_its_data_folder(context, tmp_path):
    (tmp_path / "file").touch()
    with another_server(context.settings, data_dir=tmp_path / "file" / "data") as api:
        put(api, "冻蒜", "accept")
        come_back(context)
        assert api.put("/api/words/奥步/decision", json={"decision": "accept"}).status_code == 503
        assert is_lost(api)


def test_a_store_is_known_by_its_address_and_prefix_but_not_its_password():
    def folder(url, **others):
        return local_folder(Settings(redis_url=url, **others))

    assert folder("redis://:old@host") == folder("rediss://user:new@host:6379/0?socket_timeout=9")
    urls = ("", "redis://host", "redis://host/1", "redis://host:1", "unix:///a", "unix:///a?db=1")
    assert len({*map(folder, urls), folder("redis://host", key_prefix="other")}) == 7


class Hook(BaseHTTPRequestHandler):
    """It fails the first request."""

    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200 if len(self.server.bodies) > 1 else 500)
        self.end_headers()


def test_a_webhook_is_told_once_after_a_failed_try(store, context):
    with HTTPServer(("127.0.0.1", 0), Hook) as site:
        site.bodies, address = [], f"http://127.0.0.1:{site.server_port}/hook"
        Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        (webhook,) = open_webhooks(replace(context.settings, webhooks=(address,)))
        announce_loss(context, webhook)
        come_back(context)
        for pause, tries in ((0, 1), (0, 1), (60, 2), (60, 2)):
            context.clock.now += pause
            announce_loss(context, webhook)
            assert len(site.bodies) == tries
        site.shutdown()
    assert b"wordtide restore" in site.bodies[-1]


def test_a_full_redis_that_cannot_be_marked_is_still_lost(store, context):
    come_back(context)
    context.database.redis.config_set("maxmemory", 1)
    try:
        assert LossDetector(context.database).check().lost
    finally:
        context.database.redis.config_set("maxmemory", 0)


def test_a_redis_that_evicts_keys_with_an_expiry_is_refused(settings):
    with redis_server("--maxmemory-policy", "volatile-lru") as url:
        connect(unlimited := replace(settings, redis_url=url)).redis.config_set("maxmemory", "50mb")
        with pytest.raises(StorageError, match=r"volatile-lru.*noeviction"):
            connect(unlimited)
