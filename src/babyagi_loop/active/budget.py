"""The time and the tokens that a run has used, and may use."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..models.protocol import Reply
from ..records import Usage


class OutOfBudget(BaseException):
    """Raised from deep inside a generation or a tool, to end the step at once. No `except Exception` may stop it."""


class Budget:
    """The limits count from now on, so a resumed run gets new ones. `used` is what the run spent before."""

    def __init__(self, used: Usage, seconds: float, tokens: int) -> None:
        self._before = self._usage = used
        self._seconds, self._tokens, self._began = seconds, tokens, time.monotonic()

    @property
    def usage(self) -> Usage:
        return replace(self._usage, seconds=self._before.seconds + time.monotonic() - self._began)

    @contextmanager
    def not_counting(self) -> Iterator[None]:
        """Leaves a download, or the wait for the user's answer, out of the run's time."""
        began = time.monotonic()
        try:
            yield
        finally:
            self._began += time.monotonic() - began

    def check_time(self) -> None:
        if time.monotonic() - self._began > self._seconds:
            raise OutOfBudget(f"the time budget of {self._seconds:g} s ran out")

    def check_tokens(self) -> None:
        if self._usage.tokens - self._before.tokens >= self._tokens:
            raise OutOfBudget(f"the budget of {self._tokens} tokens ran out")

    def spend(self, replies: Sequence[Reply], seconds: float) -> None:
        used = self._usage
        self._usage = Usage(
            used.model_calls + len(replies),
            used.prompt_tokens + sum(reply.prompt_tokens for reply in replies),
            used.completion_tokens + sum(reply.completion_tokens for reply in replies),
            used.model_seconds + seconds,
        )
