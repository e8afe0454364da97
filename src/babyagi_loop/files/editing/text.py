"""Keeps a text file's encoding, byte order mark and line ends."""

import os
import re
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..encoding import Decoded, decode

EMPTY = Decoded("", "utf-8", b"")
_LINE_END = re.compile(r"(\r\n|\r|\n)")
_SAMPLE_BYTES = 32_768


class EditError(ValueError):
    """The file cannot be changed without a loss, and was left as it was. The message names the loss and the cure."""


def notify(text: str) -> None:
    """Tells the user something about the edit, through the sandbox."""
    sys.audit("babyagi.notice", text)


@contextmanager
def rewriting(path: str | Path) -> Iterator[None]:
    """Tells the sandbox that the file is opened only to keep what it holds, which does not make it an input."""
    sys.audit("babyagi.rewriting", str(path))
    try:
        yield
    finally:
        sys.audit("babyagi.rewriting", None)


def existing_text(path: str | Path) -> Decoded:
    """Returns what the file holds. A file that is absent, or is not text, counts as empty UTF-8."""
    try:
        return decode(Path(path).read_bytes()) if Path(path).is_file() else EMPTY
    except UnicodeDecodeError:
        return EMPTY


def encode(path: str | Path, text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        raise EditError(
            f"{path} is saved as {encoding}, which has no {text[error.start]!r}. Write to a new file, or convert "
            "this one first: text = read_text(path); Path(path).write_text(text, encoding='utf-8')"
        ) from None


def save(path: str | Path, text: str, old: Decoded) -> None:
    """Writes the text in the encoding of what the file held."""
    data = old.bom + encode(path, text.removeprefix("\ufeff") if old.bom else text, old.encoding)
    Path(path).write_bytes(data)


def usual_line_end(text: str) -> str:
    both = text.count("\r\n")
    return Counter({"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}).most_common(1)[0][0]


def with_line_ends(text: str, old: str) -> str:
    """Gives each line the end that it has in `old`, and a new line the usual one. Text with a CR has chosen its own."""
    if "\r" in text or "\r" not in old:
        return text
    parts = _LINE_END.split(old)
    old_lines, old_ends, usual = parts[:-1:2], parts[1::2], usual_line_end(old)
    if len(set(old_ends)) == 1:
        return text.replace("\n", usual)
    *lines, last = text.split("\n")
    ends = [usual if found is None else old_ends[found] for found in align(old_lines, lines)]
    # A lone CR and the LF of an empty line after it would read as one line end.
    for index in range(1, len(lines)):
        if not lines[index] and ends[index - 1] + ends[index] == "\r\n":
            ends[index] = "\r"
    return "".join(map(str.__add__, lines, ends)) + last


def align(old: list[str], new: list[str]) -> list[int | None]:
    """Returns, for each new item, the place of the old one that it equals or stands in for. The cost is linear."""
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[-1 - i] != new[-1 - i]), shorter - head)
    found: list[int | None] = [*range(head), *[None] * (len(new) - head - tail), *range(len(old) - tail, len(old))]
    middle, free = range(head, len(new) - tail), set(range(head, len(old) - tail))
    if len(old) == len(new):
        for index in (index for index in middle if old[index] == new[index]):
            found[index] = index
            free.remove(index)
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for place in sorted(free):
        places[old[place]].append(place)
    for index in middle:
        if found[index] is None and places.get(new[index]):
            found[index] = place = places[new[index]].popleft()
            free.remove(place)
    previous = head - 1
    for index in middle:
        if (match := found[index]) is not None:
            previous = match
        elif previous + 1 in free:
            found[index] = previous = previous + 1
            free.remove(previous)
    return found


def append(path: Path, line: str) -> None:
    """Adds a line at the end. Only the file's start and end are read, and nothing is written again."""
    with path.open("a+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        head = file.read(_SAMPLE_BYTES)
        file.seek(max(len(head), (size - _SAMPLE_BYTES) // 4 * 4))
        tail = file.read()
        if line.isascii() and b"\0" not in head:
            old = Decoded((head + tail).decode("latin-1").removeprefix("\xef\xbb\xbf"), "ascii", b"")
        else:
            old = _decode_sample(head, tail, whole=size == len(head) + len(tail))
        end = usual_line_end(old.text)
        start = "" if old.text[-1:] in ("", "\n", "\r") else end
        file.write(encode(path, start + (line if "\r" in line else line.replace("\n", end)) + end, old.encoding))


def _decode_sample(head: bytes, tail: bytes, whole: bool) -> Decoded:
    if not whole and b"\0" not in head:  # Whole lines hold whole characters.
        head, tail = head[: head.rfind(b"\n") + 1], tail[tail.find(b"\n", 0, -1) + 1 :]
    try:
        return decode(head + tail)
    except UnicodeDecodeError:
        return Decoded((head + tail).decode("latin-1"), "utf-8", b"")
