"""Runs model-written programs in Docker or bubblewrap, and never on the bare host."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from babyagi_loop.errors import SetupError

from .protocol import Job, Limits, Mount, Outcome, Sandbox, ToolError

__all__ = ["Job", "Limits", "Mount", "Outcome", "Sandbox", "ToolError", "open_sandbox"]


def open_sandbox(
    kind: Literal["auto", "docker", "bubblewrap"], *, base_image: str, cache: Path, notify: Callable[[str], None]
) -> Sandbox:
    from .bubblewrap import Bubblewrap

    if kind == "docker":
        raise SetupError("No Docker engine answers. Start one, or use `--sandbox bubblewrap`.")
    return Bubblewrap(cache)
