"""What an edit takes from a text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ..encoding import Decoded
from .findings import Comparison, Deadline, counted, quoted

_WORD = re.compile(r"[^\W_]+")
_LINE_END = re.compile(r"\r\n|\r|\n")


def lines_of(text: str) -> list[str]:
    """Returns the lines that are not blank, without their ends."""
    return [line for line in _LINE_END.split(text) if line.strip()]


def leaves_of(value: object, key: str = "") -> Iterator[str]:
    """Yields a line for each value in a JSON document, so that its layout does not count."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves_of(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from leaves_of(item, key)
    else:
        yield f"{key}: {value}" if key else str(value)


def compare_form(old: Decoded, new: Decoded, name: str, found: Comparison) -> None:
    """Notes a change of encoding or of line ends."""
    same_bytes = old.text.isascii() and {old.encoding[:6], new.encoding[:6]}.isdisjoint({"utf-16", "utf-32"})
    if old.bom != new.bom or not (old.encoding == new.encoding or same_bytes or _is_written_alike(old, new)):
        before, after = (side.encoding + " with a byte order mark" * bool(side.bom) for side in (old, new))
        found.note("spelling", f"Changes the encoding of {name} from {before} to {after}")
    ends, kept = (set(_LINE_END.findall(side.text)) for side in (old, new))
    if ends and kept - ends and ends - kept:
        found.note("spelling", f"Changes the line ends of {name}")


def _is_written_alike(old: Decoded, new: Decoded) -> bool:
    """Returns whether the new bytes may be in the old encoding, which an edit can lead the detector to miss."""
    if new.text.isascii():
        return not old.encoding.startswith(("utf-16", "utf-32")) and not new.encoding.startswith(("utf-16", "utf-32"))
    return not old.encoding.startswith("utf") and not new.encoding.startswith("utf")


def compare_lines(
    old: list[str], new: list[str], name: str, found: Comparison, deadline: Deadline, noun: str = "line"
) -> None:
    """A line that is gone counts as changed if its words live on or a new line stands for it, and else as lost."""
    before, after = Counter(old), Counter(new)
    gone, come = list((before - after).elements()), list((after - before).elements())
    remaining = iter(old)
    found.adds |= len(come) > len(gone) or (not come and not all(line in remaining for line in new))
    if not gone:
        return
    words, unmatched = _words(come), []
    for line in gone:
        deadline.check()
        own = _words([line])
        if come and all(words[word] >= count for word, count in own.items()):
            words.subtract(own)
        else:
            unmatched.append(line)
    lost = len(unmatched) - max(len(come) - (len(gone) - len(unmatched)), 0)
    missing = _words(unmatched).total()
    if lost <= 0 and missing > 20 and 4 * words.total() < missing:
        lost = len(unmatched)
    if not new:
        return found.note("replaced", f"Empties {name}")
    if len(gone) == len(old) != len(new) and 2 * len(unmatched) > len(old) and _is_unrelated(old, new):
        return found.note("replaced", f"Replaces all the content of {name}")
    if lost > 0:
        example = f", such as {quoted(unmatched[-1].strip())}" if lost == len(unmatched) else ""
        found.note("lines", f"Removes {counted(lost, noun)} from {name}{example}")
    if changed := len(gone) - max(lost, 0):
        has_letters = any(letter.isalpha() for line in gone for letter in line)
        found.note("text" if has_letters else "values", f"Changes {counted(changed, noun)} of {name}")


def _words(lines: Iterable[str]) -> Counter[str]:
    return Counter(word for line in lines for word in _WORD.findall(line.casefold()))


def _is_unrelated(old: list[str], new: list[str]) -> bool:
    words = _words(old)
    return 4 * (words & _words(new)).total() <= words.total()
