"""How to start one of this package's modules as a process of its own."""

import os
import sys


def python_command(module: str) -> tuple[list[str], dict[str, str]]:
    """The command and its environment."""
    # Not the current folder: it may be the workspace, where a program could have left a module.
    paths = os.pathsep.join(path for path in sys.path if path not in ("", os.getcwd()))
    return [sys.executable, "-P", "-m", module], os.environ | {"PYTHONPATH": paths}
