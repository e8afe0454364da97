"""Has the first release write `stored/`. With commit 9a241fe checked out in RELEASE, run this in the project's root:

    PYTHONPATH=RELEASE/src python -m tests.release.write_home

It uses that release's private modules, and so runs on no other.
"""

import json
import os
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from tests.release import surface
from tests.release.stored_home import DATABASE, ROOT, STORED, read, sha256, write

BEGINNING = datetime(2025, 3, 3, 9, tzinfo=UTC).timestamp()
LEFT_OUT = {"index", "index-office", "copies", "stages", "lock", "__pycache__"}
HOME = {
    ".env": "BABYAGI_SANDBOX=bubblewrap\nBABYAGI_MAX_TASKS=7\nBABYAGI_KEEP_DAYS=36500\nBABYAGI_UNDO_DAYS=36500\n"
    "SHOP_NAME=Corner Shop\n",
    "agents/propagation.toml": "split_from = 2\n",
    "prompts/persona.j2": "You keep the books of a small shop, in Python. Today is {{ today }}.\n",
    "memories/shipping.md": "# What does shipping a 3 kg parcel cost?\n\nOur carrier takes 4.50, and 1.25 for each kg."
    "\n\n```python\nprint(4.5 + 1.25 * 3)\n```\n",
    "tools/shop.py": '''from pathlib import Path

from babyagi_loop import tool


@tool(effect=True)
def send_order(article: str) -> str:
    """Send an order for an article to the supplier."""
    with Path(__file__).with_name("orders.log").open("a") as log:
        log.write(f"{article}\\n")
    return f"ordered {article}"
''',
}
STEPS = "1. Write 5 to a.txt\n2. Write 6 to b.txt\n3. Write 7 to c.txt"
FIRST_STEP = 'write_text("a.txt", "5")'
TIDYING = """\
import os
append_line("diary.txt", "tidied")
write_text("plan.txt", "new plan\\n")
os.remove("scrap.txt")
os.makedirs("archive")
os.rename("letter.txt", "archive/letter.txt")"""
UNTIDY = {"diary.txt": "began\n", "plan.txt": "old plan\n", "scrap.txt": "scrap\n", "letter.txt": "dear\n"}


def interrupt(prompt):
    raise KeyboardInterrupt


def die(prompt):
    os.kill(os.getpid(), signal.SIGKILL)


class Writer:
    def __init__(self, root):
        from babyagi_loop import Agent, ScriptedModel

        self.root, self.runs, self.replies = root, {}, []
        self.agent = Agent(home=root / "home", model=ScriptedModel(self._reply))

    def _reply(self, prompt):
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if callable(reply):
            return reply(prompt)
        return reply if reply.startswith("{") else f"```python\n{reply}\n```"

    def workspace(self, name, files):
        (folder := self.root / "workspaces" / name).mkdir(parents=True, exist_ok=True)
        write(folder, files)
        return folder

    def note(self, name, status, result):
        assert result.status == status, (name, result)
        self.runs[name] = result.run
        return result.run

    def run(self, name, status, objective, files, *replies, place=None, **settings):
        self.replies = list(replies)
        workspace = self.workspace(place or name, files)
        return self.note(name, status, self.agent.run(objective, workspace=workspace, **settings))

    def recipes(self):
        objective, files = "What is the total amount in sales.csv?", {"sales.csv": "region,amount\nN,10\nS,32\n"}
        self.run("table", "done", objective, files, 'print(read_table("sales.csv")["amount"].sum())')
        self.run("replayed", "done", objective, {}, place="table")
        self.run("queued", "queued", objective, {}, place="table", detach=True)
        program = 'print(sum(len(read_lines(path)) for path in list_files("logs")))'
        files = {"logs/a.log": "up\ndown\n", "logs/b.log": "up\n"}
        self.run("folder", "done", "How many lines have the files in logs in all?", files, program)
        program = 'import os\nfor path in list_files("photos", "*.jpeg"):\n    os.rename(path, str(path)[:-4] + "jpg")'
        files = {"photos/a.jpeg": "a", "photos/b.jpeg": "b", "photos/list.txt": "list"}
        self.run("rename", "done", "Rename the .jpeg files in photos to .jpg", files, program)
        program = 'import os\nfor path in list_files("cache", "*.tmp"):\n    os.remove(path)'
        files = {"cache/a.tmp": "a", "cache/b.tmp": "b", "cache/keep.txt": "keep"}
        self.run("deletion", "done", "Delete the .tmp files in cache", files, program)
        objective, program = "What is the total weight in crates.json?", 'print(sum(row["weight"] for row in {}))'
        files = {"crates.json": '[{"weight": 2}, {"weight": 3}]'}
        self.run("version 1", "done", objective, files, program.format('read_json("crates.json")'), place="versions")
        files, rows = (
            {"crates.json": '{"crates": [{"weight": 4}, {"weight": 5}]}'},
            'read_json("crates.json")["crates"]',
        )
        self.run("version 2", "done", objective, files, program.format(rows), place="versions")
        program = 'write_lines("sorted.txt", sorted(read_lines("names.txt")))'
        settings = {"check": "sort -c sorted.txt", "memory_name": "office"}
        self.run("checked", "done", "Sort names.txt into sorted.txt", {"names.txt": "b\na\n"}, program, **settings)

    def changes(self):
        objective = "Tidy up this folder"
        self.run("applied", "done", objective, UNTIDY, TIDYING, check="test -d archive")
        self.agent.undo(self.run("undone", "done", objective, UNTIDY, TIDYING, check="test -d archive"))
        self.run("dry run", "done", objective, UNTIDY, TIDYING, check="test -d archive", dry_run=True)
        rivals = [f'write_text("plan.txt", read_text("plan.txt").upper() + "!" * {n})' for n in range(6)]
        self.run("rewrite", "waiting", "Make plan.txt louder", {"plan.txt": "old plan\n"}, *rivals)

    def endings(self):
        files = {"n.txt": "1\n2\n"}
        rivals = [f'print(sum(map(int, read_lines("n.txt"))) + {n})' for n in range(6)]
        self.run("unconfirmed", "unconfirmed", "What is the sum of the numbers in n.txt?", files, *rivals)
        self.run("failed", "failed", "What is the sum of the numbers in n.txt?", files, "print(1 / 0)")
        self.run("stopped", "stopped", STEPS, {}, FIRST_STEP, max_tasks=1)
        steered = self.run("steered", "stopped", STEPS, {}, FIRST_STEP, max_tasks=1)
        self.agent.steer(steered, "drop", task=2)
        self.agent.cancel(self.run("cancelled", "stopped", STEPS, {}, FIRST_STEP, max_tasks=1))
        self.run("interrupted", "stopped", STEPS, {}, FIRST_STEP, FIRST_STEP, interrupt)
        program = 'send_order("tea")\nprint(send_order("rice"))'
        approval = self.run("approval", "waiting", "Order tea and rice with send_order", {}, program)
        self.note("approval", "waiting", self.agent.approve(approval))
        replies = 'print("Lantern")', 'print("Lantern")', json.dumps({"finish": False, "add": ["Print a name"]})
        self.run("stalled", "stopped", "Grow the shop", {}, *replies, first_task="Print a name")

    def memories(self):
        workspace = self.workspace("chat", {"n.txt": "1\n2\n9\n"})
        self.replies = ['print(sum(map(int, read_lines("n.txt"))))']
        first = self.agent.chat("What is the sum of the numbers in n.txt?", workspace=workspace)
        self.replies = ['print(max(map(int, read_lines("n.txt"))))']
        second = self.agent.chat("And the largest number in n.txt?", after=self.note("chat 1", "done", first))
        self.note("chat 2", "done", second)
        script = 'remember("The spare key is under the blue pot.")'
        self.note("note", "done", self.agent.try_script(script, workspace=self.workspace("note", {})))

    def schedules(self):
        schedules, workspace = self.agent.schedules, self.workspace("schedule", {"inbox.txt": "a\nb\n"})
        objective = "Add the number of lines in inbox.txt to a running total, and print it"
        schedules.add(objective, cron="0 18 * * 1-5", tz="Europe/Paris", name="tally", workspace=workspace)
        self.replies = ['state["total"] = state.get("total", 0) + len(read_lines("inbox.txt"))\nprint(state["total"])']
        self.note("tick 1", "done", schedules.run("tally"))
        self.note("tick 2", "done", schedules.run("tally"))
        schedules.add("What is 6*7?", every="2h", tz="UTC", name="resting", workspace=workspace)
        schedules.pause("resting")

    def answers(self):
        agent = self.agent
        own = [entry["name"] for entry in agent.memory.list() if not entry["name"].startswith("starter/")]
        files = {name: agent.files(run) for name, run in self.runs.items()}
        return {
            "runs": {name: agent.export(run) for name, run in self.runs.items()},
            "files": {name: [found.state, [vars(file) for file in found]] for name, found in files.items()},
            "one_shots": [agent.memory.show(name) for name in own],
            "schedules": agent.schedules.list(),
        }


def digests(root, database):
    """Work out what each digest of a path was made from, and check that against what the release stored."""
    found = {sha256(str(folder))[:16]: str(folder) for folder in sorted((root / "workspaces").iterdir())}
    assert {folder.name for folder in (root / "home/state/workspaces").iterdir()} <= found.keys()
    database.row_factory, chats = sqlite3.Row, {}
    rows = [{**row, "settings": json.loads(row["settings"])} for row in database.execute("SELECT * FROM runs")]
    for row in rows + [json.loads(request) for (request,) in database.execute("SELECT request FROM schedules")]:
        turns = chats.setdefault(row["chat"], []) if row.get("chat") else []
        parts = {name: row[name] for name in ("objective", "workspace", "memory")} | {"turns": turns}
        parts |= {name: row["settings"].get(name) for name in ("first_task", "check")}
        found[row["replay_key"]] = json.dumps({name: part for name, part in parts.items() if part}, sort_keys=True)
        turns.insert(0, row["objective"])
    for key, task in database.execute("SELECT replay_key, text FROM runs JOIN tasks ON tasks.run = runs.id"):
        if any(root.rglob(f"learned/*-{sha256(key + task)[:6]}.md")):
            found[sha256(key + task)[:6]] = key + task
    assert all(sha256(text).startswith(digest) for digest, text in found.items())
    assert all(path.stem[-6:] in found for path in root.rglob("learned/*.md"))
    return found


def snapshot(root):
    files, modes = {}, {}
    for path in sorted(root.rglob("*")):
        name, mode = str(path.relative_to(root)), stat.S_IMODE(path.stat().st_mode)
        if LEFT_OUT & {*name.split("/")} or name.startswith(DATABASE) or name.endswith(".lock"):
            continue
        if path.is_file():
            files[name] = path.read_text()
        if mode not in (0o644, 0o755) or (path.is_dir() and not any(path.iterdir())):
            modes[name + "/" * path.is_dir()] = f"{mode:o}"
    with closing(sqlite3.connect(root / DATABASE)) as database:
        files["database.sql"] = "\n".join(database.iterdump()) + "\n"
        return files | {"modes.json": as_json(modes), "digests.json": as_json(digests(root, database))}


def list_surface(agent):
    import httpx

    from babyagi_loop.web import serve

    with serve(agent, 0, bytes) as link:
        url, _, token = link.partition("/?token=")
        openapi = httpx.get(f"{url}/api/openapi.json", headers={"authorization": f"Bearer {token}"}, trust_env=False)
    return {
        "commands": json.loads(subprocess.check_output([sys.executable, "-m", surface.__name__])),
        "settings": list(type(agent.settings).model_fields),
        "routes": surface.routes(openapi.json()),
    }


def as_json(value):
    return json.dumps(value, indent=1) + "\n"


def set_clock(now):
    """A date long past keeps the schedule due, whenever the tests run."""
    real, began = time.time, time.time()
    time.time = lambda: real() - began + now
    os.environ["TZ"] = "UTC"
    time.tzset()


def main(root):
    from babyagi_loop.settings import PACKAGE, SHIPPED

    assert (PACKAGE / "wiring.py").exists(), f"{PACKAGE} is not the first release"
    write(root / "home", HOME)
    writer = Writer(root)
    with writer.agent as agent:
        for part in writer.recipes, writer.changes, writer.endings, writer.memories, writer.schedules:
            part()
        killed = subprocess.run([sys.executable, "-m", __spec__.name, root, str(time.time())])
        assert killed.returncode == -signal.SIGKILL
        files = snapshot(root)  # Before the release notices that death.
        writer.note("killed", "stopped", agent.runs(1)[0])
        files |= {"answers.json": as_json(writer.answers()), "surface.json": as_json(list_surface(agent))}
    for folder in "agents", "prompts":
        files |= {f"shipped/{folder}/{name}": text for name, text in read(SHIPPED / folder).items()}
    shutil.rmtree(STORED, ignore_errors=True)
    write(STORED, {name: text.replace(str(root), ROOT) for name, text in files.items()})


if __name__ == "__main__":
    os.umask(0o022)
    set_clock(float(sys.argv[2]) if sys.argv[1:] else BEGINNING)
    if sys.argv[1:]:
        Writer(Path(sys.argv[1])).run("killed", "", STEPS, {}, FIRST_STEP, FIRST_STEP, die)
    else:
        with tempfile.TemporaryDirectory() as folder:
            main(Path(folder).resolve())
