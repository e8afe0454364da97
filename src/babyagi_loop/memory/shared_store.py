"""One-shots that several machines share. The database is their record, and each home's folder mirrors it."""

from pathlib import Path

from ..store.database import Database
from ..store.schema import one_shots
from .oneshot_store import OneShotStore


class SharedOneShotStore(OneShotStore):
    def __init__(self, folder: Path, starters: Path, database: Database, memory: str) -> None:
        super().__init__(folder, starters)
        self._database, self._memory = database, memory
        # The marker lies in the mirrored folder, so deleting the folder fetches all the files again.
        self._mark = folder / f".mirrored-{database.identity}"

    def write(self, name: str, text: str) -> None:
        self._publish(name, text)
        self.pull()

    def remove(self, name: str, path: Path) -> None:
        self._publish(name, None)
        self.pull()

    def publish_all(self) -> None:
        """Writes the folder's one-shots, and the names of its forgotten starters, to the database."""
        for name in self._forgotten_names():
            self._publish(name, None)
        for name, file in self.listing().files.items():
            if not (path := Path(file.path)).is_relative_to(self._starters):
                self._publish(name, path.read_text(encoding="utf-8-sig", errors="replace"))

    def _publish(self, name: str, text: str | None) -> None:
        same = one_shots.c.memory == self._memory, one_shots.c.name == name
        with self._database.writing() as connection:
            connection.execute(one_shots.delete().where(*same))
            connection.execute(one_shots.insert(), {"memory": self._memory, "name": name, "text": text})

    def pull(self) -> None:
        """Updates the folder with what any machine has written or forgotten since the last pull."""
        mark = int(self._mark.read_text() or 0) if self._mark.exists() else 0
        newer = one_shots.select().where(one_shots.c.memory == self._memory, one_shots.c.number > mark)
        with self._database.reading() as connection:
            rows = connection.execute(newer.order_by(one_shots.c.number)).all()
        for row in rows:
            if row.text is not None:
                super().write(row.name, row.text)
            elif path := self.path(row.name):
                super().remove(row.name, path)
        if rows:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._mark.write_text(str(rows[-1].number))
