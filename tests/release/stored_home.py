"""Puts the stored home, and its workspaces, in a folder of any name.

`stored/` holds what `write_home.py` had the first release write:

    home/, workspaces/   its files, with ROOT in place of the folder that they were in
    database.sql         a dump of its database
    digests.json         each digest that depends on that folder's path, with the text that it is the SHA-256 of
    modes.json           what git does not keep: empty folders, and modes other than 644 and 755
    answers.json         what the release's API said of all this
    shipped/             the release's own agents/ and prompts/
    surface.json         its commands, flags, settings and routes
"""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

STORED = Path(__file__).with_name("stored")
ROOT = "/ROOT"
DATABASE = "home/state/state.db"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in sorted(folder.rglob("*")) if path.is_file()}


class StoredHome:
    """`runs` has each run as the release exported it, by the name that `write_home.py` gave it."""

    def __init__(self, root):
        self.root, self.home, self._moved = root, root / "home", {ROOT: str(root)}
        for digest, text in json.loads((STORED / "digests.json").read_text()).items():
            self._moved[digest] = sha256(self._relocated(text))[: len(digest)]
        for top in "home", "workspaces":
            files = read(STORED / top).items()
            write(root / top, {self._relocated(name): self._relocated(text) for name, text in files})
        for path in root.rglob("*"):
            path.chmod(0o755 if path.is_dir() else 0o644)
        for name, mode in json.loads(self._text("modes.json")).items():
            if name.endswith("/"):
                (root / name).mkdir(parents=True, exist_ok=True)
            (root / name).chmod(int(mode, 8))
        with closing(sqlite3.connect(root / DATABASE)) as database:
            database.executescript(self._text("database.sql"))
        self.answers = json.loads(self._text("answers.json"))
        self.runs = self.answers["runs"]

    def case(self, name):
        """The id of a run, its objective and its workspace."""
        run = self.runs[name]
        return run["run"], run["objective"], Path(run["workspace"])

    def _text(self, name):
        return self._relocated((STORED / name).read_text())

    def _relocated(self, text):
        for old, new in self._moved.items():
            text = text.replace(old, new)
        return text
