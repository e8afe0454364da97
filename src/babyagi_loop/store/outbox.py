"""Notices that have yet to be delivered."""

from dataclasses import dataclass
from typing import Literal

from .database import Database
from .schema import notices

Level = Literal["info", "success", "warning", "failure"]


@dataclass(frozen=True)
class OutboxEntry:
    number: int
    title: str
    body: str
    level: Level
    delivered: list[str]
    """The digests of the addresses that have it."""
    tries: int
    due: float


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, title: str, body: str, level: Level) -> None:
        with self._database.writing() as connection:
            connection.execute(
                notices.insert().values(title=title, body=body, level=level, delivered=[], tries=0, due=0)
            )

    def take(self, now: float, until: float) -> OutboxEntry | None:
        """The oldest that is due. No other daemon gets it before `until`."""
        oldest = notices.select().where(notices.c.due <= now).order_by(notices.c.number).limit(1)
        with self._database.reading() as connection:
            if not connection.execute(oldest).first():
                return None
        with self._database.writing() as connection:
            if not (row := connection.execute(oldest).mappings().first()):
                return None
            connection.execute(notices.update().where(notices.c.number == row["number"]).values(due=until))
            return OutboxEntry(**row)

    def postpone(self, entry: OutboxEntry, delivered: list[str], due: float) -> None:
        same = notices.update().where(notices.c.number == entry.number)
        with self._database.writing() as connection:
            connection.execute(same.values(delivered=delivered, tries=entry.tries + 1, due=due))

    def remove(self, entry: OutboxEntry) -> None:
        with self._database.writing() as connection:
            connection.execute(notices.delete().where(notices.c.number == entry.number))
