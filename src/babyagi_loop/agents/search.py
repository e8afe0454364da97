"""Tries drafts and repairs for one task, until a result is confirmed or the attempts run out."""

from dataclasses import dataclass, replace

from ..active.model import MeteredModel
from ..config import Configuration
from ..evidence import agreement
from ..evidence.agreement import Agreement, Candidate
from ..evidence.judge import Judge
from ..evidence.refutation import Fault
from ..models.fitting import clip
from ..models.protocol import Reply
from ..programs import analysis
from ..records import TaskStatus
from ..wording import research
from . import conversation
from .memory import Examples
from .prompting import Failure, Prompt


@dataclass(frozen=True)
class _ProgramRequest:
    """A program to ask the model for."""

    draft: int
    prompt: Prompt
    temperature: float


class Search:
    def __init__(
        self,
        config: Configuration,
        model: MeteredModel,
        judge: Judge,
        prompt: Prompt,
        examples: Examples,
        temperature: float,
    ) -> None:
        self._config, self._model, self._judge, self._temperature = config, model, judge, temperature
        self._prompt, self._brief, self._examples = prompt, prompt.brief, examples
        self._settings = config.execution
        plain = self._settings.word_problems if self._brief.is_word_problem else self._settings.chores
        self._sampling = self._settings.tool_tasks if prompt.tools else plain
        # "Summarise sales.csv by region into out.csv" has the verb of prose, and wants a calculation.
        tabulates = self._brief.fields and self._brief.outputs and not prompt.tools
        self._prose = conversation.is_prose(self._brief.task) and not tabulates
        self._candidates: list[Candidate] = []
        self._orders: list[_ProgramRequest] = []

    def solve(self, committed: str | None = None) -> tuple[TaskStatus, str, Candidate | None]:
        """Tries programs until the task is settled, and returns its status, the reason and the best candidate.

        `committed` is a program that had an effect before the run was interrupted; if it is given, no other is tried.
        """
        if committed:
            self._add(self._judge.judge(0, committed, ()), "draft")
        while not committed and len(self._candidates) < self._sampling.attempts and not self._is_settled():
            orders = self._next_orders()
            requests = [
                order.prompt.request(self._model, self._config, order.temperature, seed)
                for seed, order in enumerate(orders, len(self._orders))
            ]
            for order, reply in zip(orders, self._model.generate(requests), strict=True):
                if not self._is_final:
                    self._orders.append(order)
                    self._add(self._try(order, reply), "repair" if order.prompt.failure else "draft")
        return self._conclude()

    @property
    def can_improve(self) -> bool:
        """Returns whether more programs, by another model, could do better."""
        return not self._is_final and not (
            (ranked := agreement.by_result(self._candidates)) and self._uncheckable(ranked[0])
        )

    @property
    def _is_final(self) -> bool:
        return any(candidate.trial.is_final for candidate in self._candidates)

    @property
    def _is_unreachable(self) -> bool:
        """Returns whether two programs have failed to fetch a page that the task names.

        No other program could do without that page.
        """
        named = set(research.URL.findall(self._brief.task))
        failed = ({call.subject for call in other.trial.calls if call.error} for other in self._candidates)
        return sum(bool(named & subjects) for subjects in failed) > 1

    def _add(self, candidate: Candidate, source: str) -> None:
        self._candidates.append(candidate)
        self._judge.report(candidate, source)

    def _uncheckable(self, agreed: Agreement) -> str:
        """Returns why a second program could not confirm this result, or "" if one could."""
        trial = agreed.best.trial
        if trial.is_final:
            return "it had an effect outside the workspace, so no second program ran"
        if asked := trial.used("ask_model"):
            from_text = any(len(call.arguments) > 1 for call in asked)
            return f"the model's own {'words' if from_text else 'knowledge'}, which nothing has checked"
        if trial.used("subtask"):
            return "it rests on a subtask, which a second program would only repeat"
        return "free prose cannot be checked" if self._prose else ""

    def _is_settled(self) -> bool:
        if not (ranked := agreement.by_result(self._candidates)) or self._is_final:
            return self._is_final or self._is_unreachable
        if self._judge.checking or self._uncheckable(ranked[0]):
            return True
        if not self._settings.agreement:
            return not ranked[0].best.doubts
        # If all programs agree and raise the same doubt, more programs would raise it too.
        return agreement.lead(ranked) >= self._sampling.lead or (
            len(ranked) == 1 and ranked[0].size > self._sampling.lead + 1
        )

    def _next_orders(self) -> list[_ProgramRequest]:
        """Returns what to ask the model for next.

        While no program works, that is a repair of the latest draft; otherwise, as many new drafts as could confirm a
        result.
        """
        tried = [] if agreement.by_result(self._candidates) else list(zip(self._orders, self._candidates, strict=True))
        for order, candidate in reversed(tried):
            attempts = [other for other in self._candidates if other.draft == order.draft]
            repairs = sum(other.prompt.failure is not None for other in self._orders)
            is_new = [other.trial.code for other in self._candidates].count(candidate.trial.code) == 1
            if (
                candidate.refuted
                and candidate.trial.code
                and len(attempts) == 1
                and is_new
                and repairs < self._settings.repairs
            ):
                outcome, hint = candidate.trial.outcome, self._judge.hint(candidate.refuted)
                failure = Failure(candidate.trial.code, outcome.output, outcome.error or "", hint)
                return [
                    _ProgramRequest(
                        order.draft, replace(order.prompt, failure=failure), self._settings.repair_temperature
                    )
                ]
        one = self._judge.checking or self._prose or not self._settings.agreement
        needed = 1 if one else self._sampling.lead - agreement.lead(agreement.by_result(self._candidates))
        count = min(needed, self._sampling.together, self._sampling.attempts - len(self._candidates))
        first = len({order.draft for order in self._orders})
        return [self._draft(number) for number in range(first, first + count)]

    def _draft(self, number: int) -> _ProgramRequest:
        rounds, place = divmod(number, len(self._sampling.drafts))
        plan = self._sampling.drafts[place]
        faults = [fault for other in self._candidates for fault in filter(None, (other.refuted, *other.doubts))]
        notes = list(dict.fromkeys(filter(None, map(self._judge.hint, faults))))[-2:]
        prompt = replace(self._prompt, examples=self._examples.pick(plan.examples), hints=notes)
        # The same prompt at temperature 0 would give the same program, and that is no second opinion.
        repeated = rounds or any(order.prompt == prompt for order in self._orders) or (number and not prompt.examples)
        return _ProgramRequest(number, prompt, max(plan.temperature, 0.7 if repeated else self._temperature))

    def _try(self, order: _ProgramRequest, reply: Reply) -> Candidate:
        cut_off = reply.cut_off or analysis.is_repeating(reply.text)
        if cut_off or not (code := order.prompt.program_in(reply.text)):
            return self._judge.without_program(order.draft, Fault("cut-off" if cut_off else "no-program"))
        code = analysis.fix_up(code, self._brief.wants_answer, order.prompt.tools)
        for earlier in self._candidates:
            # A program that called tools is run again, since a tool that failed may answer now.
            if earlier.trial.code == code and earlier.refuted and not earlier.trial.calls:
                return replace(earlier, draft=order.draft)
        return self._judge.judge(order.draft, code, order.prompt.examples)

    def _conclude(self) -> tuple[TaskStatus, str, Candidate | None]:
        last = self._candidates[-1]
        if last.trial.is_final and (last.refuted or any(call.final and call.error for call in last.trial.calls)):
            call = next(call for call in reversed(last.trial.calls) if call.final)
            return (
                "failed",
                call.error or f"{self._judge.why(last)} ({call.tool} had run, so nothing was retried)",
                None,
            )
        if not (ranked := agreement.by_result([last] if last.trial.is_final else self._candidates)):
            ran = [candidate for candidate in self._candidates if candidate.trial.code] or self._candidates
            return "failed", f"no program worked in {len(self._candidates)} attempts: {self._judge.why(ran[-1])}", None
        first, *rivals = ranked
        if self._judge.checking:
            return "done", "the check passed", first.best
        if reason := self._uncheckable(first):
            return "unconfirmed", reason, first.best
        if self._settings.agreement and agreement.lead(ranked) >= self._sampling.lead:
            return "done", f"{agreement.in_words(first.votes)} programs agree", first.best
        reasons = [self._judge.hint(doubt).rstrip(".") for doubt in first.best.doubts[:1]]
        if rivals:
            others = [clip(agreed.best.answer, 60).replace("\n", " ") or "other file contents" for agreed in rivals]
            reasons.append(f"programs disagree; rival results: {', '.join(dict.fromkeys(others))}")
        return "unconfirmed", "; ".join(reasons) or "too few programs agree", first.best
