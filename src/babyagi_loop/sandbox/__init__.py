"""Runs model-written programs in Docker or bubblewrap, and never on the bare host."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from ..errors import SetupError
from .mount import Mount
from .protocol import Job, Limits, Outcome, Sandbox, ToolError, Unread

__all__ = ["Job", "Limits", "Mount", "Outcome", "Sandbox", "ToolError", "Unread", "engine_address", "open_sandbox"]


def open_sandbox(
    kind: Literal["auto", "docker", "bubblewrap"], *, base_image: str, cache: Path, notify: Callable[[str], None]
) -> Sandbox:
    """A sandbox that has run a program on this machine, or a SetupError. Only "auto" falls back."""
    if kind != "bubblewrap":
        reason = "No Docker engine answers"
        if address := engine_address():
            from .container import Docker
            from .image import Unavailable

            try:
                return Docker(address, base_image, cache, notify, retry=kind == "docker")
            except Unavailable as error:
                reason = str(error)
        if kind == "docker":
            raise SetupError(f"{reason}. Put that right, or use `--sandbox bubblewrap`.")
        notify(f"{reason}; using bubblewrap.")
    from .bubblewrap import Bubblewrap

    return Bubblewrap(cache)


def engine_address() -> str | None:
    """Where a Docker engine may be listening, found without the cost of importing its SDK."""
    if address := os.environ.get("DOCKER_HOST"):
        return address
    folders = ("/var/run", os.environ.get("XDG_RUNTIME_DIR", "/run"), "~/.docker/run", "~/.docker/desktop")
    sockets = (os.path.expanduser(f"{folder}/docker.sock") for folder in folders)
    return next((f"unix://{path}" for path in sockets if os.path.exists(path)), None)
