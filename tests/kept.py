"""Costly folders and vectors that are made once, and then serve every worker and every later test run."""

import hashlib
import shutil
import time
import uuid
from array import array
from pathlib import Path

from filelock import FileLock

from babyagi_local import CACHE

KEPT = CACHE / "tests" / "kept"
UNUSED_SECONDS = 24 * 3600


def kept_folder(inputs, make, root=KEPT):
    """Returns a folder that `make(folder)` has filled. It is made again when one of the files `inputs` changes."""
    stamps = [(str(file), file.stat().st_mtime_ns, file.stat().st_size) for file in sorted(map(Path, inputs))]
    place = root / _digest(stamps)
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


class KeptVectors:
    """The real embedder, which is asked about each text only once. The vectors lie in `folder`."""

    def __init__(self, embedder, folder):
        self.name, self._embedder, self._folder = embedder.name, embedder, folder

    def embed(self, texts):
        files = {text: self._folder / _digest((self.name, text)) for text in texts}
        if new := [text for text, file in files.items() if not file.exists()]:
            for text, vector in zip(new, self._embedder.embed(new), strict=True):
                (draft := self._folder / uuid.uuid4().hex).write_bytes(array("f", vector))
                draft.replace(files[text])
        return [array("f", files[text].read_bytes()).tolist() for text in texts]


def _digest(value):
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
