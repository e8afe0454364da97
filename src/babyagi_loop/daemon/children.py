"""The handle by which the daemon gives a child process its jobs, and ends it."""

import logging
import os
import signal
import subprocess
import threading
import time
from contextlib import suppress
from functools import partial
from typing import IO, Any

from ..store.backlog import Job, Lane
from ..system.processes import connect_helper

log = logging.getLogger(__name__)

SECONDS_TO_STOP = 10


class Child:
    def __init__(self, lane: Lane, setup: dict[str, Any]) -> None:
        self.lane, self.served, self.epoch = lane, 0, 0
        self.job: Job | None = None
        self.deadline = time.monotonic()
        """When to end the child: as stuck if it has a job, and as idle if it has none."""
        self.is_ending = False
        self._process, self.channel = connect_helper(
            f"{__package__}.child", stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        threading.Thread(target=_relay, args=[self._process.stdout], daemon=True).start()
        self._send({**setup, "replay_only": lane == "replay"})

    def give(self, job: Job, epoch: int, seconds: float) -> None:
        self.job, self.epoch, self.deadline = job, epoch, time.monotonic() + seconds
        self.served += 1
        self._send(job.run)

    def end(self) -> None:
        """Send SIGTERM the first time, and SIGKILL after that. The channel closes when the child has gone."""
        self._process.send_signal(signal.SIGKILL if self.is_ending else signal.SIGTERM)
        self.is_ending, self.deadline = True, time.monotonic() + SECONDS_TO_STOP

    def reap(self) -> str:
        """Kill what is left of its process group, and return how the child ended."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self.channel.close()
        code = self._process.wait()
        return str(signal.strsignal(-code)) if code < 0 else f"exit code {code}"

    def _send(self, order: object) -> None:
        with suppress(OSError):  # If the child has died, the pool finds out at its next poll.
            self.channel.send(order)


def _relay(output: IO[bytes]) -> None:
    with output:
        for line in iter(partial(output.readline, 2000), b""):
            log.info("%s", line.decode(errors="replace").rstrip())
