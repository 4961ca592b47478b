"""Who may reach the server: the keys of links, the Host and Origin headers, and limits of rate."""

from __future__ import annotations

import base64
import hmac
import ipaddress
import secrets
import socket
import time
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MESSAGES_A_SECOND, MESSAGES_AT_ONCE = 50, 200  # from one page
PAGES_A_SECOND, PAGES_AT_ONCE = 1, 100  # opened with one link
_SCRIPTS, _SOCKET = "/_nicegui/", "/_nicegui_ws/"
_NO_KEY = "This link is not one of this table's. Ask the host for yours."
_HEADERS = {
    # NiceGUI starts from inline scripts, and Vue compiles templates. Nothing may come from, or go, elsewhere.
    "Content-Security-Policy": "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
    "connect-src 'self' ws://{host}; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Keys:
    """One secret gives a key for each role, such as `host` or `2`. No key tells anything of another."""

    def __init__(self, secret: str = "") -> None:
        self.secret = secret or secrets.token_hex(16)
        self._roles: dict[str, str] = {}

    def key(self, role: str) -> str:
        """From now on it admits."""
        digest = hmac.digest(self.secret.encode(), role.encode(), "sha256")
        self._roles[role] = base64.urlsafe_b64encode(digest[:18]).decode()
        return self._roles[role]

    def role(self, key: str) -> str | None:
        given = key.encode(errors="replace")
        return next(
            (role for role, own in self._roles.items() if hmac.compare_digest(own.encode(), given)), None
        )


def own_addresses() -> list[str]:
    """This machine's addresses on its networks, the likeliest for a phone first."""
    import psutil

    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = (
        ipaddress.ip_address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET
    )
    usable = (str(each) for each in found if not each.is_loopback and not each.is_link_local)
    return sorted(usable, key=lambda each: (not each.startswith("192.168."), not each.startswith("10.")))


class TokenBucket:
    """A token bucket."""

    def __init__(self, a_second: float, at_once: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate, self._most, self._clock = a_second, at_once, clock
        self._left, self._when = at_once, clock()

    def take(self) -> bool:
        now = self._clock()
        self._left, self._when = min(self._most, self._left + (now - self._when) * self._rate), now
        allowed = self._left >= 1
        self._left -= allowed
        return allowed


class Guard:
    """Stands before the whole application. It puts the visitor's role in the scope, as `role`.

    Scripts need no key. A socket is told nothing until it gives the id of a page, which only a key can get.
    """

    def __init__(self, app: ASGIApp, keys: Keys, hosts: Collection[str]) -> None:
        self.app, self.keys, self.hosts = app, keys, hosts
        self._pages: dict[str, TokenBucket] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        refusal = self._refusal(request)
        if scope["type"] == "websocket":
            if refusal:
                await send({"type": "websocket.close", "code": 1008})
            else:
                await self.app(scope, self._limited(receive, send), send)
        elif refusal:
            await PlainTextResponse(refusal[1], refusal[0])(scope, receive, send)
        else:
            await self.app(scope, receive, self._with_headers(send, request))

    def _refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        host, origin, path = (
            request.headers.get("host", ""),
            request.headers.get("origin"),
            request.scope["path"],
        )
        try:
            known = urlsplit(f"//{host}").hostname in self.hosts and not set(host) & set("@/;, ?#")
        except ValueError:
            known = False
        if not known or origin not in (None, f"http://{host}"):
            return 403, "This server answers only to its own address and its own pages."
        if request.scope["type"] == "websocket":
            return None if path.startswith(_SOCKET) else (403, _NO_KEY)
        if request.scope["method"] not in ("GET", "HEAD"):
            return 405, "There is nothing to send here."
        if path.startswith(_SCRIPTS):
            return None
        if path != "/" or not (role := self.keys.role(request.query_params.get("key", ""))):
            return 403, _NO_KEY
        if not self._pages.setdefault(role, TokenBucket(PAGES_A_SECOND, PAGES_AT_ONCE)).take():
            return 429, "This link has been opened too often. Wait a moment, and try again."
        request.scope["role"] = role
        return None

    @staticmethod
    def _limited(receive: Receive, send: Send) -> Receive:
        allowance = TokenBucket(MESSAGES_A_SECOND, MESSAGES_AT_ONCE)

        async def limited() -> Message:
            message = await receive()
            if message["type"] != "websocket.receive" or allowance.take():
                return message
            await send({"type": "websocket.close", "code": 1008})
            return {"type": "websocket.disconnect", "code": 1008}

        return limited

    @staticmethod
    def _with_headers(send: Send, request: HTTPConnection) -> Send:
        async def sent(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers[name] = value.format(host=request.headers["host"])
            await send(message)

        return sent
