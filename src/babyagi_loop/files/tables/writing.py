"""`write_table`: saves a DataFrame in the format that the file's name says."""

from pathlib import Path
from typing import Any

from ..paths import suffix, with_folder
from ..writing import write_json, write_text


def write_table(path: str | Path, table: Any) -> None:
    """Save as the suffix says. Row labels become a column only if they mean something, as after `groupby`."""
    import pandas as pd

    frame = pd.DataFrame(table)
    if any(frame.index.names):
        frame = frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    if suffix(path) == ".xlsx":
        frame.to_excel(with_folder(path), index=False)
    elif suffix(path) == ".json":
        write_json(path, frame)
    elif suffix(path) == ".html":
        write_text(path, frame.to_html(index=False))
    else:
        write_text(path, frame.to_csv(index=False, sep="\t" if suffix(path) == ".tsv" else ","))
