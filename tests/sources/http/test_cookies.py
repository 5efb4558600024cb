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


@pytest.mark.parametrize("header", ["a=; Max-Age=0", "a=1; expires=Thu, 01 Jan 1970 00:00:01 GMT"])
def test_an_expired_cookie_is_not_sent(header):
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
