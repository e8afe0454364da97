"""The libraries that a program can count on, which are the same under Docker and bubblewrap."""

import os
import re
import sys
from pathlib import Path

LIBRARIES = {
    # The name on PyPI, and the name to import.
    "babel": "babel",
    "beautifulsoup4": "bs4",
    "chardet": "chardet",
    "cryptography": "cryptography",
    "duckdb": "duckdb",
    "jinja2": "jinja2",
    "lxml": "lxml",
    "matplotlib": "matplotlib",
    "noto-cjk-sans-jp-regular": "noto_cjk_sans_jp_regular",
    "numpy": "numpy",
    "openpyxl": "openpyxl",
    "pandas": "pandas",
    "pdfplumber": "pdfplumber",
    "pillow": "PIL",
    "pymupdf-fonts": "pymupdf_fonts",
    "pypdf": "pypdf",
    "pypdfium2": "pypdfium2",
    "python-calamine": "python_calamine",
    "python-docx": "docx",
    "python-pptx": "pptx",
    "pyyaml": "yaml",
    "scikit-learn": "sklearn",
    "scipy": "scipy",
}
OCR_LIBRARIES = ("onnxruntime", "rapidocr")
"""Programs have these too once the `ocr` extra is installed."""

_FONT_FOLDER = Path("/usr/share/fonts")


def site_folders() -> list[str]:
    return [path for path in sys.path if path.endswith(("/site-packages", "/dist-packages")) and os.path.isdir(path)]


def installed_versions() -> dict[str, str]:
    """Returns the version of each package beside this product, by its normal name."""
    # Folder names give them at once, where importlib.metadata would read a file for each.
    found = (re.fullmatch(r"(.+?)-(.+)\.dist-info", name) for site in site_folders()[::-1] for name in os.listdir(site))
    return {re.sub(r"[_.]+", "-", match[1]).lower(): match[2] for match in found if match}


def machine_fonts() -> list[Path]:
    """Returns this machine's Noto Sans fonts in the regular weight, which has one for nearly every script."""
    plain = re.compile(r"NotoSans\w+(?:-Regular|\[.*\])\.[ot]tf")
    return sorted(path for path in _FONT_FOLDER.rglob("NotoSans*") if plain.fullmatch(path.name) and path.is_file())
