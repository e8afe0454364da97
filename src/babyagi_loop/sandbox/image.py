"""Builds the Docker image that programs run in: a base with Python, and the libraries on top."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docker import DockerClient
from docker.errors import DockerException, ImageNotFound
from docker.types import LogConfig

from ..errors import SetupError
from . import owner
from .guest import FONTS
from .libraries import LIBRARIES, OCR_LIBRARIES, installed_versions, machine_fonts
from .probe import DESCRIBE_PYTHON, fingerprint, wheel_options

_REPOSITORY = "babyagi-local-sandbox"
_ANY_VERSION = ("pandas>=3,<4",)
_RETRY_SECONDS = 6 * 3600
_DOWNLOAD_SECONDS = 1200
# The base need not have pip: it runs from its own wheel.
_INSTALL = 'python3 "$(echo /wheels/pip-*.whl)/pip" install -q --no-index --no-deps /wheels/*.whl --target'
_RECIPE = f"""
USER root
COPY wheels /wheels
COPY fonts /usr/share/fonts/host
ENV PYTHONPATH=/opt/libraries
RUN {_INSTALL} /opt/libraries && chmod -R a+rX /usr/share/fonts \\
 && MPLCONFIGDIR={FONTS} python3 -c "import matplotlib.font_manager, pandas" && chmod -R a+rX /sandbox \\
 && python3 -m compileall -qq "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')" -x '/tests?/' \\
 && rm -r /wheels && (command -v python || ln -s "$(command -v python3)" /usr/bin/python)
"""
_OCR_RECIPE = f"""
COPY wheels /wheels
ENV PYTHONPATH=/opt/libraries:/opt/ocr
RUN {_INSTALL} /opt/ocr && rm -r /wheels
"""


class Unavailable(SetupError):
    """Docker cannot be used, and bubblewrap may stand in."""


@dataclass(frozen=True)
class _Layer:
    title: str
    base: str
    recipe: str
    libraries: Sequence[str]
    fonts: Sequence[Path] = ()


def ensure_image(client: DockerClient, base: str, cache: Path, notify: Callable[[str], None], *, retry: bool) -> str:
    """Returns the name of the image. Unless `retry`, a build that failed lately is not tried again.

    The name passes to an image with OCR once that extra is installed, so sandboxes that are open get it too.
    """
    versions = installed_versions()
    layer = _Layer(f"from {base}", base, _RECIPE, [*LIBRARIES], machine_fonts())
    image = _ensure_layer(client, layer, versions, cache, notify, retry)
    tag = image.removeprefix("sha256:")[:16]
    if all(library in versions for library in OCR_LIBRARIES):
        try:
            layer = _Layer("with OCR", image, _OCR_RECIPE, OCR_LIBRARIES)
            image = _ensure_layer(client, layer, versions, cache, notify, retry)
        except Unavailable as error:
            notify(f"{error}. Scans stay unread.")
    client.api.tag(image, _REPOSITORY, tag)
    return f"{_REPOSITORY}:{tag}"


def _ensure_layer(
    client: DockerClient,
    layer: _Layer,
    versions: dict[str, str],
    cache: Path,
    notify: Callable[[str], None],
    retry: bool,
) -> str:
    """Returns the id of the layer's image."""
    key = fingerprint(layer, [versions.get(library) for library in layer.libraries])
    tag = f"{_REPOSITORY}:{key}"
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
        notify(f"Building the sandbox image {layer.title}. This happens once, and can take a few minutes.")
        try:
            image = _build(client, layer, versions, tag, notify)
        except (DockerException, OSError, ValueError, subprocess.TimeoutExpired) as error:
            detail = " ".join(str(getattr(error, "explanation", None) or error).split())[-300:]
            reason = f"The sandbox image could not be built {layer.title} ({detail})"
            failure.write_text(reason, "utf-8")
            raise Unavailable(reason) from error
        failure.unlink(missing_ok=True)
        return image


def _build(
    client: DockerClient, layer: _Layer, versions: dict[str, str], tag: str, notify: Callable[[str], None]
) -> str:
    try:
        base_id = str(client.images.get(layer.base).id)
    except ImageNotFound:
        base_id = str(client.images.pull(layer.base).id)
    target = _target(client, base_id)
    with tempfile.TemporaryDirectory() as folder:
        _download(Path(folder), layer.libraries, versions, target, notify)
        Path(folder, "fonts").mkdir()
        for font in layer.fonts:
            shutil.copyfile(font, Path(folder, "fonts", font.name))
        Path(folder, "Dockerfile").write_text(f"FROM {base_id}{layer.recipe}")
        image, _ = client.images.build(
            path=folder, tag=tag, network_mode="none", rm=True, forcerm=True, use_config_proxy=False
        )
    return str(image.id)


def _download(
    folder: Path, libraries: Sequence[str], versions: dict[str, str], target: list[str], notify: Callable[[str], None]
) -> None:
    """Downloads the libraries and all that they need into `folder`/wheels, at this machine's versions if it can."""
    pins = folder / "pins.txt"
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-input"]
    download += ["--retries=1", "--only-binary=:all:", f"--dest={folder}/wheels", *target, "pip", *libraries]
    every = {name: f"{name}=={version}" for name, version in versions.items() if name != "pip"}
    listed = [pin for name, pin in every.items() if name in libraries]
    # What the libraries need may differ between two Pythons even where they themselves do not.
    for bounds in (every.values(), listed, _ANY_VERSION):
        pins.write_text("\n".join(bounds))
        command = [*download, f"--constraint={pins}"]
        pip = subprocess.run(command, capture_output=True, text=True, timeout=_DOWNLOAD_SECONDS)
        if pip.returncode == 0:
            if bounds is _ANY_VERSION:
                notify("The image's Python has no wheels of this machine's versions, so it gets other versions.")
            return
    raise ValueError(f"pip could not download the libraries: {pip.stderr[-200:]}")


def _target(client: DockerClient, base_id: str) -> list[str]:
    """Returns the options that make pip choose wheels for the base's Python, whatever the host runs."""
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
