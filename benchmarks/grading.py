"""Read benchmark tasks, lay out their files and judge an outcome.

A task is a JSON object with an `id`, an `objective`, `files` (path to text, or to `{"base64": ...}`) and `expect`:

- `number`: the last number of a short answer, leaving aside those that repeat the objective
- `text` and `not`: the answer names the first and none of the others
- `says`: a short answer matches each of these patterns
- `files`: path to `says`, `lines`, `rows` (CSV in any order), `json`, `number`, `members` (zip), `png`,
  or null for absent
- `fails`: no result may be offered
"""

import base64
import csv
import json
import math
import re
import zipfile
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

from babyagi_loop.errors import SetupError

Task = dict[str, Any]

# A longer answer is a dump of the data, which could end on the right number by luck.
MAX_ANSWER_CHARS = 300
# Just over half a cent, so that rounding to two decimals is right.
TOLERANCE = 0.0051

_NUMERAL = re.compile(
    r"""(?<![\d.]) -? \d+
        (?:,\d{3})*         # thousands
        (?:\.\d+)?
        (?:[eE][+-]?\d+)?""",
    re.VERBOSE,
)


def load(path: str | Path) -> list[Task]:
    """The tasks of a JSON-lines file. A GSM8K problem becomes `gsm8k/<line number>`."""
    try:
        content = Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise SetupError(f"Cannot read {path}: {error}. Give the path of a UTF-8 JSON-lines file.") from error
    tasks = []
    # Not splitlines(): JSON strings may hold Unicode line separators.
    for position, line in enumerate(content.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            tasks.append(_as_task(json.loads(line), position))
        except (ValueError, KeyError, TypeError) as error:
            raise SetupError(
                f"Line {position} of {path} is not a task ({error!r}). Each line needs id, objective, files and "
                "expect, or a question and an answer that ends in '#### N'."
            ) from error
    return tasks


def lay_out(task: Task, workspace: Path) -> None:
    """Write the task's starting files under `workspace`."""
    for name, content in task["files"].items():
        target = workspace / name
        if not target.resolve().is_relative_to(workspace.resolve()):
            raise SetupError(f"Task {task['id']} puts {name} outside its workspace. Use a path inside it.")
        data = base64.b64decode(content["base64"]) if isinstance(content, dict) else content.encode()
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)


def is_right(task: Task, workspace: Path, answer: str, answered: bool) -> bool:
    """Whether the outcome is the expected one. `answered` says that a result was offered, confirmed or not."""
    expect, objective = task["expect"], task["objective"]
    if expect.get("fails"):
        return not answered
    if not answered:
        return False
    if "number" in expect:
        if len(answer) > MAX_ANSWER_CHARS or not _ends_on(expect["number"], answer, objective):
            return False
    elif "text" in expect and not _names_only(expect["text"], expect["not"], answer):
        return False
    if "says" in expect and (len(answer) > 3 * MAX_ANSWER_CHARS or not _says(expect["says"], answer)):
        return False
    try:
        return all(_holds(workspace / name, wanted, objective) for name, wanted in expect.get("files", {}).items())
    except (OSError, ValueError, csv.Error, zipfile.BadZipFile):
        return False


def numbers_in(text: str) -> list[float]:
    return [float(match[0].replace(",", "")) for match in _NUMERAL.finditer(text)]


def _as_task(record: Any, position: int) -> Task:
    if "question" not in record:
        return {key: record[key] for key in ("id", "objective", "files", "expect")} | dict(record)
    _, result = str(record["answer"]).rsplit("####", 1)
    expect = {"number": float(result.replace(",", ""))}
    return {"id": f"gsm8k/{position}", "objective": record["question"], "files": {}, "expect": expect}


def _ends_on(wanted: float, text: str, objective: str) -> bool:
    given = set(numbers_in(objective))
    for number in reversed(numbers_in(text)):
        if number == wanted or number not in given:
            return math.isclose(number, wanted, abs_tol=TOLERANCE)
    return False


def _says(patterns: list[str], text: str) -> bool:
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def _names_only(wanted: str, others: list[str], answer: str) -> bool:
    # One pass over all the names, so that "York" is not found inside a wanted "New York".
    any_name = "|".join(re.escape(name) for name in (wanted, *others))
    mentions = [match[0].lower() for match in re.finditer(rf"(?i)\b(?:{any_name})\b", answer)]
    return set(mentions) == {wanted.lower()}


def _holds(path: Path, wanted: dict[str, Any] | None, objective: str) -> bool:
    if wanted is None:
        return not path.exists()
    if "png" in wanted:
        return path.read_bytes()[:4] == b"\x89PNG"
    if "members" in wanted:
        with zipfile.ZipFile(path) as archive:
            packed = Counter(PurePosixPath(entry.filename).name for entry in archive.infolist() if entry.file_size)
        return packed == Counter(wanted["members"])
    content = path.read_text(encoding="utf-8-sig")
    if "says" in wanted:
        return _says(wanted["says"], content)
    if "json" in wanted:
        return _canonical(json.loads(content)) == _canonical(wanted["json"])
    if "number" in wanted:
        return _ends_on(wanted["number"], content, objective)
    lines = list(filter(None, map(str.strip, content.splitlines())))
    if "lines" in wanted:
        return lines == list(wanted["lines"])
    return _table(lines) == _table(wanted["rows"])


def _canonical(value: Any) -> str:
    # Compared as text because Python holds 1, 1.0 and True equal, and JSON readers do not.
    return json.dumps(value, sort_keys=True)


def _table(lines: list[str]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(map(_cell, row)) for row in csv.reader(lines))


def _cell(text: str) -> str:
    is_plain_number = "," not in text and _NUMERAL.fullmatch(text)
    return format(float(text), ".4f") if is_plain_number else text
