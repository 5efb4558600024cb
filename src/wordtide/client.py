"""A jieba tokenizer that follows a Wordtide dictionary, for use inside an application.

from wordtide.client import FollowingTokenizer

tokenizer = FollowingTokenizer("http://127.0.0.1:8750")
tokenizer.lcut("这只桌宠很可爱")
"""

import io
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any, Self
from weakref import WeakSet

import httpx

from wordtide.errors import InputError, SettingsError, WordtideError
from wordtide.lexicon.files import MAX_FILE_BYTES, read_capped, write_atomically
from wordtide.lexicon.segmenter import copy_tokenizer

logger = logging.getLogger(__name__)
TIMEOUT_SECONDS = 10


class FollowingTokenizer:
    """Each dictionary is built aside and swapped in whole, so any thread may cut at any time.

    `source` is a Wordtide server, the URL of its jieba export with any filters, or a file. It is
    read now and then every `interval_seconds`; with None, only by `refresh`. A failure is logged,
    and the last good dictionary stays. `cache` names a file that keeps that dictionary, so that
    the application can also start during an outage; otherwise that raises `InputError`. `base` is
    a `jieba.Tokenizer` with your own words, which is copied and never changed. `token` is the
    server's token, which is sent with every request.
    """

    def __init__(
        self,
        source: str | Path,
        *,
        interval_seconds: float | None = 60,
        cache: str | Path | None = None,
        base: Any = None,
        token: str = "",
    ) -> None:
        if interval_seconds is not None and not interval_seconds > 0:
            raise SettingsError(f"interval_seconds must be above 0, got {interval_seconds}")
        is_url = isinstance(source, str) and "://" in source
        self._server = _Server(str(source), token.strip()) if is_url else None
        self._path = Path(source)
        self._interval_seconds = interval_seconds
        self._cache = Path(cache) if cache else None
        self._base = copy_tokenizer(base) if base else None
        self._body: bytes | None = None
        self._etag = ""
        self._refreshing = Lock()
        self.current: Any = None
        """The `jieba.Tokenizer` in use. Hold on to it to cut many texts with one dictionary."""
        try:
            self.refresh()
        except WordtideError as error:
            if not (self._cache and self._cache.exists()):
                raise
            logger.warning("%s; starting from %s", error, self._cache)
            self._install(read_capped(self._cache), str(self._cache))
        if interval_seconds:
            self._start()
            _following.add(self)

    def cut(self, text: str, *arguments: Any, **options: Any) -> Iterator[str]:
        yield from self.current.cut(text, *arguments, **options)

    def lcut(self, text: str, *arguments: Any, **options: Any) -> list[str]:
        return list(self.cut(text, *arguments, **options))

    def cut_for_search(self, text: str, *arguments: Any, **options: Any) -> Iterator[str]:
        yield from self.current.cut_for_search(text, *arguments, **options)

    def lcut_for_search(self, text: str, *arguments: Any, **options: Any) -> list[str]:
        return list(self.cut_for_search(text, *arguments, **options))

    def tokenize(
        self, text: str, *arguments: Any, **options: Any
    ) -> Iterator[tuple[str, int, int]]:
        yield from self.current.tokenize(text, *arguments, **options)

    def refresh(self) -> bool:
        """Read the source now. True if the dictionary changed; `InputError` if it is unusable."""
        with self._refreshing:
            server = self._server
            body, etag = server.fetch(self._etag) if server else (read_capped(self._path), "")
            is_new = body is not None and body != self._body
            if body is not None and is_new:
                self._install(body, server.name if server else str(self._path))
                self._keep(body)
            self._etag = etag
            return is_new

    def close(self) -> None:
        """Stop following. The tokenizer goes on working with the dictionary that it has."""
        if self in _following:
            _following.discard(self)
            self._closed.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _install(self, body: bytes, name: str) -> None:
        try:
            lines = io.StringIO(body.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise InputError(f"{name}: a jieba dictionary must be in UTF-8") from error
        # Loading never removes a word, so each dictionary gets a tokenizer of its own.
        tokenizer = copy_tokenizer(self._base)
        tokenizer.load_userdict(lines)
        self.current, self._body = tokenizer, body

    def _keep(self, body: bytes) -> None:
        try:
            if self._cache:
                write_atomically(self._cache, body)
        except WordtideError as error:
            logger.warning("%s", error)

    def _start(self) -> None:
        self._refreshing, self._closed = Lock(), Event()
        Thread(target=self._follow, name="wordtide-client", daemon=True).start()

    def _follow(self) -> None:
        while not self._closed.wait(self._interval_seconds):
            try:
                self.refresh()
            except WordtideError as error:
                logger.warning("%s; keeping the last good dictionary", error)


class _Server:
    def __init__(self, address: str, token: str) -> None:
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL as error:
            raise SettingsError("the source is not a valid URL") from error
        self._url = url.copy_with(path="/dictionary/jieba") if url.path == "/" else url
        self.name = str(self._url.copy_with(userinfo=b"", query=None))
        """Without any password, for messages."""
        self._headers = {b"Accept-Encoding": b"identity"}
        # httpx would quote such a token in its error.
        if not token.isprintable():
            raise SettingsError("the token must not hold a line break or a control character")
        if token:
            self._headers[b"Authorization"] = f"Bearer {token}".encode()

    def fetch(self, etag: str) -> tuple[bytes | None, str]:
        """The body and its ETag. The body is None if the server's ETag is still `etag`."""
        try:
            with httpx.stream(
                "GET",
                self._url,
                headers=self._headers | ({b"If-None-Match": etag.encode()} if etag else {}),
                timeout=TIMEOUT_SECONDS,
                # A proxy named in the environment cannot reach this machine's own server.
                trust_env=self._url.host not in ("localhost", "127.0.0.1", "::1"),
            ) as response:
                if response.status_code == 304 and etag:
                    return None, etag
                return self._read(response), response.headers.get("etag", "")
        except httpx.HTTPError as error:
            raise InputError(f"{self.name}: {error or type(error).__name__}") from error

    def _read(self, response: httpx.Response) -> bytes:
        if response.status_code != 200:
            raise InputError(f"{self.name}: HTTP {response.status_code}")
        kind = response.headers.get("content-type", "")
        if "html" in kind or "json" in kind:
            raise InputError(f"{self.name}: expected a jieba dictionary, got {kind}")
        body = bytearray()
        for chunk in response.iter_raw():
            body += chunk
            if len(body) > MAX_FILE_BYTES:
                raise InputError(f"{self.name}: more than {MAX_FILE_BYTES // 10**6} MB")
        return bytes(body)


_following: WeakSet[FollowingTokenizer] = WeakSet()


def _follow_again() -> None:
    """A thread does not survive a fork, which is how servers such as Gunicorn start workers."""
    for tokenizer in _following:
        tokenizer._start()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_follow_again)
