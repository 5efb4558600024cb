"""The Emerging and Word pages, and the frame around all pages."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.conftest import FORMULA, MARKUP

PAGES = {
    "coinages": ".likely table",
    "emerging": "table.emerging",
    "word/留白假": ".cut",
    "review": ".evidence .cut",
    "correct": "textarea",
    "dictionary": ".listed, .empty",
    "dictionary/versions": ".versions, .empty",
    "dictionary/connect": ".snippet",
    "sources": ".daily",
    "api": ".operation",
}


def test_every_page_fits_a_phone_in_traditional_chinese(visit, daemon):
    page = visit("", locale="zh-TW", viewport={"width": 360, "height": 740})
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hant")
    for route, content in PAGES.items():
        page.goto(f"{daemon.url}/#/{route}")
        expect(page.locator(content).first).to_be_attached()
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        expect(page.get_by_role("alert")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, route
        assert not re.search("undefined|NaN|\\[object", page.inner_text("body")), route


def test_search_takes_either_script_and_filters_live_in_the_address(visit):
    page = visit("emerging")
    page.get_by_role("searchbox").fill("桌寵")
    page.get_by_label("Period").select_option("7d")
    page.get_by_label("Source", exact=True).select_option("栈桥技术社区")
    expect(page).to_have_url(re.compile("q=.*period=7d.*source="))
    page.reload()
    expect(page.locator("tbody .headword")).to_have_text(["桌宠"])
    expect(page.get_by_label("Source", exact=True)).to_have_value("栈桥技术社区")
    expect(page.locator(".sparkline rect.recent").first).to_be_visible()

    page.get_by_label("Language", exact=True).select_option("en")
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.get_by_role("link", name="留白假", exact=True)).to_be_visible()
    assert "留白" not in page.locator("tbody .headword").all_inner_texts()


def test_an_answer_leaves_unchanged_controls_alone(visit):
    page = visit("emerging?q=桌宠")
    expect(page.locator("tbody .headword")).to_have_count(1)
    controls = page.evaluate_handle(
        "[...document.querySelectorAll('option, .tabs a, .dateline a')]"
    )
    page.evaluate("document.querySelector('main > .region').refresh()")
    assert controls.evaluate("controls => controls.every(control => control.isConnected)")


def test_a_chosen_source_survives_an_answer_that_arrives_just_after(visit):
    page = visit("")
    source = page.get_by_label("Source", exact=True)
    expect(source).to_be_visible()
    page.evaluate("window.setTimeout = () => {}")  # As if a busy machine ran timers late.
    source.select_option("栈桥技术社区")
    page.evaluate("document.querySelector('main .region').refresh()")
    assert source.input_value() == "栈桥技术社区"


def test_a_word_page_shows_the_evidence_that_the_api_gives(visit, daemon):
    found = daemon.http.get("/api/words/糖霜柿").json()
    page = visit("emerging")
    page.get_by_role("link", name="糖霜柿", exact=True).click()
    expect(page.locator(".figures dd").first).to_have_text(str(found["count"]))
    expect(page.locator(".concordance li")).to_have_count(len(found["examples"]))
    reasons = [reason["text"] for reason in found["novelty_reasons"]]
    assert reasons
    expect(page.locator(".reasons li")).to_have_count(len(reasons))
    link = page.locator(".concordance a").first
    expect(link).to_have_attribute("href", found["examples"][0]["url"])
    expect(page.locator(".entropy .fan").last).to_have_text(f"{found['right_entropy']:.1f}")
    without, with_word = page.locator(".cut dd").nth(0), page.locator(".cut dd").nth(1)
    expect(with_word.locator(".whole")).to_have_text("糖霜柿")
    expect(without.locator(".whole")).to_have_count(0)
    languages = page.locator(".line").evaluate_all("lines => lines.map(line => line.lang)")
    assert set(languages) == {"zh-Hans", "zh-Hant"}


@pytest.mark.parametrize("text", ["從未見過的詞", "a/b?c#d%", MARKUP])
def test_any_string_can_be_looked_up(visit, text):
    page = visit("correct")
    page.get_by_label("Look up a word").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(text)
    expect(page.get_by_role("button", name="Accept")).to_be_enabled()


def test_markup_script_links_and_formulas_from_feeds_stay_text(visit, download_csv):
    page = visit("emerging?q=留白假")
    page.on("dialog", lambda dialog: pytest.fail(f"a script ran: {dialog.message}"))
    expect(page.locator(".sentence").first).to_contain_text("留白假，<img src=x")
    expect(page.locator("main img, a[href^=javascript]")).to_have_count(0)
    row = download_csv(page)[0]
    assert (row["word"], row["example"]) == ("留白假", f"'{FORMULA}，留白假，{MARKUP}")
    assert float(row["growth"]) > 1

    page.get_by_role("link", name="留白假", exact=True).click()
    expect(page.locator(".concordance .citation").first).to_contain_text(MARKUP)
    expect(page.locator("main img, a[href^=javascript]")).to_have_count(0)
    assert download_csv(page)[0]["source"] == f"'{FORMULA}{MARKUP}"


def test_language_and_theme_are_chosen_and_remembered(visit):
    page = visit("correct", color_scheme="dark")
    dark = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    page.get_by_label("Switch between light and dark").click()
    page.get_by_label("Interface language").select_option("zh-Hans")
    expect(page.locator("h1")).to_have_text("校正")
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
    expect(page.locator("html")).not_to_have_css("background-color", dark)


def test_the_reference_lists_every_operation(visit, daemon):
    paths = daemon.http.get("/openapi.json").json()["paths"]
    page = visit("api")
    expect(page.locator(".operation")).to_have_count(sum(map(len, paths.values())))
    page.locator("summary", has_text="/api/segment").click()
    page.reload()
    expect(page.locator(".operation[open]")).to_contain_text("at most 20000 characters")
