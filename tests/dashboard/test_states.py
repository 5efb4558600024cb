"""A first start, an outage and signing in."""

from dataclasses import replace

import msgspec
from playwright.sync_api import expect

from tests.support.redis_server import redis_server
from wordtide.storage.database import connect
from wordtide_workers.context import Context


def test_each_empty_page_says_what_to_do_next(context, serve, open_page):
    url = serve(context)
    page = open_page(f"{url}/#/")
    for route, action in {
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


def test_a_write_asks_for_the_token_and_then_goes_through(context, serve, open_page):
    token = "口令 s3cret"
    url = serve(replace(context, settings=msgspec.structs.replace(context.settings, token=token)))
    page = open_page(f"{url}/#/word/慢闪店")
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".toast")).to_have_text("Sign in to make changes.")

    page.get_by_role("button", name="Accept").click()
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.locator(".decisions")).to_contain_text("Published")

    page.reload()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_role("dialog")).to_be_visible()
