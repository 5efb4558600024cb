"""A month of news, served as feeds, from the start of `wordtide run` to its proposals."""

import time
from email.utils import format_datetime
from functools import partial
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from benchmarks.speed.inputs import Inputs
from tests.support.processes import Daemon, wait_for

FEEDS = 30


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_) -> None:
        pass


def _item(record: dict) -> str:
    return (
        f"<item><title>{escape(record['title'])}</title>"
        f"<pubDate>{format_datetime(record['published'])}</pubDate>"
        f"<description>{escape(record['text'])}</description></item>"
    )


def month(inputs: Inputs, scratch: Path) -> None:
    records, folder = inputs.month(), scratch / "month"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        with (folder / "wordtide.toml").open("w") as settings:
            for feed in range(FEEDS):
                items = "".join(map(_item, records[feed::FEEDS]))
                rss = f'<rss version="2.0"><channel>{items}</channel></rss>'
                (folder / f"{feed}.xml").write_text(rss, "utf-8")
                settings.write(
                    f'[[feeds]]\nurl = "http://127.0.0.1:{server.server_port}/{feed}.xml"\n'
                )
        started = time.monotonic()
        with Daemon(folder, score_interval="60s") as daemon:
            wait_for(lambda: daemon.status()["scored_documents"] >= 0.99 * len(records), 120)
            seconds, status = time.monotonic() - started, daemon.status()
        server.shutdown()
    print(
        f"month: {status['characters']:,} characters in {FEEDS} feeds to "
        f"{status['proposals']:,} proposals in {seconds:.1f} s, on default settings"
    )
