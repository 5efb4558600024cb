"""Traffic that goes on through a fault, and the checks that none of it was lost or doubled.

FAULTS=long chooses the long form of each scenario, and FAULT_SEED another run of chance.
"""

import json
import os
import random
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Event, Thread

import httpx
import numpy as np
import psutil
from redis import RedisError

import wordtide
from tests.support.corpora import documents, records, stored_corpus, tables
from tests.support.processes import Daemon, wait_for
from tests.support.streams import moment, steady, stories
from wordtide.corpus.batch import count_texts, gather_texts
from wordtide.corpus.window import Window
from wordtide.errors import StorageError
from wordtide.settings import read_settings
from wordtide.storage.connection import connect
from wordtide.storage.cycles import CycleStore
from wordtide.storage.lexicon import LexiconStore
from wordtide.storage.totals import window_totals
from wordtide.storage.window import WindowStore

LONG = os.environ.get("FAULTS") == "long"
SEED = int(os.environ.get("FAULT_SEED", 1))
PATIENCE_SECONDS = 120
FEEDS = ("north", "south")


class _Site(BaseHTTPRequestHandler):
    """RSS with an ETag, sent in two halves so that a kill can fall between them."""

    def do_GET(self):
        entries = list(self.server.entries[self.path.partition("?")[0].strip("/")])
        etag = f'"{len(entries)}"'
        items = "".join(
            f"<item><title>{d.title}</title><description>{d.text}</description>"
            f"<pubDate>{format_datetime(d.published)}</pubDate></item>"
            for d in entries
        )
        body = f'<rss version="2.0"><channel>{items}</channel></rss>'.encode()
        unchanged = self.headers["If-None-Match"] == etag
        with suppress(ConnectionError):
            self.send_response(304 if unchanged else 200)
            self.send_header("ETag", etag)
            self.send_header("Content-Type", "application/rss+xml; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if not unchanged:
                self.wfile.write(body[: len(body) // 2])
                time.sleep(0.1)
                self.wfile.write(body[len(body) // 2 :])

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(500)

    def log_message(self, *_):
        pass


class Rig:
    """A daemon, feeds for it to poll, and clients that repeat a request until it is taken."""

    def __init__(self, daemon, site):
        self.daemon = daemon
        self.site = site
        self.chance = random.Random(SEED)
        self.sent = []
        """The documents that were acknowledged, or listed in a feed."""
        self.decided = {}
        self.statuses = set()
        self._seeds = count(SEED * 1_000_000)
        self.quiet = Event()
        self._clients = []
        self.database = connect(read_settings(environ=daemon.environment).settings)

    def fresh(self, size):
        return documents(size, time.time() - 3600, next(self._seeds))

    def post(self, size=5):
        some = self.fresh(size)
        self._insist("POST", "/api/documents", records(some))
        self.sent += some

    def publish(self):
        name = self.chance.choice(FEEDS)
        entry = replace(self.fresh(1)[0], source=name)
        self.site.entries[name].append(entry)
        self.sent.append(entry)

    def decide(self):
        number = next(self._seeds)
        word = "鸮" + "".join("甲乙丙丁戊己庚辛壬癸"[int(digit)] for digit in str(number))
        decision = ("accept", "reject")[number % 2]
        self._insist("PUT", f"/api/words/{word}/decision", {"decision": decision})
        self.decided[word] = "published" if decision == "accept" else "rejected"

    def _insist(self, method, path, body):
        def taken():
            response = self.daemon.http.request(method, path, json=body)
            self.statuses.add(response.status_code)
            if not response.is_success:
                time.sleep(0.2)
            return response.is_success

        wait_for(taken, 2 * PATIENCE_SECONDS)

    def start_traffic(self):
        def repeat(act, seconds):
            while not self.quiet.wait(seconds):
                act()

        for client in ((self.post, 0.5), (self.publish, 0.7), (self.decide, 0.6)):
            self._clients.append(Thread(target=repeat, args=client, daemon=True))
            self._clients[-1].start()

    def stop_traffic(self):
        self.quiet.set()
        for client in self._clients:
            client.join()

    def wait_until_working(self):
        """Until a new post, entry and decision, and all before them, are counted and scored."""
        self.publish()
        self.post()
        self.decide()
        keys = np.array([document.key for document in self.sent], np.uint64)
        eventually(lambda: not WindowStore(self.database).unseen(keys).any())
        revision = eventually(lambda: window_totals(self.database).revision)
        eventually(lambda: CycleStore(self.database).cycle().revision >= revision)

    def assert_undisturbed(self):
        """The stored counts and words are those of the same documents counted with no daemon."""
        self.stop_traffic()
        self.wait_until_working()
        sent = list({document.key: document for document in self.sent}.values())
        self.daemon.settle(len(sent), PATIENCE_SECONDS)
        assert self.statuses <= {200, 202, 429, 503}

        store = WindowStore(self.database)
        stored = eventually(lambda: _stored_keys(store))
        assert sorted(stored) == sorted(document.key for document in sent)
        corpus = stored_corpus(self.database)
        calm = Window(corpus.base)
        calm.add("all", count_texts(gather_texts(sent, time.time()), corpus.base))
        assert tables(corpus) == tables(calm.corpus())
        scored = CycleStore(self.database).scored().words.values()
        assert [word for word in scored if word.proposed] == list(wordtide.discover(sent))

        lexicon = LexiconStore(self.database).lexicon()
        for word, status in self.decided.items():
            standing = self.daemon.http.get(f"/api/words/{word}/decision").json()
            assert (standing["status"], len(standing["history"])) == (status, 1)
        assert LexiconStore(self.database).versions(0, 1)[1] == lexicon.version

    def process(self, part):
        """The daemon's running process for `redis`, `serve`, `scheduler` or a queue."""

        def find():
            for child in psutil.Process(self.daemon.process.pid).children():
                with suppress(psutil.Error):
                    line = child.cmdline()
                    if line and ("redis" in child.name() if part == "redis" else line[-1] == part):
                        return child
            return None

        return wait_for(find, PATIENCE_SECONDS)

    def events(self):
        lines = self.daemon.log.read_text().splitlines()
        return [json.loads(line) for line in lines if not line.startswith("Wordtide is running")]

    def metric(self, name):
        lines = self.daemon.http.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"wordtide_{name}"))


def _stored_keys(store):
    """None if a batch was compacted meanwhile."""
    parts = [store.texts(batch.id) for batch in store.contents()[1]]
    return all(parts) and [key for texts in parts for key in texts.keys.tolist()]


def surge_until_yesterday():
    documents = steady(range(21)) + stories(20, 10, word="內卷") + stories(20, 10, word="淄博")
    shift = timedelta((datetime.now(UTC) - moment(21, 0)).days)
    return [replace(document, published=document.published + shift) for document in documents]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def eventually(condition):
    def attempt():
        with suppress(RedisError, StorageError, httpx.TransportError):
            return condition()

    return wait_for(attempt, PATIENCE_SECONDS)


@contextmanager
def feed_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Site) as site:
        site.entries = {name: [] for name in FEEDS}
        site.url = f"http://127.0.0.1:{site.server_port}"
        Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()


@contextmanager
def running(folder, variables=(), failing_webhook=False, **settings):
    with feed_site() as site:
        if failing_webhook:
            settings["webhooks"] = f"{site.url}/hook"
        (folder / "wordtide.toml").write_text(
            "".join(
                f'[[feeds]]\nurl = "{site.url}/{name}"\nname = "{name}"\ninterval = "1s"\n'
                for name in FEEDS
            )
        )
        daemon = Daemon(folder, log_format="json", **settings)
        daemon.environment.update(variables)
        with daemon:
            rig = Rig(daemon, site)
            try:
                yield rig
            finally:
                rig.quiet.set()
                rig.database.redis.close()
            assert not [event for event in rig.events() if event["event"] == "crashed"]
