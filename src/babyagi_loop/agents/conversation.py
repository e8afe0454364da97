"""Handles tasks that need a reply in words and no program, and follow-ups that depend on an earlier turn."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import wording
from ..active.context import RunContext
from ..active.model import MeteredModel
from ..config import Configuration
from ..models.fitting import MIN_REPLY_TOKENS, clip, fit
from ..models.protocol import Message, Request
from ..models.text import without_thinking
from ..records import Result, Task
from ..wording.brief import Brief

_SMALL_TALK = re.compile(
    r"(?:\W*(?:hi|hello|hey|hiya|howdy|yo|good (?:morning|afternoon|evening|night)|thanks|thank you|cheers|ok(?:ay)?|"
    r"great|cool|nice|bye|goodbye|there|again|a lot|very much|how are you(?: doing| today)?|who are you|"
    r"what can you do|what(?:'s| is) (?:your|my) name|(?:my name is|i am|i'm) \w+|what did (?:i|you) [\w ]+)\b)+\W*",
    re.IGNORECASE,
)
_PROSE = re.compile(
    r"^\W*(?:(?:please|can you|could you) )?(?:(?:write|compose|draft|make|create|develop|give me|tell me) (?:me )?an? "
    r"(?:\w+ ){0,2}(?:poem|haiku|story|essay|letter|joke|song|speech|plan|slogan|task list|summary of)|"
    r"explain|describe|summari[sz]e|brainstorm|suggest|translate|improve|why|from the results so far)\b(?!\.\w)",
    re.IGNORECASE,
)
_FOLLOW_UP = re.compile(
    r"^\W*(?:ok(?:ay)?\W+|thanks\W+)?(?:now|and|but|only|just|also|then|same|again|for|without|(?:what|how) about)\b|"
    r"\b(?:instead|as well|too|the same|that|those|them|it)\b",
    re.IGNORECASE,
)

_Shown = tuple[Sequence[Result], Sequence[Task]]


def is_small_talk(text: str) -> bool:
    return len(text) < 200 and bool(_SMALL_TALK.fullmatch(text))


def is_prose(text: str) -> bool:
    return bool(_PROSE.search(text))


def earlier_request(message: str, history: Sequence[Result]) -> str:
    """Returns the earlier request that a message changes, as "now only for March" does, or "" if it stands alone."""

    def is_follow_up(text: str) -> bool:
        own_input = any(mention.role == "input" for mention in wording.mentions(text, lambda name: False))
        return bool(_FOLLOW_UP.search(text)) and not own_input

    requests = [turn.objective for turn in history if not is_small_talk(turn.objective)]
    if is_small_talk(message) or not requests or not is_follow_up(message):
        return ""
    return next((text for text in reversed(requests) if not is_follow_up(text)), requests[0])


def reply(
    run: RunContext,
    results: Sequence[Task],
    config: Configuration,
    model: MeteredModel,
    brief: Brief,
    images: Sequence[Path] = (),
) -> str:
    """Returns the model's reply in words. The oldest turns and results are left out until it has room."""
    settings, names, task = run.settings, config.execution, brief.follow_up or brief.task
    wanted = settings.max_tokens or names.reply_tokens
    persona = Message("system", config.render(names.talk, today=run.today, persona=settings.persona))

    def messages(shown: _Shown) -> tuple[Message, ...]:
        turns, earlier = shown
        asked = config.render(
            names.request,
            task=task,
            objective="" if task == run.objective else clip(run.objective, 1000),
            earlier=[(step.text, clip(step.answer, 600)) for step in earlier],
        )
        said = [
            message
            for turn in turns
            for message in (
                Message("user", clip(turn.objective, 1000)),
                Message("assistant", clip(turn.answer or turn.reason, 1000)),
            )
        ]
        return (persona, *said, Message("user", asked, tuple(images)))

    fitted = fit(
        model.room, _shorter_histories(run.history, results[-3:]), messages, wanted, min(wanted, MIN_REPLY_TOKENS)
    )
    request = Request(fitted.messages, min(wanted, fitted.room - 8), settings.temperature or 0, len(run.history))
    return without_thinking(model.generate([request])[0].text).rpartition("Final Answer:")[2].strip()


def _shorter_histories(turns: Sequence[Result], results: Sequence[Task]) -> Iterator[_Shown]:
    while turns:
        yield turns, results
        turns = turns[len(turns) // 4 + 1 :]
    for dropped in range(len(results) + 1):
        yield (), results[dropped:]
