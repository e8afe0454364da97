"""An event loop on a thread of its own, for the clients that are asynchronous."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from anyio.from_thread import BlockingPortal, start_blocking_portal


def open_portal(stack: ExitStack) -> BlockingPortal:
    """Starts the event loop, and returns a portal to it that closes with `stack`.

    It is started from another thread: after Ctrl-C in mid-start, anyio would wait for ever for the loop to stop.
    """
    with ThreadPoolExecutor(1) as starter:
        return starter.submit(stack.enter_context, start_blocking_portal()).result()
