"""The user's `--check`. It may run files that the model wrote, so it runs in the sandbox too."""

from ..programs.runner import Runner
from ..workspace import View
from .refutation import Fault

_RUNNER = """\
import os, subprocess, sys
answer = {answer!r}
environment = dict(os.environ, BABYAGI_ANSWER=answer[:30000].replace("\\0", ""))
sys.exit(subprocess.run({command!r}, shell=True, input=answer + "\\n", text=True, env=environment, stderr=1).returncode)
"""


def run_check(command: str | None, runner: Runner, view: View, answer: str) -> Fault | None:
    """Returns None if it passes, or if there is no check. Whatever the check changes is thrown away."""
    if not command:
        return None
    outcome = runner.execute(_RUNNER.format(command=command, answer=answer), view).outcome
    if not outcome.error:
        return None
    return Fault("check", outcome.output.strip()[-400:] or outcome.error.splitlines()[-1])
