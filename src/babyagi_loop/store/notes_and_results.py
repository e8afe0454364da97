"""What one memory can recall of the database: tasks' results, and notes."""

import sqlalchemy as sa

from .database import Database
from .schema import Text, events, notes, runs, tasks

Entry = tuple[int, str, str]
"""A number that rises with each new entry, an id, and the text."""


class NotesAndResults:
    def __init__(self, database: Database, memory: str) -> None:
        self._database, self._memory = database, memory

    def results_after(self, number: int, limit: int) -> list[Entry]:
        """A replay repeats a result that is known, and would fill the index with copies."""
        this_task = sa.and_(tasks.c.run == events.c.run, tasks.c.id == events.c.task)
        query = sa.select(events.c.number, tasks).join(tasks, this_task).join(runs, runs.c.id == events.c.run)
        query = query.where(events.c.kind == "TaskEnded", events.c.number > number)
        forgetful = sa.cast(runs.c.settings, sa.Text).contains('"no_memory": true', autoescape=True)
        query = query.where(runs.c.memory == self._memory, ~runs.c.replayed, ~forgetful)
        with self._database.reading() as connection:
            return [
                (
                    row.number,
                    f"{row.run}/{row.id}",
                    f"{row.text[:1000]}\n= {row.status}: {(row.answer or row.reason)[:1000]}",
                )
                for row in connection.execute(query.order_by(events.c.number).limit(limit))
            ]

    def notes_after(self, number: int, limit: int) -> list[Entry]:
        query = notes.select().where(notes.c.memory == self._memory, notes.c.number > number)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(notes.c.number).limit(limit))
            return [(row.number, f"note-{row.number}", row.text) for row in rows]

    def forget_note(self, name: str) -> bool:
        with self._database.writing() as connection:
            named = notes.c.memory == self._memory, "note-" + sa.cast(notes.c.number, Text) == name
            return bool(connection.execute(notes.delete().where(*named)).rowcount)
