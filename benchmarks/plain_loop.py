"""The baseline: a short prompt, the files' first lines, and up to two repairs. A clean exit counts as finished."""

from pathlib import Path
from typing import Any

from babyagi_loop import Agent
from babyagi_loop.models.protocol import Message, Model, Request
from babyagi_loop.programs.replies import is_complete, program_in

SYSTEM = "Write one Python program that does the task and prints the answer. Reply with only the program."


def plain_loop(objective: str, workspace: Path, agent: Agent, model: Model) -> dict[str, Any]:
    files = sorted(path for path in workspace.rglob("*") if path.is_file())[:6]
    heads = [f"{path.relative_to(workspace)}:\n{_head(path)}\n" for path in files]
    messages = [Message("system", SYSTEM), Message("user", "".join(heads) + f"Task: {objective}")]
    usage = {"model_calls": 0, "prompt_tokens": 0, "completion_tokens": 0}
    for _ in range(3):
        (reply,) = model.generate([Request(tuple(messages), 400, complete=is_complete)], lambda index, text: None)
        usage["model_calls"] += 1
        usage["prompt_tokens"] += reply.prompt_tokens
        usage["completion_tokens"] += reply.completion_tokens
        result = agent.try_script(program_in(reply.text) or "raise SystemExit('no program')", timeout=30)
        if result.status == "done":
            break
        messages += [Message("assistant", reply.text), Message("user", f"It failed: {result.reason}\nFix the program.")]
    return {"status": result.status, "answer": result.answer, "usage": usage}


def _head(path: Path) -> str:
    start = path.read_bytes()[:240]
    return "(binary)" if b"\0" in start else "\n".join(start.decode(errors="replace").splitlines()[:3])
