"""Files sent for a run to come. Each has a folder of its own, so that it keeps its name."""

import asyncio
import re
import secrets
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import SetupError, UsageError
from .shapes import WithFiles

KEPT_DAYS = 30
MAX_STORED_BYTES = 2_000_000_000
_MAX_NAME_BYTES = 200


async def store(state: Path, name: str, chunks: AsyncIterator[bytes]) -> str:
    """Returns the upload's id."""
    if name in ("", ".", "..") or re.search(r"[/\\\x00-\x1f]", name) or len(name.encode()) > _MAX_NAME_BYTES:
        raise UsageError(f"{name!r} cannot be a file's name. Give one without folders, up to {_MAX_NAME_BYTES} bytes.")
    folder = state / "uploads" / f"u-{secrets.token_hex(8)}"
    if await asyncio.to_thread(_sweep, folder.parent) > MAX_STORED_BYTES:
        raise SetupError(f"Uploads fill over {MAX_STORED_BYTES // 10**9} GB. Delete some from {folder.parent}.")
    try:
        folder.mkdir(parents=True)
        with (folder / name).open("wb") as file:
            async for chunk in chunks:
                file.write(chunk)
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise SetupError(f"Cannot store {name} in {folder.parent}: {error.strerror}. Free space there.") from None
        raise
    return folder.name


def settings_of(request: WithFiles, state: Path) -> dict[str, Any]:
    """The request's settings, with its uploads as paths."""
    lists = {"attach": request.attach, "image": request.image}
    return request.given() | {name: [_find(state, upload) for upload in ids] for name, ids in lists.items() if ids}


def _find(state: Path, upload: str) -> Path:
    if re.fullmatch(r"u-[0-9a-f]{16}", upload):
        for path in (state / "uploads").glob(f"{upload}/*"):
            return path
    raise UsageError(f"There is no upload {upload}. Attach the file again.")


def _sweep(uploads: Path) -> int:
    """Remove the old ones. Returns the size of the rest."""
    size = 0
    for path in list(uploads.glob("u-*/*")):
        with suppress(FileNotFoundError):
            if (status := path.stat()).st_mtime < time.time() - KEPT_DAYS * 86400:
                shutil.rmtree(path.parent)
            else:
                size += status.st_size
    return size
