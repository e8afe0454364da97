"""Notes the files that the program read as one of many, in a loop, and also wrote."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType

    Site = tuple[tuple[int, int], ...]


class Sweeps:
    def __init__(self, filename: str) -> None:
        self._filename = filename
        self._reads: dict[Site, set[str]] = {}
        self._writes: dict[str, set[Site]] = {}
        self._appended: set[str] = set()

    def read(self, name: str) -> None:
        self._reads.setdefault(self._site(), set()).add(name)

    def write(self, name: str, appends: bool) -> None:
        self._writes.setdefault(name, set()).add(self._site())
        if appends:
            self._appended.add(name)

    def fed_back(self) -> Iterator[tuple[str, bool]]:
        """Yields each such file, and whether it was appended to. One that was also read by itself is left out."""
        in_loop: dict[str, bool] = {}
        for site, names in self._reads.items():
            for name in names & self._writes.keys():
                # A helper reads the file that it writes, to keep its form.
                if site not in self._writes[name]:
                    in_loop[name] = in_loop.get(name, True) and len(names) > 1
        return ((name, name in self._appended) for name in in_loop if in_loop[name])

    def _site(self) -> Site:
        """Returns where the program is, as the calls that lead there."""
        calls = []
        frame: FrameType | None = sys._getframe(1)
        while frame:
            if frame.f_code.co_filename == self._filename:
                calls.append(_position(frame))
            frame = frame.f_back
        return tuple(calls)


_positions: dict[object, list[tuple[int | None, ...]]] = {}


def _position(frame: FrameType) -> tuple[int, int]:
    """The instruction of a call changes once Python has specialised it. The place where its text ends does not."""
    if frame.f_code not in _positions:
        _positions[frame.f_code] = list(frame.f_code.co_positions())
    _, line, _, column = _positions[frame.f_code][frame.f_lasti // 2]
    return line or 0, column or 0
