"""The `doctor` command."""

from collections.abc import Iterator
from dataclasses import asdict

import typer

from .flags import Json, run_flags
from .output import Line, emit

_COLOURS = {"ok": "", "warning": "yellow", "failed": "red"}


@run_flags(only=("model", "base_url", "sandbox"))
def doctor(settings: dict[str, str], as_json: Json = False) -> None:
    """Check each part, and name cures. Exits 1 if one fails."""
    from ..api.doctor import run_checks

    checks = run_checks(**settings)
    emit([asdict(check) for check in checks], as_json, _lines)
    raise typer.Exit(int(any(check.state == "failed" for check in checks)))


def _lines(checks: list[dict[str, str]]) -> Iterator[Line]:
    for check in checks:
        text = "\n".join(filter(None, [check["detail"], check["cure"]])).replace("\n", "\n" + " " * 19)
        yield f"{check['state']:<8} {check['name']:<9} {text}", _COLOURS[check["state"]]
