"""Works out what would be gone if a view were applied."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..files import comparing
from ..files.comparing.archives import Fingerprint, fingerprint, members_of
from ..files.comparing.findings import Comparison, Deadline, OutOfTime, counted, listed, quoted
from ..files.comparing.text import lines_of
from ..files.formats import format_of
from ..records import Loss
from .review import Change
from .root import shown
from .view import View

SECONDS = 60
"""For all the comparisons of one run. What is not compared by then counts as lost."""
SEARCHED_FILES = 50_000
_PLAIN_TEXT = ("text", "log", "table", "jsonl")
_MAY_LIVE_ELSEWHERE = ("file", "rows", "lines")


def find_losses(view: View, changes: Sequence[Change], users: Collection[str], seconds: float = SECONDS) -> list[Loss]:
    """`changes` is the view's summary. Of the files that it deletes or rewrites, those not in `users` are a run's."""
    search = _Search(view, changes, Deadline(seconds))
    return [loss for change in changes if not change.folder for loss in search.losses(change, change.path in users)]


class _Search:
    def __init__(self, view: View, changes: Sequence[Change], deadline: Deadline) -> None:
        self._view, self._changes, self._deadline = view, changes, deadline
        self._entries, self._root = view.contents.entries, view.workspace.real_root
        self._origins = {change.path: change.origin for change in changes if change.kind == "moved"}
        self._fingerprints: dict[Path, Fingerprint | None] = {}
        self._sized: dict[int, set[Fingerprint | None]] = {}
        self._archives: dict[Path, dict[str, Fingerprint] | None] = {}

    def losses(self, change: Change, is_users: bool) -> list[Loss]:
        path, name = change.path, shown(change.path)
        if change.kind in ("added", "moved"):
            return []
        old, new = self._entries[path].before, self._entries[path].after
        assert old
        if change.kind == "appended":
            if _format(self._root / path, path) in (*_PLAIN_TEXT, "empty"):
                return []
            return [loss for loss in self._edits(path) if loss.kind == "unreadable"]
        if old.type != "file":
            return [Loss("file", path, f"Removes the link {name}", by_run=not is_users)]
        if (new and new.content == old.content) or (old.size and self._is_kept(self._root / path, old.size)):
            return []
        if change.kind == "deleted":
            found = self._deletion(path, is_users)
        elif not old.size:
            return []
        else:
            found = self._rewrite(path, is_users)
        if any(loss.kind in _MAY_LIVE_ELSEWHERE for loss in found) and self._are_lines_kept(path):
            return [loss for loss in found if loss.kind not in _MAY_LIVE_ELSEWHERE]
        return found

    def _deletion(self, path: str, is_users: bool) -> list[Loss]:
        name = shown(path)
        if is_users and (place := self._taken_names.get(posixpath.basename(path).casefold())):
            return [Loss("collision", path, f"Loses {name}: another file takes its place as {place}")]
        if is_users and not self._arrivals:
            return [Loss("file", path, f"Deletes {name}")]
        kind = _format(self._root / path, path)
        if kind == "archive" and (members := self._members(self._root / path)):
            lost = [member for member, held in members.items() if not self._is_member_kept(held, is_users)]
            return [Loss("file", path, f"Deletes {name}")] if lost else []
        return [Loss("file", path, f"Deletes {name}", by_run=not is_users and kind != "workbook")]

    def _rewrite(self, path: str, is_users: bool) -> list[Loss]:
        name, old, new = shown(path), self._root / path, self._entries[path].after
        assert new
        if is_users and (source := self._origins.get(path) or self._copied_from(path)):
            return [Loss("collision", path, f"Overwrites {name} with {shown(source)}")]
        if new.type != "file":
            return [Loss("file", path, f"Replaces {name} with a link", by_run=not is_users)]
        kind = _format(old, path)
        if kind == "archive":
            return list(self._lost_members(path, is_users))
        if is_users:
            return self._edits(path)
        if kind != "workbook":
            return []
        sheets = (each for each in self._compare(path).findings if each.kind == "sheet")
        return [Loss("sheet", path, each.text) for each in sheets if each.part not in self._stems]

    def _compare(self, path: str) -> Comparison:
        return comparing.compare(self._root / path, self._new(path), shown(path), self._deadline)

    def _edits(self, path: str) -> list[Loss]:
        compared = self._compare(path)
        alone = len(compared.findings) == 1 and not compared.adds
        return [Loss(each.kind, path, each.text, alone) for each in compared.findings]

    def _lost_members(self, path: str, is_users: bool) -> Iterator[Loss]:
        name, before, after = shown(path), self._members(self._root / path), self._members(self._new(path))
        if before is None:
            yield Loss("member", path, f"Replaces the archive {name}, whose members could not be listed")
            return
        lost = [member for member, held in before.items() if not self._is_member_kept(held, is_users)]
        if after is None:
            if lost:
                yield Loss("member", path, f"Makes {name} unreadable, with its {counted(len(before), 'member')}")
            return
        # A run's own archive may take a newer version of a file, unless the archive is to be its only place.
        if overwritten := [m for m in lost if m in after and (is_users or posixpath.basename(m) in self._deleted)]:
            loss = Loss("collision", path, f"Overwrites {listed(list(map(quoted, overwritten)))} inside {name}")
            yield replace(loss, kind="replaced", text=f"Replaces {name}") if overwritten == [""] else loss
        if missing := [quoted(member) for member in lost if member not in after]:
            yield Loss("member", path, f"Removes {listed(missing)} from {name}")

    def _is_member_kept(self, held: Fingerprint, is_users: bool) -> bool:
        """A run's own archive is only a copy of a file that stays in the workspace."""
        if held in self._packed or held in self._fingerprints_of_size(held[0]):
            return True
        like = () if is_users else self._by_size.get(held[0], ())
        return any(path not in self._entries and self._fingerprint(self._root / path) == held for path in like)

    def _is_kept(self, file: Path, size: int) -> bool:
        """Returns whether a file's bytes are in a file or an archive that the view adds or changes."""
        copies = self._arrivals.get(size, ())
        if not (copies or size in self._packed_sizes) or not (own := self._fingerprint(file)):
            return False
        return own in self._packed or own in self._fingerprints_of_size(size)

    def _fingerprints_of_size(self, size: int) -> set[Fingerprint | None]:
        if size not in self._sized:
            self._sized[size] = set(map(self._fingerprint, self._arrivals.get(size, ())))
        return self._sized[size]

    def _are_lines_kept(self, path: str) -> bool:
        """Returns whether each line that a text loses is in another, as after a merge or a split."""
        if not self._new_lines or not (lines := Counter(self._lines(self._root / path, path))):
            return False
        if (new := self._entries[path].after) and new.type == "file":
            lines -= Counter(self._lines(self._new(path), path))
        return lines.keys() <= self._new_lines

    def _copied_from(self, path: str) -> str:
        """Returns the workspace's file that the new content of `path` is a copy of, if there is one."""
        new = self._entries[path].after
        if not new or new.type != "file" or not new.size:
            return ""
        others = [other for other in self._by_size.get(new.size, ()) if other != path]
        if not others or not (own := self._fingerprint(self._new(path))):
            return ""
        return next((other for other in others if self._fingerprint(self._root / other) == own), "")

    def _new(self, path: str) -> Path:
        return self._view.contents.content(path)

    def _fingerprint(self, file: Path) -> Fingerprint | None:
        if file not in self._fingerprints:
            self._fingerprints[file] = None
            with suppress(OSError, OutOfTime):
                self._fingerprints[file] = fingerprint(file, self._deadline)
        return self._fingerprints[file]

    def _members(self, file: Path) -> dict[str, Fingerprint] | None:
        if file not in self._archives:
            self._archives[file] = None
            with suppress(Exception):  # Each format's library has its own errors for a damaged file.
                self._archives[file] = members_of(file, self._deadline)
        return self._archives[file]

    def _lines(self, file: Path, path: str) -> list[str]:
        with suppress(Exception):  # It is too large or not text, or time has run out.
            self._deadline.check()
            if _format(file, path) in _PLAIN_TEXT:
                return lines_of(comparing.read(file).text)
        return []

    @cached_property
    def _arrivals(self) -> dict[int, list[Path]]:
        """The files that the view adds or changes, by size."""
        found = defaultdict(list)
        for path, entry in self._entries.items():
            if entry.after and entry.after.type == "file":
                found[entry.after.size].append(self._new(path))
        return found

    @cached_property
    def _written(self) -> list[Change]:
        kinds = ("added", "appended", "rewritten")
        changes = (change for change in self._changes if change.kind in kinds and change.path not in self._origins)
        return [change for change in changes if (new := self._entries[change.path].after) and new.type == "file"]

    @cached_property
    def _written_archives(self) -> dict[str, dict[str, Fingerprint]]:
        paths = (change.path for change in self._written if _format(self._new(change.path), change.path) == "archive")
        return {path: self._members(self._new(path)) or {} for path in paths}

    @cached_property
    def _packed(self) -> set[Fingerprint]:
        return {held for members in self._written_archives.values() for held in members.values()}

    @cached_property
    def _packed_sizes(self) -> set[int]:
        return {size for size, _ in self._packed}

    @cached_property
    def _new_lines(self) -> set[str]:
        paths = (change.path for change in self._written if change.kind != "rewritten")
        return {line for path in paths for line in self._lines(self._new(path), path)}

    @cached_property
    def _taken_names(self) -> dict[str, str]:
        """For the name of each file that is moved or packed, where it goes."""
        places = {name: shown(path) for path, origin in self._origins.items() for name in (origin, path)}
        for archive, members in self._written_archives.items():
            places |= {member: f"{quoted(member)} inside {shown(archive)}" for member in members}
        return {posixpath.basename(name).casefold(): place for name, place in places.items()}

    @cached_property
    def _deleted(self) -> set[str]:
        return {posixpath.basename(change.path) for change in self._changes if change.kind == "deleted"}

    @cached_property
    def _by_size(self) -> dict[int, list[str]]:
        """The workspace's files as they are now."""
        found, workspace = defaultdict(list), self._view.workspace
        for path in View(workspace, self._view.folder).walk(".", SEARCHED_FILES):
            with suppress(OSError):
                found[(self._root / path).lstat().st_size].append(path)
        return found

    @cached_property
    def _stems(self) -> set[str]:
        """The names that sheets get from the files that they were made of, where those files stay."""
        return {posixpath.splitext(posixpath.basename(path))[0] for path in self._view.walk(".", SEARCHED_FILES)}


def _format(file: Path, path: str) -> str:
    try:
        return format_of(file, path)
    except OSError:
        return "binary"
