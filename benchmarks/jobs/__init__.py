"""Office jobs in cluttered folders, worded as people word them, with generated files and computed answers.

The product is tuned on `jobs-tuning`. `jobs-held-out` has other kinds of work, from other trades, and is only for
measuring: whoever tunes should not read it. The wording is model-written.
"""

from babyagi_loop.errors import SetupError
from benchmarks.grading import Task
from benchmarks.jobs import held_out, tuning

TUNING, HELD_OUT = NAMES = ("jobs-tuning", "jobs-held-out")


def build(name: str, seed: int = 0) -> list[Task]:
    """The tasks of one half. Every seed gives the same ids and objectives, over different data."""
    if name == TUNING:
        return [job.task(job.name, seed) for job in tuning.JOBS]
    if name == HELD_OUT:
        return [job.task(f"held-out/{place:02}", seed) for place, job in enumerate(held_out.JOBS, start=1)]
    raise SetupError(f"There is no set of jobs called {name!r}. Choose {' or '.join(NAMES)}.")
