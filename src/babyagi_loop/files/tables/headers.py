"""Finds where tables start among a file's rows, and which rows name their columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from .cells import kind_of
from .grid import Row

SAMPLE_ROWS = 200
Kinds = dict[int, str]

_VALUES = ("number", "date", "bool")
_UNIT = re.compile(r"[(\[]\D+[)\]]|[$€£¥%]|°[CF]|[kcm]?[mgl]|m?s|min|h|k?Wh?|pcs|[A-Z]{3}")


def filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell]


def cell_at(row: Row, index: int) -> str:
    return row[index] if index < len(row) else ""


def is_lone(row: Row) -> bool:
    return len(row) - row.count("") == 1


def is_spaced(numbers: Sequence[int]) -> bool:
    """Whether gaps between rows are the rule, so that one says nothing."""
    gaps = [b > a + 1 for a, b in pairwise(numbers[:SAMPLE_ROWS])]
    return len(gaps) > 1 and 3 * sum(gaps) > 2 * len(gaps)


def usual_kinds(rows: Sequence[Row], share: float = 0.5) -> Kinds:
    """The commonest kind of cell in each column that this share of the rows fill.

    Fuller rows count for more, and so do dates, which seldom stray into a column of text.
    """
    wide = [row for row in rows if not is_lone(row) and not row[0].startswith("# ")] or rows
    tallies: dict[int, Counter[str]] = {}
    everything = 0
    for kinds, count in Counter(tuple(cell and kind_of(cell) for cell in row) for row in wide).items():
        places = filled(kinds)
        everything += (weight := count * len(places) ** 2)
        for index in places:
            tallies.setdefault(index, Counter())[kinds[index]] += weight
    return {
        index: max((*_VALUES, "text"), key=(tally + Counter(date=tally["date"] // 2)).__getitem__)
        for index, tally in sorted(tallies.items())
        if tally.total() >= share * everything and tally.total() > tally["missing"]
    }


def typed_only(kinds: Kinds) -> Kinds:
    return {index: kind for index, kind in kinds.items() if kind != "text"}


def is_units(row: Row, typed: Kinds) -> bool:
    cells = {index: cell for index, cell in enumerate(row) if kind_of(cell) != "missing"}
    return bool(typed) and all(index in typed and _UNIT.fullmatch(cell) for index, cell in cells.items())


def _value_places(row: Row) -> set[int]:
    return {index for index, cell in enumerate(row) if cell and kind_of(cell) in _VALUES}


def _word_places(row: Row) -> set[int]:
    return {index for index, cell in enumerate(row) if cell and kind_of(cell) == "text"}


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and "1900" <= cell <= "2100"


def table_starts(rows: Sequence[Row], numbers: Sequence[int]) -> list[int]:
    """The places in `numbers` at which a table begins, with the title lines just above its header."""
    starts, reach, spaced = [0], 0, is_spaced(numbers)
    worded = _rows_of_words(rows, numbers)
    for place, number in enumerate(numbers):
        row = rows[number]
        if (len(row) <= reach and number not in worded) or is_lone(row):
            continue
        if place and number in worded and _may_be_header(rows, numbers, place, reach):
            top = place
            while top > starts[-1] and is_lone(title := rows[numbers[top - 1]]) and _word_places(title):
                top -= 1
                if top and numbers[top] > numbers[top - 1] + 1 and top - 1 > starts[-1]:
                    break
            parted = not spaced and top > 0 and number - numbers[top - 1] > place - top + 1
            above = [rows[n] for n in numbers[max(starts[-1], top - 6) : top] if not is_lone(rows[n])]
            below = [rows[n] for n in numbers[place + 1 : place + 6] if not is_lone(rows[n])]
            if top > starts[-1] and _opens_table(row, above, below, reach, parted):
                starts.append(top)
                reach = 0
        if len(row) > reach:
            reach = max(reach, filled(row)[-1] + 1)
    return starts


def _rows_of_words(rows: Sequence[Row], numbers: Sequence[int]) -> set[int]:
    """The rows that have only words and years. The columns with the fewest distinct values rule out most quickly."""
    sample = [rows[number] for number in numbers[:SAMPLE_ROWS]]
    typed = {index: len({cell_at(row, index) for row in sample}) for index in _value_places(sample[-1])}
    for index in sorted(typed, key=typed.__getitem__):
        numbers = [n for n in numbers if len(rows[n]) <= index or not _is_value(rows[n][index])]
    return {number for number in numbers if not any(map(_is_value, rows[number]))}


def _is_value(cell: str) -> bool:
    return kind_of(cell) in _VALUES and not _is_year(cell)


def _may_be_header(rows: Sequence[Row], numbers: Sequence[int], place: int, reach: int) -> bool:
    """Whether a row of words is not simply one more in a run of such rows."""
    row, before = rows[numbers[place]], rows[numbers[place - 1]]
    in_run = numbers[place] == numbers[place - 1] + 1 and len(before) == len(row) and not any(row[reach:])
    following = (rows[number] for number in numbers[place + 1 : place + 2])
    return not in_run or is_lone(before) or any(map(_value_places, following))


def _opens_table(row: Row, above: Sequence[Row], below: Sequence[Row], reach: int, parted: bool) -> bool:
    """Whether a row of words is the header of a new table. `reach` is the width of the table above."""
    names = filled(row)
    wider = names[-1] >= reach and len(names) > max((len(filled(each)) for each in above), default=0)
    if not above or _is_remark(row, len(names)):
        return False
    if not below:
        return wider and reach <= 3 and parted and not any(": " in cell for cell in row)
    under = set().union(*map(_value_places, below))
    if _value_places(row) and not _is_series(row, below, dict.fromkeys(under, "number")):
        return False
    if len(set(filled(below[0])) - set(names)) > max(1, len(names) // 3):
        return False
    values = set().union(*map(_value_places, above))
    titled = {index for index in names if kind_of(row[index]) != "missing"}
    clashes = bool(values & titled)
    recut = len(above[-1]) != len(row) == len(below[0])
    changed = bool(
        _value_places(above[-1]) & _word_places(below[0]) or _word_places(above[-1]) & _value_places(below[0])
    )
    if under & titled:
        is_distinct = len({row[index] for index in names}) == len(names)
        if values:
            return (
                wider
                or (parted and (clashes or changed))
                or (is_distinct and (recut or (clashes and changed and len(under & titled) > 1)))
            )
        return len(above) > 1 and (wider or parted or recut)
    return parted and filled(below[0]) == names and (wider or (clashes and changed))


def find_header(rows: Sequence[Row], numbers: Sequence[int]) -> tuple[int, tuple[int, ...]]:
    """The place in `numbers` at which the body starts, and the places of the header's rows."""
    lead = next((place for place, number in enumerate(numbers[:SAMPLE_ROWS]) if not is_lone(rows[number])), 0)
    head = [rows[number] for number in numbers[: lead + SAMPLE_ROWS]]
    kinds = usual_kinds(head[lead + 1 :] if len(head) > lead + 1 and not _value_places(head[lead]) else head)
    if len(kinds) < 2 or not typed_only(kinds):
        kinds = usual_kinds(head)
    typed = typed_only(kinds)
    first = next(
        (
            place
            for place, row in enumerate(head)
            if _is_data(row, typed) and 2 * len(kinds.keys() & filled(row)) > len(kinds)
            if not _is_remark(row, len(kinds)) and not _is_series(row, head[place + 1 :], typed)
        ),
        None,
    )
    if first is None:
        place = _header_of_words(head, kinds)
        return place + 1, (place,)
    candidates = [place for place in range(first) if _can_name(head[place], kinds, head[place + 1 :])]
    if not candidates:
        while first and not is_lone(head[first - 1]) and _has_record_value(head[first - 1], typed):
            if _is_remark(head[first - 1], len(kinds)) or numbers[first] > numbers[first - 1] + 1:
                break
            first -= 1
        return first, ()

    def named(place: int) -> int:
        row = head[place]
        return sum(
            kind_of(cell_at(row, index)) != kinds[index] or kinds[index] == "text"
            for index in kinds.keys() & filled(row)
        ) + sum(_is_year(cell) for cell in row)

    best = max(candidates, key=named)
    for place in (place for place in candidates if place > best and named(place) == named(best)):
        gaps = [b > a + 1 for a, b in pairwise(numbers[place - 1 : place + 2])]
        if gaps == [True, False] and (len(kinds) <= 2 or len(typed) > 1) and head[place] != head[best]:
            best = place
    for upper in (best, best - 1):
        adjacent = upper >= 0 and upper + 1 < first and numbers[upper + 1] == numbers[upper] + 1
        if adjacent and _is_grouped(head[upper], head[upper + 1], kinds):
            return upper + 2, (upper, upper + 1)
    return best + 1, (best,)


def _header_of_words(head: Sequence[Row], kinds: Kinds) -> int:
    """Where no column holds values, the header is the first full row, or one with a blank name just above it."""
    full = (
        p for p, row in enumerate(head[:50]) if kinds.keys() <= set(filled(row)) and not _is_remark(row, len(kinds))
    )
    place = next(full, 0)
    if place and not _is_remark(row := head[place - 1], len(kinds)):
        names = filled(row)
        if (len(names) > 1 or names == list(kinds)[1:]) and names[-1] >= max(kinds, default=0):
            return place - 1
    return place


def _can_name(row: Row, kinds: Kinds, below: Sequence[Row]) -> bool:
    typed = typed_only(kinds)
    if _is_remark(row, len(kinds)) or is_units(row, typed):
        return False
    if is_lone(row) and len(kinds) > 1:
        return filled(row) == list(kinds)[1:]
    covered = len(kinds.keys() & filled(row))
    enough = 2 * covered > len(kinds) or (covered > 1 and len(row) > max(kinds) and typed.keys() & filled(row))
    is_value = _has_record_value(row, typed) or (_is_data(row, typed) and not _is_series(row, below, typed))
    return bool(enough) and not is_value


def _has_record_value(row: Row, typed: Kinds) -> bool:
    """Whether the row has a date among dates, or an amount with decimals or a currency among numbers."""
    cells = [(cell_at(row, index), kind) for index, kind in typed.items()]
    return any(kind_of(cell) == kind != "bool" and not cell.rstrip("%+").isdecimal() for cell, kind in cells)


def _is_grouped(upper: Row, lower: Row, kinds: Kinds) -> bool:
    """Whether two rows are one header: names of groups, and under them the names of their columns."""
    typed = typed_only(kinds)
    if upper == lower or is_units(lower, typed) or _is_remark(upper, len(kinds)) or is_lone(lower):
        return False
    has_values = not all(_is_year(lower[index]) for index in _value_places(lower)) and not _repeats(lower)
    if has_values or _has_record_value(lower, typed) or len(typed.keys() & filled(lower)) < min(2, len(typed)):
        return False
    if is_lone(upper):
        return filled(upper)[0] > min(kinds) and filled(upper)[0] in typed
    completes = any(not cell_at(lower, index) and cell_at(upper, index) for index in kinds)
    spans = any(not cell_at(upper, index) and cell_at(lower, index) for index in typed)
    merged = any(cell and cell == cell_at(lower, index) for index, cell in enumerate(upper))
    if spans:
        return (
            completes or merged or _repeats(lower) or (filled(upper)[-1] >= min(typed) and filled(upper)[:2] != [0, 1])
        )
    return len(typed) > 1 and (merged or _repeats(upper) or (typed == kinds and not _repeats(lower)))


def _repeats(row: Row) -> bool:
    return len(set(row) - {""}) < len(filled(row))


def header_names(header: Sequence[Row]) -> Row:
    """One name for each column. A name from the lower of two rows gets its group's in front if it is not unique."""
    if len(header) < 2:
        return header[0] if header else ()
    upper, lower = header
    counts, names, group = Counter(lower), [], ""
    for index in range(max(map(len, header))):
        group = cell_at(upper, index) or group
        name = cell_at(lower, index)
        names.append(f"{group} {name}".strip() if name and counts[name] > 1 else name or cell_at(upper, index))
    return tuple(names)


def _is_remark(row: Row, width: int) -> bool:
    cells = [cell for cell in row if cell]
    if cells[0].startswith(("# ", "//")) and not (len(cells) == width > 1 and cells[0].startswith("# of ")):
        return len(cells) != width or width == 1 or len(cells[0].split()) > 2
    return len(cells) == 2 and cells[0].endswith((":", "\uff1a")) and not cells[1].endswith((":", "\uff1a"))


def _is_data(row: Row, typed: Kinds) -> bool:
    found = [(kind_of(row[index]), kind) for index, kind in typed.items() if cell_at(row, index)]
    return any(seen == kind for seen, kind in found) and all(seen in (kind, "missing") for seen, kind in found)


def _is_series(row: Row, below: Sequence[Row], typed: Kinds) -> bool:
    """Whether the row's numbers are headings: years over columns that hold none, or 1, 2, 3."""
    places = [index for index in sorted(typed) if kind_of(cell_at(row, index)) in _VALUES]
    if not places or not all(row[index].isdecimal() and len(row[index]) < 5 for index in places):
        return False
    values = [int(row[index]) for index in places]
    if len(values) > 2 and values[0] < 2 and all(b == a + 1 for a, b in pairwise(values)):
        return True
    under = [other[index] for other in below[:20] for index in places if index < len(other)]
    return all(_is_year(row[index]) for index in places) and 2 * sum(map(_is_year, under)) <= len(under)
