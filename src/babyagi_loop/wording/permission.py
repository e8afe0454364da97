"""What a task's words allow it to delete or replace."""

import posixpath
import re
from collections.abc import Sequence

from .. import wording
from ..records import EDITS, IMPLIED, REMOVALS, Grant, LossKind, Permission
from .brief import Brief

REMOVES = re.compile(r"(?P<for_good>delet|remov|rid|clea[rn]|erase|purge|empty)|mov|renam|sort|organi|tidy|put|chang")
"""The starts of the words that let a file leave its place. Only some of them let its content go."""
_ARCHIVES = (".zip", ".tar", ".tgz", ".gz")


def permission_for(brief: Brief, earlier: Sequence[str] = ()) -> Permission:
    """`earlier` are the paths that the steps before were about, which a step that names none goes on with."""
    outputs = tuple(brief.outputs)
    inputs = (*(item.path for item in brief.inputs if item.path not in outputs), *(() if brief.named else earlier))
    about = tuple(dict.fromkeys((*inputs, *outputs)))
    if is_question(brief):
        return Permission(about)
    words = [match for word in wording.words(brief.prose) if (match := REMOVES.match(word))]
    # The survey shows an output's content only to a task that adds to it.
    extended = tuple(item.path for item in brief.inputs if item.path in outputs and item.members is None)
    replaced = tuple(path for path in outputs if path not in extended and posixpath.splitext(path)[1])
    grants = [Grant(tuple(kind for kind in IMPLIED if kind not in ("file", "unreadable")), replaced)]
    grants.append(Grant(("values",), extended))
    # What is packed and then deleted has to be in the archive.
    packs = any(path.lower().endswith(_ARCHIVES) for path in outputs)
    if not outputs:
        # A change that does one thing only is what an acting verb asked for, unless the verb is known to keep.
        alone: tuple[LossKind, ...] = ("spelling", "formats", *(() if words else REMOVALS))
        grants += [Grant(EDITS, inputs), Grant(alone, inputs, only_alone=True)]
    if any(match["for_good"] for match in words) and not packs:
        grants.append(Grant((*EDITS, *REMOVALS, "replaced"), (*inputs, *extended)))
        grants.append(Grant(("objects", "formulas"), inputs, only_alone=True))
        grants.append(Grant(("file",), _deletable(brief, inputs)))
    return Permission(about, tuple(grant for grant in grants if grant.paths))


def permission_for_old_recipe(brief: Brief, read: Sequence[str]) -> Permission:
    """Returns the permission of a program that was stored without one, and that `read` these paths."""
    about = tuple(dict.fromkeys((*(item.path for item in brief.inputs), *brief.outputs, *read)))
    about = about if brief.named else (".",)
    # "Purge" is no acting verb, yet its recipe is there to delete.
    if is_question(brief) and (wording.asks(brief.task) or not any(map(REMOVES.match, wording.words(brief.prose)))):
        return Permission(about)
    return Permission(about, (Grant(IMPLIED, (*about, *brief.named)),))


def is_question(brief: Brief) -> bool:
    return brief.wants_answer and not brief.outputs and not wording.acts(brief.prose)


def _deletable(brief: Brief, inputs: Sequence[str]) -> tuple[str, ...]:
    """A suffix in the task narrows a folder to such files. A task that names a file's column is about its rows."""
    tokens = (token.strip("\"'`(),;:?!").rstrip(".") for token in brief.prose.split())
    suffixes = [token for token in tokens if token.startswith(".") and token[1:].isalnum()]
    if suffixes and not brief.named:
        return tuple(f"*{suffix}" for suffix in suffixes)
    folders = {item.path for item in brief.inputs if item.members is not None and "*" not in item.path}
    tables = {
        item.path
        for item in brief.inputs
        if item.members is None and not brief.outputs
        if any(len(field) > 2 and wording.says(brief.prose, field) for field in item.shapes[0].fields)
    }
    paths = []
    for path in (path for path in inputs if path not in tables):
        narrowed = [posixpath.normpath(f"{path}/*{suffix}") for suffix in suffixes if path in folders]
        paths += narrowed or [path]
    return tuple(paths)
