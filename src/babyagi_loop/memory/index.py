"""The vector index. It only mirrors the database and `memories/`, so it can be deleted at any time."""

import json
import shutil
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from filelock import FileLock

from ..errors import Error, SetupError
from .embedder import Embedder

Kind = Literal["one-shots", "references", "results", "notes"]
"""A reference is a one-shot that can be searched for but is not used as an example."""
T = TypeVar("T")
FORMAT = 2


@dataclass(frozen=True)
class Hit:
    id: str
    text: str
    similarity: float


@dataclass
class _Client:
    chroma: Any
    generation: str


# Chroma keeps one system per folder and process, so all indexes on a folder must share and renew one client.
_clients: dict[Path, _Client] = {}
_turn = threading.RLock()


class Index:
    """A Chroma index.

    Embedded Chroma is unsafe across processes, so it is used under a file lock, and reopened after another process
    wrote.
    """

    def __init__(self, folder: Path, embedder: Embedder, notify: Callable[[str], None]) -> None:
        self._folder, self._embedder, self._notify = folder, embedder, notify
        self._stamp = folder / "stamp.json"
        self._state: dict[str, Any] = {}

    @property
    def notes(self) -> dict[str, Any]:
        """Returns the caller's record of what is indexed. It is saved with each write, and emptied with the index."""
        notes: dict[str, Any] = self._state["notes"]
        return notes

    @property
    def ledger(self) -> dict[str, Any]:
        """Returns a record like `notes`, for what is too long to read at every use. Setting it saves it."""
        path = self._folder / "ledger.json"
        return dict(json.loads(path.read_text())) if path.exists() else {}

    @ledger.setter
    def ledger(self, ledger: dict[str, Any]) -> None:
        _write(self._folder / "ledger.json", ledger)

    def use(self, work: Callable[[], T]) -> T:
        """Calls `work` under the lock, and returns its result.

        The other methods may be called only inside `work`. A damaged index is emptied first.
        """
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with _turn, FileLock(f"{self._folder}.lock"):
            try:
                self._open()
                return work()
            except (Error, KeyboardInterrupt, SystemExit):
                raise
            except BaseException:  # A panic in Chroma's native code is no Exception.
                self._notify("The memory index was damaged, and is being rebuilt.")
            try:
                self.clear()
                return work()
            except Error:
                raise
            except Exception as error:
                raise SetupError(
                    f"The memory index in {self._folder} cannot be built: {error}. Check the disk's free space."
                ) from error

    def clear(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._open()

    def close(self) -> None:
        with _turn:
            if client := _clients.pop(self._folder, None):
                client.chroma.close()

    def update(self, kind: Kind, texts: Mapping[str, str], gone: Sequence[str], **notes: Any) -> None:
        # The generation changes first. After a kill in mid-write, other processes still reopen the index, and the old
        # notes make them redo the write.
        self._state["generation"] = _clients[self._folder].generation = uuid.uuid4().hex
        self._save()
        collection, size = self._collection(kind), _clients[self._folder].chroma.get_max_batch_size()
        for start in range(0, len(gone), size):
            collection.delete(list(gone[start : start + size]))
        ids = list(texts)
        for start in range(0, len(ids), size):
            batch = ids[start : start + size]
            documents = [texts[id_].encode(errors="replace").decode() for id_ in batch]
            collection.upsert(batch, self._embedder.embed(documents), documents=documents)
        self.note(**notes)

    def note(self, **notes: Any) -> None:
        self.notes.update(notes)
        self._save()

    def nearest(self, kind: Kind, text: str, count: int) -> list[Hit]:
        found = self._collection(kind).query(self._embedder.embed([text]), n_results=count)
        rows = zip(found["ids"][0], found["documents"][0], found["distances"][0], strict=True)
        return [Hit(id_, document, 1 - distance) for id_, document, distance in rows]

    def _open(self) -> None:
        fresh = {"format": FORMAT, "embedder": self._embedder.name}
        self._state = json.loads(self._stamp.read_text()) if self._stamp.exists() else {}
        if not fresh.items() <= self._state.items() or not (self._folder / self._state["build"]).exists():
            self.close()
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir()
            # Each build has a folder of its own: once Chroma has failed to open a path, it fails there for good.
            self._state = {**fresh, "build": uuid.uuid4().hex, "generation": uuid.uuid4().hex, "notes": {}}
            self._save()
        client = _clients.get(self._folder)
        if not client or client.generation != self._state["generation"]:
            self.close()
            _clients[self._folder] = _Client(_connect(self._folder / self._state["build"]), self._state["generation"])

    def _collection(self, kind: Kind) -> Any:
        return _clients[self._folder].chroma.get_or_create_collection(
            kind, embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
        )

    def _save(self) -> None:
        _write(self._stamp, self._state)


def _write(path: Path, value: object) -> None:
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps(value))
    draft.replace(path)


def _connect(folder: Path) -> Any:
    from unittest.mock import patch

    # Chroma would read the working folder's `.env`, which belongs to whatever project the user is in.
    with patch("pydantic_settings.DotEnvSettingsSource._read_env_files", return_value={}, create=True):
        import chromadb

        return chromadb.PersistentClient(folder, chromadb.config.Settings(anonymized_telemetry=False))
