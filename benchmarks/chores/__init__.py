"""Everyday chores with generated files and computed answers, in two halves with the same mix of kinds.

Prompts and memories are tuned on `tuning`, and on the further chores of `steps`. `held-out` is only for measuring:
whoever tunes should not read it.
"""

from babyagi_loop.errors import SetupError
from benchmarks.chores import held_out, steps, tuning
from benchmarks.grading import Task

_SUITES = {suite.name: suite for suite in (tuning.chore, held_out.chore, steps.chore)}
NAMES = tuple(_SUITES)


def build(name: str, seed: int = 0) -> list[Task]:
    """The tasks of one set. Every seed gives the same ids and objectives, over different data."""
    if name not in _SUITES:
        raise SetupError(f"There is no set of chores called {name!r}. Choose {' or '.join(NAMES)}.")
    return _SUITES[name].build(seed)
