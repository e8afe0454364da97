"""The one-shot format, and importing other people's."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from babyagi_loop import UsageError
from babyagi_loop.memory.oneshots import OneShot, parse, read
from tests.scripting import one_shot, py, write

MARKS = ["---", "```", "```python", "~~~", "# Title", "", " ", "a: b", "print(1)", "tools: [", "files: 1"]
texts = st.lists(st.sampled_from(MARKS) | st.text(st.characters(exclude_categories=["C"]), max_size=5), max_size=7).map(
    "\n".join
)
tasks = texts.map(lambda text: " ".join(text.split())).filter(bool)
codes = st.lists(st.sampled_from(MARKS), max_size=5).map(lambda held: 'x = """\n' + "\n".join(held) + '\n"""')


def basi(number, task, code):
    thoughts = {"thoughts": "I must do it.", "code": code, "keywords": "garden, water"}
    return {"memory_id": f"os-{number}", "objective": "I must complete the first task", "task": task, **thoughts}


ENTRIES = [
    basi(1, "Work out the litres for 12 tomato plants", "\ndef action(self):\n    return 12 * 1.5"),
    basi(2, "Work out the litres for 14 tomato plants", "    def action():\n        return 14 * 1.5"),
    basi(3, "Work out the litres for 16 tomato plants", "def action(self):\n    return self.openai_call('Guess')"),
    basi(4, "Work out the litres for 18 tomato plants", "def action(self):\n    return ask_gardener(18)"),
    basi(5, "Read the rain gauge", "def action(self):\n    import requests\n    return 0"),
    basi(6, "Count the snails", "def action(self:\n    return 3"),
    basi(7, "Leave a trace", "open('trace', 'w')"),
]


@given(texts | st.text())
def test_any_text_is_a_one_shot_or_a_named_fault(text):
    with suppress(ValueError):
        shot = parse("", text)
        assert shot.task and shot.code


@given(tasks, codes, texts, texts, st.lists(st.sampled_from(["*", "a", "no"])).map(tuple))
def test_what_is_written_reads_back(task, code, prose, files, tools):
    shot = parse("", OneShot("", task, code, prose, files, tools).markdown())
    assert (shot.task, shot.code, shot.files, shot.tools) == (task, code, files.strip(), tools)
    assert shot.prose.split() == prose.split()


def test_a_file_pasted_from_a_page_and_saved_on_windows_is_read(tmp_path):
    text = "---\ntools: price, stock\n---\n#\N{NO-BREAK SPACE}Größe?\nWhy.\n\n```Python \nprint(1)\n```"
    (tmp_path / "a.md").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read("a", tmp_path / "a.md") == OneShot("a", "Größe?", "print(1)", "Why.", tools=("price", "stock"))


def test_basis_file_is_imported_once_and_what_we_cannot_run_is_no_example(make_agent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"one-shots.json": json.dumps([*ENTRIES, ENTRIES[0]], indent=1)})
    agent = make_agent(py("print(20 * 1.5)"))
    report = agent.memory.import_("one-shots.json")
    assert len(report["added"]) == 7 and not (tmp_path / "trace").exists()
    (skipped,) = report["skipped"]
    assert "os-6" in skipped["entry"] and "does not parse" in skipped["reason"]
    assert list(report["not_examples"].values()) == [["self.openai_call"], ["requests"]]
    again = agent.memory.import_("one-shots.json")
    assert (again["added"], again["known"]) == ([], report["added"])

    assert {entry["name"] for entry in agent.memory.list()} >= {*report["added"]}
    assert agent.memory.search("rain gauge", 1)[0]["task"] == "Read the rain gauge"
    first = agent.memory.show(report["added"][0])
    assert "os-1" in first["markdown"] and agent.try_script(first["code"]).answer == "18.0"
    agent.run("Work out the litres for 20 tomato plants")
    prompts = "".join(agent.model.prompts)
    assert "* 1.5" in prompts and "openai_call" not in prompts and "ask_gardener" not in prompts


def test_json_lines_and_folders_are_imported_around_their_broken_entries(make_agent, tmp_path):
    lines = [json.dumps({"task": "Say one", "code": "print(1)"}), "", "{broken", json.dumps({"task": "No code"})]
    write(tmp_path, {"shots.jsonl": "\n".join(lines), "md/a/two.md": one_shot("Say two", "print(2)"), "md/b.md": "?"})
    memory = make_agent().memory
    for source, labels in ("shots.jsonl", ["line 3", "line 4 (No code)"]), ("md", ["b.md"]):
        report = memory.import_(tmp_path / source)
        assert (len(report["added"]), [entry["entry"] for entry in report["skipped"]]) == (1, labels)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "Cannot read"), (b"", "neither"), (b'[{"task": "a",', "line 1 column"), (b"\xff\xfe[", "UTF-8")],
)
def test_a_source_that_cannot_be_read_is_refused_and_adds_nothing(make_agent, new_home, tmp_path, content, message):
    if content is not None:
        (tmp_path / "shots.json").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        make_agent().memory.import_(tmp_path / "shots.json")
    assert not (new_home / "memories/imported").exists()
