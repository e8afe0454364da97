"""The default model, loaded once for all tasks, with an optional record of its replies."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from babyagi_loop.config import Configuration
from babyagi_loop.models.opening import open_model
from babyagi_loop.models.protocol import Message, OnText, Reply, Request
from babyagi_loop.runs.resources import Models
from babyagi_loop.settings import load_settings


class RecordedModel:
    """Sampling is seeded, so a request that was answered before needs no second answer.

    That lets a change to the checks be measured in seconds. `seconds_saved` adds up what the reused replies took.
    """

    def __init__(self, record: Path | None) -> None:
        settings = load_settings()
        choice = Models(Configuration(settings.home), {}, print).choice(settings)
        self._model = open_model(choice, settings.cache, print)
        self.sees_images = self._model.sees_images
        self.name, self.seconds_saved, self._record = self._model.name, 0.0, record
        lines = record.read_text().splitlines() if record and record.exists() else []
        self._known = {entry["key"]: entry for entry in map(json.loads, lines)}

    def room(self, messages: Sequence[Message]) -> int:
        return self._model.room(messages)

    def generate(self, requests: Sequence[Request], on_text: OnText) -> list[Reply]:
        if not self._record:
            return self._model.generate(requests, on_text)
        keys = [self._key(request) for request in requests]
        self.seconds_saved += sum(self._known[key]["seconds"] for key in keys if key in self._known)
        if new := {key: request for key, request in zip(keys, requests, strict=True) if key not in self._known}:
            began = time.monotonic()
            replies = self._model.generate(list(new.values()), on_text)
            seconds = (time.monotonic() - began) / len(new)
            with self._record.open("a") as record:
                for key, reply in zip(new, replies, strict=True):
                    self._known[key] = {"key": key, "seconds": seconds, "reply": asdict(reply)}
                    record.write(json.dumps(self._known[key]) + "\n")
        return [Reply(**self._known[key]["reply"]) for key in keys]

    def _key(self, request: Request) -> str:
        seed = request.seed if request.temperature else 0
        asked = (self.name, request.messages, request.opening, request.schema, request.temperature, seed)
        return hashlib.sha256(repr(asked).encode()).hexdigest()
