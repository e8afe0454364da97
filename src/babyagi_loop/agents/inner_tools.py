"""The agent itself, as tools: its model, its memory and its queue."""

from collections.abc import Callable, Iterator

from ..active.run import ActiveRun
from ..config import Configuration
from ..errors import UsageError
from ..models.protocol import Message, Model, Request
from ..sandbox import ToolError
from .memory import MemoryAgent
from .queue import MAX_TASK_CHARACTERS

MAX_NOTE_CHARACTERS = 4000


class InnerTools:
    """A docstring here is what the model reads."""

    def __init__(
        self,
        run: ActiveRun,
        config: Configuration,
        model: Callable[[], Model],
        memory: MemoryAgent,
        solve: Callable[[str], str],
    ) -> None:
        self._run, self._config, self._model, self._memory, self._solve = run, config, model, memory, solve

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
        if self._run.settings.no_memory:
            raise ToolError("nothing is remembered in this run (--no-memory)")
        if not 0 < len(text.strip()) <= MAX_NOTE_CHARACTERS:
            raise ToolError(f"a note takes 1 to {MAX_NOTE_CHARACTERS} characters")

    def recall(self, query: str, count: int = 3) -> list[str]:
        """The notes and earlier results that are nearest to the query, best first."""
        return [] if self._run.settings.no_memory else self._memory.reminders(query, max(1, min(count, 50)))

    def subtask(self, task: str) -> str:
        """Have the agent work out a smaller task, and return its answer."""
        return self._solve(task)

    def add_task(self, task: str) -> None:
        """Put a task on the queue, to be done after this one."""
        # Taken from the log of calls, like a note.
        if not 0 < len(task.strip()) <= 5 * MAX_TASK_CHARACTERS:
            raise ToolError(f"a task takes 1 to {5 * MAX_TASK_CHARACTERS} characters")

    def _messages(self, prompt: str, text: str) -> tuple[Message, ...]:
        return (Message("user", self._config.render(self._config.execution.ask_model, prompt=prompt, text=text)),)

    def _pieces(self, prompt: str, text: str) -> Iterator[str]:
        """Cut at line or word ends, into pieces that leave room for a reply."""
        reply, start = self._config.execution.ask_model_tokens, 0
        while True:
            size = 4 * self._model().room(self._messages(prompt, ""))
            while size > 0 and self._model().room(self._messages(prompt, text[start : start + size])) < reply:
                size = size * 3 // 4
            if size <= 0:
                raise UsageError("the prompt leaves no room in the model's context; pass long text as `text`")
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
        return self._run.generate(self._model(), [request])[0].text.rpartition("</think>")[2].strip()
