"""Builds the Docker image that programs run in: a base with Python, and the libraries on top."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from docker import DockerClient
from docker.errors import DockerException, ImageNotFound
from docker.types import LogConfig

from ..errors import SetupError
from . import owner
from .guest import FONTS
from .probe import DESCRIBE_PYTHON, fingerprint, wheel_options

_LIBRARIES = ("pandas>=3,<4", "numpy", "matplotlib", "openpyxl", "pillow", "pypdf", "beautifulsoup4")
_RETRY_SECONDS = 6 * 3600
_DOWNLOAD_SECONDS = 1200
# The base need not have pip: it runs from its own wheel.
_RECIPE = f"""
USER root
COPY wheels /wheels
ENV PYTHONPATH=/opt/libraries
RUN python3 "$(echo /wheels/pip-*.whl)/pip" install -q --no-index --no-deps --target /opt/libraries /wheels/*.whl \\
 && MPLCONFIGDIR={FONTS} python3 -c "import matplotlib.font_manager, pandas" && chmod -R a+rX /sandbox \\
 && python3 -m compileall -qq "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')" -x '/tests?/' \\
 && (command -v python || ln -s "$(command -v python3)" /usr/bin/python)
"""


class Unavailable(SetupError):
    """Docker cannot be used, and bubblewrap may stand in."""


def ensure_image(client: DockerClient, base: str, cache: Path, notify: Callable[[str], None], *, retry: bool) -> str:
    """The image's id. Unless `retry`, a build that failed lately is not tried again."""
    pinned = [_pin(library) for library in _LIBRARIES]
    key = fingerprint(base, pinned, _RECIPE)
    tag = f"babyagi-local-sandbox:{key}"
    with suppress(ImageNotFound):
        return str(client.images.get(tag).id)
    from filelock import FileLock

    cache.mkdir(parents=True, exist_ok=True)
    failure = cache / f"image-{key}.failed"
    with FileLock(cache / f"image-{key}.lock"):
        with suppress(ImageNotFound):  # Another process has built it meanwhile.
            return str(client.images.get(tag).id)
        if not retry and failure.exists() and time.time() - failure.stat().st_mtime < _RETRY_SECONDS:
            raise Unavailable(f"{failure.read_text('utf-8')}, and `--sandbox docker` tries again")
        notify(f"Building the sandbox image from {base}. This happens once, and can take a few minutes.")
        try:
            image = _build(client, base, pinned, tag)
        except (DockerException, OSError, ValueError, subprocess.TimeoutExpired) as error:
            detail = " ".join(str(getattr(error, "explanation", None) or error).split())[-300:]
            reason = f"The sandbox image could not be built from {base} ({detail})"
            failure.write_text(reason, "utf-8")
            raise Unavailable(reason) from error
        failure.unlink(missing_ok=True)
        return image


def _pin(library: str) -> str:
    name = library.partition(">")[0]
    with suppress(metadata.PackageNotFoundError):
        return f"{name}=={metadata.version(name)}"
    return library


def _build(client: DockerClient, base: str, pinned: list[str], tag: str) -> str:
    try:
        base_id = str(client.images.get(base).id)
    except ImageNotFound:
        base_id = str(client.images.pull(base).id)
    target = _target(client, base_id)
    with tempfile.TemporaryDirectory() as folder:
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-input"]
        download += ["--retries=1", "--only-binary=:all:", f"--dest={folder}/wheels", *target, "pip"]
        # The host's versions may have no wheel for the base's Python.
        for requirements in (pinned, _LIBRARIES):
            pip = subprocess.run([*download, *requirements], capture_output=True, text=True, timeout=_DOWNLOAD_SECONDS)
            if pip.returncode == 0:
                break
        else:
            raise ValueError(f"pip could not download the libraries: {pip.stderr[-200:]}")
        Path(folder, "Dockerfile").write_text(f"FROM {base_id}{_RECIPE}")
        image, _ = client.images.build(
            path=folder, tag=tag, network_mode="none", rm=True, forcerm=True, use_config_proxy=False
        )
    return str(image.id)


def _target(client: DockerClient, base_id: str) -> list[str]:
    """The options that make pip choose wheels for the base's Python, whatever the host runs."""
    container = client.containers.create(
        base_id,
        entrypoint=["python3", "-c", DESCRIBE_PYTHON],
        network_mode="none",
        labels=owner.labels(),
        log_config=LogConfig(type="json-file"),
    )
    try:
        container.start()
        container.wait(timeout=60)
        described = json.loads(container.logs(stderr=False))
    finally:
        container.remove(force=True, v=True)
    return wheel_options(*described)
