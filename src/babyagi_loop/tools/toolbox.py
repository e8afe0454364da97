"""The tools of a run: the built-in ones and the user's."""

from collections.abc import Callable, Iterable, Mapping, Set
from functools import cached_property

from .definition import Tool

IN_SANDBOX = {"shell": "shell(command: str) -> str: Run a shell command and return its output."}
"""Tools that need nothing of the host."""
_GUEST_NAMES = {"download": "_get_bytes"}
"""The sandbox's name for a host tool, where it differs. `download` itself runs there, where the workspace is."""


class Toolbox:
    def __init__(
        self,
        built_in: Callable[[], Iterable[Tool]],
        users: Callable[[], Iterable[Tool]],
        switched_off: Set[str],
    ) -> None:
        self._make_built_in, self._load_users, self._off = built_in, users, switched_off

    @cached_property
    def users(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self._load_users()}

    @cached_property
    def _all(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self._make_built_in()} | self.users

    @property
    def offered(self) -> set[str]:
        return ({*self._all, *IN_SANDBOX} - self._off) | self.users.keys()

    def is_users(self, name: str) -> bool:
        return name in self.users

    def for_program(self, names: Set[str]) -> Mapping[str, Tool]:
        """Returns the named tools, keyed by their names in the sandbox.

        A program that names no tool starts no server and loads no tool file.
        """
        used = [name for name in sorted(names) if name in self._all]
        return {name if self.is_users(name) else _GUEST_NAMES.get(name, name): self._all[name] for name in used}

    def describe(self, name: str) -> str:
        if name not in self._all:
            return IN_SANDBOX[name]
        return f"{self._all[name].signature}: {self._all[name].description[:200]}"
