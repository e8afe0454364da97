"""`shell`, `download` and the rules for `state`. Every program loads this, so each imports only when it is called."""

from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

STATE_BYTES = 64_000
_STATE_DEPTH = 32


class ShellError(Exception):
    """A command exited with a code other than 0."""


def shell(command: str) -> str:
    """Run a command with /bin/sh and return what it printed, less the final newline."""
    import subprocess
    from tempfile import TemporaryFile

    # With pipes, a command that ends in `&` would be waited for.
    with TemporaryFile("w+", errors="replace") as stdout, TemporaryFile("w+", errors="replace") as stderr:
        code = subprocess.call(["/bin/sh", "-c", command], stdout=stdout, stderr=stderr)
        stdout.seek(0)
        stderr.seek(0)
        output, complaint = stdout.read(), stderr.read()
    if code:
        raise ShellError(f"the command exited with code {code}: {(complaint or output).strip()[-500:]}".rstrip(": "))
    sys.stderr.write(complaint)
    return output.removesuffix("\n")


def downloader(get_bytes: Callable[[str], str]) -> Callable[..., str]:
    def download(url: str, path: str | None = None) -> str:
        """Save what a URL holds as a file, and return the file's path."""
        import base64
        import re
        from urllib.parse import unquote, urlsplit

        data = base64.b64decode(get_bytes(url))
        last = unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]
        target = os.fspath(path or re.sub(r"[^\w.-]+", "_", last)[-60:].lstrip(".-") or "download")
        os.makedirs(os.path.dirname(target) or ".", exist_ok=True)
        with open(target, "wb") as file:
            file.write(data)
        return target

    return download


def state_text(state: dict[Any, Any]) -> str:
    """`state` as JSON, or a ValueError that says why it cannot be kept."""
    try:
        text = json.dumps(state, ensure_ascii=False, allow_nan=False)
        size = len(text.encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"`state` is kept as JSON and must hold only JSON values: {error}") from None
    if size > STATE_BYTES:
        raise ValueError(f"`state` takes {size} bytes as JSON, over the limit of {STATE_BYTES // 1000} kB")
    level: list[Any] = [state]
    for _ in range(_STATE_DEPTH):
        inner = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in inner if isinstance(item, (dict, list, tuple))]):
            return text
    raise ValueError(f"`state` is nested more than {_STATE_DEPTH} levels deep")
