"""Which cookies of a redirect go to its target, by RFC 6265."""

import httpx
import pytest

from wordtide.sources.http.cookies import RedirectCookies
from wordtide.sources.http.network import Response


def sent(*set_cookies, source="http://w.a.test/x/y", target="http://w.a.test/x/z"):
    cookies = RedirectCookies()
    headers = httpx.Headers([("location", target), *(("set-cookie", c) for c in set_cookies)])
    cookies.note(Response(httpx.URL(source), 302, headers, b""))
    return cookies.added_to({}, httpx.URL(target)).get("Cookie")


@pytest.mark.parametrize(
    "attributes",
    [
        *("Path=", "Path=x", "Domain=", "Max-Age=", "Max-Age=x", "Version=2", "Port=9"),
        *("Expires=Session", "Expires=1 Jan 99999 00:00", "Max-Age=9; Expires=1 Jan 1970 00:00"),
    ],
)
def test_an_empty_unknown_or_malformed_attribute_is_ignored(attributes):
    assert sent(f"a=1; {attributes}") == "a=1"


@pytest.mark.parametrize(
    "header", ["a", "=1", "a=; Max-Age=0", "a=1; expires=Thursday, 01-Jan-70 00:00:01 GMT"]
)
def test_a_nameless_or_expired_cookie_is_not_sent(header):
    assert sent(header) is None


@pytest.mark.parametrize(
    ("attributes", "target", "goes"),
    [
        ("", "https://w.a.test:8443/x", True),
        ("", "http://v.w.a.test/x", False),
        ("", "http://w.a.test/xy", False),
        ("Path=/x/", "http://w.a.test/x", False),
        ("Secure", "http://w.a.test/x", False),
        ("Domain=.A.test; Path=/", "http://v.a.test", True),
        ("Domain=a.test", "http://wa.test/x", False),
        ("Domain=b.test", "http://b.test/x", False),
        ("Domain=test", "http://b.test/x", False),
    ],
)
def test_a_cookie_goes_only_within_its_domain_path_and_scheme(attributes, target, goes):
    assert bool(sent(f"a=1; {attributes}", target=target)) == goes


def test_a_domain_may_be_a_bare_host_but_not_part_of_an_ip_address():
    assert sent("a=1; Domain=rsshub", source="http://rsshub/", target="http://rsshub/")
    assert not sent("a=1; Domain=0.0.1", source="http://127.0.0.1/", target="http://127.0.0.1/")


def test_a_later_cookie_replaces_its_like_and_longer_paths_come_first():
    assert sent("a=1; Path=/", "a=2", "a=3", "b=1", "b=; Max-Age=0") == "a=3; a=1"
