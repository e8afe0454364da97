"""A GGUF model with a vision projector, in this process."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import llama_cpp
from llama_cpp import llama_chat_format

from ..errors import SetupError
from .images import IMAGE_TOKENS, as_turn
from .protocol import Message, OnText, Reply, Request
from .text import MESSAGE_TOKENS, PROMPT_TOKENS, Answer, escape_control_tokens, require_room

MEDIA_MARKER = "<__media__>"


class VisionModel:
    """A model run by the binding's handler, which reads each prompt afresh and answers one request at a time."""

    sees_images = True

    def __init__(self, weights: Path, projector: Path, context: int, threads: int) -> None:
        self.name, self._projector = weights.stem, projector
        try:
            self._handler: Any = llama_chat_format.MTMDChatHandler(str(projector), verbose=False)
        except (OSError, RuntimeError) as error:
            raise SetupError(
                f"This build of llama.cpp cannot read images ({error}). Rebuild it, or unset BABYAGI_MMPROJ."
            ) from error
        try:
            self._llama = llama_cpp.Llama(
                str(weights), n_ctx=context, n_threads=threads, n_threads_batch=threads, n_gpu_layers=-1, verbose=False
            )
        except ValueError as error:
            raise SetupError(f"llama.cpp cannot load {weights}: {error}. Choose another --model.") from error
        self._context, self._turn = context, threading.Lock()

    def room(self, messages: Sequence[Message]) -> int:
        sizes = (MESSAGE_TOKENS + IMAGE_TOKENS * len(m.images) + len(self._tokens(self._words(m))) for m in messages)
        return self._context - PROMPT_TOKENS - sum(sizes)

    def generate(self, requests: Sequence[Request], on_text: OnText) -> list[Reply]:
        with self._turn:
            try:
                return [self._reply(request, partial(on_text, index)) for index, request in enumerate(requests)]
            except ValueError as error:
                raise SetupError(
                    f"{self.name} failed with the projector {self._projector.name}: {error}. "
                    "Check that BABYAGI_MMPROJ belongs to this model, and that BABYAGI_CONTEXT is large enough."
                ) from error

    def _reply(self, request: Request, show: Callable[[str], None]) -> Reply:
        require_room(room := self.room(request.messages))
        show("")
        answer, written, cut_off = Answer(request), 0, False
        chunks = self._handler(
            llama=self._llama,
            messages=[as_turn(message, self._words(message)) for message in request.messages],
            max_tokens=min(request.max_tokens, room),
            temperature=request.temperature,
            seed=request.seed,
            repeat_penalty=1.0,
            # The binding ignores the type `json_schema`.
            response_format=request.schema and {"type": "json_object", "schema": request.schema},
            stream=True,
            enable_thinking=False,
        )
        with closing(chunks):
            for chunk in chunks:
                (choice,) = chunk["choices"]
                text, cut_off = choice["delta"].get("content") or "", choice["finish_reason"] == "length"
                written += bool(text)
                show(answer.add(text))
                if answer.ended:
                    break
        return Reply(answer.text, self._context - room, written, cut_off)

    def _tokens(self, text: str) -> list[int]:
        return self._llama.tokenize(text.encode(errors="replace"), add_bos=False, special=True)

    def _words(self, message: Message) -> str:
        vocab = llama_cpp.llama_model_get_vocab(self._llama.model)
        controls = [t for t in set(self._tokens(message.content)) if llama_cpp.llama_vocab_is_control(vocab, t)]
        words = [self._llama.detokenize([token], special=True).decode() for token in controls]
        return escape_control_tokens(message.content, [*words, MEDIA_MARKER])
