"""Makes a prompt fit the model's context."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..errors import UsageError
from .protocol import Message

MIN_REPLY_TOKENS = 128
TOO_LONG = "The task does not fit the model's context. Shorten it, or raise BABYAGI_CONTEXT."

Version = TypeVar("Version")


@dataclass(frozen=True)
class Fitted(Generic[Version]):
    version: Version
    messages: tuple[Message, ...]
    room: int
    """How many tokens are left for the reply."""


def fit(
    room: Callable[[Sequence[Message]], int],
    versions: Iterable[Version],
    render: Callable[[Version], tuple[Message, ...]],
    wanted: int,
    least: int,
    too_long: str = TOO_LONG,
) -> Fitted[Version]:
    """Returns the first of ever shorter versions that leaves `wanted` tokens, or the last if it leaves `least`."""
    fitted = None
    for version in versions:
        fitted = Fitted(version, messages := render(version), room(messages))
        if fitted.room >= wanted:
            return fitted
    if fitted is None or fitted.room < least:
        raise UsageError(too_long)
    return fitted


def clip(text: str, size: int) -> str:
    """Returns the text, with its middle cut out if it is too long. The end is kept because errors appear there."""
    return text if len(text) <= size else f"{text[: size // 3]}\n...\n{text[len(text) - 2 * size // 3 :]}"
