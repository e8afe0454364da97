"""The disposable process that works on runs. It holds all native code and all that is large."""

import os
import queue
import signal
import sys
import threading
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from typing import Any

from ..errors import Error
from ..events import Event, Notice
from ..runs.lifecycle import Lifecycle
from ..runs.ownership import Busy
from ..runs.wiring import Caller, Wiring
from ..settings import load_settings


def main(channel: Connection) -> None:
    """Reads its set-up from the channel, then works on each run whose name arrives there.

    It answers each with a line for the log, and whether it finished without an error.
    """
    orders: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(channel, orders), daemon=True).start()
    signal.signal(signal.SIGTERM, _interrupt)
    caller = Caller(lambda text: _show(Notice(text)), **orders.get())
    try:
        wiring = Wiring(load_settings(**caller.settings), caller)
    except Error as error:
        orders.get()
        return channel.send((str(error), False))
    with closing(wiring):
        lifecycle = Lifecycle(wiring, _show)
        while True:
            try:
                result = lifecycle.serve(orders.get())
                outcome = f"{result.status} after {result.usage.seconds:.1f} s: {result.reason or 'it will go on'}"
                channel.send((outcome, True))
            except Busy:
                channel.send(("", True))
            except (Error, OSError) as error:
                # The process ends, since its own sandbox or connection may be the cause.
                return channel.send((str(error), False))


def _listen(channel: Connection, orders: "queue.SimpleQueue[Any]") -> None:
    with suppress(EOFError, OSError):
        while True:
            orders.put(channel.recv())
    # The parent has died. This process ends too, so that the next daemon finds the run free.
    os.kill(os.getpid(), signal.SIGKILL)


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _show(event: Event) -> None:
    if isinstance(event, Notice):
        print(event.text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(Connection(int(sys.argv[1])))
