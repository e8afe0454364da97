"""The loop: take a task, solve it, revise the queue, until the queue is empty or the run gets nowhere."""

from . import wording
from .active.run import ActiveRun
from .agents.execution import ExecutionAgent
from .agents.propagation import PropagationAgent, is_open_ended
from .events import TaskStarted
from .evidence.user_check import run_check
from .programs.runner import Runner
from .records import Verdict


def work(run: ActiveRun, execution: ExecutionAgent, propagation: PropagationAgent, runner: Runner) -> Verdict:
    """Each turn starts from the stored queue, so a run that was killed goes on from the same place."""
    if not run.queue:
        run.record(queue=propagation.plan())
    started = 0
    while True:
        for task in run.queue:
            if task.status == "failed" and not task.proposed and not is_open_ended(run):
                return Verdict("failed", task.reason, task.answer)
            if task.status not in ("queued", "dropped") and not task.reviewed:
                run.record(queue=propagation.revise(task))
        propagation.obey()
        if started and (stall := propagation.stall()):
            return Verdict("stopped", f"no progress: {stall}", answer(run))
        if not run.waiting:
            return conclude(run, runner)
        if started == run.settings.max_tasks:
            return Verdict("stopped", f"the budget of {started} tasks ran out", answer(run))
        task, started = run.waiting[0], started + 1
        run.record(TaskStarted(task.id, task.text))
        run.finish(execution.solve(task, decisive=len(run.waiting) == 1 and not is_open_ended(run)))


def conclude(run: ActiveRun, runner: Runner) -> Verdict:
    """A run is as sure as its least sure task, unless the user's check vouches for the whole."""
    if not run.results:
        return Verdict("failed", next(task.reason for task in run.queue if task.reason))
    if run.settings.check:
        if not run.results[-1].checked and (fault := run_check(run, runner, run.view, answer(run))):
            return Verdict("failed", f"the check fails: {fault.subject}")
        return Verdict("done", run.results[-1].reason if run.replayed else "the check passed", answer(run))
    sources = [url for task in run.results for url in task.sources]
    cited = f"; source: {', '.join(dict.fromkeys(sources))}" if sources else ""
    for task in run.queue:
        if task.status in ("unconfirmed", "failed"):
            reason = task.reason if len(run.queue) == 1 else f"task {task.id}: {task.reason}"
            return Verdict("unconfirmed", reason + cited, answer(run))
    if is_open_ended(run) and not run.replayed:
        return Verdict("unconfirmed", f"nothing shows that the tasks meet the objective{cited}", answer(run))
    return Verdict("done", "; ".join(dict.fromkeys(task.reason for task in run.results)) + cited, answer(run))


def answer(run: ActiveRun) -> str:
    """What the user's questions got, or else the last thing printed."""
    asked = [task.answer for task in run.results if not task.proposed and wording.asks(task.text)]
    if run.settings.first_task and wording.asks(run.objective):
        asked = asked[-1:]
    return "\n".join(asked or [task.answer for task in run.results if task.answer][-1:])
