"""The page and the JSON API. The framework is imported only by a process that serves."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import SetupError

if TYPE_CHECKING:
    from ..api.agent import Agent

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8765


@contextmanager
def serve(agent: "Agent", port: int | None, metrics: Callable[[], bytes]) -> Iterator[str]:
    """Serve on loopback, in a thread, and yield the link with its token.

    Port 0 is any free one. None is the usual one, or any free one if that is taken.
    """
    from .app import Server
    from .guard import load_token
    from .site import Site

    with _listen(port) as listener:
        site, token = Site(agent, metrics), load_token(agent.settings.state)
        link = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        thread = threading.Thread(target=Server(site, token).run, args=([listener],), name="web", daemon=True)
        thread.start()
        try:
            yield link
        finally:
            site.close()
            thread.join()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return _listen(0)
        raise SetupError(f"Cannot serve the page on port {port}: {error}. Choose another with --port.") from None
