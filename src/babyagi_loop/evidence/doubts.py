"""Signs that a clean program did another task than the one asked. A doubted result is never `done` by agreement.

Programs by one small model make the same mistakes, so agreement alone would confirm them.
"""

import calendar
import functools
import math
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from .. import wording
from ..config import Cue
from ..files.content import is_blank
from ..files.shape import Shape
from ..files.survey import describe
from ..programs import analysis
from ..programs.trials import Trial
from ..wording.brief import Brief
from ..wording.permission import REMOVES
from .answers import numbers, substance, tidy
from .refutation import Fault

_MONTHS = {name: number for number, name in enumerate(calendar.month_name) if name and name != "May"}
_WANTS_NUMBER = re.compile(
    r"\bhow (?:many|much)\b|\bwhat(?:'s|s| is| was) the (?:total|sum|average|mean|median)\b", re.I
)
_WANTS_NAME = re.compile(r"\b(?:which|who)\b", re.IGNORECASE)
_WANTS_NUMBERED = re.compile(
    r"which (?:\w+ )?(?:year|month|week|day|date|hour|id|number|order|page|line|row|port|code|status|age)", re.I
)
_WANTS_ONE = re.compile(r"\bwhat(?:'s|s| is| was) the (?:\w+[ -])?(?:\w+est|most|least)\b", re.IGNORECASE)
_WANTS_SEVERAL = re.compile(
    r"\b(?:each|per|every|by|list|top|and|show|print|breakdown|(?:which|who)\b.*\b(?:all|are|were|have))\b", re.I
)


class Example(Protocol):
    """A one-shot that the model was shown."""

    @property
    def origin(self) -> str: ...
    @property
    def task(self) -> str: ...
    @property
    def code(self) -> str: ...


def doubts(brief: Brief, trial: Trial, examples: Sequence[Example], cues: Sequence[Cue]) -> list[Fault]:
    reading = analysis.read(trial.code)
    cues = [cue for cue in cues if cue.with_tools == bool(trial.calls)]
    return [
        *(Fault("uncalled", name) for name in trial.bypassed),
        *_recited(brief, reading),
        *_left_out(replace(brief, task=brief.follow_up or brief.task), reading, cues),
        *_off_by_one(brief, reading),
        *_put_in(brief, trial, reading, examples),
        *_odd_rankings(brief, trial),
        *_odd_answer(brief, trial),
        *_odd_changes(brief, trial),
    ]


def cues_in(task: str, cues: Sequence[Cue]) -> list[Cue]:
    return [cue for cue in cues if cue.task.search(task.lower())]


def _recited(brief: Brief, reading: analysis.Reading) -> Iterator[Fault]:
    literals = (text for text in (*reading.strings, *map(str, reading.numbers)) if wording.words(text))
    if not reading.computes and any(t not in ("w", "a", "utf-8") and not wording.says(brief.task, t) for t in literals):
        yield Fault("recited")


def _left_out(brief: Brief, reading: analysis.Reading, cues: Sequence[Cue]) -> Iterator[Fault]:
    """What the task says and the program does not use."""
    literals = " ".join(reading.strings)
    held = [*reading.numbers, *map(float, re.findall(r"\d+(?:\.\d+)?", literals))]
    for number in dict.fromkeys(map(abs, numbers(re.sub(r"(?m)^\s*\d+[.)]\s", " ", brief.prose)))):
        forms = [number, number + 1, number - 1, number * 1024]
        if re.search(r"%|per ?cent|cents?\b", brief.prose, re.IGNORECASE):
            forms += [number / 100, 1 + number / 100, 1 - number / 100]
        if number > 2 and not any(math.isclose(form, value) for form in forms for value in held):
            yield Fault("unused", f"{number:g}")
    for month, number in _MONTHS.items() if not brief.is_word_problem else ():
        if (
            re.search(rf"\b{month}\b", brief.prose, re.I)
            and number not in held
            and month[:3].lower() not in literals.lower()
        ):
            yield Fault("unused", month)
    for value in brief.categories:
        plain = not set(wording.words(value)) <= wording.GRAMMAR
        if plain and wording.names(brief.prose, value) and not wording.says(reading.text, value):
            yield Fault("unused", value)
    # A program can copy a column to an output without naming it, but it cannot add one up.
    wanted = " . ".join(wording.MEASURE.findall(brief.prose.lower())) if brief.outputs else brief.prose
    named = [field for field in brief.fields if len(field) > 2 and wording.names(wanted, field)]
    for field in [*named, *brief.short_names.values()]:
        if not wording.says(reading.text, field):
            yield Fault("unused", field)
    # To write unique.txt is not yet to make anything unique.
    operations = functools.reduce(lambda text, path: text.replace(f"'{path}'", "''"), brief.named, reading.text)
    for cue in cues_in(brief.prose, cues) if not brief.is_word_problem else ():
        said = cue.task.search(brief.prose.lower())
        is_data = said and any(wording.says(name, said[0]) for name in (*brief.fields, *brief.categories))
        if said and not is_data and not cue.program.search(operations):
            yield Fault("unused", said[0])


def _off_by_one(brief: Brief, reading: analysis.Reading) -> Iterator[Fault]:
    for first, last in re.findall(r"\b(\d{1,18}) (?:to|through|up to) (\d{1,18})\b", brief.prose):
        for stop, more in re.findall(rf"\brange\({first}, (\d{{1,19}})(?: \+ (1))?\)", reading.text):
            if int(stop) + int(more or 0) in (int(last), int(last) + 2) and "exclu" not in brief.prose:
                yield Fault("bound", last)
    # "The first 15 odd numbers" are not the odd numbers up to 15.
    for count in re.findall(r"\bfirst (\d{1,18}) (?:odd|even|prime|multiple)", brief.prose):
        stop = rf"(?:{count}|{int(count) + 1}|{count} \+ 1)"
        if re.search(rf"\brange\((?:\d+, {stop}, \d+\)|(?:\d+, )?{stop}\)(?: |:\s+)if )", reading.text):
            yield Fault("count", count)


def _put_in(brief: Brief, trial: Trial, reading: analysis.Reading, examples: Sequence[Example]) -> Iterator[Fault]:
    """What the program uses and the task does not say."""
    if value := data_literal(brief, reading):
        yield Fault("from-data", value)
    for field in dict.fromkeys(field for shape in brief.shapes for field in shape.ids):
        if re.search(rf"\[{re.escape(repr(field))}\]\.(?:sum|mean)\(", reading.text):
            yield Fault("id", field)
    known = " ".join([brief.task, *brief.facts.words, *(str(call.result)[:200] for call in trial.calls[:3])])
    for example in (example for example in examples if example.origin != "user"):
        copied = analysis.read(example.code)
        for text in set(copied.strings) & set(reading.strings):
            if wording.says(example.task, text) and len(text) > 2 and not wording.says(known, text):
                yield Fault("from-example", text)
        for number in set(copied.numbers) & set(reading.numbers) & set(numbers(example.task)):
            if number > 12 and number not in (60, 100, 1000) and number not in numbers(brief.task):
                yield Fault("from-example", f"{number:g}")


def data_literal(brief: Brief, reading: analysis.Reading) -> str:
    """A literal found in the files but not in the task. It would be wrong on other data."""
    members = {
        name for item in brief.inputs for path in item.members or () for name in (path, posixpath.basename(path))
    }
    values = members.union(*(shape.values for shape in brief.shapes if shape.kind not in ("html", "xml")))
    literals = [text for text in reading.strings if len(text) > 2 or text.isdigit()]
    literals += [str(number) for number in reading.numbers if abs(number) > 1024 or isinstance(number, float)]
    for literal in literals:
        structural = literal in brief.fields or literal.lower() in ("yes", "true", "false")
        from_data = literal in values and not structural and not wording.says(brief.task, literal)
        if from_data and not set(numbers(literal)) & set(numbers(brief.task)):
            return literal
    return ""


def _odd_rankings(brief: Brief, trial: Trial) -> Iterator[Fault]:
    if not re.search(r"alphabet|lexic|\b(?:a.to.z|a-z|as text)\b", brief.prose, re.IGNORECASE):
        yield from (Fault(kind, subject) for kind, subject in trial.outcome.rankings.items())


def _odd_answer(brief: Brief, trial: Trial) -> Iterator[Fault]:
    if not brief.wants_answer:
        return
    answer, tokens = tidy(trial.outcome.output), substance(brief, trial)
    figures = [token for token in tokens if numbers(token)]
    wants_number, wants_name = _WANTS_NUMBER.search(brief.prose), _WANTS_NAME.search(brief.prose)
    wants_one = wants_number or wants_name or _WANTS_ONE.search(brief.prose)
    if wants_number and not figures:
        yield Fault("not-a-number")
    elif wants_name and not wants_number and len(figures) == len(tokens) and (brief.inputs or "." in answer):
        if "." in answer or not _WANTS_NUMBERED.search(brief.prose):
            yield Fault("not-a-name")
    elif wants_one and "\n" in answer and not _WANTS_SEVERAL.search(brief.prose):
        yield Fault("too-much")
    # A filter that matches nothing is the commonest way for two wrong programs to agree.
    if brief.inputs and (tokens in (("0",), ()) or answer.startswith("Empty DataFrame")):
        yield Fault("zero")


def _has_empty_column(shape: Shape) -> bool:
    return "empty" in shape.types.values()


def _odd_changes(brief: Brief, trial: Trial) -> Iterator[Fault]:
    # An output may rightly come out as it was. An input that is written back as it was has not been edited.
    written = {*trial.written} - {item.path for item in brief.inputs if item.required}
    if not (brief.wants_answer or trial.changes or written or trial.calls):
        yield Fault("no-change")
    removes = any(map(REMOVES.match, wording.words(brief.prose)))
    for change in trial.changes:
        if change.path in brief.outputs and not change.folder and (source := trial.view.resolve(change.path)):
            if is_blank(source, change.path):
                yield Fault("blank", change.path)
            elif _has_empty_column(describe(source, change.path)) and not any(map(_has_empty_column, brief.shapes)):
                yield Fault("blank", f"A column of {change.path}")
        if change.kind == "deleted" and not removes:
            yield Fault("changed", change.path)
        is_input = any(item.required and item.path == change.path for item in brief.inputs)
        if change.kind in ("rewritten", "appended") and is_input and brief.outputs and not removes:
            yield Fault("changed", change.path)
    if trial.outcome.caught:
        yield Fault("caught", trial.outcome.caught[0])
