"""What a tool is, and `@tool`, which makes one of a typed function."""

import inspect
import keyword
import re
import textwrap
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar, overload

from ..errors import UsageError
from ..sandbox import ToolError

P = ParamSpec("P")
R = TypeVar("R")

_STARS: dict[object, str] = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
_MESSAGE_CHARACTERS = 400
_DEFAULT_CHARACTERS = 9
"""A longer default value is left out of a signature: it costs tokens, and may be a secret."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    signature: str
    """The signature as a prompt shows it, such as `price(sku: str) -> float`."""
    effect: bool
    example_arguments: str
    """The arguments that a call needs, by name, such as `sku`."""
    call: Callable[[Sequence[Any], Mapping[str, Any]], Any] = field(repr=False)
    """Takes (args, kwargs) and returns a JSON value, or raises ToolError."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.call(args, kwargs)


@dataclass(frozen=True)
class FunctionTool(Tool, Generic[P, R]):
    """A tool made from a function, which its author can still call as that function."""

    function: Callable[P, R] = field(repr=False)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "FunctionTool[..., R]":
        """Binds a decorated method, so that each instance has a tool of its own."""
        if instance is None or not inspect.isfunction(self.function):
            return self
        return tool(self.function.__get__(instance, owner), effect=self.effect, name=self.name)


@overload
def tool(function: Callable[P, R], /, *, effect: bool = False, name: str | None = None) -> FunctionTool[P, R]: ...
@overload
def tool(*, effect: bool = False, name: str | None = None) -> Callable[[Callable[P, R]], FunctionTool[P, R]]: ...
def tool(function: Any = None, /, *, effect: bool = False, name: str | None = None) -> Any:
    """Offer a function to programs. Say `effect=True` if it changes anything outside the workspace."""
    if function is None:
        return lambda function: tool(function, effect=effect, name=name)
    if not (isinstance(function, Tool) or inspect.isfunction(function) or inspect.ismethod(function)):
        raise UsageError(f"A tool is made of a Python function or method, not {function!r}. Wrap it in a `def`.")
    name = name or (function.name if isinstance(function, Tool) else function.__name__)
    if not name.isidentifier() or keyword.iskeyword(name):
        raise UsageError(f"A tool cannot be named {name!r}. Give it a `name=` that is a Python identifier.")
    if isinstance(function, Tool):
        text = name + function.signature.removeprefix(function.name)
        return replace(function, name=name, signature=text, effect=effect or function.effect)
    signature = inspect.signature(function)
    parameters = list(signature.parameters.values())
    return FunctionTool(
        name=name,
        description=first_paragraph(inspect.getdoc(function), name),
        signature=signature_text(name, parameters, signature.return_annotation),
        effect=effect,
        example_arguments=needed_arguments(parameters),
        call=_checked(function, name),
        function=function,
    )


def first_paragraph(text: str | None, name: str) -> str:
    return " ".join(re.split(r"\n\s*\n", (text or "").strip())[0].split()) or name.replace("_", " ").strip()


def signature_text(name: str, parameters: Iterable[inspect.Parameter], returns: Any) -> str:
    parts: list[str] = []
    for parameter in parameters:
        if parameter.kind is parameter.KEYWORD_ONLY and not any(part.startswith("*") for part in parts):
            parts.append("*")
        text = _STARS.get(parameter.kind, "") + parameter.name + _annotation(": ", parameter.annotation)
        if parameter.default is not parameter.empty:
            default = repr(parameter.default)
            text += f" = {default if len(default) <= _DEFAULT_CHARACTERS and parameter.default is not ... else '...'}"
        parts.append(text)
    return f"{name}({', '.join(parts)}){_annotation(' -> ', returns)}"


def needed_arguments(parameters: Iterable[inspect.Parameter]) -> str:
    names, by_name = [], False
    for parameter in parameters:
        if parameter.default is not parameter.empty or parameter.kind in _STARS:
            by_name = True
        elif by_name or parameter.kind is parameter.KEYWORD_ONLY:
            names.append(f"{parameter.name}={parameter.name}")
        else:
            names.append(parameter.name)
    return ", ".join(names)


def short(message: str) -> str:
    """Returns the message shortened.

    It is cut only between words, since half a secret would no longer be recognised and hidden.
    """
    return textwrap.shorten(message, _MESSAGE_CHARACTERS, placeholder=" ...", break_on_hyphens=False)


def _annotation(lead: str, annotation: Any) -> str:
    if annotation is inspect.Parameter.empty:
        return ""
    if hasattr(annotation, "__metadata__"):
        annotation = annotation.__origin__
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    # Module paths are removed; quoted values, as in a Literal, stay whole.
    return lead + re.sub(r"""('[^']*'|"[^"]*")|(?:(?:[A-Za-z_]\w*|<locals>)\.)+""", lambda m: m[1] or "", text)


def _checked(function: Callable[..., Any], name: str) -> Callable[[Sequence[Any], Mapping[str, Any]], Any]:
    @cache
    def validated() -> Callable[..., Any]:
        from pydantic import validate_call

        return validate_call(config={"arbitrary_types_allowed": True})(function)

    def call(args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        from pydantic_core import ValidationError, to_jsonable_python

        try:
            value = validated()(*args, **kwargs)
            return to_jsonable_python(_finish(value) if inspect.iscoroutine(value) else value, fallback=_plain)
        except ToolError:
            raise
        except ValidationError as error:
            # A validation error from a model inside the function has that model's name as its title.
            if error.title.rpartition(".")[2] != function.__name__:
                raise ToolError(short(f"{name} failed: {error.title}: {_problems(error.errors(), ())}")) from error
            problems = _problems(error.errors(), inspect.signature(function).parameters)
            raise ToolError(short(f"wrong arguments for {name}: {problems}")) from error
        except (Exception, SystemExit) as error:
            raise ToolError(short(f"{name} failed: {type(error).__name__}: {error}")) from error

    return call


def _problems(problems: Iterable[Mapping[str, Any]], parameters: Iterable[str]) -> str:
    """Returns validation errors as text, with parameters' names where pydantic gives only their positions."""
    names: dict[object, str] = dict(enumerate(parameters))
    lines = []
    for problem in problems:
        first, *rest = problem["loc"] or ("value",)
        lines.append(f"{'.'.join(map(str, (names.get(first, first), *rest)))}: {problem['msg']}")
    return "; ".join(lines)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"its result holds a {type(value).__name__}, which is not JSON")


def _finish(coroutine: Coroutine[Any, Any, Any]) -> Any:
    """Runs a coroutine and returns its result.

    It uses a thread of its own, since the caller's may be running an event loop already, as a notebook's is.
    """
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()
