"""The home page: the lane of coinages, and the likeliest new words."""

import re

from playwright.sync_api import expect

from tests.support.coinages import LIKELIEST, store_lanes, store_proposals
from tests.support.streams import stories


def test_the_first_cycle_fills_the_home_page_and_says_what_is_unknown(
    live, serve, open_page, download_csv
):
    live.cycle(0, stories(0, 9, word="多巴胺"))
    store_proposals(live.context)
    page = open_page(f"{serve(live.context)}/#/")
    expect(page.locator(".likely .headword")).to_have_text(LIKELIEST)
    expect(page.locator(".notice")).to_contain_text("6 days of text, and there is 1 so far")
    expect(page.locator(".short-past")).to_contain_text("older words may be listed")
    expect(page.locator(".likely tbody tr").first).to_contain_text(re.compile("90%.*多巴胺"))
    assert [row["word"] for row in download_csv(page)] == LIKELIEST
    page.get_by_label("Category").select_option("catchphrase")
    expect(page.locator(".likely .headword")).to_have_text(LIKELIEST[-1:])
    expect(page).to_have_url(re.compile(r"#/coinages\?category=catchphrase$"))


def test_coinages_lead_and_old_bookmarks_keep_their_lane(context, serve, open_page):
    store_lanes(context, coinages=["慢闪店"], words=["冰雹"], names=["淄博"])
    store_proposals(context)
    url = serve(context)
    page = open_page(f"{url}/#/")
    expect(page.locator("tbody .use").first).to_have_text("9 documentson 1 day")
    link = page.get_by_role("link", name="Subscribe (Atom)")
    expect(link).to_have_attribute("href", "emerging.atom?lane=coinages")
    for route, words in {
        "": ["慢闪店", *LIKELIEST],
        "emerging": ["冰雹"],
        "?lane=names": ["淄博"],
        "emerging?lane=coinages&period=7d": ["慢闪店"],
        "review?novelty=new": ["多巴胺", "天花板"],
        "?period=7d": ["冰雹"],
    }.items():
        page.goto(f"{url}/#/{route}")
        expect(page.locator("tbody .headword")).to_have_text(words)
    expect(page.locator("tbody [data-kind=confirmed]")).to_have_text("Confirmed")
    page.get_by_label("Confirmation").select_option("true")
    expect(page).to_have_url(re.compile(r"#/emerging\?period=7d&confirmed=true$"))

    page.goto(f"{url}/#/word/慢闪店")
    page.get_by_role("button", name="Reject").click()
    expect(page.locator(".decisions")).to_contain_text("Rejected")
    page.get_by_role("link", name="Wordtide").click()
    expect(page.locator(".notice")).to_contain_text("only a few a week")
    expect(page.locator("tbody .headword")).to_have_text(LIKELIEST)
