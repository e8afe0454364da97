"""A server with OpenAI's chat interface: how to reach it, what it can do, and what its errors mean."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import openai

from ..errors import SetupError, UsageError

RETRIES = 3
# A server on a CPU is silent while it loads a model, reads a prompt, or answers the requests before ours.
TIMEOUT = openai.Timeout(600, connect=10)
OLLAMA_SMALLEST_CONTEXT = 2048
OVERFLOW = re.compile(r"context[ _](?:length|size|window)", re.IGNORECASE)


@dataclass(frozen=True)
class Capabilities:
    context: int | None = None
    sees_images: bool = True
    no_thinking: dict[str, Any] = field(default_factory=dict)
    """The fields of a request that ask this server for an answer without reasoning."""


@dataclass(frozen=True)
class Server:
    model: str
    address: str
    api_key: str | None = field(repr=False)
    ollama: bool = False

    @property
    def _root(self) -> str:
        return self.address.removesuffix("/v1")

    def client_options(self) -> dict[str, Any]:
        """Returns the options for OpenAI's client.

        The client takes any that are left out from the environment, whose values are meant for OpenAI alone.
        """
        options = {
            "base_url": self.address if urlsplit(self.address).path else f"{self.address}/v1",
            "api_key": self.api_key or "none",
            "max_retries": RETRIES,
            "timeout": TIMEOUT,
        }
        if self._is_openai:
            return options
        unsent = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        return options | {"default_headers": unsent | {"Authorization": f"Bearer {options['api_key']}"}}

    @property
    def _is_openai(self) -> bool:
        return urlsplit(self.address).hostname == "api.openai.com"

    def capabilities(self) -> Capabilities:
        if self._is_openai:
            if not self.api_key:
                raise SetupError("OpenAI needs a key. Set OPENAI_API_KEY, or name another server in BABYAGI_BASE_URL.")
            return Capabilities()
        with self.translating_errors(), openai.OpenAI(**self.client_options()) as client:
            if self.ollama or "version" in _optional(client, f"{self._root}/api/version"):
                return self._of_ollama(client)
            no_thinking = {"chat_template_kwargs": {"enable_thinking": False}}
            llama_server = _optional(client, f"{self._root}/props")
            if context := llama_server.get("default_generation_settings", {}).get("n_ctx"):
                return Capabilities(context, llama_server.get("modalities", {}).get("vision", True), no_thinking)
            for card in _optional(client, "/models").get("data") or ():
                if card.get("id") == self.model and card.get("max_model_len"):
                    return Capabilities(card["max_model_len"], no_thinking=no_thinking)
            return Capabilities()

    def _of_ollama(self, client: openai.OpenAI) -> Capabilities:
        """Returns an Ollama model's capabilities, after loading it.

        Ollama silently cuts a long prompt, at a length that it reports only once the model is loaded.
        """
        name = {"model": self.model}
        can = _object(client.post(f"{self._root}/api/show", body=name, cast_to=object)).get("capabilities")
        client.post(f"{self._root}/api/generate", body=name | {"stream": False}, cast_to=object)
        running = _optional(client, f"{self._root}/api/ps").get("models") or ()
        lengths = {entry.get("name", "").lower(): entry.get("context_length") for entry in running}
        context = lengths.get(self.model.lower()) or lengths.get(f"{self.model.lower()}:latest")
        no_thinking = {"reasoning_effort": "none"} if "thinking" in (can or ()) else {}
        return Capabilities(context or OLLAMA_SMALLEST_CONTEXT, can is None or "vision" in can, no_thinking)

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except openai.APITimeoutError as error:
            raise SetupError(f"The server at {self.address} did not answer in time. Check that it works.") from error
        except openai.APIConnectionError as error:
            start = "Start it with `ollama serve`" if self.ollama else "Check that it runs"
            raise SetupError(
                f"No connection to the model's server at {self.address} ({error.__cause__ or error}). "
                f"{start}, or correct BABYAGI_BASE_URL."
            ) from error
        except openai.APIError as error:
            raise self._refusal(error) from error

    def _refusal(self, error: openai.APIError) -> SetupError | UsageError:
        status, words = getattr(error, "status_code", None), str(_object(error.body).get("message") or error.body)
        words = " ".join((words.replace(self.api_key, "[key]") if self.api_key else words).split())[:300].rstrip(".")
        said = f"The server at {self.address} answered {status or 'with an error'}: {words}."
        if status in (401, 403):
            key = "OPENAI_API_KEY" if self._is_openai else "BABYAGI_API_KEY"
            return SetupError(f"{said} Set {key} to a key that may use {self.model}.")
        if status == 404:
            cure = f"Run `ollama pull {self.model}`" if self.ollama else "Check --model and BABYAGI_BASE_URL"
            return SetupError(f"{said} It has no model {self.model}. {cure}.")
        if OVERFLOW.search(words):
            return UsageError(f"{said} Lower BABYAGI_CONTEXT to the server's context, or raise the server's.")
        if status and (status == 429 or status >= 500):
            return SetupError(f"{said} Retrying did not help. Check the server or your quota, then resume the run.")
        return SetupError(f"{said} Check the server's log, or choose another --model.")


def _optional(client: openai.OpenAI, url: str) -> dict[str, Any]:
    """Returns the answer of an endpoint that only some servers have, or {} if it is missing or forbidden.

    A key may be valid for chat alone.
    """
    try:
        return _object(client.get(url, cast_to=object))
    except openai.APIStatusError as error:
        if error.status_code not in (400, 401, 403, 404, 405, 501):
            raise
    return {}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
