"""Words at their places on a page, and the lines and text that they make."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, measured from the page's top left corner."""


class Word(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float
    after: str = " "
    """What follows it in the page's text: a space or a line break."""

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top


class Cell(NamedTuple):
    text: str
    left: float
    right: float
    words: tuple[Word, ...] = ()
    """Empty unless only gaps set the cell apart from its neighbours."""


@dataclass
class Piece:
    """A table, or as much of one as stands on one page."""

    rows: list[list[Cell]]
    words: list[Word]
    ruled: bool = False


def is_right_to_left(text: str) -> bool:
    return "\u0590" <= text[:1] <= "\u08ff"


def lines_of(words: Iterable[Word]) -> list[list[Word]]:
    """Groups the words that stand at one height, from the top down and from left to right."""
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.middle):
        if lines and word.middle - lines[-1][0].middle < max(word.height, lines[-1][0].height) * 0.4:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def page_text(words: list[Word], pieces: Iterable[Piece]) -> str:
    """Returns the words in their order, except that a table comes whole at its first word, with a line for each row."""
    piece_of = {word: piece for piece in pieces if len(piece.rows) > 1 for word in piece.words}
    parts: list[str] = []
    written: set[int] = set()
    for word in words:
        if not (piece := piece_of.get(word)):
            parts += [word.text, word.after]
        elif id(piece) not in written:
            written.add(id(piece))
            parts[-1:] = ["\n"] if parts else []
            for row in piece.rows:
                parts += [" ".join(cell.text for cell in row if cell.text), "\n"]
    return "".join(parts[:-1])
