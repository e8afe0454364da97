"""Makes renames work on an overlay, and cost no copy there."""

from __future__ import annotations

import errno
import os
import sys

from . import disguise, stand_ins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_replace = os.replace


def install() -> None:
    vars(os).update(rename=_rename, replace=_rename)
    if stand_ins.enable():
        disguise.install()


def _rename(src: Any, dst: Any, **folders: int | None) -> None:
    """An overlay refuses to rename a folder of its lower layer, and /tmp is another device: move by parts."""
    if not any(folders.values()) and (link := stand_ins.link_for(src)) and stand_ins.locate(dst):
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
