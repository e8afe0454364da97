"""The attempts at one task: drafts and repairs, until the evidence is in or the attempts are spent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..events import Attempted
from ..memory.oneshots import OneShot
from ..models.protocol import Model, Reply, Request
from ..records import Task, TaskStatus
from ..sandbox import Outcome
from . import evidence, hints, programs, replies, wording
from .active import ActiveRun, Trial
from .answers import fingerprint, tidy
from .config import Configuration
from .doubts import doubts
from .evidence import Candidate
from .memory import Examples
from .prompting import Failure, Prompt, clip
from .refutation import Fault, refute
from .usercheck import run_check

_PROSE = re.compile(
    r"^\W*(?:(?:please|can you|could you) )?(?:(?:write|compose|draft|make|create|develop|give me|tell me) (?:me )?an? "
    r"(?:\w+ ){0,2}(?:poem|haiku|story|essay|letter|joke|song|speech|plan|slogan|task list|summary of)|"
    r"explain|describe|summari[sz]e|brainstorm|suggest|translate)\b(?!\.\w)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Order:
    """A program to ask the model for."""

    draft: int
    prompt: Prompt
    temperature: float


class Search:
    def __init__(
        self,
        run: ActiveRun,
        config: Configuration,
        model: Model,
        task: Task,
        prompt: Prompt,
        examples: Examples,
        checking: bool,
    ) -> None:
        self._run, self._config, self._model, self._task = run, config, model, task
        self._prompt, self._brief, self._examples, self.checking = prompt, prompt.brief, examples, checking
        self._settings = config.execution
        self._sampling = self._settings.word_problems if self._brief.is_word_problem else self._settings.chores
        self._prose = bool(_PROSE.search(task.text))
        self._candidates: list[Candidate] = []
        self._orders: list[_Order] = []

    def conduct(self) -> tuple[TaskStatus, str, Candidate | None]:
        while len(self._candidates) < self._sampling.attempts and not self._is_settled():
            orders = self._next_orders()
            first = len(self._orders)
            self._orders += orders
            requests = [self._request(order, seed) for seed, order in enumerate(orders, first)]
            for order, reply in zip(orders, self._run.generate(self._model, requests), strict=True):
                self._candidates.append(candidate := self._judge(order, reply))
                self._report(order, candidate)
        return self._conclude()

    def _request(self, order: _Order, seed: int) -> Request:
        return order.prompt.request(self._model, self._config, order.temperature, seed)

    @property
    def _one_is_enough(self) -> bool:
        return self.checking or self._prose or not self._settings.agreement

    def _is_settled(self) -> bool:
        if not (ranked := evidence.camps(self._candidates)):
            return False
        if self.checking or self._prose:
            return True
        if not self._settings.agreement:
            return not ranked[0].best.doubts
        # Where every program earns the same doubt, more of them would too.
        return evidence.lead(ranked) >= self._sampling.lead or (
            len(ranked) == 1 and ranked[0].size > self._sampling.lead + 1
        )

    def _next_orders(self) -> list[_Order]:
        """A repair of the latest draft that was refuted; else as many new drafts as could settle the matter."""
        for order, candidate in reversed(list(zip(self._orders, self._candidates, strict=True))):
            attempts = [other for other in self._candidates if other.draft == order.draft]
            repairs = sum(other.prompt.failure is not None for other in self._orders)
            is_new = [other.trial.code for other in self._candidates].count(candidate.trial.code) == 1
            if candidate.refuted and len(attempts) == 1 and is_new and repairs < self._settings.repairs:
                outcome = candidate.trial.outcome
                failure = Failure(
                    candidate.trial.code, outcome.output, outcome.error or "", self._hint(candidate.refuted)
                )
                return [_Order(order.draft, replace(order.prompt, failure=failure), self._settings.repair_temperature)]
        needed = 1 if self._one_is_enough else self._sampling.lead - evidence.lead(evidence.camps(self._candidates))
        count = min(needed, self._sampling.together, self._sampling.attempts - len(self._candidates))
        first = len({order.draft for order in self._orders})
        return [self._draft(number) for number in range(first, first + count)]

    def _draft(self, number: int) -> _Order:
        rounds, place = divmod(number, len(self._sampling.drafts))
        plan = self._sampling.drafts[place]
        faults = [fault for other in self._candidates for fault in filter(None, (other.refuted, *other.doubts))]
        notes = list(dict.fromkeys(filter(None, map(self._hint, faults))))[-2:]
        prompt = replace(self._prompt, examples=self._examples.pick(plan.examples), hints=notes)
        # The same prompt at temperature 0 would give the same program, and that is no second opinion.
        repeated = rounds or any(order.prompt == prompt for order in self._orders) or (number and not prompt.examples)
        return _Order(number, prompt, max(plan.temperature, 0.7) if repeated else plan.temperature)

    def _judge(self, order: _Order, reply: Reply) -> Candidate:
        run, brief = self._run, self._brief
        if reply.cut_off or not (code := replies.program_in(reply.text)):
            fault = Fault("cut-off" if reply.cut_off else "no-program")
            return Candidate(order.draft, Trial("", Outcome(""), run.view), "", fault)
        code = programs.mend(code, brief.wants_answer)
        for earlier in self._candidates:
            if earlier.trial.code == code and earlier.refuted:
                return replace(earlier, draft=order.draft)
        trial = run.execute(code, run.view, run.results)
        answer = tidy(trial.outcome.output)
        refuted = hints.diagnose(trial) if trial.outcome.error else None
        if not refuted and self._settings.checks:
            refuted = refute(brief, trial)
        if not refuted and self.checking:
            refuted = run_check(run, trial.view, answer)
        if refuted:
            return Candidate(order.draft, trial, answer, refuted)
        found = self._doubts(trial, order.prompt.examples) if self._settings.checks else []
        return Candidate(order.draft, trial, answer, None, tuple(found), fingerprint(brief, trial))

    def _doubts(self, trial: Trial, examples: Sequence[OneShot]) -> list[Fault]:
        reading = programs.read(trial.code)
        found = doubts(self._brief, trial, examples, self._settings.cues)
        made_up = [text for text in (*reading.strings, *map(str, reading.numbers)) if wording.words(text)]
        made_up = [
            text for text in made_up if not wording.says(self._task.text, text) and text not in ("w", "a", "utf-8")
        ]
        if made_up and not reading.computes:
            found.insert(0, Fault("recited"))
        return found

    def _hint(self, fault: Fault) -> str:
        return hints.explain(self._config, fault, self._brief, self._run.view)

    def _report(self, order: _Order, candidate: Candidate) -> None:
        trial = candidate.trial
        attempt = Attempted(
            task=self._task.id,
            number=len(self._candidates),
            source="repair" if order.prompt.failure else "draft",
            code=trial.code,
            output=clip(trial.outcome.output, 4000),
            error=trial.outcome.error or "",
            changed_files=list(trial.changed_files),
            refuted=self._why(candidate),
            doubts=[self._hint(doubt) for doubt in candidate.doubts],
        )
        self._run.record(attempt)

    def _why(self, candidate: Candidate) -> str:
        if error := candidate.trial.outcome.error:
            return error.splitlines()[-1]
        return self._hint(candidate.refuted) if candidate.refuted else ""

    def _conclude(self) -> tuple[TaskStatus, str, Candidate | None]:
        if not (ranked := evidence.camps(self._candidates)):
            ran = [candidate for candidate in self._candidates if candidate.trial.code] or self._candidates
            return "failed", f"no program worked in {len(self._candidates)} attempts: {self._why(ran[-1])}", None
        first, *rivals = ranked
        if self.checking:
            return "done", "the check passed", first.best
        if self._prose:
            return "unconfirmed", "free prose cannot be checked", first.best
        if self._settings.agreement and evidence.lead(ranked) >= self._sampling.lead:
            return "done", f"{evidence.in_words(first.votes)} programs agree", first.best
        reasons = [self._hint(doubt).rstrip(".") for doubt in first.best.doubts[:1]]
        if rivals:
            others = [clip(camp.best.answer, 60).replace("\n", " ") or "other file contents" for camp in rivals]
            reasons.append(f"programs disagree; rival results: {', '.join(dict.fromkeys(others))}")
        return "unconfirmed", "; ".join(reasons) or "too few programs agree", first.best
