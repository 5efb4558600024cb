"""Cookies that a redirect sets. Some sites answer only a client that sends them back.

This follows RFC 6265, section 5. `http.cookiejar` follows older rules, by which it drops a cookie
with an empty `Domain` or `Path`, or with an attribute that it finds malformed.
"""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

import httpx

from wordtide.sources.http.network import Response

_IP_ADDRESS = re.compile(r"[\d.]+|.*:.*")
_INTEGER = re.compile(r"-?[0-9]{1,18}")


@dataclass(frozen=True)
class _Cookie:
    name: str
    value: str
    domain: str
    is_host_only: bool
    path: str
    is_secure: bool
    is_expired: bool

    def goes_to(self, url: httpx.URL) -> bool:
        host, path = _host_and_path(url)
        return (
            (host == self.domain if self.is_host_only else _is_within(host, self.domain))
            and (path == self.path or path.startswith(f"{self.path.removesuffix('/')}/"))
            and (url.scheme == "https" or not self.is_secure)
            and not self.is_expired
        )


class RedirectCookies:
    """They last for one chain of redirects."""

    def __init__(self) -> None:
        self._cookies: dict[tuple[str, str, str], _Cookie] = {}

    def note(self, response: Response) -> None:
        if "location" in response.headers:
            for header in response.headers.get_list("set-cookie"):
                if cookie := _parse(header, response.url):
                    self._cookies[cookie.name, cookie.domain, cookie.path] = cookie

    def added_to(self, headers: Mapping[str, str], url: httpx.URL) -> Mapping[str, str]:
        """A cookie that the site has set replaces a configured one of the same name."""
        if not (received := [cookie for cookie in self._cookies.values() if cookie.goes_to(url)]):
            return headers
        received.sort(key=lambda cookie: -len(cookie.path))
        names = {cookie.name for cookie in received}
        configured = ";".join(value for name, value in headers.items() if name.lower() == "cookie")
        pairs = [p for p in map(str.strip, configured.split(";")) if p and _pair(p)[0] not in names]
        pairs += [f"{cookie.name}={cookie.value}" for cookie in received]
        others = {name: value for name, value in headers.items() if name.lower() != "cookie"}
        return {**others, "Cookie": "; ".join(pairs)}


def _parse(header: str, url: httpx.URL) -> _Cookie | None:
    first, *rest = header.split(";")
    name, value = _pair(first)
    attributes = {key.lower(): text for key, text in map(_pair, rest)}
    host, request_path = _host_and_path(url)
    domain = attributes.get("domain", "").removeprefix(".").lower()
    if not name or "=" not in first or (domain and not _is_within(host, domain)):
        return None
    if not (path := attributes.get("path", "")).startswith("/"):
        path = request_path.rpartition("/")[0] or "/"
    is_secure = "secure" in attributes
    return _Cookie(name, value, domain or host, not domain, path, is_secure, _is_past(attributes))


def _is_past(attributes: Mapping[str, str]) -> bool:
    if _INTEGER.fullmatch(max_age := attributes.get("max-age", "")):
        return int(max_age) <= 0
    with suppress(ValueError, OverflowError):
        if expires := parsedate_tz(attributes.get("expires", "")):
            return mktime_tz(expires) < time.time()
    return False


def _is_within(host: str, domain: str) -> bool:
    """No cookie is for a whole top-level domain. Longer public suffixes are not known here."""
    is_below = host.endswith(f".{domain}") and "." in domain and not _IP_ADDRESS.fullmatch(host)
    return host == domain or is_below


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    return name.strip(" \t"), value.strip(" \t")


def _host_and_path(url: httpx.URL) -> tuple[str, str]:
    return url.raw_host.decode(), url.raw_path.decode().partition("?")[0]
