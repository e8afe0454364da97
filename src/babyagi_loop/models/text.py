"""Prepares the prompts and filters the replies of a model that this package does not decode itself."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..errors import UsageError
from .protocol import Message, Request

THINKING_TOKENS = 8192
"""The tokens that a reasoning model may spend on top of a reply's limit."""

# The tokens allowed for a chat template, per prompt and per message, where they cannot be counted.
PROMPT_TOKENS, MESSAGE_TOKENS = 48, 8
_OPEN, _CLOSE = "<think>", "</think>"


def escape_control_tokens(text: str, control_tokens: Iterable[str]) -> str:
    """Returns the text with these tokens broken up, so that a file cannot end its turn and pose as the user."""
    for word in control_tokens:
        text = text.replace(word, f"{word[0]}\u200b{word[1:]}")
    return text.encode(errors="replace").decode()


def without_system(messages: Sequence[Message]) -> list[Message]:
    """Returns the messages with the system message merged into the next, for a template that has no system role."""
    system, first, *rest = messages
    return [replace(first, content=f"{system.content}\n\n{first.content}"), *rest]


def require_room(room: int) -> None:
    if room < 1:
        raise UsageError("The prompt does not fit the model's context. Shorten it, or raise BABYAGI_CONTEXT.")


def without_thinking(reply: str) -> str:
    """Returns what follows the model's thinking, which is nothing while it still thinks."""
    thinking, closed, said = reply.partition(_CLOSE)
    # Some templates open the block themselves. Within a program, the closing tag is only text.
    return said if thinking.lstrip().startswith(_OPEN) or (closed and "```" not in thinking) else reply


class Answer:
    """A reply as it arrives, less the model's thinking, which neither a stop sequence nor `complete` may see."""

    def __init__(self, request: Request) -> None:
        self._request, self._raw = request, ""
        self.text = ""
        self.thought = self.ended = False

    def add(self, piece: str) -> str:
        """Adds a piece of the reply, and returns the new text to show."""
        before = self.text
        # A server may send many tokens at once, and so more than is wanted.
        for line in re.findall(r".*\n|.+", piece):
            if not self.ended:
                self._raw += line
                said = self._said()
                self.text = self._request.before_stop(said)
                self.ended = self.text != said or self._request.complete(said)
        return "" if before.startswith(self.text) else self.text.removeprefix(before)

    def _said(self) -> str:
        if (said := without_thinking(self._raw)) != self._raw:
            self.thought = True
            return said.lstrip()
        return "" if _OPEN.startswith(said.lstrip()) else said
