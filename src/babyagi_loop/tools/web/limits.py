"""The limits that all requests share: the number of tries and the size of the body."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from ...sandbox import ToolError

T = TypeVar("T")
_PAUSES = (0.5, 1.5)


class TransientError(ToolError):
    """A failure that may not recur if the request is tried again."""


def retried(attempt: Callable[[], T]) -> T:
    for pause in _PAUSES:
        try:
            return attempt()
        except TransientError:
            time.sleep(pause)
    return attempt()


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ToolError(f"Too large: more than {limit:,} bytes")


def read_limited(chunks: Iterable[bytes], limit: int) -> bytes:
    body = bytearray()
    for chunk in chunks:
        check_size(len(body) + len(chunk), limit)
        body += chunk
    return bytes(body)
