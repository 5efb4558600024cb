"""One Chromium and one daemon for all the pages. Tests take whatever words they find waiting."""

import csv
import io
import shutil
import socket
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from threading import Thread

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import Daemon, wait_for
from wordtide_service.api.app import create_app
from wordtide_service.demo.site import SOURCES, read_posts

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=1+1"


def sample_documents(now):
    documents = [
        {
            "title": post.title,
            "text": post.text,
            "source": source.name,
            "published": post.published.isoformat(),
            "url": f"http://127.0.0.1{post.path}",
        }
        for source in SOURCES
        for post in read_posts(source, now)
    ]
    hostile = {
        "text": f"{FORMULA}，留白假，{MARKUP}",
        "source": f"{FORMULA}{MARKUP}",
        "published": (now - timedelta(minutes=1)).isoformat(),
        "url": "javascript:alert(1)",
    }
    return [*documents, hostile]


# Not for the whole session: while Playwright is open, `asyncio.run` fails in this thread.
@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        pytest.skip(f"browser tests need one of {', '.join(BROWSERS)} on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def daemon(browser, tmp_path_factory):
    documents = sample_documents(datetime.now(UTC))
    # These settings leave more than a page of words waiting.
    with Daemon(tmp_path_factory.mktemp("dashboard"), auto_publish="false", min_count=2) as daemon:
        daemon.post(documents).raise_for_status()
        daemon.settle(len(documents))
        wait_for(lambda: daemon.http.get("/api/emerging").json()["total"])
        yield daemon


@pytest.fixture
def open_page(browser):
    """Open an address. A script error, a CSP violation or a request elsewhere fails the test."""
    faults = []

    def open_page(url, **options):
        site = url.partition("/#")[0]
        page = stack.enter_context(browser.new_context(**{"locale": "en-GB", **options})).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        page.on("request", lambda request: site in request.url or faults.append(request.url))
        page.goto(url)
        return page

    with ExitStack() as stack:
        yield open_page
    assert faults == []


@pytest.fixture
def visit(open_page, daemon):
    return lambda route, **options: open_page(f"{daemon.url}/#/{route}", **options)


@pytest.fixture
def serve():
    """Serve a context from this process, for states that the shared daemon is never in."""

    def serve(context):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        server = uvicorn.Server(uvicorn.Config(create_app(context), log_config=None))
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    with ExitStack() as stack:
        yield serve


@pytest.fixture
def download_csv():
    def download_csv(page):
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        data = download.value.path().read_bytes()
        assert data.startswith(b"\xef\xbb\xbf")
        return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))

    return download_csv
