"""The memory agent's other half: learn a confirmed run, and replay it with no model."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from ..events import Attempted, Notice, TaskEnded
from ..memory.oneshots import OneShot, Shelf, slug
from ..records import Task
from ..store.recipes import Recipe, Recipes, Step
from ..workspace import View
from . import guards, programs
from .active import ActiveRun
from .answers import tidy
from .brief import prepare
from .config import Configuration
from .memory import MemoryAgent
from .prompting import clip
from .refutation import refute
from .usercheck import run_check


def replay_key(objective: str, first_task: str | None, check: str | None, workspace: str) -> str:
    """Part of the stored format. A new ingredient must leave the key of a run without it as it is."""
    parts = {"objective": objective.strip(), "first_task": first_task, "check": check, "workspace": workspace}
    return hashlib.sha256(json.dumps({name: part for name, part in parts.items() if part}).encode()).hexdigest()


class RecipeBook:
    def __init__(self, config: Configuration, recipes: Recipes, shelf: Shelf, memory: MemoryAgent) -> None:
        self._config, self._recipes, self._shelf, self._memory = config, recipes, shelf, memory

    def replay(self, run: ActiveRun) -> bool:
        """Try the oldest version first: a repair made for one bad input must not displace what worked before."""
        settings = run.settings
        if settings.fresh or settings.no_memory or run.script is not None:
            return False
        key = replay_key(run.objective, settings.first_task, settings.check, str(run.view.workspace.root))
        for recipe in filter(self.is_live, self._recipes.versions(key)):
            played = self._play(run, recipe)
            if isinstance(played, str):
                run.record(Notice(f"The stored program (version {recipe.version}) does not apply: {played}."))
                continue
            queue, view = played
            ended = [TaskEnded(task.id, task.status, task.answer, task.reason) for task in queue]
            run.record(*ended, queue=queue, view=view, replayed=True)
            run.replayed = True
            return True
        return False

    def learn(self, key: str, run: str, tasks: Sequence[Task], supersede: bool) -> list[str]:
        """Keep a confirmed run's programs. Returns the names of their one-shots."""
        versions = self._recipes.versions(key)
        if same_run := [recipe for recipe in versions if recipe.run == run and self.is_live(recipe)]:
            return [step.one_shot for step in same_run[0].steps]
        steps = []
        for task in tasks:
            if task.program:
                shot = self._keep(
                    OneShot(_name(key, task.text), task.text, task.program.code, files=task.program.preview)
                )
                steps.append(Step(task.id, task.text, task.program, shot.name, shot.seal))
        if steps:
            self._recipes.add(key, run, steps, alone=supersede)
        return [step.one_shot for step in steps]

    def rollback(self, name: str, version: int | None) -> int | None:
        """Make an earlier version the only one that replays. Returns its number, or None if there is none."""
        for key in dict.fromkeys(recipe.key for recipe in self._recipes.using(name)):
            versions = self._recipes.versions(key)
            current = max(recipe.version for recipe in versions if not recipe.retired)
            for recipe in versions:
                if recipe.version == (version or current - 1):
                    for step in recipe.steps:
                        if step.one_shot == _name(key, step.text):
                            shot = OneShot(step.one_shot, step.text, step.program.code, files=step.program.preview)
                            self._shelf.write(shot.name, shot.markdown())
                    self._recipes.restore(recipe)
                    return recipe.version
        return None

    def versions(self, name: str) -> list[Recipe]:
        keys = dict.fromkeys(recipe.key for recipe in self._recipes.using(name))
        return [recipe for key in keys for recipe in self._recipes.versions(key)]

    def revoke(self, name: str) -> None:
        for recipe in self._recipes.using(name):
            self._recipes.remove(recipe.key)

    def is_live(self, recipe: Recipe) -> bool:
        return not recipe.retired and all(not step.program.stale and self._is_intact(step) for step in recipe.steps)

    def _is_intact(self, step: Step) -> bool:
        """Whether its one-shot is there, and holds a program that we put there. A user's edit outranks a replay."""
        shot = self._shelf.get(step.one_shot)
        return shot is not None and (shot.seal == step.seal or shot.seal in self._seals(shot.name))

    def _seals(self, name: str) -> set[str]:
        return {step.seal for recipe in self._recipes.using(name) for step in recipe.steps if step.one_shot == name}

    def _keep(self, shot: OneShot) -> OneShot:
        """Write the one-shot, unless a learned one does a like task with the same program but for its literals."""
        if existing := self._shelf.get(shot.name):
            if existing.seal not in self._seals(shot.name):
                return existing
        else:
            skeleton = programs.read(shot.code).skeleton
            for hit in self._memory.like(shot, 5):
                twin = self._shelf.get(hit.id) if hit.similarity >= self._config.memory.merge_similarity else None
                if twin and twin.origin == "learned" and programs.read(twin.code).skeleton == skeleton:
                    return twin
        self._shelf.write(shot.name, shot.markdown())
        return shot

    def _play(self, run: ActiveRun, recipe: Recipe) -> tuple[list[Task], View] | str:
        """The tasks and the view after all the steps, or what went wrong."""
        view = run.view
        tasks: list[Task] = []
        for step in recipe.steps:
            if breach := guards.breach(step.program, view):
                return breach
            brief = prepare(step.text, view)
            trial = run.execute(step.program.code, view, tasks)
            outcome, view = trial.outcome, trial.view
            # With nothing to work on today, a program may rightly write nothing.
            fault = None if outcome.error else refute(replace(brief, outputs=()), trial)
            problem = (
                outcome.error.splitlines()[-1] if outcome.error else f"{fault.kind} {fault.subject}" if fault else ""
            )
            output, changed = clip(outcome.output, 4000), trial.changed_files
            run.record(
                Attempted(step.task, 1, "replay", trial.code, output, outcome.error or "", [*changed], problem, [])
            )
            if problem:
                return problem
            reason = "replay of a confirmed program"
            tasks.append(Task(step.task, step.text, "done", False, tidy(outcome.output), reason, changed, step.program))
        if run.settings.check and run_check(run, view, tasks[-1].answer):
            return "the check fails"
        return [replace(task, reviewed=True, checked=bool(run.settings.check)) for task in tasks], view


def _name(key: str, task: str) -> str:
    return f"learned/{slug(task)}-{hashlib.sha256(f'{key}{task}'.encode(errors='replace')).hexdigest()[:6]}"
