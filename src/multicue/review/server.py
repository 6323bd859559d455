"""Listening on the loopback address, and leading a browser there."""

import os
import secrets
import socket
import sys
import webbrowser
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn

from multicue.errors import UsageError
from multicue.review.guard import Guard
from multicue.review.pictures import Pictures
from multicue.review.routes import make_app
from multicue.review.session import Session

HOST = "127.0.0.1"
GRACE = 2
"""Seconds that requests get to finish when the server stops."""
DESKTOP_SIGNS = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
"""Without one of these variables, Linux would start a text browser in the terminal."""


class Server:
    """Takes the `port`, or a free one, at once. Only those who know its `address` are served."""

    def __init__(self, session: Session, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise UsageError(f"Port {port} cannot be used: {reason}. Choose another, or leave out --port.") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token = secrets.token_urlsafe(24)
        self.address = f"http://{HOST}:{self._socket.getsockname()[1]}/{token}/"
        self._session = session
        self._pictures = Pictures(session.records, session.jobs)
        self._config = uvicorn.Config(
            Guard(make_app(session, self._pictures), token),
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=GRACE,
        )
        self._config.load()

    def run(self, *, browser: bool = False) -> None:
        """Serve until interrupted."""
        with self._socket, self._session, closing(self._pictures), ExitStack() as stack:
            if browser and (sys.platform in ("win32", "darwin") or any(map(os.environ.get, DESKTOP_SIGNS))):
                open_privately(self.address, Path(stack.enter_context(TemporaryDirectory(prefix="multicue-"))))
            uvicorn.Server(self._config).run([self._socket])


def open_privately(address: str, folder: Path) -> None:
    """Through a page in a `folder` that only its owner can enter: anyone can list a browser's arguments."""
    page = folder / "review.html"
    page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">', encoding="utf-8")
    Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
