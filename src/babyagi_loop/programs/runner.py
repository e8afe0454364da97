"""Run a program in the sandbox, on a private view, with the tools that it names."""

import re
import secrets
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..active.budget import Budget
from ..active.context import RunContext
from ..active.log import RunLog
from ..events import Notice
from ..records import Task
from ..sandbox import Job, Limits, Outcome, Sandbox, ToolError
from ..sandbox.packages import Packages, distribution_for
from ..tools.gate import Call, Gate
from ..tools.toolbox import Toolbox
from ..workspace import View
from . import analysis
from .trials import Trial

Review = Callable[[str], tuple[str | None, str]]
"""Gets a program. Returns it, or an edit of it, to run; or None and the reason why not."""

DECLINED = "The user declined this program"
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)[\w.]*'\Z")


class Runner:
    def __init__(
        self,
        run: RunContext,
        log: RunLog,
        budget: Budget,
        sandbox: Sandbox,
        toolbox: Toolbox,
        gate: Gate,
        packages: Packages,
        review: Review | None,
    ) -> None:
        self._run, self._sandbox, self._packages, self._review = run, sandbox, packages, review
        self._log, self._budget, self.toolbox, self.gate = log, budget, toolbox, gate
        self._supplied: set[str] = set()
        self._approved: set[str] = set()
        self._failed_tools: defaultdict[int, frozenset[str]] = defaultdict(frozenset)

    def attempt(self, code: str, task: Task, view: View, results: Sequence[Task], state: Mapping[str, Any]) -> Trial:
        """Run a task's program, with the user's leave where that is wanted."""
        run = self._run
        if run.settings.confirm and code not in (*self._approved, self.gate.committed(task.id)):
            if self._review:
                with self._budget.not_counting():
                    reviewed, reason = self._review(code)
            else:
                reviewed, reason = code if self.gate.permit("program", f"this program:\n{code}") else None, ""
            if reviewed is None:
                return Trial(code, Outcome("", f"{DECLINED}: {' '.join(reason.split()) or 'no reason given'}"), view)
            self._approved.add(code := reviewed)
        trial = self.execute(code, view, task.id, results, state)
        while self._supply(trial, task):
            trial = self.execute(code, view, task.id, results, state)
        self._failed_tools[task.id] |= {call.tool for call in trial.calls if call.error}
        return replace(trial, failed_tools=self._failed_tools[task.id])

    def execute(
        self, code: str, view: View, task: int = 0, results: Sequence[Task] = (), state: Mapping[str, Any] | None = None
    ) -> Trial:
        """Its changes count only once its view is recorded."""
        run, settings = self._run, self._run.settings
        self._log.tick()
        calls: list[Call] = []
        call, names = self.gate.open(task, code, calls), analysis.unknown_names(code)
        if "shell" in names & set(settings.ask_before) and not self.gate.permit("shell", f"shell, in:\n{code}"):
            refusal = Call("shell", (), error="the user refused shell", final=True)
            return Trial(code, Outcome("", refusal.error), view, calls=(refusal,))
        with view.stage(secrets.token_hex(6), self._sandbox.overlay) as stage:
            job = Job(
                code,
                stage.mount,
                self._limits(),
                run.today,
                {result.id: result.answer for result in results},
                {name: partial(call, tool) for name, tool in self.toolbox.for_program(names).items()},
                self._log.tick,
                network=settings.sandbox_network,
                packages=self._packages.folder_for(self._sandbox),
                session=run.id if settings.sandbox_keep_alive else None,
                previous_answer=run.previous.result.answer if run.previous else None,
                state=state or {},
            )
            outcome = self._sandbox.run(job)
            if outcome.error:
                return Trial(code, outcome, view, calls=tuple(calls))
            after = stage.seal()
        return Trial(code, outcome, after, tuple(after.changes(view)), tuple(after.written(view)), tuple(calls))

    def close(self) -> None:
        if self._run.settings.sandbox_keep_alive:
            self._sandbox.end_session(self._run.id)

    def _limits(self) -> Limits:
        settings = self._run.settings
        return Limits(
            settings.timeout if self._run.mode == "try" else settings.program_seconds,
            settings.program_memory_mb,
            settings.program_processes,
            settings.program_disk_mb,
            settings.program_output_bytes,
        )

    def _supply(self, trial: Trial, task: Task) -> bool:
        """Add the package that a program missed, if the user agrees. Returns whether to run it again."""
        if not (missing := _NO_MODULE.search(trial.outcome.error or "")):
            return False
        run, name = self._run, distribution_for(missing[1])
        if name in {*self._supplied, *self._packages.names(), *sys.stdlib_module_names} or run.settings.dry_run:
            return False
        # A small model invents module names, and anyone can publish a package under such a name.
        named = re.search(rf"(?<![\w/.-])(?:{missing[1]}|{name})(?![\w/-]|\.\w)", task.text, re.IGNORECASE)
        unasked = "add_package" in run.settings.allow or not self.gate.can_decide("add_package")
        if unasked and run.script is None and (task.proposed or not named):
            return False
        self._supplied.add(name)
        if not self.gate.permit("add_package", f'add_package("{name}") from PyPI, for {missing[0]}'):
            return False
        try:
            with self._budget.not_counting():
                self._packages.add(name, self._sandbox)
        except ToolError as error:
            self._log.emit(Notice(f"{name} could not be added: {error}"))
            return False
        self._log.emit(Notice(f"Added {name} to the sandbox."))
        return True
