"""Masks the specific names and values in a task.

Embeddings follow the topic, whereas an example should match the operation.
"""

import posixpath
import re
from collections.abc import Collection, Iterable

from .. import wording

_KINDS = {
    "table": "csv tsv xlsx xls ods",
    "text": "txt log md rst dat py",
    "settings": "ini cfg conf toml yaml yml",
    "JSON": "json jsonl ndjson",
    "database": "db sqlite sqlite3",
    "archive": "zip tar gz tgz",
    "image": "png jpg jpeg gif bmp webp tif tiff svg",
    "PDF": "pdf",
    "HTML": "html htm xml",
}
_BY_SUFFIX = {f".{suffix}": kind for kind, suffixes in _KINDS.items() for suffix in suffixes.split()}
_COURTESY = re.compile(
    r"\b(?:please|pls|hi|hello|hey|thanks|thank you|(?:could|can|would) you|for me|kindly)\b[!,.]?", re.I
)
_LITERAL = re.compile(r'"[^"]+"|(?<![A-Z] )\b(?!JSON|PDF|HTML|CSV|IP\b|URL)[A-Z]{2,}\b(?! [A-Z])')
"""A quotation, or a lone word in capitals, such as a log's level."""


def kind_of(path: str) -> str:
    suffix = posixpath.splitext(path)[1].lower()
    return _BY_SUFFIX.get(suffix, "file") if suffix and "*" not in path else "folder"


def mask(task: str, paths: Iterable[str], fields: Iterable[str], values: Iterable[str], rows: Collection[str]) -> str:
    """Returns the task with its paths, columns, values and numbers masked.

    "Total fare of the vans in trips.csv" becomes "Total column of the value in table".
    """
    is_word_problem = not (paths := list(paths)) and wording.is_word_problem(task)
    for path in sorted(paths, key=len, reverse=True):
        task = re.sub(rf"(?<!\w){re.escape(path)}(?!\w)/?(?: folder)?", f"\0{kind_of(path)}", task)
    masks = {wording.stem(word): "value" for value in values for word in wording.words(value)}
    masks |= {wording.stem(word): "column" for field in fields for word in wording.words(field)}

    def masked(word: re.Match[str]) -> str:
        if (plain := word[0].lower()) in rows:
            return "rows"
        return word[0] if plain in wording.GRAMMAR or plain.isdigit() else masks.get(wording.stem(plain), word[0])

    task = re.sub(r"(?<![\0\w])[^\W_]+", masked, _COURTESY.sub("", task).replace("_", " ")).replace("\0", "")
    if is_word_problem:
        # Or one about goats would be nearer to a table of goats than to one about pens.
        return " ".join(f"Arithmetic word problem, solved step by step. {task}".split())
    # Any one number will do in place of the task's own.
    task = re.sub(r"\d+(?:[.,]\d+)*", "5", _LITERAL.sub("value", task) if paths else task)
    return " ".join(re.sub(r"\b(column|value)(?:[ -]\1)+\b", r"\1", task).split())


def terms(text: str) -> set[str]:
    return {wording.stem(word) for word in wording.words(text) if word not in wording.GRAMMAR and not word.isdigit()}
