"""Reads the user's secrets on the host, and redacts them from whatever a tool returns."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..errors import SetupError

HOME_GLOBAL = "__home__"
"""The global by which a file loaded from `tools/` knows its home."""

_SECRET_NAME = re.compile(
    r"(TOKEN|KEY|SECRET|PASSWORD|PASSWD|CREDENTIAL|AUTHORIZATION|COOKIE)S?(?![A-Z]|_BUDGET)", re.I
)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_SHORTEST = 8
_asked_for: set[str] = set()
"""The values that `secret` has returned in this process. They are hidden whatever their names."""


class Secrets:
    def __init__(self, home: Path) -> None:
        from dotenv import dotenv_values

        self._file = {name: value for name, value in dotenv_values(home / ".env").items() if value}
        self._values: set[str] = set()
        for name, value in (*os.environ.items(), *self._file.items(), *self._of_servers(home / "tools" / "mcp.json")):
            self._values.update(_URL_PASSWORD.findall(value))
            if _SECRET_NAME.search(name):
                self._values.update((value, re.sub(r"(?i)^(bearer|basic|token) +", "", value)))

    def get(self, name: str) -> str | None:
        """Returns a variable from the environment, or else from the home's `.env`."""
        return os.environ.get(name) or self._file.get(name)

    def expand(self, text: str) -> str:
        """Fill in `${NAME}` and `${NAME:-default}`."""

        def fill(match: re.Match[str]) -> str:
            if (value := self.get(match[1]) or match[2]) is None:
                raise SetupError(f"{match[1]} is not set. Put it in the home's .env")
            return value

        return _VARIABLE.sub(fill, text)

    def hide(self, value: Any) -> Any:
        """Returns a text or JSON value with `[secret]` in place of each secret, even URL- or JSON-escaped."""
        values = [text for text in self._values | _asked_for if len(text) >= _SHORTEST]
        forms = {form for text in values for form in (text, quote(os.fsencode(text), ""), json.dumps(text)[1:-1])}
        # The longest go first, since one secret may contain another.
        return _without(value, sorted(forms, key=len, reverse=True))

    def _of_servers(self, config: Path) -> Iterator[tuple[str, str]]:
        """Yields the MCP servers' variables and headers. An error in the file is reported where the servers start."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            for server in json.loads(config.read_bytes())["mcpServers"].values():
                for part in ("env", "headers"):
                    with suppress(AttributeError):
                        for name, value in server.get(part, {}).items():
                            with suppress(SetupError):
                                yield name, self.expand(str(value))


def secret(name: str) -> str:
    """Returns a variable from the environment or the home's `.env`, for a tool.

    From then on its value is hidden like any secret.
    """
    from ..settings import load_settings

    home = sys._getframe(1).f_globals.get(HOME_GLOBAL) or load_settings().home
    if (value := Secrets(home).get(name)) is None:
        raise SetupError(f"{name} is not set. Put it in {home / '.env'}.")
    _asked_for.add(value)
    return value


def _without(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, str):
        for text in secrets:
            value = value.replace(text, "[secret]")
    elif isinstance(value, dict):
        return {_without(key, secrets): _without(item, secrets) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        return [_without(item, secrets) for item in value]
    return value
