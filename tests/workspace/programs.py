"""A workspace whose attempts are Python programs in a real sandbox."""

import pytest

from babyagi_loop.sandbox import Job, Limits
from tests.workspace.test_views import Site


class SandboxedSite(Site):
    def __init__(self, folder, sandbox, setup="", overlay=True, protected=(), disk_mb=2048):
        if overlay and not sandbox.overlay:
            pytest.skip("no overlays here")
        super().__init__(folder, setup, overlay, protected)
        self.sandbox, self.limits = sandbox, Limits(disk_mb=disk_mb)

    def attempt(self, script, view=None, meanwhile=lambda: None):
        """The program may call `meanwhile()`, which runs on the host."""
        with (view or self.view()).stage(f"a{next(self.numbers)}", self.overlay) as stage:
            tools = {"meanwhile": lambda *_: meanwhile() and None}
            outcome = self.sandbox.run(Job(f"import os, shutil\n{script}", stage.mount, self.limits, tools=tools))
            assert outcome.error is None
            self.output = outcome.output
            return stage.seal()

    def stored(self):
        """Returns the bytes that runs keep outside the workspace."""
        files = [path for path in self.folder.glob("run*/**/*") if path.is_file()]
        return sum(path.stat().st_size for path in files)
