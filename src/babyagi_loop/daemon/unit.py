"""A systemd user unit for the daemon."""

import getpass
import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..settings import PREFIX, Settings

_CARRIED = ("PATH", "PYTHONPATH", "DOCKER_HOST", "HF_HOME")
_TEXT = """\
[Unit]
Description=babyagi-local: schedules, detached runs and the web page
StartLimitIntervalSec=0

[Service]
ExecStart={command}
{environment}
Restart=on-failure
RestartSec=10
# The daemon stops its children itself, and outlives one that runs out of memory.
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec=90

[Install]
WantedBy=default.target
"""


def install(settings: Settings, port: int | None, notify: Callable[[str], None]) -> dict[str, Any]:
    """Writes the unit file, and returns its `path` and the commands to run `next`."""
    if checkout := os.environ.get("BABYAGI_CHECKOUT"):
        # The service starts through the launcher, which keeps its environment up to date.
        command = [os.path.realpath(sys.executable), os.path.join(checkout, "babyagi_local.py")]
    else:
        command = [sys.executable, "-P", "-m", "babyagi_loop"]
    command += ["daemon", *([] if port is None else ["--port", str(port)])]
    environment = {f"{PREFIX}HOME": str(settings.home), f"{PREFIX}CACHE": str(settings.cache)}
    environment |= {name: os.environ[name] for name in _CARRIED if name in os.environ}
    lines = [f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()]
    words = [_quoted(command[0]), *(_quoted(word).replace("$", "$$") for word in command[1:])]

    folder = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "systemd" / "user"
    path = folder / "babyagi-local.service"
    if path.exists() and lines[0] not in path.read_text(encoding="utf-8").splitlines():
        path = folder / f"babyagi-local-{hashlib.sha256(bytes(settings.home)).hexdigest()[:6]}.service"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(_TEXT.format(command=" ".join(words), environment="\n".join(lines)), encoding="utf-8")

    names = {PREFIX + name.upper() for name in Settings.model_fields}
    if left_out := sorted(names & os.environ.keys() - environment.keys()):
        notify(f"The service will not see this shell's {', '.join(left_out)}. Put those in {settings.home / '.env'}.")
    steps = ["systemctl --user daemon-reload", f"systemctl --user enable --now {path.name}"]
    return {"path": str(path), "next": [*steps, f"loginctl enable-linger {getpass.getuser()}"]}


def _quoted(word: str) -> str:
    if not word.isprintable():
        raise UsageError(f"A unit file cannot hold {word!a}. Choose a path of printable characters.")
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
