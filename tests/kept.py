"""Costly folders that are made once, and then serve every worker and every later test run."""

import hashlib
import shutil
import time
from pathlib import Path

from filelock import FileLock

from babyagi_local import CACHE

KEPT = CACHE / "tests" / "kept"
UNUSED_SECONDS = 24 * 3600


def kept_folder(inputs, make, root=KEPT):
    """Returns a folder that `make(folder)` has filled. It is made again when one of the files `inputs` changes."""
    stamps = [(str(file), file.stat().st_mtime_ns, file.stat().st_size) for file in sorted(map(Path, inputs))]
    place = root / hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]
    place.mkdir(parents=True, exist_ok=True)
    place.touch()
    with FileLock(place / "lock"):
        if not (place / "complete").exists():
            shutil.rmtree(place / "folder", ignore_errors=True)
            (place / "folder").mkdir()
            make(place / "folder")
            (place / "complete").touch()
            _remove_unused(root)
    return place / "folder"


def _remove_unused(root):
    with FileLock(root / "tidying.lock"):
        for place in root.glob("*/"):
            if time.time() - place.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(place, ignore_errors=True)
