"""What both sandboxes do on the host around a program: probing once, and tidying up."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import cache_from_source
from pathlib import Path

from .channel import GUEST_CODE, StartError
from .mount import Mount
from .protocol import Job, Outcome

DESCRIBE_PYTHON = (
    "import json, platform as p, sys; print(json.dumps([sys.version_info[:2], p.machine(), p.libc_ver()]))"
)
_EDIT = "import os, shutil; shutil.rmtree('old'); os.mkdir('old'); print(os.listdir('old'), open('kept').read())"


def fingerprint(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def wheel_options(version: list[int], machine: str, library: list[str]) -> list[str]:
    """From what DESCRIBE_PYTHON prints, the options that make pip choose wheels for that Python."""
    (major, minor), (libc, release) = version, library
    if (major, minor) < (3, 11):
        raise ValueError(f"it has Python {major}.{minor}, and 3.11 or later is needed")
    if libc == "glibc":
        systems = [*(f"manylinux_2_{n}" for n in range(int(release.split(".")[1]), 16, -1)), "manylinux2014"]
    else:
        systems = ["musllinux_1_2", "musllinux_1_1"]
    return [f"--python-version={major}.{minor}", *(f"--platform={system}_{machine}" for system in systems)]


def compile_guest() -> None:
    """The guest is mounted read-only, so only the host can save it from being compiled for every program."""
    for package in GUEST_CODE.values():
        for source in package.rglob("*.py"):
            compiled = Path(cache_from_source(str(source)))
            if not compiled.exists() or compiled.stat().st_mtime_ns < source.stat().st_ctime_ns:
                SourceFileLoader(source.stem, str(source)).get_code(source.stem)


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
            detail = " ".join(error.split())[-400:]
            raise StartError(f"A trial program failed in the sandbox ({detail}). Try the other kind of `--sandbox`.")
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
    folders = [each.scratch / "work" for each in mount.places().values() if each.scratch]
    for work in folders:
        with suppress(OSError):
            work.chmod(0o700)
            shutil.rmtree(work)
        with suppress(OSError):
            work.rmdir()
    return not any(map(os.path.lexists, folders))
