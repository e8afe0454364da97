"""Every tool call passes here, to be permitted, logged and, if it only reads, cached."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..active.budget import Budget
from ..active.log import RunLog
from ..events import ToolAnswered, ToolCalled
from ..sandbox import ToolError
from ..settings import Settings
from .definition import Tool

LOGGED_CHARACTERS = 2000
IN_DOUBT = "the run was interrupted during this call, so it may or may not have happened; it is not repeated"
OFF_COURSE = "the program ran again and did not make the calls that it made before, so this one could repeat an effect"
_READ_THE_RUN = ("subtask", "recall")
"""Any task may change what these tools return, so their results are cached for one task only."""


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: tuple[Any, ...]
    result: Any = None
    error: str = ""
    final: bool = False
    """Whether it had an effect or was refused. Either way, no other program may try again."""

    @property
    def subject(self) -> str:
        return str(self.arguments[0]) if self.arguments else ""


class NeedsApproval(BaseException):
    """A call needs approval and there is nobody to ask, so the run has to wait."""

    def __init__(self, request: str, key: str) -> None:
        super().__init__(request)
        self.key = key


class Gate:
    def __init__(
        self,
        settings: Settings,
        log: RunLog,
        budget: Budget,
        ask: Callable[[str], bool] | None,
        hide: Callable[[Any], Any],
    ) -> None:
        self._settings, self._log, self._budget, self._ask, self._hide = settings, log, budget, ask, hide
        self._reads: dict[str, Any] = {}
        self._answers: dict[str, bool] = {}

    def can_decide(self, name: str) -> bool:
        return bool(self._ask) or name in self._settings.allow

    def permit(self, name: str, request: str, occasion: str = "") -> bool:
        """Returns whether a request is allowed, asking the user if need be.

        An approval holds for exactly the request that the user saw, on that occasion.
        """
        key = _digest(name, request, occasion)
        if name in self._settings.allow or any(order["key"] == key for order in self._log.orders("approve")):
            return True
        if key not in self._answers:
            if not self._ask:
                raise NeedsApproval(request, key)
            with self._budget.not_counting():
                self._answers[key] = self._ask(f"Allow {request}?")
        return self._answers[key]

    def committed(self, task: int) -> str | None:
        """Returns the program that has already had an effect in this task, if any. Only that one may go on."""
        return next((call["program"] for call in self._effects.values() if call["task"] == task), None)

    def open(
        self, task: int, program: str, calls: list[Call]
    ) -> Callable[[Tool, Sequence[Any], Mapping[str, Any]], Any]:
        """Returns the function through which one run of one program calls tools. Its calls are added to `calls`."""
        made: Counter[str] = Counter()
        awaited: set[str] | None = None
        """The task's earlier effects that this run of the program has not yet come to."""

        def call(tool: Tool, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
            nonlocal awaited
            self._log.tick()
            if len(calls) >= (limit := self._settings.max_tool_calls):
                raise ToolError(f"a program may call tools {limit} times (BABYAGI_MAX_TOOL_CALLS)")
            shown = [*map(_literal, args), *(f"{name}={_literal(value)}" for name, value in kwargs.items())]
            request, arguments = f"{tool.name}({', '.join(shown)})", (*args, *kwargs.values())
            made[request] += 1
            occasion = (task, made[request]) if tool.effect else task if tool.name in _READ_THE_RUN else None
            key = _digest(request, occasion)
            if awaited is None:
                awaited = {key for key, effect in self._effects.items() if effect["task"] == task}
            awaited.discard(key)
            if key not in self._effects and (refusal := self._refusal(tool, request, key, bool(awaited))):
                calls.append(Call(tool.name, arguments, error=refusal, final=True))
                raise ToolError(refusal)
            logged, effects = self._hide(request)[:LOGGED_CHARACTERS], len(self._effects)
            intent = ToolCalled(task, tool.name, logged, key, program if tool.effect else None)
            result, error = self._perform(tool, intent, args, kwargs)
            # A subtask's effects are its caller's too.
            calls.append(
                Call(tool.name, arguments, result, error, key in self._effects or len(self._effects) > effects)
            )
            if error:
                raise ToolError(error)
            return result

        return call

    def _refusal(self, tool: Tool, request: str, key: str, off_course: bool) -> str:
        settings = self._settings
        if tool.effect and settings.dry_run:
            return f"{tool.name} has an effect outside the workspace, and this is a dry run"
        if tool.effect and off_course:
            return f"{tool.name}: {OFF_COURSE}"
        if (tool.effect or tool.name in settings.ask_before) and not self.permit(tool.name, request, key):
            return f"the user refused {tool.name}"
        return ""

    def _perform(
        self, tool: Tool, intent: ToolCalled, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> tuple[Any, str]:
        if earlier := self._effects.get(intent.key):
            return earlier.get("result"), earlier.get("error", f"{tool.name}: {IN_DOUBT}")
        if intent.key in self._reads:
            return self._reads[intent.key], ""
        self._log.emit(intent)
        if tool.effect:
            self._effects[intent.key] = intent.as_json()
            self._reads.clear()
        try:
            result, error = self._hide(tool.call(args, kwargs)), ""
        except ToolError as failure:
            result, error = None, self._hide(str(failure)) or f"{tool.name} failed"
        # An effect's result is kept whole, since a resumed program gets it from the log.
        logged = (
            result if tool.effect or len(text := _literal(result)) < LOGGED_CHARACTERS else text[:LOGGED_CHARACTERS]
        )
        self._log.emit(ToolAnswered(intent.task, tool.name, intent.key, logged, error))
        if tool.effect and _never_ran(tool.name, error):
            del self._effects[intent.key]
        elif tool.effect:
            self._effects[intent.key] |= {"result": result, "error": error}
        elif not error:
            self._reads[intent.key] = result
        return result, error

    @cached_property
    def _effects(self) -> dict[str, dict[str, Any]]:
        """Returns the logged calls that had an effect, by key, each merged with its outcome if that was logged."""
        effects: dict[str, dict[str, Any]] = {}
        for event in self._log.events("ToolCalled", "ToolAnswered"):
            if _never_ran(event["tool"], event.get("error", "")):
                effects.pop(event["key"], None)
            elif event.get("program") is not None or event["key"] in effects:
                effects[event["key"]] = effects.get(event["key"], {}) | event
        return effects


def _never_ran(tool: str, error: str) -> bool:
    """Returns whether the error is one of wrong arguments.

    Arguments are checked before the function is called, so a repaired program may try again.
    """
    return error.startswith(f"wrong arguments for {tool}: ")


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
