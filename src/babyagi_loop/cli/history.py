"""The commands that look at stored runs, or settle them."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import event_text
from .flags import Json, Latest, Run
from .output import Line, emit, moment, say, table
from .results import held_back, report
from .session import open_agent

if TYPE_CHECKING:
    from ..api.agent import Agent


def runs(
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="How many to list.")] = 50,
    as_json: Json = False,
) -> None:
    """List runs, newest first."""

    def lines(results: list[dict[str, Any]]) -> list[str | Line]:
        rows = ((result["run"], moment(result["started"]), result["status"], result["objective"]) for result in results)
        return table(("RUN", "STARTED", "STATUS", "OBJECTIVE"), rows, "There is no run yet.")

    with open_agent() as agent:
        results = [result.as_json() for result in agent.runs(limit + 1)]
    emit(results[:limit], as_json, lines)
    if results[limit:]:
        say("There are older runs. A higher --limit lists them.", "dim")


def show(run: Run, as_json: Json = False) -> None:
    """Show a run: its tasks, programs and result."""
    with open_agent() as agent:
        emit(agent.show(run).as_json(), as_json, lambda told: _retold(agent, told))


def export(run: Run, as_json: Annotated[bool, typer.Option("--json", help="Print it on one line.")] = False) -> None:
    """Print a run and all its events as JSON."""
    with open_agent() as agent:
        emit(agent.export(run), as_json, lambda whole: [json.dumps(whole, indent=2)])


def apply(run: Run, as_json: Json = False) -> None:
    """Apply the changes that a run held back."""
    with open_agent() as agent:
        report(agent, agent.apply(run), as_json)


def undo(run: Latest = None, as_json: Json = False) -> None:
    """Take back a run's changes to the workspace."""
    with open_agent() as agent:
        result = agent.undo(run)
    emit(
        result.as_json(),
        as_json,
        lambda _: [f"Undid {result.run} in {result.workspace}: {event_text.names(result.changed_files)}"],
    )


def cancel(run: Run, as_json: Json = False) -> None:
    """End an unfinished run. Nothing is applied."""
    with open_agent() as agent:
        emit(agent.cancel(run).as_json(), as_json, lambda _: [f"Cancelled {run}."])


def _retold(agent: "Agent", result: dict[str, Any]) -> Iterator[Line]:
    teller = event_text.EventFormatter(whole=True)
    yield f"Objective: {result['objective']}", "bold"
    yield f"Started: {moment(result['started'])}", "dim"
    for event in agent.events(result["run"]):
        yield from ((text, "" if style == event_text.CODE else style) for text, style in teller.lines(event))
    if held := held_back(agent, agent.show(result["run"])):
        yield from event_text.diff(held)
    yield from event_text.ending(result)
    if result["answer"]:
        yield result["answer"], "bold"
