"""Makes renames work on an overlay, and cost no copy there."""

from __future__ import annotations

import errno
import os
import sys

from . import disguise, stand_ins
from .pending import BLIND_EVENTS, Pending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_replace = os.replace
_pending = Pending()


def install() -> None:
    vars(os).update(rename=_rename, replace=_rename)
    if stand_ins.enable():
        hook = disguise.Hook()

        # Python calls a plain function as a hook much faster than a method.
        def audit(event: str, args: tuple[Any, ...]) -> None:
            if event not in BLIND_EVENTS:
                _pending.audit(event, args)
                hook.audit(event, args)

        sys.addaudithook(audit)
        disguise.install()
        _pending.wrap_functions()
    else:
        _pending.flush()


def _rename(src: Any, dst: Any, **folders: int | None) -> None:
    """An overlay refuses to rename a folder of its lower layer, and /tmp is another device: move by parts."""
    if any(folders.values()):
        _pending.flush()
    elif _pending.add(src, dst):
        return
    elif (link := stand_ins.link_for(src)) and stand_ins.locate(dst):
        sys.audit("os.rename", src, dst, -1, -1)
        if stand_ins.move(src, dst, link):
            return
    try:
        _replace(src, dst, **folders)
    except OSError as error:
        if error.errno != errno.EXDEV or any(folders.values()):
            raise
    else:
        return
    import shutil

    if os.path.isdir(src) and not os.path.islink(src):
        if os.path.lexists(dst):
            os.rmdir(dst)
        os.mkdir(dst)
        shutil.copystat(src, dst)
        for name in os.listdir(os.fsdecode(src)):
            _rename(os.path.join(os.fsdecode(src), name), os.path.join(os.fsdecode(dst), name))
        os.rmdir(src)
    else:
        if os.path.lexists(dst):
            os.remove(dst)
        shutil.copy2(src, dst, follow_symlinks=False)
        os.remove(src)
