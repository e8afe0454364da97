"""What the words of a task say, as far as code can tell. English only: other languages get fewer checks."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

SUFFIXES = frozenset(
    "7z bak bmp cfg conf csv dat db doc docx gif gz htm html ics ini jpeg jpg json jsonl log md mp3 mp4 ndjson "
    "ods pdf png py rst sh sql sqlite sqlite3 svg tar tgz tif tiff tmp toml tsv txt wav webp xls xlsx xml yaml "
    "yml zip".split()
)
GRAMMAR = frozenset(
    "across anybody anyone anything everybody everyone everything "
    "a about above after all also am an and any are as at be been before being below between both but by can "
    "could did do does each every few for from had has have he her here hers him his how i if in inside into is "
    "it its just me more most much many my no not now of off on once one only or other our out over own per "
    "please pls same she should so some such than thanks that the their them then there these they this those "
    "through to under up us very was we were what whats when where which while who whom whose why will with "
    "within would you your".split()
)
_NOT_FOLDER_NAMES = GRAMMAR | frozenset(
    "biggest called named create current delete different empty existing first largest last local main make "
    "matching new next parent present root separate single smallest sub target top whole working workspace".split()
)
_TOKEN = re.compile(r""""([^"\n]+)"|(?<!\w)'([^'\n]+)'(?!\w)|`([^`\n]+)`|“([^”\n]+)”|[^\s,;()"`“”]+""")
_CLAUSE_END = re.compile(r"[.?!;](?:\s|$)|\n|\bthen\b", re.IGNORECASE)
_FILLER = r"(?:(?:a|an|the|my|our|one|single|new|empty|text|csv|json|zip|excel|png|file|folder|directory|archive)\s+)*"
_PRODUCE = r"writ\w+|sav(?:e|ing)|stor(?:e|ing)|put|creat\w+|make|generate|produce|build|output|export|record|dump"
_COLLECT = rf"{_PRODUCE}|append|add(?! up)|draw|plot|chart|pack|zip|archive|collect|list|log|place|keep|want|need|leave"
_DIRECTED = re.compile(
    rf"(?:\b(?:to|into|onto|as|call it|name it|name)|->|→|>)\s*:?\s*{_FILLER}(?:(?:called|named)\s+)?$|"
    r"\b(?:a|an|new)\s[\w ]{0,30}(?:called|named)\s+$",
    re.IGNORECASE,
)
_NOT_DIRECTED = re.compile(
    rf"\b(?:according to|compared? to|same as|as well as|similar to|"
    rf"(?:i|we|is|are|was)\b[\w' ]*\w+ed\b.*\b(?:as|to))\s+{_FILLER}$",
    re.IGNORECASE,
)
_ORDERED = re.compile(
    rf"\b(?:write|create|make|generate|produce|build|start|give me|(?:want|need|like|save) an?)\s+{_FILLER}\(?$", re.I
)
_HOLDING = r"\)?(?::| (?:that|which|with|of|containing|holding|listing|showing)) "
_DESCRIBED = re.compile(rf"{_HOLDING}.*\w\.[a-z]", re.IGNORECASE)
_FILLED_FROM = re.compile(rf"{_HOLDING}(?:(?! and | then )[\w '-])+ in ", re.IGNORECASE)
_OPTIONAL = re.compile(r"\b(?:if|unless|whether|exists?|is there|e\.g|such as|(?<!d )like|for example)\b", re.I)
_EXCLUDED = re.compile(
    r"\b(?:except|ignor\w+|skip\w*|not|never|don'?t|without|but|besides|exclud\w+|leave|keep|(?:text|word|line|string)$)\b",
    re.I,
)
_TELL = re.compile(
    r"\b(?:(?:tell|show|give) me(?! \S+\.\w)|let me know|say|(?<!pretty.)print|report (?:the|their|its|how|back))\b|"
    r"(?:^|[.?!,;]\s+|\b(?:then|and) )(?:what|whats|which|who|when|how)\b",
    re.IGNORECASE,
)
_ACTION = re.compile(
    rf"\b(?:{_PRODUCE}|append|add(?! up)|delet\w+|remov\w+|renam\w+|mov\w+|cop(?:y|ies)|convert|replac\w+|set|chang\w+|"
    r"updat\w+|edit|fix|sort|clean|tidy|organi[sz]e|split|merg\w+|combine|extract|unzip|unpack|zip|pack|compress|"
    r"archive|draw|plot|chart|graph|resiz\w+|rotate|crop|shrink|scale|insert|fill|drop|rid|clear|erase|strip|trim|turn|"
    r"back ?up|improve|rewrite|dedup\w*|increase|raise|prefix|flatten|download|"
    r"empty the|pretty.print|indent|mark all)\b",
    re.IGNORECASE,
)
MEASURE = re.compile(
    r"\b(?:average|avg|mean|median|total|sum|highest|lowest|largest|smallest|biggest|maximum|minimum|max|min|add up|"
    r"per|each|(?:sort|sorted|group|grouped|order|ordered)\b[\w ]*? by)"
    r"(?: of| up)?(?: all)?(?: the| my| our| their)? +(?!per |each )(\w+(?: (?!per |each )\w+)?)"
)
"""Matches the words that stand where a column's name would."""
_QUANTITY = re.compile(
    r"\d+(?:[.,:/-]\d+)*|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|half|twice|third|dozen)\b",
    re.IGNORECASE,
)
_BEYOND_ARITHMETIC = re.compile(
    r"\b(?:primes?|fibonacci|sequence|digits?|divis[io]\w+|factorial|roots?|integers|(?:all|even|odd|whole) numbers|"
    r"compound\w*|day of the week|python|\d{4}-\d\d-\d\d)\b|\b\d\d?\w{0,2}(?:,| [a-z]+) (?:19|20)\d\d\b(?! [a-z]+s\b)",
    re.IGNORECASE,
)
_STEP = re.compile(
    r"(?:[,.;]\s*|\s)(?:and\s+)?(?:then|after that|afterwards)\b,?\s+|"
    r"[.;,]\s+(?:and\s+)?(?:finally|next|lastly),?\s+(?!to)|"
    r"(?:^|\n)\s*(?:\d+[.)]|[-*])\s+",
    re.IGNORECASE,
)

Role = Literal["input", "output", "either"]
"""`either` is an input if it exists, and an output if it does not."""


@dataclass(frozen=True)
class Mention:
    """A file, folder or pattern that a task names."""

    text: str
    role: Role
    optional: bool
    """Whether it is named in a condition or an exception, so that a program may rightly leave it alone."""


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def stem(word: str) -> str:
    """Returns a crude stem, which is the same for "city" and "cities", or "price", "prices" and "priced"."""
    return re.sub(r"(?<=\w{3})(?:ies|ied|ing|es|ed|e|(?<!s)s|y)$", "", word)


def says(text: str, phrase: str) -> bool:
    """Returns whether the phrase's words stand together in the text, whatever their case and endings."""
    wanted = " ".join(map(stem, words(phrase)))
    return bool(wanted) and f" {wanted} " in f" {' '.join(map(stem, words(text)))} "


def names(text: str, phrase: str) -> bool:
    """Returns whether the phrase's words stand together in the text, in any case but with the same endings."""
    return bool(words(phrase)) and f" {' '.join(words(phrase))} " in f" {' '.join(words(text))} "


def mentions(task: str, exists: Callable[[str], bool]) -> list[Mention]:
    """Returns the paths in a task, in order. `exists` finds names with spaces, and folders named by a bare word."""
    tokens = list(_TOKEN.finditer(task))
    found: list[Mention] = []
    last_end = 0
    for index, token in enumerate(tokens):
        name, start = _cleaned(token), token.start()
        before = [_cleaned(other) for other in tokens[max(0, index - 3) : index]]
        after = _cleaned(tokens[index + 1]) if index + 1 < len(tokens) else ""
        folder = _is_folder(name, before, after, exists)
        if not name or "://" in name or not (folder or _is_file(name) or ("." in name and exists(name))):
            continue
        for earlier in tokens[max(0, index - 4) : index]:
            if exists(spaced := task[earlier.start() : token.end()].rstrip(".?!:")):
                name, start = spaced, earlier.start()
                break
        begin = max((end.end() for end in _CLAUSE_END.finditer(task, 0, start)), default=0)
        end = _CLAUSE_END.search(task, token.end() - 1)
        lead, rest = task[begin:start], task[token.end() - token[0].endswith(":") : end.end() if end else None]
        listed = found and re.fullmatch(r"(?: folder)?(?: ?\(.*\)| with .*)?(?:,|,? and|,? or) ", task[last_end:start])
        role = found[-1].role if listed else _role(lead, rest, first=not found)
        if role == "either" and found and found[-1].role == "output" and _FILLED_FROM.fullmatch(task[last_end:start]):
            role = "input"
        optional = bool(_OPTIONAL.search(lead + rest) or _EXCLUDED.search(" ".join(before)))
        name, last_end = name.rstrip("/") or "/", token.start() + len(token[0].rstrip(".?!:"))
        if name not in (mention.text for mention in found):
            found.append(Mention(name, role, optional))
    return found


def _cleaned(token: re.Match[str]) -> str:
    quoted = next(filter(None, token.groups()), None)
    return quoted or token[0].rstrip(".?!:'").removesuffix("'s").lstrip("'")


def _is_file(name: str) -> bool:
    base, _, suffix = name.rpartition(".")
    plain = not re.search(r"[@=(){}<>]|^\w+-$", name) and len(name.split()) <= 4
    return bool(base) and plain and suffix.lower() in SUFFIXES


def _is_folder(name: str, before: list[str], after: str, exists: Callable[[str], bool]) -> bool:
    if re.fullmatch(r"(?:~|\.\.?)?(?:/[^\W\d][\w.-]*)+/?|[\w./-]*\w/", name) and not _is_file(name):
        return True
    if name.lower() in _NOT_FOLDER_NAMES or not re.fullmatch(r"\w[\w/-]*", name) or name in ("folder", "directory"):
        return False
    lead = " ".join(before).lower()
    if after.lower() in ("folder", "directory", "dir", "subfolder"):
        return True
    if re.search(r"\b(?:unzip|unpack|untar|extract) \S+\.(?:zip|tar|t?gz) (?:in)?to$", lead):
        return True
    if re.search(r"\b(?:sub)?(?:folder|directory)(?: called| named)$", lead):
        return True
    if re.search(r"\b(?:the|new|a|in|to|into|from) (?:sub)?(?:folder|directory)$", lead):
        # "The folder holds" names none, and "into the folder old_logs" does.
        return exists(name) or not re.search(r"(?:s|ed|ing)$", name) or bool(re.search(r"\b(?:new|to|into) ", lead))
    return exists(f"{name}/") and (
        "/" in name or bool(re.search(r"\b(?:in|from|under|inside|of|to|into)(?: my)?$", lead))
    )


def _role(lead: str, rest: str, first: bool) -> Role:
    """Returns whether a path is an input or an output. `lead` and `rest` are its clause's words before and after it."""
    if _DIRECTED.search(lead) and not _NOT_DIRECTED.search(lead):
        return "output"
    # In "write the names in a.txt to b.txt", the later output shows that a.txt is an input.
    later = re.findall(rf"\b(to|into|as|in|name)\s+{_FILLER}(?:(?:called|named)\s+)?\S+\.\w", rest, re.IGNORECASE)
    # But in "make a.txt with the names in b.txt" the later file is where its contents come from.
    described = (_ORDERED.search(lead) and _DESCRIBED.match(rest)) or re.match(r" should (?:contain|hold|list)", rest)
    if described and {*later} <= {"in"}:
        return "output"
    if (first and later) or re.search(
        rf"\b(?:of|from|using|across|between)\s+(?:all\s+)?{_FILLER}$", lead, re.IGNORECASE
    ):
        return "input"
    if re.search(rf"\b(?:{_PRODUCE})\s*:?\s*{_FILLER}$", lead, re.IGNORECASE):
        return "output"
    collects = re.search(rf"\b(?:{_COLLECT})\b", lead, re.IGNORECASE)
    return "either" if (collects or not first) and not asks(lead) else "input"


def asks(task: str) -> bool:
    """Returns whether the task wants an answer in words, whatever files it also wants."""
    counts = re.search(r"\bhow (?:many|much|long|often)\b|\b(?:what|which) \w+.*\?", task, re.IGNORECASE | re.DOTALL)
    return bool(_TELL.search(task) or (counts and not re.search(rf"\b(?:{_PRODUCE})\b", task, re.IGNORECASE)))


def acts(task: str) -> bool:
    """Returns whether the task has a verb that could change a file."""
    return bool(_ACTION.search(task))


def is_word_problem(task: str) -> bool:
    """Returns whether the task states some quantities before it asks, as a word problem does."""
    return len(task.split()) > 20 and len(_QUANTITY.findall(task)) > 1 and not _BEYOND_ARITHMETIC.search(task)


def literal_code(task: str) -> str:
    """Returns the code in "Run this code: …", or "" for any other task."""
    lead = r"\W*(?:please )?(?:run|execute) (?:this|the following)(?: python)?(?: code| script| program)?\s*:"
    return task[match.end() :] if (match := re.match(lead, task, re.IGNORECASE)) else ""


def steps(objective: str) -> list[str]:
    """Returns the objective's own steps: a list's items, or what "then" and its like separate."""
    if literal_code(objective) or re.search(r"```|\bif\b.*\bthen\b", objective, re.IGNORECASE | re.DOTALL):
        return [objective]
    parts = [re.sub(r"^first,?\s+", "", part.strip(" \n,;"), flags=re.IGNORECASE) for part in _STEP.split(objective)]
    return [part[0].upper() + part[1:] if part.split()[0].isalpha() else part for part in parts if words(part)]
