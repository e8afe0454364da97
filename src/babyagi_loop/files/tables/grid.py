"""A table as text, with the place of each of its parts in the file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

Row = tuple[str, ...]

MAX_CELLS = 30_000_000


class TableError(ValueError):
    """The file cannot be read as a table. The message names the cause and the cure."""


class Reason(StrEnum):
    """Why a row is not a record."""

    TITLE = "title"
    UNITS = "units"
    REPEATED_HEADER = "repeated header"
    SECTION = "section"
    TOTAL = "total"
    BALANCE = "balance"
    NOTE = "note"
    OTHER_TABLE = "other table"


@dataclass(frozen=True)
class SetAside:
    row: int
    reason: Reason
    cells: Row

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.cells).split())[:80]


@dataclass(frozen=True)
class Choices:
    """The arguments of `read_table` that settle what a file leaves open."""

    dayfirst: bool | None = None
    decimal: str | None = None
    yearfirst: bool | None = None
    totals: bool | None = None
    table: int | None = None


@dataclass(frozen=True)
class Grid:
    names: Sequence[str]
    columns: Sequence[Sequence[str]]
    separator: str = ""
    rows: Sequence[int] = ()
    """The row of each record, from 0."""
    positions: Sequence[int] = ()
    """The file's column for each of `columns`, from 0."""
    header_rows: tuple[int, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    unsure: tuple[SetAside, ...] = ()
    """The rows that are among the records but may be totals."""
    fault: str = ""
    """Why this table cannot be read, which matters only if it is the one asked for."""
    lines: Sequence[Row] = ()
    """All rows of the file or sheet."""

    @property
    def quirks(self) -> tuple[str, ...]:
        """How the table differs from a plain one, in words."""
        reasons = {each.reason for each in self.set_aside}
        found = {
            "a title row": Reason.TITLE in reasons,
            "no header": not self.has_names,
            "a total or note row": bool(reasons - {Reason.TITLE, Reason.REPEATED_HEADER, Reason.OTHER_TABLE}),
        }
        return tuple(quirk for quirk, present in found.items() if present)

    @property
    def has_names(self) -> bool:
        return bool(self.header_rows) or not all(name.startswith("column") for name in self.names)


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise TableError(f"{rows:,} rows of {columns:,} columns are over the limit of {MAX_CELLS:,} cells. Split it.")


@contextmanager
def naming_errors(path: object) -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise TableError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise TableError(f"{path}: not text in a common encoding. Save it again as UTF-8.") from None
    except RecursionError:
        raise TableError(f"{path}: nested too deeply to be a table.") from None
