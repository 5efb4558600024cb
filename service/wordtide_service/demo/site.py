"""The sample as a web site: a feed for each source and a page for each post.

Each source is a file in sample/, a post a line. Its places, firms and events are fiction.
"""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from threading import Thread
from typing import Literal


@dataclass(frozen=True)
class Source:
    slug: str
    name: str
    language: str
    format: Literal["rss", "atom"]

    @property
    def feed_path(self) -> str:
        return f"/{self.slug}/{self.format}.xml"


SOURCES = (
    Source("daily", "澜州日报", "zh-Hans", "rss"),
    Source("times", "南汐時報", "zh-Hant", "atom"),
    Source("pier", "栈桥技术社区", "zh-Hans", "atom"),
    Source("porch", "亭仔腳閒聊板", "zh-Hant", "rss"),
    Source("breeze", "晚风生活小组", "zh-Hans", "rss"),
)


@dataclass(frozen=True)
class Post:
    path: str
    title: str
    text: str
    published: datetime


def read_posts(source: Source, now: datetime) -> list[Post]:
    """Newest first, as feeds list them."""
    lines = (files(__package__) / "sample" / f"{source.slug}.tsv").read_text("utf-8").splitlines()
    return [
        Post(
            path=f"/{source.slug}/{number}",
            title=row["title"],
            text=row["text"],
            published=now.replace(microsecond=0) - timedelta(hours=float(row["hours_ago"])),
        )
        for number, row in enumerate(csv.DictReader(lines, delimiter="\t"), 1)
    ][::-1]


@contextmanager
def serve_sample(now: datetime) -> Iterator[str]:
    """The site's address. Its newest posts are dated a little before `now`."""
    pages: dict[str, tuple[str, str]] = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in pages:
                self.send_error(404)
                return
            media_type, text = pages[self.path]
            body = text.encode()
            self.send_response(200)
            self.send_header("Content-Type", f"{media_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """The feed workers already log each poll."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        for source in SOURCES:
            posts = read_posts(source, now)
            feed = {"rss": _rss, "atom": _atom}[source.format](source, posts, address)
            pages[source.feed_path] = (f"application/{source.format}+xml", feed)
            pages |= {post.path: ("text/html", _page(source, post)) for post in posts}
        Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield address
        finally:
            server.shutdown()


def _rss(source: Source, posts: list[Post], address: str) -> str:
    items = "".join(
        f"<item><title>{escape(post.title)}</title><link>{address}{post.path}</link>"
        f"<pubDate>{format_datetime(post.published)}</pubDate>"
        f"<description>{escape(post.text)}</description></item>"
        for post in posts
    )
    return (
        f'<rss version="2.0"><channel><title>{source.name}</title><link>{address}</link>'
        f"<description>{source.name}</description>{items}</channel></rss>"
    )


def _atom(source: Source, posts: list[Post], address: str) -> str:
    entries = "".join(
        f"<entry><id>{address}{post.path}</id><title>{escape(post.title)}</title>"
        f'<link href="{address}{post.path}"/><updated>{post.published.isoformat()}</updated>'
        f"<content>{escape(post.text)}</content></entry>"
        for post in posts
    )
    return (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><id>{address}{source.feed_path}</id>'
        f"<title>{source.name}</title><author><name>{source.name}</name></author>"
        f"<updated>{posts[0].published.isoformat()}</updated>{entries}</feed>"
    )


def _page(source: Source, post: Post) -> str:
    return (
        f'<!doctype html><html lang="{source.language}"><title>{escape(post.title)}</title>'
        '<meta name="viewport" content="width=device-width">'
        '<body style="max-width:36em;margin:3em auto;padding:1em;font:18px/1.8 sans-serif">'
        f"<p>{source.name}</p><h1>{escape(post.title)}</h1><p>{escape(post.text)}</p>"
        '<p lang="en"><small>Fiction, from the Wordtide demo.</small></p>'
    )
