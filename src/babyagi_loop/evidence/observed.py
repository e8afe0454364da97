"""What a program was seen to do, as a recipe stores it."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from pydantic import BaseModel, ValidationError


class SeenColumn(BaseModel):
    filled: float = 0
    """The share of rows with a value, in the file where that was least."""
    forms: set[str] = set()
    """How its numbers or dates were written. Empty for a column of words."""
    values: set[str] = set()
    """Its words, if they were few."""
    repeats: bool = False
    """Whether those words recurred, as the names of categories do."""


class Observed(BaseModel):
    """Part of the stored format: every field has a default."""

    findings: set[str] = set()
    """The keys of what spoke against the run that was confirmed all the same. They do not count against a replay."""
    read_kinds: set[str] = set()
    """The suffixes of the files that it took from the folders that it listed."""
    headers: set[str] = set()
    """The names of all its tables' columns."""
    columns: dict[str, SeenColumn] = {}
    """The columns that it used."""
    places: dict[str, set[int]] = {}
    """For each word that it looked for in text, after how many words of a line that stood."""
    line_dates: set[str] = set()
    """How the dates in that text were written."""
    period: tuple[date, date] | None = None
    """The first and last day for which its literals are right, if they tie it to a period."""

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Observed | None":
        """Returns None for a program that was stored without a readable record."""
        try:
            return cls.model_validate(stored) if stored else None
        except ValidationError:
            return None

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
