"""This machine's Python and its libraries, as bubblewrap shows them to a program."""

import os
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from .channel import ENVIRONMENT
from .guest import WORKSPACE
from .libraries import machine_fonts, site_folders
from .mount import Mount
from .protocol import Job, Outcome

_SYSTEM = (
    *(f"{top}/{name}" for top in ("/usr", "") for name in ("bin", "sbin", "lib", "lib32", "lib64")),
    *("/usr/libexec", "/usr/share", "/usr/local/lib", "/etc/ld.so.cache", "/etc/alternatives"),
)
_LIST_FONTS = f"import os; os.environ['MPLCONFIGDIR'] = {WORKSPACE!r}; import matplotlib.font_manager"


def python_arguments() -> list[str]:
    """Returns the options that show the system's libraries, this interpreter and its packages, all read-only."""
    python = os.path.realpath(sys.executable)
    standard = os.path.realpath(sysconfig.get_path("stdlib"))
    sites = site_folders()
    arguments = []
    for path in _SYSTEM:
        if os.path.islink(path) and not path.startswith("/etc"):
            arguments += ["--symlink", os.readlink(path), path]
        elif os.path.exists(path):
            arguments += ["--ro-bind", path, path]
    # The folder above the standard library holds libpython, and a conda environment's shared libraries.
    for path in (python, os.path.dirname(standard), *sites):
        if not any(Path(path).is_relative_to(system) for system in _SYSTEM):
            arguments += ["--ro-bind", path, path]
    for name in ("python", "python3"):
        arguments += ["--symlink", python, f"/sandbox/bin/{name}"]
    search = {"PATH": "/sandbox/bin:/usr/bin:/bin", "PYTHONPATH": ":".join([standard, *sites])}
    for name, value in (ENVIRONMENT | search).items():
        arguments += ["--setenv", name, value]
    return arguments


def font_sources() -> list[str]:
    """Returns the files whose change may change the list of fonts."""
    matplotlib = find_spec("matplotlib")
    return [matplotlib.origin, *map(str, machine_fonts())] if matplotlib and matplotlib.origin else []


def cache_fonts(run: Callable[[Job], Outcome], target: Path) -> None:
    """Lists the fonts into the folder `target`, once, so that no program has to."""
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=target.parent) as temporary:
            draft = Path(temporary, "fonts")
            draft.mkdir()
            run(Job(_LIST_FONTS, Mount(draft)))
            with suppress(OSError):  # Another process was first.
                draft.rename(target)
