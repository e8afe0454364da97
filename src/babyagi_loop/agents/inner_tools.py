"""The agent itself, as tools: its model, its memory and its queue."""

from collections.abc import Callable, Iterator

from ..active.model import MeteredModel
from ..config import Configuration
from ..models.fitting import fit
from ..models.protocol import Message, Request
from ..models.text import without_thinking
from ..sandbox import ToolError
from .memory import MemoryAgent
from .queue import MAX_TASK_CHARACTERS

MAX_NOTE_CHARACTERS = 4000
_NO_ROOM = "the prompt leaves no room in the model's context; pass long text as `text`"


class InnerTools:
    """The tools that call back into the agent.

    The model reads their docstrings. `memory` is None in a run that keeps no memory.
    """

    def __init__(
        self,
        config: Configuration,
        model: Callable[[], MeteredModel],
        memory: MemoryAgent | None,
        solve: Callable[[str], str],
    ) -> None:
        self._config, self._model, self._memory, self._solve = config, model, memory, solve

    def ask_model(self, prompt: str, text: str = "") -> str:
        """Have the language model summarise, classify or answer a question about a text."""
        while len(pieces := list(self._pieces(prompt, text))) > 1:
            shorter = "\n".join(self._ask(prompt, piece) for piece in pieces)
            if len(shorter) >= len(text):
                return shorter
            text = shorter
        return self._ask(prompt, pieces[0])

    def remember(self, text: str) -> None:
        """Keep a note for later runs."""
        # The note is taken from the log of calls, if the program's result is accepted.
        if not self._memory:
            raise ToolError("nothing is remembered in this run (--no-memory)")
        if not 0 < len(text.strip()) <= MAX_NOTE_CHARACTERS:
            raise ToolError(f"a note takes 1 to {MAX_NOTE_CHARACTERS} characters")

    def recall(self, query: str, count: int = 3) -> list[str]:
        """The notes and earlier results that are nearest to the query, best first."""
        return self._memory.notes_and_results(query, max(1, min(count, 50))) if self._memory else []

    def subtask(self, task: str) -> str:
        """Have the agent work out a smaller task, and return its answer."""
        return self._solve(task)

    def add_task(self, task: str) -> None:
        """Put a task on the queue, to be done after this one."""
        # The task is taken from the log of calls, as a note is.
        if not 0 < len(task.strip()) <= 5 * MAX_TASK_CHARACTERS:
            raise ToolError(f"a task takes 1 to {5 * MAX_TASK_CHARACTERS} characters")

    def _messages(self, prompt: str, text: str) -> tuple[Message, ...]:
        return (Message("user", self._config.render(self._config.execution.ask_model, prompt=prompt, text=text)),)

    def _pieces(self, prompt: str, text: str) -> Iterator[str]:
        """Yields the text in pieces that leave room for a reply, cut at the ends of lines or words."""
        reply, room, start = self._config.execution.ask_model_tokens, self._model().room, 0
        longest = 4 * room(self._messages(prompt, ""))
        while True:
            heads = (text[start : start + size] for size in _shrinking_sizes(longest))
            size = len(fit(room, heads, lambda head: self._messages(prompt, head), reply, reply, _NO_ROOM).version)
            end = start + size
            if end >= len(text):
                yield text[start:]
                return
            cuts = (text.rfind(mark, start + size // 2, end) for mark in "\n ")
            end = next((cut for cut in cuts if cut > start), end)
            yield text[start:end]
            start = end

    def _ask(self, prompt: str, text: str) -> str:
        messages, settings = self._messages(prompt, text), self._config.execution
        wanted = settings.ask_model_tokens if text else settings.reply_tokens
        request = Request(messages, min(wanted, self._model().room(messages)))
        return without_thinking(self._model().generate([request])[0].text).strip()


def _shrinking_sizes(size: int) -> Iterator[int]:
    while size > 0:
        yield size
        size = size * 3 // 4
