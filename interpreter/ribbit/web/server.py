"""A local web server for one page, behind the guard."""

from __future__ import annotations

import asyncio
import logging
import os
import socket
import threading
import webbrowser
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import PlainTextResponse
from nicegui import app, ui

from ribbit.errors import plain, spec_error
from ribbit.web.guard import LOOPBACK, Guard, Keys, own_addresses
from ribbit.web.panes import add_style

USUAL_PORT = 8642  # so that links still work after `--resume`
LONGEST_MESSAGE = 16_384  # bytes
_PATIENCE = 30.0  # seconds for which a page that has lost its connection is kept
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8">'
    '<rect width="8" height="8" rx="2" fill="#1f6b4f"/>'
    '<path d="M2 2h0M4 4h0M6 6h0" stroke="#fff" stroke-width="1.7" stroke-linecap="round"/></svg>'
)


class Server:
    """Takes its port when it is made, so links can be given out before it runs. One to a process."""

    def __init__(self, port: int | None = None, share: bool = False, secret: str = "") -> None:
        """With no `port`, the usual one or else any that is free."""
        self.keys, self.share = Keys(secret), share
        self.addresses = own_addresses() if share else []
        self._socket = _listen("0.0.0.0" if share else LOOPBACK[0], port)
        self.port: int = self._socket.getsockname()[1]

    def link(self, role: str, local: bool = False) -> str:
        """Only a role that has been given a link is let in."""
        address = self.addresses[0] if self.addresses and not local else LOOPBACK[0]
        return f"http://{address}:{self.port}/?key={self.keys.key(role)}"

    def run(
        self,
        page: Callable[[str], None],
        ready: Callable[[], None],
        *,
        title: str = "Ribbit",
        open_link: str | None = None,
        longest_message: int = LONGEST_MESSAGE,
    ) -> None:
        """Serve until Ctrl-C. `page` builds the page for a role; `ready` runs on the event loop."""

        @ui.page("/")
        def serve_page(request: Request) -> None:
            add_style()
            page(request.scope["role"])

        app.add_exception_handler(404, lambda *_: PlainTextResponse("There is no such file.", 404))
        logging.getLogger("nicegui").addFilter(_as_plain_text)
        root = FastAPI(openapi_url=None)
        app.config.socket_io_js_transports = ["websocket"]
        ui.run_with(
            root,
            title=title,
            favicon=_ICON,
            language="en-US",
            tailwind=False,
            binding_refresh_interval=None,
            reconnect_timeout=_PATIENCE,
            # A page that missed something reloads. Messages sent again would land on top of newer ones.
            message_history_length=0,
            gzip_middleware_factory=None,
            show_welcome_message=False,
        )
        name = socket.gethostname().lower()
        hosts = {*LOOPBACK, *self.addresses, *((name, f"{name}.local") if self.share else ())}
        config = uvicorn.Config(
            Guard(root, self.keys, hosts),
            interface="asgi3",
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws_max_size=longest_message,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )

        class Announcing(uvicorn.Server):
            async def startup(self, sockets: list[socket.socket] | None = None) -> None:
                await super().startup(sockets)
                ready()
                if open_link:  # which can wait for the browser to close
                    threading.Thread(target=webbrowser.open, args=(open_link,), daemon=True).start()

        try:
            asyncio.run(Announcing(config).serve([self._socket]))
        except KeyboardInterrupt:  # the usual way to stop a server
            return


def _as_plain_text(record: logging.LogRecord) -> bool:
    """A page can have NiceGUI log a message, which must not drive the host's terminal."""
    record.msg, record.args = plain(record.getMessage()), None
    return True


def _listen(address: str, port: int | None) -> socket.socket:
    try:
        listening = socket.create_server((address, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(address, 0)
        message = f"Port {port} cannot be used: {os.strerror(error.errno or 0)}."
        raise spec_error(
            "bad-argument", message, None, "Give another, or `--port 0` for any free one."
        ) from None
    listening.setsockopt(
        socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
    )  # a move must not wait for an earlier one's ACK
    return listening
