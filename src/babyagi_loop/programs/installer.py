"""Installs what a program missed, if the user agrees: a package from PyPI, or the extra that reads scans."""

import re
import sys
from pathlib import Path

from ..active.budget import Budget
from ..active.context import RunContext
from ..active.log import Emit
from ..errors import SetupError
from ..events import Notice
from ..records import Task
from ..sandbox import Outcome, Sandbox, ToolError
from ..sandbox.packages import Packages, distribution_for
from ..tools.gate import Gate

_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)[\w.]*'\Z")


class Installer:
    def __init__(self, run: RunContext, emit: Emit, budget: Budget, sandbox: Sandbox, gate: Gate) -> None:
        self._run, self._emit, self._budget, self._sandbox, self._gate = run, emit, budget, sandbox, gate
        self._packages = Packages(run.settings.state / "packages")
        self._tried: set[str] = set()
        self._tried_ocr = False

    def packages_folder(self) -> Path | None:
        return self._packages.folder_for(self._sandbox)

    def supply(self, outcome: Outcome, task: Task) -> bool:
        """Returns whether something was installed, so that the program should run again."""
        return self._add_package(outcome, task) or self._add_ocr(outcome)

    def _add_package(self, outcome: Outcome, task: Task) -> bool:
        if not (missing := _NO_MODULE.search(outcome.error or "")):
            return False
        run, name = self._run, distribution_for(missing[1])
        if name in {*self._tried, *self._packages.names(), *sys.stdlib_module_names} or run.settings.dry_run:
            return False
        # A small model invents module names, and anyone can publish a package under such a name.
        named = re.search(rf"(?<![\w/.-])(?:{missing[1]}|{name})(?![\w/-]|\.\w)", task.text, re.IGNORECASE)
        unasked = "add_package" in run.settings.allow or not self._gate.can_decide("add_package")
        if unasked and run.script is None and (task.proposed or not named):
            return False
        self._tried.add(name)
        if not self._gate.permit("add_package", f'add_package("{name}") from PyPI, for {missing[0]}'):
            return False
        try:
            with self._budget.not_counting():
                self._packages.add(name, self._sandbox)
        except ToolError as error:
            self._emit(Notice(f"{name} could not be added: {error}"))
            return False
        self._emit(Notice(f"Added {name} to the sandbox."))
        return True

    def _add_ocr(self, outcome: Outcome) -> bool:
        """With nobody to ask, the run goes on and names the page as unread."""
        settings, scan = self._run.settings, next((one for one in outcome.unread if one.extra == "ocr"), None)
        if not scan or self._tried_ocr:
            return False
        self._tried_ocr = True
        request = f"installing the ocr extra, which reads scans ({scan.path}: {scan.what})"
        if not (settings.yes or (self._gate.can_decide("ocr") and self._gate.permit("ocr", request))):
            return False
        from ..sandbox.ocr import install_ocr

        try:
            with self._budget.not_counting():
                install_ocr(
                    self._sandbox,
                    base_image=settings.sandbox_base_image,
                    cache=settings.cache,
                    notify=lambda text: self._emit(Notice(text)),
                )
        except SetupError as error:
            self._emit(Notice(str(error)))
            return False
        return True
