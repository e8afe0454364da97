"""A task-queue agent that writes Python, runs it in a sandbox and remembers what worked.

The names in `__all__` are the public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.agent import Agent
    from .errors import Error, SetupError, UsageError
    from .events import Event
    from .models.scripted import ScriptedModel
    from .records import Result
    from .tools.definition import tool
    from .tools.secrets import secret

__all__ = ["Agent", "Error", "Event", "Result", "ScriptedModel", "SetupError", "UsageError", "secret", "tool"]

_MODULES = {
    "Agent": "api.agent",
    "Event": "events",
    "Result": "records",
    "ScriptedModel": "models.scripted",
    "secret": "tools.secrets",
    "tool": "tools.definition",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` does not wait for the database layer."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES.get(name, 'errors')}", __name__), name)
