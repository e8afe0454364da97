"""The JSON API, as a program uses it."""

import json
import os
import subprocess
import sys

import pytest

from babyagi_loop.web import helper_process, uploads
from tests.command_line import CommandLine, wait_for
from tests.scripting import py

pytest_plugins = "tests.page_fixtures"

ONE_SHOT = "# Greet the world.\n\n```python\nopen('hello.txt', 'w').write('hello')\n```\n"


def messages(response):
    """Each server-sent event's fields."""
    blocks = (dict(line.split(": ", 1) for line in block.split("\n")) for block in _blocks(response))
    return [{**fields, "data": json.loads(fields["data"])} for fields in blocks]


def _blocks(response):
    return [block for block in response.read().decode().split("\n\n") if block.strip(":")]


def test_a_stream_gives_every_event_once_and_goes_on_from_an_id(served, background):
    run = served.api.post("/runs", json={"objective": "What is 6 * 7?"}).json()["run"]
    with served.api.stream("GET", f"/runs/{run}/stream") as response:
        background(served.work, run, py("print(6 * 7)"))
        heard = messages(response)
    events = [message["data"] for message in heard if message["event"] == "event"]
    assert events == served.api.get(f"/runs/{run}/events").json()
    assert [message["data"] for message in heard if message["event"] == "run"][-1]["answer"] == "42"
    assert heard[-1] == {"event": "end", "data": "done"}

    rest = messages(served.api.get(f"/runs/{run}/stream", headers={"last-event-id": str(events[-2]["sequence"])}))
    assert [message["id"] for message in rest if "id" in message] == [str(events[-1]["sequence"])]


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/runs", {"objective": "  "}, 400, "The objective is empty"),
        ("/runs", {"objective": "Go", "settings": {"sandbox_network": True}}, 400, "settings.sandbox_network"),
        ("/runs", {"objective": "Go", "settings": {"workspace": "../up"}}, 400, "whole path"),
        ("/runs", {"objective": "Go", "settings": {"workspace": "/" + "é" * 200}}, 400, "is not a folder"),
        ("/runs", ["Go"], 400, "Send a JSON object"),
        ("/runs", {"objective": "Go", "attach": ["../token"]}, 400, "There is no upload"),
        ("/runs", {"objective": "Go", "after": "r-none"}, 400, "There is no run"),
        ("/runs/r-none/cancel", None, 404, "There is no run"),
        ("/schedules", {"objective": "Go", "every": "2h", "tz": "Mars/Base"}, 400, "Mars/Base"),
        ("/memory", {"markdown": "# No program"}, 400, "no one-shot"),
    ],
)
def test_a_bad_request_is_explained_and_stores_nothing(served, path, body, status, words):
    response = served.api.post(path, json=body)
    assert (response.status_code, words in response.json()["error"]) == (status, True), response.text
    assert served.api.get("/runs").json() == served.api.get("/schedules").json() == []


def test_an_upload_keeps_its_name_and_cannot_name_a_folder(served, new_home):
    for name in ("../up.txt", "a/b.txt", "..", "", "a\nb", "x" * 300):
        assert served.api.post("/uploads", params={"name": name}, content=b"x").status_code == 400
    assert not list(new_home.glob("state/uploads/*"))
    upload = served.api.post("/uploads", params={"name": "été 1.txt"}, content=b"warm").json()["upload"]
    trial = {"markdown": "# Read it.\n```python\nprint(open('été 1.txt').read())\n```\n", "attach": [upload]}
    assert served.work(served.api.post("/trials", json=trial).json()["run"]).answer == "warm"


def test_old_uploads_go_and_the_rest_are_capped(served, new_home, monkeypatch):
    def upload():
        return served.api.post("/uploads", params={"name": "a.txt"}, content=b"12345")

    monkeypatch.setattr(uploads, "MAX_STORED_BYTES", 4)
    assert [upload().status_code, upload().status_code] == [201, 503]
    monkeypatch.setattr(uploads, "KEPT_DAYS", -1)
    newest = upload().json()["upload"]
    assert [path.name for path in new_home.glob("state/uploads/*")] == [newest]


def test_a_trial_holds_its_changes_back(served, work):
    run = served.work(served.api.post("/trials", json={"markdown": ONE_SHOT}).json()["run"]).run
    assert not list(work.iterdir())
    assert served.api.get(f"/runs/{run}/download", params={"path": "hello.txt"}).text == "hello"


def test_only_what_the_run_left_can_be_read(served, work, tmp_path):
    (tmp_path / "outside.txt").write_text("outside")
    (work / "other.txt").write_text("other")
    run = served.script("import os\nopen('made.txt', 'w').write('made it')\nos.symlink('other.txt', 'link')")

    def download(path):
        return served.api.get(f"/runs/{run}/download", params={"path": path})

    assert download("made.txt").text == "made it"
    for path in ("other.txt", "link", "../outside.txt", str(tmp_path / "outside.txt")):
        assert download(path).status_code == 404
    (work / "made.txt").unlink()
    (work / "made.txt").symlink_to(tmp_path / "outside.txt")
    assert download("made.txt").status_code == 404
    assert "changed or removed" in served.api.get(f"/runs/{run}/preview?path=made.txt").json()["note"]


def test_previews_are_cut_and_a_damaged_table_is_explained(served, work):
    (work / "gone.txt").write_text("bye\n")
    run = served.script(
        "import os, openpyxl\nos.remove('gone.txt')\n"
        "book = openpyxl.Workbook()\nbook.active.append(['city', 12])\nbook.save('good.xlsx')\n"
        "open('bad.xlsx', 'w').write('no workbook')\nopen('long.csv', 'w').write('a;b\\n' + '1;2\\n' * 900)"
    )
    files = served.api.get(f"/runs/{run}/files").json()
    shown = {file["path"]: served.api.get(f"/runs/{run}/preview?path={file['path']}").json() for file in files}
    assert shown["good.xlsx"]["tables"] == [{"name": "Sheet", "rows": [["city", "12"]], "whole": True}]
    assert "cannot be shown as a table" in shown["bad.xlsx"]["note"]
    (table,) = shown["long.csv"]["tables"]
    assert (len(table["rows"]), table["rows"][1], table["whole"]) == (101, ["1", "2"], False)
    assert shown["long.csv"]["diff"][-1] == "@@ cut at 400 lines @@"
    assert (shown["gone.txt"]["change"], shown["gone.txt"]["diff"][-1]) == ("deleted", "-bye")


def test_metrics_are_plain_text(served):
    response = served.api.get("/metrics")
    assert (response.text, response.headers["content-type"][:10]) == ("babyagi_up 1\n", "text/plain")


def test_the_helper_process_ends_when_idle_and_is_started_again(monkeypatch):
    monkeypatch.setattr(helper_process, "IDLE_SECONDS", 0.2)
    helper = helper_process.HelperProcess({})
    first = helper.call(os.getpid)
    wait_for(lambda: not os.path.exists(f"/proc/{first}"))
    assert helper.call(os.getpid) != first
    helper.close()


@pytest.mark.slow
def test_the_serving_process_loads_nothing_heavy(new_home, work, tmp_path):
    program = """
import sys, httpx
from babyagi_loop import Agent
from babyagi_loop.web import serve

with serve(Agent(workspace=sys.argv[1]), 0, bytes) as link, httpx.Client(trust_env=False, timeout=120) as client:
    client.get(link)
    for path in ("runs", "schedules", "memory", "memory/show/starter/chart-bars", "memory/found?search=bars", "system"):
        client.get(f"{link.partition('?')[0]}{path}").raise_for_status()
print(*{"chromadb", "onnxruntime", "pandas", "numpy", "llama_cpp", "openpyxl"} & sys.modules.keys())
"""
    env = CommandLine(tmp_path, BABYAGI_HOME=str(new_home)).env
    done = subprocess.run([sys.executable, "-c", program, work], capture_output=True, text=True, env=env)
    assert (done.returncode, done.stdout.strip()) == (0, ""), done.stderr
