"""Relative links, and the links by which a page announces its feed."""

import pytest

from tests.sources.site import FEED, ZONE, page
from wordtide.sources.cleaning.pages import feed_link
from wordtide.sources.feeds.parsing import parse_feed

ATOM = (
    '<feed xmlns="http://www.w3.org/2005/Atom" {}><entry {}><title>一</title><id>7</id>'
    '<link {} href="a?x=1&amp;y=2"/></entry><entry><title>二</title><link href="b"/></entry></feed>'
)


def documents(text):
    return parse_feed(text, source="", zone=ZONE, url="http://a.test/x/y/feed").documents


@pytest.mark.parametrize(
    ("bases", "first", "second"),
    [
        (("", "", ""), "http://a.test/x/y/", "http://a.test/x/y/"),
        (("http://b.test/", "", ""), "http://b.test/", "http://b.test/"),
        (("../", "2024/", "文/"), "http://a.test/x/2024/文/", "http://a.test/x/"),
        (("/r/", "http://[broken/", ""), "http://a.test/r/", "http://a.test/r/"),
        (("", "//c.test/e/", "../l/"), "http://c.test/l/", "http://a.test/x/y/"),
    ],
)
def test_xml_base_applies_at_every_depth_and_only_within_its_element(bases, first, second):
    one, two = documents(ATOM.format(*(base and f'xml:base="{base}"' for base in bases)))
    assert (one.url, two.url, one.id) == (f"{first}a?x=1&y=2", f"{second}b", "7")


def test_xml_base_in_rss_and_not_that_of_a_sibling():
    found = documents(
        '<rss xml:base="/r/"><channel xml:base="c/"><image xml:base="/no/"><url>i</url></image>'
        '<cloud xml:base="/no/"/><item xml:base=\'i/\'><title>一</title><link xml:base="l/">a'
        "</link></item><item><title>二</title><guid>7</guid></item></channel>"
        "<channel><item><title>三</title><link>b</link></item></channel></rss>"
    )
    assert [d.url for d in found] == ["http://a.test/r/c/i/l/a", "", "http://a.test/r/b"]


def test_xml_base_outlasts_an_inner_element_of_the_same_name():
    item = "<item><title>一</title><link>a</link></item>"
    [found] = documents(f'<rss><channel><g xml:base="/g/"><g></g>{item}</g></channel></rss>')
    assert found.url == "http://a.test/g/a"


@pytest.mark.parametrize("base", ["javascript:void(0)", " DATA:,x", "http://[a/", "http://a:b/"])
def test_a_base_that_cannot_serve_gives_way_to_the_pages_address(base):
    head = f'<base href="{base}"><link rel="alternate" type="application/rss+xml" href="feed">'
    assert feed_link(page(head=head), "http://a.test/x/") == "http://a.test/x/feed"


def test_a_page_leads_to_its_feed_through_its_base(feeds, site):
    site.serve("/static/feed", FEED)
    head = '<base target="_top"><base href="../static/"><base href="/no/">'
    head += '<link rel="alternate" type="application/rss+xml" href="feed">'
    feeds.add(site.serve("/blog/", page(head=head)))
    assert feeds.poll().documents == 2


@pytest.mark.parametrize(
    ("types", "chosen"),
    [
        (["json+oembed", "json"], "json"),
        (["json", "feed+json"], "feed+json"),
        (["json", "rss+xml"], "rss+xml"),
    ],
)
def test_the_link_type_of_json_feed_1_0_is_the_last_choice(types, chosen):
    head = "".join(f'<link rel="alternate" type="application/{t}" href="{t}">' for t in types)
    assert feed_link(page(head=head), "http://a.test/") == f"http://a.test/{chosen}"
