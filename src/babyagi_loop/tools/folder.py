"""Loads the tools that a user has dropped into a folder as Python files."""

import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from .definition import Tool, short
from .secrets import HOME_GLOBAL, Secrets


def load_tools(folder: Path, notify: Callable[[str], None]) -> list[Tool]:
    """Returns every `@tool` in the folder's files. Of two with the same name, the first in file order is kept."""
    tools: dict[str, Tool] = {}
    for file in sorted(folder.glob("[!.]*.py")):
        try:
            module = _load(file)
        except (Exception, SystemExit) as error:
            reason = short(f"{type(error).__name__}: {error}")
            notify(Secrets(folder.parent).hide(f"The tools in {file} are skipped: {reason}"))
            continue
        for found in vars(module).values():
            if isinstance(found, Tool) and tools.setdefault(found.name, found) is not found:
                notify(f"The tool {found.name} in {file} is skipped: another has that name.")
    return list(tools.values())


def _load(file: Path) -> ModuleType:
    # The module is registered, since dataclasses and pydantic look it up. The prefix keeps a user's csv.py from hiding
    # the library.
    name = f"babyagi_user_tools_{file.stem}"
    module = sys.modules[name] = ModuleType(name)
    vars(module).update({"__file__": str(file), HOME_GLOBAL: file.absolute().parent.parent})
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module
