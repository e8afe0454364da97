"""What one cell's text can mean. Where it has two readings both are returned, and its column decides."""

import re
import unicodedata
from functools import lru_cache
from typing import Self

from .dates import read_date
from .locales import currency_codes, currency_symbols, western_figures

__all__ = ["read_date"]

Number = int | float

DASHES = frozenset({"", "-", "--", "---", "\u2013", "\u2014"})
MISSING = DASHES | {
    *("?", ".", "..", "...", "\u2026", "na", "n/a", "n.a.", "nan", "nat", "none", "null", "nil"),
    *("<na>", "\\n", "(blank)", "missing", "unknown", "#n/a", "#na"),
}
BOOLEANS = {"true": True, "false": False}

PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_DIGIT = re.compile(r"\d")
_UNIT = r"[^-+()\d\s.,'][^-+()\d\s,']{0,5}"
_DRESSED = re.compile(
    rf"([-+(]?) ?((?:{_UNIT})?) ?([-+(]?) ?([0-9.,](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]{{1,3}})?)(?:[.,/]--?)?"
    rf" ?([-+)]?) ?((?:{_UNIT})?(?: [A-Z]{{3}})?)([-)]?)"
)
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1, "(-)": -1}
# Debit and credit marks. One letter counts only after an amount with cents, since 12 C and 4D are other things.
_SIDE = re.compile(r"(?i:(dr|db|cr)\.? (.+)|(.*[^a-z])\(?(dr|db|cr)\.?\)?)|(.*[.,]\d\d) ?([DCSH])")
_CREDIT = ("cr", "c", "h")
# The second form of grouping is India's: 12,34,567.
_WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?(?:[eE].+)?")
_WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?(?:[eE].+)?")
_FROM_POINT = str.maketrans("", "", ",' ")
_FROM_COMMA = str.maketrans(",", ".", ".' ")
_MONEY = re.compile(r"[.,]\d\d$|[., ]\d{3}$")
# Leading zeros, a phone number, more digits than an integer column holds, an IP address.
_CODE = re.compile(r"0\d+|\+\d[\d ]{7,}|\d{19,}|(?:[12]\d\d\.){3}[12]\d\d")


class Typed(str):
    """The text of a cell whose file states its value: a float, a list or an object."""

    value: object

    @classmethod
    def of(cls, value: object) -> Self:
        cell = cls(value)
        cell.value = value
        return cell


class Formula(str):
    """A spreadsheet formula that was saved without its result."""


def is_code(text: str) -> bool:
    """Whether these digits name something, so that reading them as a number would damage them."""
    return _CODE.fullmatch(text) is not None


def unguard(text: str) -> str:
    """The text without the `="..."` that exports put around a value to keep a spreadsheet from changing it."""
    return text[2:-1].strip() if text.startswith('="') and text.endswith('"') and text.count('"') == 2 else text


def split_side(text: str) -> tuple[str, int]:
    """The amount without its debit or credit mark, and -1 for a debit, 1 for a credit or 0 for no mark."""
    if not (match := _SIDE.fullmatch(text)):
        return text, 0
    mark, amount = match[1] or match[4] or match[6], match[2] or match[3] or match[5]
    if match[1] and not _MONEY.search(amount):
        return text, 0
    return amount.removesuffix("(").strip(), 1 if mark.lower() in _CREDIT else -1


def read_number(text: str, known_unit: str = "") -> tuple[Number | None, Number | None, str] | None:
    """The value if the decimal mark is a point, the value if it is a comma, and the currency or percent sign.

    `known_unit` is one that the cell's column has shown to be a currency.
    """
    if isinstance(text, Typed):
        return (text.value, text.value, "") if isinstance(text.value, float) else None
    if plain := PLAIN_NUMBER.fullmatch(text):
        if plain[1] is None:
            whole = int(text)
            return whole, whole, ""
        if len(plain[1]) != 4:
            return float(text), None, ""
    if len(text) >= 50 or not _DIGIT.search(text):
        return None
    text = unguard(western_figures(text))
    # An apostrophe before digits alone marks them as a code. Japanese code pages have the yen sign at the backslash.
    if text.startswith("'") and not text.strip("'").isdecimal():
        text = text.strip("'")
    text, side = split_side(text.replace("\\", "\u00a5"))
    match = _DRESSED.fullmatch(text)
    if not match or is_code(text):
        return None
    digits, sign = match[4], _SIGNS.get(match[1] + match[3] + match[5] + match[7])
    if sign is None:
        return None
    sign = side or sign
    point = sign * _value(digits.translate(_FROM_POINT)) if _WITH_POINT.fullmatch(digits) and digits != "." else None
    comma = sign * _value(digits.translate(_FROM_COMMA)) if _WITH_COMMA.fullmatch(digits) and digits != "," else None
    if point is None and comma is None:
        return None
    units = [*match[2].split(), *match[6].split()]
    if not all(unit == known_unit or _is_unit(unit, digits, text) for unit in units):
        return None
    return point, comma, "".join(units)


def _is_unit(unit: str, digits: str, text: str) -> bool:
    """Whether this is a percent sign or a currency. Letters need more: R 4.50 is money, but R12 and TOP10 are names."""
    if unit == "%":
        return True
    if any(unicodedata.category(letter) == "Sc" for letter in unit):
        return re.fullmatch(r"[A-Z]{0,3}\W(?:[A-Z]{2,3})?", unit) is not None or unit in currency_symbols()
    leads = text.find(unit) < text.find(digits)
    is_money = _MONEY.search(digits) is not None
    if len(unit) == 3 and unit.isupper() and unit.isascii() and unit in currency_codes():
        return is_money or not leads or " " in text or unit in ("USD", "EUR", "GBP", "CHF")
    if unit.isascii() and (len(unit) == 1 or unit.isupper()) and not (is_money and (leads or len(unit) > 1)):
        return False
    symbol = unit.rstrip(".")  # Kg is also the mark of a currency, but far more often a weight.
    return (is_money or not leads or " " in text) and symbol != "Kg" and symbol in currency_symbols()


def _value(digits: str) -> Number:
    return int(digits) if digits.isdigit() and len(digits) < 19 else float(digits)


@lru_cache(maxsize=1 << 16, typed=True)
def kind_of(text: str) -> str:
    """One of missing, number, date, bool and text. A code counts as a number: neither is a heading."""
    if PLAIN_NUMBER.fullmatch(text):
        return "number"
    lower = text.lower()
    if lower in MISSING:
        return "missing"
    if lower in BOOLEANS:
        return "bool"
    if isinstance(text, Formula) or read_number(text) or is_code(unguard(text)):
        return "number"
    return "date" if read_date(unguard(text)) else "text"
