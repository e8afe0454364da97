"""What came of running a program."""

from dataclasses import dataclass, replace

from ..active.progress import Solution
from ..records import Task
from ..sandbox import Outcome
from ..tools.gate import Call
from ..workspace import Change, View


@dataclass(frozen=True)
class Trial:
    """A program's run on a private view."""

    code: str
    outcome: Outcome
    view: View
    changes: tuple[Change, ...] = ()
    written: tuple[str, ...] = ()
    calls: tuple[Call, ...] = ()
    failed_tools: frozenset[str] = frozenset()
    """Those that have failed in its task, for it or for an earlier program."""

    @property
    def changed_files(self) -> tuple[str, ...]:
        return tuple(change.path for change in self.changes)

    @property
    def is_final(self) -> bool:
        return any(call.final for call in self.calls)

    def used(self, *tools: str) -> list[Call]:
        return [call for call in self.calls if call.tool in tools and not call.error]

    @property
    def bypassed(self) -> list[str]:
        """The failing tools that it did without. Such a program may have made its data up."""
        return sorted(name for name in self.failed_tools if not self.used(name))

    @property
    def sources(self) -> tuple[str, ...]:
        """The pages that it read; failing that, the ones that a search showed it."""
        read = [call.subject for call in self.used("fetch_page", "read_feed", "download")]
        read += [call.result["url"] for call in self.used("wikipedia") if "url" in call.result]
        found = [hit["url"] for call in self.used("web_search") for hit in call.result]
        return tuple(dict.fromkeys(read or found))


def accepted(task: Task, trial: Trial) -> Solution:
    """Returns the task with all that its program brought about."""
    return Solution(
        replace(task, changed_files=trial.changed_files, sources=trial.sources),
        trial.view,
        trial.outcome.state,
        [call.subject.strip() for call in trial.used("add_task")],
        [call.subject.strip() for call in trial.used("remember")],
    )
