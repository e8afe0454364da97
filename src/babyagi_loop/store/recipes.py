"""Recipes: the programs of a confirmed run, kept in versions under its replay key."""

from dataclasses import asdict, dataclass

import sqlalchemy as sa

from ..records import Program
from .database import Database
from .schema import recipes


@dataclass(frozen=True)
class Step:
    task: int
    text: str
    program: Program
    one_shot: str
    """The name of the one-shot that shows this step. Without that file the step does not replay."""
    seal: str
    """The digest of that one-shot's program when the step was learned. An edit of the file breaks it."""


@dataclass(frozen=True)
class Recipe:
    key: str
    version: int
    run: str
    steps: tuple[Step, ...]
    retired: bool


class Recipes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def versions(self, key: str) -> list[Recipe]:
        """Oldest first."""
        return self._select(recipes.c.key == key)

    def using(self, one_shot: str) -> list[Recipe]:
        near = self._select(sa.cast(recipes.c.steps, sa.Text).contains(one_shot, autoescape=True))
        return [recipe for recipe in near if any(step.one_shot == one_shot for step in recipe.steps)]

    def add(self, key: str, run: str, steps: list[Step], alone: bool) -> None:
        """With `alone` the new version retires the others. Without, it is tried after them."""
        same_key = recipes.c.key == key
        with self._database.writing() as connection:
            if alone:
                connection.execute(recipes.update().where(same_key).values(retired=True))
            version = (connection.scalar(sa.select(sa.func.max(recipes.c.version)).where(same_key)) or 0) + 1
            stored = [asdict(step) for step in steps]
            connection.execute(recipes.insert().values(key=key, version=version, run=run, steps=stored, retired=False))

    def restore(self, recipe: Recipe) -> None:
        with self._database.writing() as connection:
            versions = recipes.update().where(recipes.c.key == recipe.key)
            connection.execute(versions.values(retired=recipes.c.version != recipe.version))

    def remove(self, key: str) -> None:
        with self._database.writing() as connection:
            connection.execute(recipes.delete().where(recipes.c.key == key))

    def _select(self, condition: sa.ColumnElement[bool]) -> list[Recipe]:
        with self._database.reading() as connection:
            rows = connection.execute(recipes.select().where(condition).order_by(recipes.c.version)).all()
        return [
            Recipe(
                row.key,
                row.version,
                row.run,
                tuple(Step(**{**step, "program": Program.load(step["program"])}) for step in row.steps),
                row.retired,
            )
            for row in rows
        ]
