"""The execution agent: turns one task into a result, or into the reason why there is none."""

from collections.abc import Callable
from dataclasses import replace

from ..events import Attempted
from ..models.protocol import Model
from ..records import Task
from ..workspace import View
from . import absence, guards, hints
from .active import ActiveRun
from .brief import Brief, prepare
from .config import Configuration
from .memory import MemoryAgent
from .prompting import Prompt
from .refutation import Fault
from .search import Search


class ExecutionAgent:
    def __init__(self, run: ActiveRun, config: Configuration, model: Callable[[], Model], memory: MemoryAgent) -> None:
        self._run, self._config, self._model, self._memory = run, config, model, memory

    def solve(self, task: Task, decisive: bool) -> tuple[Task, View]:
        """The task with its result, and the view with its changes. `decisive`: the user's check applies after it."""
        run = self._run
        if run.script is not None:
            return self._run_script(task, run.script)
        brief = prepare(task.text, run.view, self._carried())
        if fault := self._absent(brief):
            return replace(task, status="failed", reason=hints.explain(self._config, fault, brief, run.view)), run.view
        prompt = Prompt(brief, run.today, "" if task.text == run.objective else run.objective, self._context(task))
        examples = self._memory.recall(run, task, brief)
        search = Search(run, self._config, self._model(), task, prompt, examples, decisive and bool(run.settings.check))
        status, reason, best = search.conduct()
        if best is None:
            return replace(task, status="failed", reason=reason), run.view
        return replace(
            task,
            status=status,
            reason=reason,
            answer=best.answer,
            changed_files=best.trial.changed_files,
            program=guards.program_of(brief, best.trial, run.view, run.results, run.today),
            checked=search.checking,
        ), best.trial.view

    def _absent(self, brief: Brief) -> Fault | None:
        settings = self._config.execution
        if not settings.checks:
            return None
        return absence.absent_file(brief) or absence.absent_field(
            brief, self._memory.similarities, settings.synonym_similarity
        )

    def _carried(self) -> list[str]:
        """What the last step wrote, or else what it read."""
        for task in reversed(self._run.results):
            if paths := [*task.changed_files, *(task.program.guards if task.program else ())]:
                return paths[:3]
        return []

    def _context(self, task: Task) -> list[Task]:
        return self._memory.relevant_results(task, self._run.results)

    def _run_script(self, task: Task, code: str) -> tuple[Task, View]:
        run = self._run
        trial = run.execute(code, run.view, ())
        outcome = trial.outcome
        answer, error = outcome.output.rstrip("\n"), outcome.error or ""
        run.record(
            Attempted(task.id, 1, "script", code, answer, outcome.stderr + error, [*trial.changed_files], "", [])
        )
        if error:
            return replace(task, status="failed", answer=answer, reason=error.splitlines()[-1]), run.view
        reason = "the script exited cleanly"
        return replace(task, status="done", answer=answer, reason=reason, changed_files=trial.changed_files), trial.view
