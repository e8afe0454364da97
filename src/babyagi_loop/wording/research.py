"""An objective that asks for research: search, read what is found, and cite nothing else."""

import re
from collections.abc import Iterable, Sequence

from ..config import Configuration
from ..programs.trials import Trial
from ..records import Task

URL = re.compile(r"https?://[^\s<>\"'`\])]*[^\s<>\"'`\]).,;:!?]")
_REQUEST = re.compile(
    r"\W*(?:please |(?:can|could) you )?(?:(?:do (?:some )?)?research(?: on| about| into)?|read up on|find out about) "
    r"(?P<topic>.+?)(?:,? (?:and then|and|then) (?P<rest>(?:write|save|put|make|create|produce|summari[sz]e)\b.*))?\W*",
    re.IGNORECASE | re.DOTALL,
)
_CHECKED_BYTES = 1_000_000


def topic_of(objective: str) -> str:
    return request["topic"] if (request := _REQUEST.fullmatch(objective)) else ""


def is_write_up(objective: str, task: Task) -> bool:
    return task.id == 2 and bool(topic_of(objective))


def plan(objective: str, config: Configuration) -> list[str]:
    """Returns the tasks of a research objective: a search and a write-up.

    The pages to read go between them, once they are known.
    """
    if not (request := _REQUEST.fullmatch(objective)):
        return []
    words = {"topic": request["topic"], "rest": request["rest"] or "", "url": ""}
    return [config.render(config.propagation.research, step=step, **words) for step in ("search", "write")]


def readings(objective: str, found: Task, config: Configuration) -> list[str]:
    words = {"topic": topic_of(objective), "rest": "", "step": "read"}
    urls = [url for url in found.sources if URL.fullmatch(url)][: config.propagation.max_added]
    return [config.render(config.propagation.research, url=url, **words) for url in urls]


def unread_citation(trial: Trial, earlier: Sequence[Task]) -> str:
    """Returns an address that the program printed or wrote but the run did not fetch, or "" if there is none."""
    fetched = {url for task in earlier if task.proposed for url in task.sources} | set(trial.sources)
    return next((url for text in _texts(trial) for url in URL.findall(text) if url not in fetched), "")


def _texts(trial: Trial) -> Iterable[str]:
    yield trial.outcome.output
    for path in trial.changed_files:
        if (source := trial.view.resolve(path)) and source.is_file():
            with source.open(encoding="utf-8", errors="replace") as file:
                yield file.read(_CHECKED_BYTES)
