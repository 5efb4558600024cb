"""A first start, an outage and signing in."""

import re
from dataclasses import replace

import httpx
import msgspec
from playwright.sync_api import expect

from tests.dashboard.test_reading import PAGES
from tests.support.redis_server import redis_server
from tests.support.streams import steady, stories
from wordtide.storage.connection import connect
from wordtide_workers.context import Context

TOKEN = "口令 s3cret"


def test_each_empty_page_says_what_to_do_next(context, serve, open_page):
    url = serve(context)
    page = open_page(f"{url}/#/")
    for route, action in {
        "coinages": "Add a feed",
        "emerging": "Add a feed",
        "review": "Correct a text",
        "dictionary": "Review proposed words",
        "dictionary/versions": "makes version 1",
        "sources": "RSS or Atom",
        "word/新词": "You can still accept it",
        "constructor": "There is no such page",
    }.items():
        page.goto(f"{url}/#/{route}")
        expect(page.locator(".empty")).to_contain_text(action)


def test_an_outage_is_named_as_one(settings, serve, open_page):
    with redis_server() as redis_url:
        settings = msgspec.structs.replace(settings, redis_url=redis_url)
        url = serve(Context(settings, connect(settings)))
    page = open_page(f"{url}/#/sources")
    expect(page.get_by_role("alert")).to_contain_text("Check that Redis is running")
    page.context.set_offline(True)
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_role("alert")).to_contain_text("Wordtide is not answering")


def with_token(context, **settings):
    settings = msgspec.structs.replace(context.settings, token=TOKEN, **settings)
    return replace(context, settings=settings)


def test_a_private_server_asks_once_and_then_shows_everything(live, serve, open_page, download_csv):
    live.cycle(12, steady(range(13)) + stories(12, 9, word="天花板"))
    url = serve(with_token(live.context))
    page = open_page(f"{url}/#/sources")
    page.get_by_label("Token").fill(TOKEN)
    expect(page.get_by_role("dialog")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator(".daily")).to_be_visible()
    page.reload()
    for route in PAGES:
        page.goto(f"{url}/#/{route}")
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        expect(page.locator(".locked, dialog, [role=alert]:visible")).to_have_count(0)

    page.goto(f"{url}/#/dictionary/connect")
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    assert download.value.path().read_text().startswith('{"version"')

    page.goto(f"{url}/#/emerging")
    link = page.get_by_role("link", name="Subscribe (Atom)")
    expect(link).to_have_attribute("href", re.compile(r"\?key=[0-9a-f]+$"))
    assert "天花板" in httpx.get(f"{url}/{link.get_attribute('href')}", trust_env=False).text
    assert "天花板" in download_csv(page)[0]["example"]
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator(".locked")).to_be_visible()
    expect(page.locator("tbody, dialog")).to_have_count(0)


def test_a_lost_store_is_announced_on_signing_in(api, context, serve, open_page):
    api.put("/api/words/冻蒜/decision", json={"decision": "accept"})
    context.database.redis.flushall()
    page = open_page(f"{serve(with_token(context))}/#/sources")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator(".loss")).to_be_visible()


def test_after_cancelling_a_page_offers_to_sign_in_and_stops_asking(context, serve, open_page):
    page = open_page(f"{serve(with_token(context))}/#/emerging", locale="zh-CN")
    page.get_by_role("button", name="取消").click()
    expect(page.locator(".locked")).to_contain_text("登录后才能查看")
    page.get_by_role("link", name="来源").click()
    expect(page.get_by_role("button", name="添加")).to_be_visible()
    page.locator(".locked").get_by_role("button", name="登录").click()
    page.get_by_label("令牌").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator(".empty")).to_contain_text("RSS")


def test_on_a_public_server_only_a_write_asks_for_the_token(context, serve, open_page):
    url = serve(with_token(context, public=True))
    page = open_page(f"{url}/#/word/慢闪店")
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".toast")).to_have_text("Sign in to make changes.")

    page.get_by_role("button", name="Accept").click()
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator(".decisions")).to_contain_text("Published")

    page.reload()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_role("dialog")).to_be_visible()
