"""Gives programs OCR."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from ..errors import SetupError
from ..system.extras import require
from . import open_sandbox
from .mount import Mount
from .protocol import Job, Sandbox


def install_ocr(sandbox: Sandbox, *, base_image: str, cache: Path, notify: Callable[[str], None]) -> None:
    """Installs the `ocr` extra so that the open sandbox's next program has it, or raises SetupError."""
    require("ocr", cache, notify)
    # Bubblewrap shows the host's packages. Opening Docker builds the image that open sandboxes then start from.
    if sandbox.name == "docker":
        open_sandbox("docker", base_image=base_image, cache=cache, notify=notify)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        if error := sandbox.run(Job("import cv2, onnxruntime, rapidocr", Mount(Path(folder)))).error:
            raise SetupError(f"OCR does not work in the sandbox ({error.splitlines()[-1]}). Try the other `--sandbox`.")
