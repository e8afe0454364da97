"""The execution agent's prompts, made to fit the model's context."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from ..active.model import MeteredModel
from ..config import Configuration
from ..memory.oneshots import OneShot
from ..models.fitting import MIN_REPLY_TOKENS, clip, fit
from ..models.protocol import Message, Request
from ..programs import analysis, replies
from ..records import Task
from ..wording import research
from ..wording.brief import Brief
from . import word_problems


@dataclass(frozen=True)
class Failure:
    code: str
    output: str
    error: str
    hint: str


@dataclass(frozen=True)
class Prompt:
    brief: Brief
    today: date
    objective: str
    """The run's objective, which is shown when the task is only a part of it."""
    earlier: Sequence[Task]
    tools: Mapping[str, str] = field(default_factory=dict)
    """The descriptions of the tools, by name."""
    images: Sequence[Path] = ()
    persona: str | None = None
    max_tokens: int | None = None
    examples: Sequence[OneShot] = ()
    hints: Sequence[str] = ()
    failure: Failure | None = None

    def request(self, model: MeteredModel, config: Configuration, temperature: float, seed: int) -> Request:
        """Returns the request for the model.

        It drops examples, then shortens the files and the failure, until a reply has room.
        """
        wanted = self.max_tokens or config.execution.max_tokens
        room = min(wanted, 2 * MIN_REPLY_TOKENS)
        fitted = fit(
            model.room,
            self._shorter(),
            lambda version: version[0]._messages(config, version[1]),
            room,
            MIN_REPLY_TOKENS,
        )
        opening = fitted.version[0]._opening()
        return Request(fitted.messages, min(wanted, fitted.room - 32), temperature, seed, opening, complete=self._ended)

    def _shorter(self) -> Iterator[tuple["Prompt", int]]:
        """Yields ever shorter prompts, each with the size to which its long texts are clipped."""
        for dropped in range(len(self.examples) + 1):
            yield replace(self, examples=self.examples[dropped:]), 2400
        for size in (1200, 600, 300, 150):
            yield replace(self, examples=()), size

    def program_in(self, reply: str) -> str | None:
        return self._equation_program(reply) or replies.program_in(reply)

    def _equation_program(self, reply: str) -> str | None:
        """Returns the program made from a word problem's equations, if any.

        A repair always uses the model's own program.
        """
        applies = self.brief.is_word_problem and not self.tools and not self.failure
        return word_problems.in_reply(reply, self.brief.task) if applies else None

    def _ended(self, reply: str) -> bool:
        begins = "```" in reply[-12:]
        return (
            replies.is_complete(reply) or analysis.is_repeating(reply) or bool(begins and self._equation_program(reply))
        )

    def _opening(self) -> str:
        """Returns the text that the reply has to begin with."""
        nearest = self.examples[-1] if self.examples else OneShot("", "", "")
        if nearest.prose and self.brief.is_word_problem:
            return ""
        # Left to begin freely, a small model writes `import requests` when it sees a web address, and invents an
        # address where it should fill in a search URL.
        lead = r'[^"]*"(?=https://)' if research.URL.search(self.brief.task) else r'[^"]*"https://[^"]*?='
        start = re.match(lead, analysis.without_imports(nearest.code))
        return f"```python\n{start[0] if start and self.tools and nearest.origin == 'starter' else ''}"

    def _messages(self, config: Configuration, size: int) -> tuple[Message, ...]:
        names = config.execution
        messages = [Message("system", config.render(names.persona, today=self.today, persona=self.persona))]
        for example in self.examples:
            asked = config.render(
                names.task, task=example.task, files=example.files, objective="", earlier=(), hints=(), tools=()
            )
            code = analysis.without_imports(example.code)
            messages += [
                Message("user", asked),
                Message("assistant", config.render(names.example, prose=example.prose, code=code)),
            ]
        # If a starter calls a tool and the prompt then describes that tool, a small model tries to define it.
        starters = [example for example in self.examples if example.origin == "starter"]
        shown = {name for example in starters for name in analysis.unknown_calls(example.code)}
        asked = config.render(
            names.task,
            task=self.brief.spelled,
            files=clip(self.brief.preview, size),
            tools=[description for name, description in self.tools.items() if name not in shown],
            objective=clip(self.objective, size),
            earlier=[replace(task, answer=clip(task.answer, size // 8)) for task in self.earlier],
            hints=[clip(hint, size // 4) for hint in self.hints],
        )
        messages.append(Message("user", asked, tuple(self.images)))
        if failure := self.failure:
            code = clip(analysis.without_imports(failure.code), size)
            seen = {"output": clip(failure.output, size // 8), "error": clip(failure.error, max(size // 4, 200))}
            messages += [
                Message("assistant", config.render(names.example, prose="", code=code)),
                Message("user", config.render(names.repair, hint=clip(failure.hint, size // 4), **seen)),
            ]
        return tuple(messages)
