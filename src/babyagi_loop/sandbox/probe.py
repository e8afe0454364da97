"""Finds out once what a sandbox can do on this machine, and remembers it."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .channel import StartError
from .protocol import Job, Mount, Outcome

_EDIT = "import os, shutil; shutil.rmtree('old'); os.mkdir('old'); print(os.listdir('old'), open('kept').read())"


def fingerprint(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def supports_overlay(run: Callable[[Job], Outcome], folder: Path) -> bool:
    """Whether overlays work; raises StartError if nothing does. `folder` is named for all that the answer rests on."""
    if (folder / "overlay").exists() or (folder / "plain").exists():
        return (folder / "overlay").exists()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as temporary:
        upper, lower, scratch = (Path(temporary, name) for name in ("upper", "lower", "scratch"))
        for path in (upper, lower / "old" / "inner", scratch):
            path.mkdir(parents=True)
        (lower / "kept").write_text("kept")
        if error := run(Job("open('made', 'w').close()", Mount(upper))).error:
            raise StartError(error.splitlines()[-1])
        if not (upper / "made").exists():
            raise StartError("it does not share this machine's files")
        overlay = False
        with suppress(StartError):
            overlay = run(Job(_EDIT, Mount(upper, lower, scratch))).output == "[] kept\n"
    (folder / ("overlay" if overlay else "plain")).touch()
    return overlay


def clear_scratch(mount: Mount) -> bool:
    """Remove the folder that an overlay leaves behind, whose mode of 000 would defeat the caller's `rmtree`.

    False if it is another user's and not empty.
    """
    if not mount.scratch:
        return True
    work = mount.scratch / "work"
    with suppress(OSError):
        work.chmod(0o700)
        shutil.rmtree(work)
    with suppress(OSError):
        work.rmdir()
    return not os.path.lexists(work)
