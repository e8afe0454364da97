"""A GGUF model in this process."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

import jinja2
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from ..errors import SetupError, UsageError
from .decoder import Decoder, shared_length
from .engine import SEQUENCES, Engine
from .protocol import Message, OnText, Reply, Request
from .text import escape_control_tokens, without_system

_Job = tuple[Request, list[int]]


class LocalModel:
    """A GGUF model that loads on another thread, so that its caller can open the index meanwhile.

    The first use waits for the loading to end.
    """

    sees_images = False

    def __init__(self, weights: Path, context: int, threads: int) -> None:
        self.name = weights.stem
        self._load = cache(partial(Engine, weights, context, threads))
        self._loading, self._turn = threading.Lock(), threading.Lock()
        # An error is dropped here: the first use loads again, and raises it.
        ThreadPoolExecutor(1).submit(lambda: self._engine)

    @property
    def _engine(self) -> Engine:
        with self._loading:
            return self._load()

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self._engine)

    @cached_property
    def _format(self) -> Jinja2ChatFormatter:
        engine = self._engine
        if not engine.template:
            raise SetupError(f"{self.name} has no chat template. Choose an instruct or chat model with --model.")
        bos, eos = (engine.piece(token, special=True).decode() for token in (engine.bos, engine.eos))
        return Jinja2ChatFormatter(engine.template, eos_token=eos, bos_token=bos)

    def room(self, messages: Sequence[Message]) -> int:
        return self._engine.context - len(self._tokens(messages))

    def generate(self, requests: Sequence[Request], on_text: OnText) -> list[Reply]:
        replies: list[Reply] = []
        with self._turn:
            for group in self._groups([self._job(request) for request in requests]):
                replies.extend(self._decoder.generate(group, lambda index, text: on_text(len(replies) + index, text)))
        return replies

    def _job(self, request: Request) -> _Job:
        prompt = self._tokens(request.messages, request.opening)
        room = self._engine.context - len(prompt)
        if room < 1:
            raise UsageError(f"The prompt takes {len(prompt)} tokens, more than fit. Raise BABYAGI_CONTEXT.")
        return replace(request, max_tokens=min(request.max_tokens, room)), prompt

    def _groups(self, jobs: list[_Job]) -> Iterator[list[_Job]]:
        """Split the jobs into batches that fit the context together."""
        group: list[_Job] = []
        used = 0
        for request, prompt in jobs:
            need = len(prompt) + request.max_tokens
            shared = max((shared_length(prompt[:-1], other[:-1]) for _, other in group), default=0)
            full = len(group) == SEQUENCES or used + need - shared > self._engine.context
            if group and (full or not self._engine.can_truncate):
                yield group
                group, used, shared = [], 0, 0
            group.append((request, prompt))
            used += need - shared
        if group:
            yield group

    def _tokens(self, messages: Sequence[Message], opening: str = "") -> list[int]:
        turns = [{"role": message.role, "content": self._as_text(message.content)} for message in messages]
        try:
            prompt = self._format(messages=turns, enable_thinking=False).prompt  # type: ignore[arg-type]
        except (ValueError, jinja2.TemplateError) as error:
            if messages[0].role != "system":
                raise SetupError(f"The chat template of {self.name} fails: {error}. Choose another --model.") from error
            return self._tokens(without_system(messages), opening)
        tokens = self._engine.tokenize(prompt + self._as_text(opening))
        return [self._engine.bos, *tokens] if self._engine.adds_bos and tokens[0] != self._engine.bos else tokens

    def _as_text(self, content: str) -> str:
        controls = filter(self._engine.is_control, set(self._engine.tokenize(content)))
        return escape_control_tokens(content, (self._engine.piece(token, special=True).decode() for token in controls))
