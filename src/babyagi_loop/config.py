"""The agents' TOML files and prompt templates. A file in the home overrides the shipped one."""

import tomllib
from functools import cached_property
from pathlib import Path
from re import Pattern
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveInt, ValidationError

from .errors import SetupError
from .settings import SHIPPED


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Draft(_Strict):
    examples: list[NonNegativeInt]
    temperature: NonNegativeFloat


class Sampling(_Strict):
    drafts: list[Draft] = Field(min_length=1)
    attempts: PositiveInt
    together: PositiveInt
    lead: PositiveInt


class Cue(_Strict):
    name: str
    task: Pattern[str]
    program: Pattern[str]
    with_tools: bool = False


class ToolCue(_Strict):
    tool: str
    task: Pattern[str]
    with_files: bool = True

    def applies(self, task: str, has_inputs: bool, is_word_problem: bool) -> bool:
        return (self.with_files or not (has_inputs or is_word_problem)) and bool(self.task.search(task))


class ExecutionConfig(_Strict):
    model: str
    persona: str
    talk: str
    request: str
    ask_model: str
    task: str
    example: str
    repair: str
    hint: str
    max_tokens: PositiveInt
    reply_tokens: PositiveInt
    ask_model_tokens: PositiveInt
    repairs: NonNegativeInt
    repair_temperature: NonNegativeFloat
    checks: bool
    agreement: bool
    synonym_similarity: float
    sure_similarity: float
    chores: Sampling
    word_problems: Sampling
    tool_tasks: Sampling
    cues: list[Cue]
    tools: list[str]
    max_tools: NonNegativeInt
    tool_similarity: float
    subtask_depth: NonNegativeInt
    tool_cues: list[ToolCue]


class MemoryConfig(_Strict):
    examples: NonNegativeInt
    candidates: PositiveInt
    min_similarity: float
    same_files_bonus: float
    same_cues_bonus: float
    same_words_bonus: float
    pin_similarity: float
    merge_similarity: float
    recall_similarity: float
    results: NonNegativeInt


class PropagationConfig(_Strict):
    model: str
    persona: str
    research: str
    review: str
    max_tokens: PositiveInt
    temperature: NonNegativeFloat
    split_from: PositiveInt
    review_after: Literal["open-ended", "every"]
    max_added: PositiveInt
    repeat_similarity: float
    patience: PositiveInt


class _Modelled(_Strict, extra="ignore"):
    model: str


Config = TypeVar("Config", bound=_Strict)


class Configuration:
    def __init__(self, home: Path) -> None:
        self._home = home

    @cached_property
    def execution(self) -> ExecutionConfig:
        return self._load("execution", ExecutionConfig)

    @cached_property
    def memory(self) -> MemoryConfig:
        return self._load("memory", MemoryConfig)

    @cached_property
    def propagation(self) -> PropagationConfig:
        return self._load("propagation", PropagationConfig)

    def model(self, agent: str) -> str:
        """Returns the agent's own model, if it has one.

        Only that key is validated, since a replay needs no other and so avoids compiling the cues.
        """
        return self._load(agent, _Modelled).model

    def render(self, template: str, **values: Any) -> str:
        import jinja2

        try:
            text: str = self._templates.get_template(template).render(values)
        except jinja2.TemplateError as error:
            raise SetupError(f"prompts/{template} cannot be used: {type(error).__name__}: {error}.") from error
        return text.strip()

    @cached_property
    def _templates(self) -> Any:
        import jinja2

        loader = jinja2.FileSystemLoader([self._home / "prompts", SHIPPED / "prompts"], encoding="utf-8-sig")
        return jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)

    def _load(self, agent: str, schema: type[Config]) -> Config:
        """Returns the shipped settings with the home's on top.

        The home's file need hold only the keys that it changes.
        """
        values: dict[str, Any] = {}
        paths = [path for folder in (SHIPPED, self._home) if (path := folder / "agents" / f"{agent}.toml").exists()]
        try:
            for path in paths:
                for key, value in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
                    both_tables = isinstance(value, dict) and isinstance(values.get(key), dict)
                    values[key] = values[key] | value if both_tables else value
            return schema(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            what = "is not a known key" if problem["type"] == "extra_forbidden" else f"is wrong: {problem['msg']}"
            raise SetupError(f"{paths[-1]}: `{'.'.join(map(str, problem['loc']))}` {what}.") from None
        except (OSError, ValueError) as error:
            raise SetupError(f"{paths[-1]} cannot be read as TOML: {error}.") from None
