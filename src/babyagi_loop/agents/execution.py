"""The execution agent: turns one task into a result, or into the reason why there is none."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from .. import wording
from ..active.context import RunContext
from ..active.log import Emit
from ..active.model import MeteredModel
from ..active.progress import Progress, Solution
from ..config import Configuration
from ..events import Attempted, Notice, Recalled
from ..evidence import absence, hints
from ..evidence.judge import Judge
from ..evidence.refutation import Fault
from ..memory import guards
from ..memory.oneshots import OneShot
from ..programs import replies
from ..programs.runner import Runner
from ..programs.trials import accepted
from ..records import Permission, Task
from ..sandbox import ToolError
from ..wording import research
from ..wording.brief import Brief, prepare
from ..wording.permission import permission_for
from . import conversation, handover
from .memory import Examples, MemoryAgent
from .prompting import Prompt
from .search import Search
from .tool_choice import choose_tools

SUBTASK_IDS = 100_000
OWN_WORDS = "the model's own knowledge, which nothing has checked"


class ExecutionAgent:
    def __init__(
        self,
        run: RunContext,
        progress: Progress,
        emit: Emit,
        config: Configuration,
        model: Callable[[], MeteredModel],
        strong_model: Callable[[], MeteredModel] | None,
        memory: MemoryAgent,
        runner: Runner,
    ) -> None:
        self._run, self._config, self._memory, self._runner = run, config, memory, runner
        self._progress, self._emit, self._model, self._strong_model = progress, emit, model, strong_model
        self._depth, self._subtasks = 0, count()

    def solve(self, task: Task, decisive: bool) -> Solution:
        """`decisive`: the user's check applies after this task."""
        run = self._run
        if not self._depth:
            # Effects are logged by task, so a subtask must get the same id when its task is resumed.
            self._subtasks = count(-SUBTASK_IDS * task.id, -1)
        if (code := run.script if run.script is not None and task.id == 1 else _literal_program(task)) is not None:
            return self._run_verbatim(task, code)
        brief = self._brief(task)
        absent = self._absent(brief)
        if absent and absent.kind != "guessed-field":
            return self._failed(task, hints.explain(self._config, absent, brief, self._progress.view))
        images = run.settings.image if run.settings.image and self._sees() else ()
        if conversation.is_small_talk(task.text) or (images and not brief.outputs):
            return self._talk(task, brief)
        pinned = _earlier_turn(run, brief) or self._memory.pinned(run.settings, brief, self._runner.toolbox.offered)
        tools = self._tools(task, brief, pinned)
        if self._wants_words(task, brief) and not (tools or pinned or run.settings.check):
            return self._talk(task, brief)
        prompt = Prompt(
            brief,
            run.today,
            self._goal(task),
            self._memory.relevant_results(task, handover.results(task, brief, self._progress.results)),
            tools={name: self._runner.toolbox.describe(name) for name in tools},
            images=images,
            persona=run.settings.persona,
            max_tokens=run.settings.max_tokens,
        )
        examples = (
            Examples(pinned=pinned)
            if run.settings.no_memory
            else self._memory.recall(brief, self._runner.toolbox, tools, pinned)
        )
        if examples.similarities is not None:
            self._emit(Recalled(task.id, examples.similarities))
        checking, temperature = decisive and bool(run.settings.check), run.settings.temperature or 0
        judge = Judge(run, self._progress, self._emit, self._config, self._runner, task, brief, tools, checking)
        search = Search(self._config, self._model(), judge, prompt, examples, temperature)
        status, reason, best = search.solve(self._runner.gate.committed(task.id))
        if status != "done" and self._strong_model and search.can_improve:
            self._emit(Notice(f"{self._model().name} could not confirm task {task.id}; the stronger model takes over."))
            second = Search(self._config, self._strong_model(), judge, prompt, examples, temperature).solve()
            status, reason, best = second if second[2] or not best else (status, reason, best)
        if best is None:
            return (
                self._talk(task, brief) if tools == ["wikipedia"] and search.can_improve else self._failed(task, reason)
            )
        if absent and status == "done" and not judge.checking:
            status, reason = "unconfirmed", judge.hint(absent).rstrip(".")
        program = guards.program_of(brief, best.trial, self._progress.view, self._progress.results, run.today)
        program = replace(program, permission=self._permission(task, brief))
        ended = replace(task, status=status, reason=reason, answer=best.answer, program=program, checked=judge.checking)
        return accepted(ended, best.trial)

    def subtask(self, text: str) -> str:
        """It sees the workspace as its caller found it, and only its answer is kept."""
        if self._depth >= (limit := self._config.execution.subtask_depth):
            raise ToolError(f"subtasks may be nested {limit} deep")
        self._depth += 1
        try:
            task = self.solve(Task(next(self._subtasks), text, proposed=True), decisive=False).task
        finally:
            self._depth -= 1
        if not task.has_result or task.changed_files:
            raise ToolError(task.reason if not task.has_result else "a subtask cannot change files; use add_task")
        return task.answer

    def _goal(self, task: Task) -> str:
        """Shown the objective beside one of its own steps, a small model does all the steps at once."""
        objective = self._run.objective
        stands_alone = task.text in (objective, *wording.steps(objective)) or research.topic_of(objective)
        return "" if stands_alone else objective

    def _brief(self, task: Task) -> Brief:
        run = self._run
        carried = handover.files(task.text, self._progress.results, self._progress.view) or run.attached
        if task.text == run.objective and (subject := conversation.earlier_request(task.text, run.history)):
            return replace(prepare(f"{subject}\n{task.text}", self._progress.view, carried), follow_up=task.text)
        return prepare(task.text, self._progress.view, carried)

    def _permission(self, task: Task, brief: Brief) -> Permission:
        """Only the user's words permit a loss, so a task that the model proposed has the objective's permission."""
        if task.proposed:
            return permission_for(prepare(self._run.objective, self._progress.view))
        programs = (earlier.program for earlier in self._progress.results if earlier.program)
        return permission_for(brief, [path for each in programs if each.permission for path in each.permission.about])

    def _absent(self, brief: Brief) -> Fault | None:
        settings = self._config.execution
        if not settings.checks:
            return None
        return absence.absent_file(brief) or absence.absent_field(
            brief, self._memory.similarities, settings.synonym_similarity, settings.sure_similarity
        )

    def _tools(self, task: Task, brief: Brief, pinned: OneShot | None) -> list[str]:
        toolbox = self._runner.toolbox
        if research.is_write_up(self._run.objective, task):
            return []
        chosen = choose_tools(toolbox, brief, self._config.execution, self._memory.similarities)
        return list(
            dict.fromkeys([*(name for name in (pinned.tools if pinned else ()) if name in toolbox.offered), *chosen])
        )

    def _wants_words(self, task: Task, brief: Brief) -> bool:
        """Whether a program would have nothing to work on, and could only recite."""
        if brief.outputs or "results" in task.text:
            return False
        if brief.inputs:
            return not brief.named and bool(re.search(r"\b(?:plan|task list)\b", task.text, re.IGNORECASE))
        cues = (cue for cue in self._config.execution.tool_cues if cue.tool == "wikipedia")
        knowledge = any(cue.applies(brief.task, False, brief.is_word_problem) for cue in cues)
        return knowledge or conversation.is_prose(task.text) or (task.proposed and not re.search(r"\d", task.text))

    def _sees(self) -> bool:
        if not (sees := self._model().sees_images) and not self._progress.results:
            where = ", ".join(self._run.attached)
            self._emit(Notice(f"{self._model().name} cannot see images. Programs can open {where}."))
        return sees

    def _talk(self, task: Task, brief: Brief) -> Solution:
        run, model = self._run, self._model()
        images = run.settings.image if model.sees_images else ()
        if not (answer := conversation.reply(run, self._progress.results, self._config, model, brief, images)):
            return self._failed(task, "the model gave no reply")
        reason = "the model's own words, which nothing has checked" if images else OWN_WORDS
        return Solution(replace(task, status="unconfirmed", answer=answer, reason=reason), self._progress.view)

    def _failed(self, task: Task, reason: str) -> Solution:
        return Solution(replace(task, status="failed", reason=reason), self._progress.view)

    def _run_verbatim(self, task: Task, code: str) -> Solution:
        progress = self._progress
        trial = self._runner.attempt(code, task, progress.view, progress.results, progress.state)
        outcome = trial.outcome
        answer, error = outcome.output.rstrip("\n"), outcome.error or ""
        self._emit(
            Attempted(task.id, 1, "script", code, answer, outcome.stderr + error, [*trial.changed_files], "", [])
        )
        if error:
            return self._failed(replace(task, answer=answer), error.splitlines()[-1])
        return accepted(replace(task, status="done", answer=answer, reason="the script exited cleanly"), trial)


def _earlier_turn(run: RunContext, brief: Brief) -> OneShot | None:
    """A follow-up is shown the program that it is to change."""
    earlier = [(task.text, task.program) for turn in run.history for task in turn.tasks if task.program]
    if not brief.follow_up or not earlier:
        return None
    text, program = earlier[-1]
    return OneShot("the last turn", program.asked or text, program.code, files=program.preview, tools=program.tools)


def _literal_program(task: Task) -> str | None:
    """Only the user's words count: a model's program would pass for `done`."""
    if task.proposed or not (given := wording.literal_code(task.text)):
        return None
    return replies.program_in(f"{given.strip()}\n") if "```" in given else textwrap.dedent(given).strip().strip("`")
