"""Finds a font for each character of a chart that matplotlib's own font lacks."""

from __future__ import annotations

import os
import sys
import unicodedata
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from matplotlib import font_manager, text

_UNSEEN = ("Cc", "Cf", "Zl", "Zp", "Zs")


class Fallbacks:
    """The fonts that matplotlib tries after a text's own. A font joins them when a text first needs it."""

    def __init__(self) -> None:
        self._paths: list[str] = []
        self._known: set[str] = set()
        self._missing: set[str] = set()

    def install(self) -> None:
        labels: Any = text.Text
        manager: Any = font_manager.FontManager
        set_text, find_fonts = labels.set_text, manager._find_fonts_by_props

        def set_text_and_cover(label: Any, value: Any) -> None:
            set_text(label, value)
            if not label.get_text().isascii():
                self._cover(label.get_text())

        def find_fonts_and_fallbacks(*args: Any, **options: Any) -> list[Any]:
            # Unlike the setting `font.family`, this holds when a program chooses a style or a font.
            return [*find_fonts(*args, **options), *self._paths]

        labels.set_text, manager._find_fonts_by_props = set_text_and_cover, find_fonts_and_fallbacks

    def report_missing(self, figure: Any, name: str) -> None:
        labels = figure.findobj(text.Text) if self._missing else ()
        if missing := sorted({c for label in labels if label.get_visible() for c in label.get_text()} & self._missing):
            sys.audit(
                "babyagi.notice",
                f"{name} shows boxes in place of {' '.join(missing[:8])}, which no font here has. Install a Noto font "
                "that has them (Debian and Ubuntu: `sudo apt install fonts-noto-core`), and start again.",
            )

    def _cover(self, label: str) -> None:
        wanted = {c for c in set(label) - self._known if not c.isascii() and unicodedata.category(c) not in _UNSEEN}
        self._known |= wanted
        for path in _fonts() if wanted else ():
            try:
                font = font_manager.get_font(path)
            except (OSError, RuntimeError):  # It has been removed since the fonts were listed, or is damaged.
                continue
            if found := {c for c in wanted if font.get_char_index(ord(c))}:
                self._paths += [path] * (path not in self._paths)
                if not (wanted := wanted - found):
                    return
        self._missing |= wanted


def _fonts() -> Iterator[str]:
    """Yields matplotlib's own font, those of the sandbox's libraries, and then the machine's."""
    yield font_manager.findfont("DejaVu Sans")
    if spec := find_spec("noto_cjk_sans_jp_regular"):
        yield os.path.join(os.path.dirname(spec.origin or ""), "NotoSansCJKjp-Regular.otf")
    if find_spec("pymupdf_fonts"):
        import pymupdf_fonts

        for name in ("figo", "symbol2"):  # FiraGO has Arabic, Devanagari, Georgian, Hebrew and Thai.
            if not os.path.exists(path := os.path.join(os.environ["MPLCONFIGDIR"], f"{name}.ttf")):
                with open(path, "wb") as file:
                    file.write(pymupdf_fonts.myfont(name))
            yield path
    # The last resort draws a box for every character.
    listed = [font for font in font_manager.fontManager.ttflist if not font.name.startswith("Last Resort")]
    listed.sort(key=lambda font: (font.weight != 400, font.style != "normal", "Sans" not in font.name, font.fname))
    yield from dict.fromkeys(font.fname for font in listed)
