"""Starts helper processes: this Python, with the same modules to import."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


def start_helper(*arguments: str, env: Mapping[str, str] = os.environ, **options: Any) -> subprocess.Popen[Any]:
    """Start Python with these arguments, such as `-m MODULE`. The options are those of `subprocess.Popen`."""
    environment = {**env, "PYTHONPATH": os.pathsep.join(filter(_is_trusted, sys.path))}
    return subprocess.Popen([sys.executable, "-P", *arguments], env=environment, **options)


def run_helper(
    *arguments: str, request: str = "", seconds: float | None = None, env: Mapping[str, str] = os.environ
) -> subprocess.CompletedProcess[str]:
    """Run a helper to its end, with the request as its input. After `seconds`, kill it and raise `TimeoutExpired`."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with start_helper(*arguments, env=env, encoding="utf-8", errors="replace", **pipes) as process:
        try:
            output, errors = process.communicate(request, seconds)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def connect_helper(module: str, **options: Any) -> tuple[subprocess.Popen[bytes], "Connection"]:
    """Start a module, and return it with a channel to it. Its only argument is the descriptor of the other end."""
    from multiprocessing.connection import Pipe

    ours, theirs = Pipe()
    with theirs:
        # In a session of its own, a terminal's Ctrl-C reaches it only through its parent.
        options |= {"stdin": subprocess.DEVNULL, "pass_fds": [theirs.fileno()], "start_new_session": True}
        return start_helper("-m", module, str(theirs.fileno()), **options), ours


def _is_trusted(path: str) -> bool:
    """The current folder may be the workspace, where a program could have left a module, so it is left out."""
    if not os.path.isabs(path) or not os.path.exists(path):
        return False
    return not os.path.samefile(path, ".") or os.path.samefile(path, Path(__file__).parents[2])
