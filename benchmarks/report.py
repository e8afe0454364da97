"""Benchmark outcomes as text. `python -m benchmarks.report FILE...` sums up files that `--out` wrote."""

import json
import statistics
import sys
from collections import Counter
from pathlib import Path
from typing import Any

Outcome = dict[str, Any]


def line(outcome: Outcome) -> str:
    """Without the objective or the answer, so that a held-out task stays unseen."""
    verdict = "right" if outcome["right"] else "FALSE DONE" if outcome["status"] == "done" else "wrong"
    cost = f"{outcome['usage']['model_calls']} calls {outcome['seconds']:5.1f} s {outcome.get('replay', '')}"
    return f"{outcome['id']:30} {outcome['level']:9} {outcome['status']:11} {verdict:10} {cost}".rstrip()


def figures(outcome: Outcome) -> Outcome:
    """The fields that a report needs, none of which tells what the task was about."""
    return {
        key: outcome[key] for key in ("id", "level", "status", "right", "usage", "seconds", "replay") if key in outcome
    }


def summaries(outcomes: list[Outcome]) -> str:
    levels = dict.fromkeys(outcome["level"] for outcome in outcomes)
    parts = (f"{level}\n{summary([one for one in outcomes if one['level'] == level])}" for level in levels)
    return "\n\n".join(parts) or "No task was run."


def summary(outcomes: list[Outcome]) -> str:
    done = [outcome for outcome in outcomes if outcome["status"] == "done"]
    right, seconds = (sum(outcome[name] for outcome in outcomes) for name in ("right", "seconds"))
    sure = sum(outcome["right"] for outcome in done)

    def share(count: int, whole: int = len(outcomes)) -> str:
        return f"{count}/{whole} ({count / max(whole, 1):.0%})"

    def mean(name: str) -> float:
        return float(statistics.mean(outcome["usage"][name] for outcome in outcomes))

    rows = {
        "right": share(right),
        "done and right": share(sure),
        "false done": share(len(done) - sure),
        "wrong among done": share(len(done) - sure, len(done)),
        "model calls, mean": f"{mean('model_calls'):.1f}",
        "tokens, mean": f"{mean('prompt_tokens'):.0f} prompt, {mean('completion_tokens'):.0f} completion",
        "seconds, median": f"{statistics.median(outcome['seconds'] for outcome in outcomes):.1f}",
        "seconds per right answer": f"{seconds / right:.1f}" if right else "none was right",
    }
    if replays := Counter(outcome["replay"] for outcome in outcomes if "replay" in outcome):
        rows["right on new data, no model call"] = share(replays["right"], replays.total())
        rows["replayed and wrong"] = share(replays["wrong"], replays.total())
    kinds = [outcome["id"].partition("/")[0] for outcome in outcomes]
    for kind in dict.fromkeys(kinds) if len(set(kinds)) > 1 else ():
        verdicts = [outcome["right"] for outcome, its in zip(outcomes, kinds, strict=True) if its == kind]
        rows[f"right, {kind}"] = share(sum(verdicts), len(verdicts))
    return "\n".join(f"{name:34} {value}" for name, value in rows.items())


if __name__ == "__main__":
    print(summaries([json.loads(entry) for name in sys.argv[1:] for entry in Path(name).read_text().splitlines()]))
