"""PyPI packages that the user has approved for programs. The host only unpacks their wheels."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import SetupError
from .libraries import LIBRARIES
from .mount import Mount
from .probe import DESCRIBE_PYTHON, fingerprint, wheel_options
from .protocol import Job, Sandbox, ToolError

_WORD = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"
_BOUND = r"(?:[=!<>~]=|[<>])[0-9][A-Za-z0-9.*]*"
_REQUIREMENT = re.compile(rf"({_WORD})((?:\[[A-Za-z0-9,_-]+\])?(?:{_BOUND}(?:,{_BOUND})*)?)")
_LONGEST = 200
_INSTALL_SECONDS = 900
_UNUSED_SECONDS = 24 * 3600
# --only-binary does not hold for a dependency that a wheel names by URL, and pip builds by starting Python.
_PIP = """
import runpy, sys
def refuse_builds(event, arguments):
    if event == "subprocess.Popen" and arguments[0] == sys.executable:
        sys.exit("ERROR: it needs a package that is not a wheel")
sys.addaudithook(refuse_builds)
runpy.run_module("pip", run_name="__main__", alter_sys=True)
"""
_DISTRIBUTIONS = {
    **{module: name for name, module in LIBRARIES.items()},
    "attr": "attrs",
    "Bio": "biopython",
    "Crypto": "pycryptodome",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "fitz": "pymupdf",
    "fpdf": "fpdf2",
    "git": "gitpython",
    "jwt": "pyjwt",
    "magic": "python-magic",
    "odf": "odfpy",
    "OpenSSL": "pyopenssl",
    "pdfminer": "pdfminer-six",
    "psycopg2": "psycopg2-binary",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "slugify": "python-slugify",
}


def distribution_for(module: str) -> str:
    """Returns the PyPI name behind an import, which for most is the import's own."""
    top = module.partition(".")[0]
    return _DISTRIBUTIONS.get(top, top)


class Packages:
    """`approved.txt` is the record. An installation is named for that list and a Python, and never changes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._record = self._folder / "approved.txt"

    def names(self) -> list[str]:
        """Returns the approved requirements, such as "sympy" and "shapely>=2"."""
        return sorted(self._record.read_text("utf-8").split()) if self._record.exists() else []

    def add(self, name: str, sandbox: Sandbox) -> None:
        """Install and record a package, or raise ToolError and change nothing."""
        project, rest = _split(name)
        with self._locked():
            names = sorted([*(other for other in self.names() if _split(other)[0] != project), project + rest])
            try:
                self._install(names, sandbox)
            except ToolError as error:
                raise ToolError(f"{name} could not be added: {error}") from None
            with tempfile.NamedTemporaryFile("w", dir=self._folder, delete=False) as draft:
                draft.write("".join(f"{name}\n" for name in names))
                draft.flush()
                os.fsync(draft.fileno())
            os.replace(draft.name, self._record)

    def folder_for(self, sandbox: Sandbox) -> Path | None:
        """Returns the folder for `Job.packages`. Raises SetupError if it has to be made anew and cannot be."""
        if not (names := self.names()):
            return None
        with suppress(FileNotFoundError):
            os.utime(target := self._target(names, sandbox))
            return target
        try:
            with self._locked():
                return self._install(names, sandbox)
        except ToolError as error:
            raise SetupError(
                f"The approved packages could not be installed for this sandbox ({error}). "
                f"Check the network, or take the package out of {self._record}."
            ) from None

    def _target(self, names: list[str], sandbox: Sandbox) -> Path:
        return self._folder / f"installed-{fingerprint(sandbox.runtime, names)}"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "lock"):
            yield

    def _install(self, names: list[str], sandbox: Sandbox) -> Path:
        """Installs all of them together, so that pip settles on versions that agree."""
        if (target := self._target(names, sandbox)).is_dir():
            return target
        requirements = ["".join(_split(name)) for name in names]
        with tempfile.TemporaryDirectory(dir=self._folder, prefix="installed-draft-") as draft:
            described = sandbox.run(Job(DESCRIBE_PYTHON, Mount(Path(draft))))
            if described.error:
                raise ToolError(f"the sandbox did not name its Python: {described.error.splitlines()[-1]}")
            command = [sys.executable, "-I", "-c", _PIP, "install", "--quiet", "--disable-pip-version-check"]
            command += ["--no-input", "--retries=1", "--only-binary=:all:", f"--target={draft}/packages"]
            command += [*wheel_options(*json.loads(described.output)), *requirements]
            try:
                pip = subprocess.run(
                    command, cwd=draft, capture_output=True, errors="replace", timeout=_INSTALL_SECONDS
                )
            except subprocess.TimeoutExpired:
                raise ToolError(f"pip took more than {_INSTALL_SECONDS} s") from None
            if pip.returncode:
                errors = re.findall(r"(?m)^(?:SystemExit: )?ERROR: (.*)", pip.stderr) or [pip.stderr.strip()]
                raise ToolError(f"{errors[-1][-300:]} (only wheels are installed)")
            Path(draft, "packages").rename(target)
        # An installation that was used lately may be mounted in another run's sandbox.
        for other in self._folder.glob("installed-*"):
            if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(other.rename(self._folder / f"installed-old-{time.time_ns()}"), ignore_errors=True)
        return target


def _split(requirement: str) -> tuple[str, str]:
    """Returns the normal name, which has no dot that pip could take for a file's, and any extras and versions."""
    compact = re.sub(r" *([,<>=!~]+) *", r"\1", requirement.strip()) if len(requirement) <= _LONGEST else ""
    if not (match := _REQUIREMENT.fullmatch(compact)):
        raise ToolError(f"{requirement[:_LONGEST]!r} is not a PyPI name, such as 'lxml' or 'lxml>=5'")
    return re.sub(r"[-_.]+", "-", match[1]).lower(), match[2]
