"""The file functions that every program has, for the chores that a small model gets subtly wrong."""

from .listing import list_files
from .reading import read_json, read_lines, read_text
from .tables.reading import read_table
from .tables.writing import write_table
from .writing import append_line, write_json, write_lines, write_text, write_zip

__all__ = [
    "append_line",
    "list_files",
    "read_json",
    "read_lines",
    "read_table",
    "read_text",
    "write_json",
    "write_lines",
    "write_table",
    "write_text",
    "write_zip",
]
