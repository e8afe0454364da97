"""The commands that serve queued runs, and the one that moves a home to PostgreSQL."""

from typing import Annotated, Any

import typer

from .flags import Json, run_flags
from .output import counted, emit, say, write

daemon = typer.Typer()
Port = Annotated[int | None, typer.Option(metavar="N", help="The page's port; by default 8765, or any free one.")]
_OF_MACHINE = ("model", "base_url", "sandbox")


@daemon.callback(invoke_without_command=True)
def serve(context: typer.Context, port: Port = None) -> None:
    """Fire the schedules, work on detached runs, and serve the web page."""
    if context.invoked_subcommand:
        context.obj = port
        return
    from ..daemon.service import run_daemon

    run_daemon({"port": port}, write)


@daemon.command()
def install(context: typer.Context, port: Port = None, as_json: Json = False) -> None:
    """Write a systemd user unit that keeps the daemon running."""
    from ..daemon import unit
    from ..settings import load_settings

    def lines(written: dict[str, Any]) -> list[str]:
        return [f"Wrote {written['path']}. To start it now and at every boot:", *(f"  {c}" for c in written["next"])]

    emit(unit.install(load_settings(), context.obj if port is None else port, say), as_json, lines)


@run_flags(only=_OF_MACHINE)
def worker(settings: dict[str, Any]) -> None:
    """Work on queued runs, beside any other workers. A run's own settings outrank these flags."""
    from ..daemon.service import run_worker

    run_worker(settings)


def copy_home(
    address: Annotated[
        str | None, typer.Argument(metavar="URL", help="Of an empty database; by default BABYAGI_DATABASE_URL.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy this home's runs, schedules and one-shots to PostgreSQL."""
    from ..daemon.copy_home import copy_to_postgres

    def lines(copied: dict[str, int]) -> list[str]:
        nouns = {"runs": "run", "schedules": "schedule", "one_shots": "one-shot"}
        counts = ", ".join(counted(copied[table], noun) for table, noun in nouns.items())
        return [f"Copied {counts}. Set BABYAGI_DATABASE_URL to use them. The home's own state is as it was."]

    emit(copy_to_postgres(address, say), as_json, lines)
