"""A model behind a server."""

import json
import math
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any

import anyio
import httpx2
import openai

from ..errors import SetupError
from ..system.portal import open_portal
from .hub import Notify
from .images import IMAGE_TOKENS, as_turn
from .protocol import Message, OnText, Reply, Request
from .server import OVERFLOW, Server
from .text import MESSAGE_TOKENS, PROMPT_TOKENS, THINKING_TOKENS, Answer, escape_control_tokens, require_room

AT_ONCE = 4
HEARTBEAT = 0.25
# Each match is, in practice, at most one token: four spaces, three letters of a word, or else one byte.
_PIECE = re.compile(rb" {4}| ?[A-Za-z]?[aeiou][a-z]?| ?[a-z]|.", re.DOTALL)
_CONTROL = re.compile(r"<[|\uff5c][^\s<>]{1,40}[|\uff5c]>|<(?:start|end)_of_turn>|\[/?INST\]")


def estimate_tokens(messages: Sequence[Message]) -> int:
    """Returns a high estimate of the messages' tokens.

    The server's tokenizer cannot be called from here, and some servers cut a long prompt silently.
    """
    return PROMPT_TOKENS + sum(
        MESSAGE_TOKENS + IMAGE_TOKENS * len(message.images) + len(_PIECE.findall(_words(message).encode()))
        for message in messages
    )


def _words(message: Message) -> str:
    return escape_control_tokens(message.content, set(_CONTROL.findall(message.content)))


class ServedModel:
    def __init__(self, server: Server, context: int, notify: Notify) -> None:
        self._server, self._notify, self._capabilities = server, notify, server.capabilities()
        self.name, self.sees_images = server.model, self._capabilities.sees_images
        self._context = min(context, self._capabilities.context or context)
        if self._context < context:
            notify(f"The server gives {self.name} a context of {self._context} tokens, so prompts are fitted to that.")
        self._thinks = False
        self._refused: dict[str, int] = {}
        """For each option, how many of its forms the server has turned down."""

    def room(self, messages: Sequence[Message]) -> int:
        return self._context - estimate_tokens(messages)

    def generate(self, requests: Sequence[Request], on_text: OnText) -> list[Reply]:
        """Returns a reply for each request.

        The requests run in another thread, so that a cancel ends them even in a wait for a retry or a first byte.
        """
        for request in requests:
            require_room(self.room(request.messages))
        pieces: SimpleQueue[tuple[int, str] | Future[Reply]] = SimpleQueue()
        thought = self._thinks
        with self._server.translating_errors(), ExitStack() as stack:
            portal = open_portal(stack)
            slots = portal.call(anyio.Semaphore, AT_ONCE)
            futures = [portal.start_task_soon(self._reply, n, r, slots, pieces.put) for n, r in enumerate(requests)]
            for future in futures:
                future.add_done_callback(pieces.put)
            replies: dict[Future[Reply], Reply] = {}
            while len(replies) < len(futures):
                try:
                    piece = pieces.get(timeout=HEARTBEAT)
                except Empty:
                    piece = 0, ""
                if isinstance(piece, Future):
                    replies[piece] = piece.result()
                else:
                    on_text(*piece)
        if self._thinks and any(reply.cut_off and not reply.text for reply in replies.values()):
            self._notify(
                f"{self.name} ran out of tokens while thinking. Raise the server's context or BABYAGI_MAX_TOKENS."
            )
        elif self._thinks and not thought:
            self._notify(f"{self.name} thinks before it answers, so each reply may take {THINKING_TOKENS} tokens more.")
        return [replies[future] for future in futures]

    async def _reply(
        self, index: int, request: Request, slots: anyio.Semaphore, put: Callable[[tuple[int, str]], None]
    ) -> Reply:
        async with slots, openai.AsyncOpenAI(**self._server.client_options()) as client:
            limit = self._limit(request)
            first = await self._stream(client, request, limit, lambda text: put((index, text)))
            if not first.cut_off or self._limit(request) == limit:
                return first
            # The model turned out to think, and had no tokens for that, so it is asked again with more.
            again = await self._stream(client, request, self._limit(request), lambda text: put((index, text)))
            read, written = first.prompt_tokens + again.prompt_tokens, first.completion_tokens + again.completion_tokens
            return replace(again, prompt_tokens=read, completion_tokens=written)

    def _limit(self, request: Request) -> int:
        """Returns the token limit of a request.

        Our context bounds the answer; only the server's bounds the thinking.
        """
        limit = min(request.max_tokens, self.room(request.messages)) + THINKING_TOKENS * self._thinks
        return (
            min(limit, self._capabilities.context - estimate_tokens(request.messages))
            if self._capabilities.context
            else limit
        )

    async def _stream(self, client: Any, request: Request, limit: int, show: Callable[[str], None]) -> Reply:
        """Streams one reply.

        Stop sequences are applied here, because a server would also apply them to thinking, or refuse them.
        """
        answer, usage, finish, chunks = Answer(request), None, None, 0
        try:
            async with await self._open(client, request, limit) as stream:
                async for chunk in stream:
                    usage = chunk.usage or usage
                    for choice in chunk.choices or ():
                        delta = choice.delta.to_dict() if choice.delta else {}
                        thinking, text = delta.get("reasoning_content") or delta.get("reasoning"), delta.get("content")
                        show(answer.add(text or ""))
                        chunks += bool(thinking or text)
                        self._thinks |= bool(thinking or answer.thought)
                        finish = choice.finish_reason or finish
                    if answer.ended:
                        break
        except (httpx2.HTTPError, json.JSONDecodeError):
            finish = None
        if not (finish or answer.ended):
            raise SetupError(f"The reply from {self._server.address} broke off. Check the server, then resume the run.")
        cut_off = finish == "length" and not answer.ended
        if not usage:
            # A server reports usage only in its last chunk, which a reply that we stop early never reaches.
            return Reply(answer.text, math.ceil(sum(len(m.content) for m in request.messages) / 4), chunks, cut_off)
        self._thinks |= bool(getattr(usage.completion_tokens_details, "reasoning_tokens", 0))
        return Reply(answer.text, usage.prompt_tokens or 0, usage.completion_tokens or 0, cut_off)

    async def _open(self, client: Any, request: Request, limit: int) -> Any:
        """Opens the reply's stream. If the server refuses an option by name, that option's next form is tried."""
        turns = [as_turn(message, _words(message)) for message in request.messages]
        forms = self._forms(request, limit)
        while True:
            sent = {name: min(self._refused.get(name, 0), len(forms[name]) - 1) for name in forms}
            body = {key: value for name, place in sent.items() for key, value in forms[name][place].items()}
            try:
                return await client.chat.completions.create(
                    model=self.name, messages=turns, stream=True, extra_body=body
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                named = [name for name in sent if sent[name] + 1 < len(forms[name]) and re.search(name, error.message)]
                if not named or OVERFLOW.search(error.message):
                    raise
                self._refused[named[0]] = max(self._refused.get(named[0], 0), sent[named[0]] + 1)

    def _forms(self, request: Request, limit: int) -> dict[str, list[dict[str, Any]]]:
        """Returns each option's forms, best first, keyed by a pattern that matches the option's name in a refusal."""
        forms: dict[str, list[dict[str, Any]]] = {
            "max_tokens": [{"max_tokens": limit}, {"max_completion_tokens": limit}],
            "temperature": [{"temperature": request.temperature}, {}],
            "seed": [{"seed": request.seed}, {}],
            "stream_options": [{"stream_options": {"include_usage": True}}, {}],
            "think|reasoning|chat_template_kwargs": [self._capabilities.no_thinking, {}],
        }
        if request.schema is not None:
            schema = {"name": "reply", "schema": request.schema}
            held = [{"type": "json_schema", "json_schema": schema | {"strict": strict}} for strict in (True, False)]
            formats = [*held, {"type": "json_object"}]
            forms["response_format|json_schema"] = [*({"response_format": form} for form in formats), {}]
        return forms
