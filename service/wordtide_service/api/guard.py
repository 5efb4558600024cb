"""Who may write, and how much. It wraps the whole application, so no route can forget it."""

from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordtide_service.listening import is_loopback

MAX_REQUEST_BYTES = 64 * 2**20
_TOO_LARGE = f"a request may hold {MAX_REQUEST_BYTES // 2**20} MiB; send it in parts"
_SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}
_BROWSER_RULES = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_REQUEST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_rules(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _BROWSER_RULES.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._refusal(scope["method"], Headers(scope=scope)) or self._app
        await app(scope, receive_within_limit, send_with_rules)

    def _refusal(self, method: str, headers: Headers) -> JSONResponse | None:
        if not self._token:
            if not _is_from_this_site(headers):
                detail = "without WORDTIDE_TOKEN, requests for or from another site are refused"
                return JSONResponse({"detail": detail}, 403)
        elif method not in _SAFE_METHODS:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            given = token.strip().encode("latin-1")
            if scheme.lower() != "bearer" or not compare_digest(given, self._token.encode()):
                detail = "writes need the header Authorization: Bearer <WORDTIDE_TOKEN>"
                return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return JSONResponse({"detail": _TOO_LARGE}, 413)
        return None


def _is_from_this_site(headers: Headers) -> bool:
    """Host stops DNS rebinding, and Origin stops another site's forms and scripts."""
    host = headers.get("host", "localhost")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    own = f"http://{host}"
    return is_loopback(name) and headers.get("origin", own) in (own, f"https://{host}")
