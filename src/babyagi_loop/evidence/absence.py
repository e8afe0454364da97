"""Notice that a task names something that is not there, so that it is neither invented nor swapped for another."""

import difflib
import re
from collections.abc import Callable, Iterator

from .. import wording
from ..wording.brief import Brief, is_outside
from .refutation import Fault

Similarity = Callable[[str, list[str]], list[float]]

_TABULAR = ("table", "workbook", "sqlite", "json", "jsonl")
_PART = re.compile(
    r"""\bthe ["']?(\w+)["']? (?:column|sheet|tab|table|field)\b|"""
    r"""\b(?:column|sheet|table|field) (?:called |named )?["'](.+?)["']"""
    r"|\b(?:column|sheet|field) (?:called |named )?(\w+)"
)
_MAYBE_A_ROW = re.compile(r"per |(?<!for )each |\w+est \w+er\b")
"""As in "the fare per ride" and "the highest earner"."""
_DERIVED = re.compile(
    r"[*×=]|\b(?:x|times|multipl\w+|divid\w+|minus|plus|(?:new|an?(?: \w+)?) column|add a|column called)\b", re.I
)
_GENERIC = frozenset(
    map(
        wording.stem,
        "amount average cell column count csv data day different distinct entire entry excel field fifth figure "
        "file first fourth header hour item json key last length line mean month name new next number numeric "
        "object only overall page quarter record result row second sheet single size sum table third total unique "
        "today value week weekday whole word year yesterday "
        "change decrease difference gap increase jump percentage proportion range ratio share spread "
        "afterwards alone among ascending descending found left missing remaining respectively two three four five ten "
        "cent element group head part people person unit".split(),
    )
)
_UNITS = {
    "time duration": "ms sec secs seconds min mins minutes hours",
    "weight": "g grams kg lb lbs",
    "distance": "km miles metres meters",
    "price cost": "eur usd gbp euros dollars",
}
"""A column that is named after a unit holds these."""


def absent_file(brief: Brief) -> Fault | None:
    for path in (*brief.missing, *brief.outputs):
        if is_outside(path):
            return Fault("outside", path)
    return Fault("no-file", brief.missing[0]) if brief.missing else None


def absent_field(brief: Brief, similarity: Similarity, synonym: float, sure: float) -> Fault | None:
    """A column that the task names, when the data has none of that name and the task does not say how to work it out.

    It is `no-field` where nothing could be meant, and `guessed-field` where a program can only guess what is.
    """
    if _DERIVED.search(brief.prose):
        return None
    columns = [" ".join(wording.words(field)) for field in brief.fields[:200]]
    guess = None
    for term, is_column in _unknown_terms(brief):
        closest = max(similarity(term, columns), default=1)
        if is_column and closest < synonym:
            return Fault("no-field", term)
        if closest < sure:
            guess = guess or Fault("guessed-field", term)
    return guess


def _unknown_terms(brief: Brief) -> Iterator[tuple[str, bool]]:
    """Words that the task uses as one would a column's name, and that match nothing in its tables."""
    if not any(item.required for item in brief.inputs) or not all(shape.kind in _TABULAR for shape in brief.shapes):
        return
    for phrase, is_column in _phrases(brief):
        said = wording.words(phrase)
        said = said[: next((index for index, word in enumerate(said) if word in wording.GRAMMAR), len(said))]
        specific = [word for word in said if wording.stem(word) not in _GENERIC and word.isalpha()]
        specific = [word for word in specific if is_column or not re.search(r"\w\w[^e]ed$", word)]
        if specific and not any(_is_known(word, brief) for word in said if word in specific or word in brief.fields):
            yield " ".join(specific), is_column


def _phrases(brief: Brief) -> Iterator[tuple[str, bool]]:
    """Each with whether it can only be a column. In a later step it may be something that an earlier one made."""
    has_tables = any(shape.kind in ("workbook", "sqlite") for shape in brief.shapes)
    for number, step in enumerate(map(str.lower, wording.steps(brief.prose))):
        for measure in wording.MEASURE.finditer(step):
            yield measure[1], not number and not _MAYBE_A_ROW.match(step, measure.start())
        for part in _PART.finditer(step):
            if has_tables or re.search(r"\b(?:column|field)\b", part[0]):
                yield "".join(part.groups("")), not number


def _is_known(word: str, brief: Brief) -> bool:
    names = [*brief.fields, *brief.categories, *(item.path for item in brief.inputs), *brief.outputs]
    known = {part for name in names for part in wording.words(name)}
    known.update(*(words.split() for words, units in _UNITS.items() if known & {*units.split()}))
    known |= {value.lower() for shape in brief.shapes for value in shape.values}
    return any(_is_form_of(word, other) for other in known)


def _is_form_of(word: str, other: str) -> bool:
    """The same word, a misspelling, or an abbreviation such as "temp" or "qty"."""
    short, long = sorted((wording.stem(word), wording.stem(other)), key=len)
    if short == long or (len(short) > 2 and long.startswith(short)):
        return True
    contraction = (
        len(other) > 2 and not set(other[1:]) & set("aeiou") and re.match(".*".join(map(re.escape, other)), word)
    )
    return bool(contraction) or (len(short) > 4 and difflib.SequenceMatcher(None, word, other).ratio() > 0.82)
