"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Detach = Annotated[bool, typer.Option("--detach", help="Leave the run to the daemon, and return at once.")]
Run = Annotated[str, typer.Argument(metavar="RUN", help="The run's name, as `runs` lists it.")]
Latest = Annotated[str | None, typer.Argument(metavar="RUN", help="The run's name; by default the latest.")]

# For each setting that has a flag: its type, its value's name, and its help.
_RUN_FLAGS: dict[str, tuple[Any, str | None, str]] = {
    "first_task": (str, "TASK", "Start the queue with this task."),
    "workspace": (str, "DIR", "The folder to work in; by default the current one."),
    "model": (str, "MODEL", "A GGUF file, a Hugging Face repository, ollama:NAME, openai:NAME or hf:NAME."),
    "base_url": (str, "URL", "The address of a served model."),
    "sandbox": (str, "auto|docker|bubblewrap", "Where programs run."),
    "max_tasks": (int, "N", "Stop after this many tasks."),
    "timeout": (float, "SECONDS", "Stop after this long."),
    "check": (str, "CMD", "A shell command, run in the sandbox, that exits 0 if the result is right."),
    "strict": (bool, None, "For an unconfirmed result, apply nothing and exit 1."),
    "fresh": (bool, None, "Write new programs, though stored ones could replay."),
    "no_memory": (bool, None, "Recall nothing and learn nothing."),
    "confirm": (bool, None, "Ask before each program runs."),
    "allow": (list[str], "TOOL", "Let this tool have its effect without asking. May be repeated."),
    "use": (str, "ONE_SHOT", "Follow this one-shot."),
    "dry_run": (bool, None, "Show what would change, and keep it for `apply`."),
    "image": (list[str], "FILE", "Show the model this image. May be repeated."),
    "yes": (bool, None, "Agree to downloads and to changes that would wait for you, never to a tool's effect."),
}


def run_flags(*without: str, only: Iterable[str] = _RUN_FLAGS) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the flags of `run`. Those that were used reach it as its argument `settings`, a dict."""
    flags = {name: _RUN_FLAGS[name] for name in only if name not in without}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def flagged(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in flags}
            # A flag that is absent leaves the setting to the environment.
            given = {name: v for name, v in values.items() if v is not None and v is not False and v != []}
            command(settings=given, **arguments)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in own] + [_parameter(n, *f) for n, f in flags.items()]
        vars(flagged)["__signature__"] = inspect.Signature(parameters)
        flagged.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return flagged

    return decorate


def _parameter(name: str, kind: Any, value: str | None, description: str) -> inspect.Parameter:
    option = typer.Option("--" + name.replace("_", "-"), metavar=value, help=description)
    default, kind = (False, bool) if kind is bool else (None, kind | None)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])
