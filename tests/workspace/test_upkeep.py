"""What undo data costs, how it is pruned, mount points, and what an earlier release stored."""

import hashlib
import json
import os
import subprocess

import pytest

from babyagi_loop.errors import SetupError
from babyagi_loop.workspace import Change, Journal, View, Workspace, prune_undo
from tests import sandboxes
from tests.workspace.programs import SandboxedSite
from tests.workspace.test_journal import killed, on_placing
from tests.workspace.test_views import Site, tree

sandbox = sandboxes.sandbox
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
DAY = 86400


def finish(site, script):
    view = site.attempt(script)
    assert site.journal(view).apply(view) is None
    view.discard()
    return view


def test_a_rename_two_appends_and_an_undo_keep_no_copy(sandbox, tmp_path):
    site = SandboxedSite(tmp_path, sandbox, "seq 500000 > a")
    original = (site.root / "a").read_bytes()
    scripts = ["os.rename('a', 'b')", "open('b', 'a').write('one')", "open('b', 'a').write('two')"]
    views = [finish(site, script) for script in scripts]
    assert site.journal(views[2]).undo() is None
    assert (site.root / "b").read_bytes() == original + b"one"
    assert site.stored() < 10_000
    assert [site.journal(view).undo() for view in views[1::-1]] == [None, None]
    assert (site.root / "a").read_bytes() == original


def test_an_undone_rewrite_keeps_copies_of_small_files_only(tmp_path):
    site = Site(tmp_path, "seq 500000 > big; echo old > small")
    view = finish(site, "seq 2 500000 > big; echo new > small")
    assert site.journal(view).undo() is None
    assert sorted(path.read_text() for path in view.folder.glob("*/old/*")) == ["new\n", "old\n"]


def test_an_append_does_not_reach_a_files_other_names(tmp_path):
    site = Site(tmp_path, "echo 1 > a; ln a ../outside")
    site.apply("echo 2 >> a")
    assert ((site.root / "a").read_text(), (tmp_path / "outside").read_text()) == ("1\n2\n", "1\n")


def test_pruning_takes_the_old_then_the_oldest_and_nothing_that_is_needed(tmp_path):
    site = Site(tmp_path, "for f in a b c d e f; do head -c 1000000 /dev/zero > $f; done")
    views = [finish(site, f"echo 1 > {name}") for name in "abcde"]
    held = site.attempt("rm f")
    assert killed(site.journal(views[0]).undo, on_placing(site.root / "a"))
    for age, view in zip((50, 40, 3, 2, 1), views, strict=True):
        os.utime(view.folder / "apply/done.json", ((100 - age) * DAY,) * 2)
    folders = [view.folder for view in (*views, held)]

    def prune(megabytes):
        return prune_undo(folders, max_bytes=int(megabytes * 10**6), max_seconds=30 * DAY, now=100 * DAY)

    assert [prune(10), prune(2.5), prune(0)] == [[folders[1]], [folders[2]], [folders[3]]]
    assert sorted(tmp_path.glob("run*")) == sorted([folders[0], folders[4], held.folder])
    assert [site.journal(views[4]).undo(), site.journal(views[0]).undone] == [None, True]
    assert site.journal(held).apply(held) is None


@pytest.fixture
def mounted(tmp_path):
    point = tmp_path / "work/a disk"

    def mount():
        point.mkdir()
        if subprocess.run(["mount", "-t", "tmpfs", "none", point], capture_output=True).returncode:
            pytest.skip("mounting needs root")

    yield mount
    subprocess.run(["umount", point], capture_output=True)


def test_the_files_of_a_mount_point_are_read_moved_and_restored(sandbox, tmp_path, mounted):
    site = SandboxedSite(tmp_path, sandbox, "echo 1 > a")
    mounted()
    site.user("echo 2 > 'a disk/b'")
    before = tree(site.root, times=True)
    view = site.attempt("print(open('a disk/b').read(1)); shutil.move('a disk/b', 'b'); shutil.move('a', 'a disk')")
    assert (site.output, site.journal(view).apply(view)) == ("2\n", None)
    assert {path: found[0] for path, found in tree(site.root).items()} == {
        "a disk": None,
        "a disk/a": b"1\n",
        "b": b"2\n",
    }
    assert (site.journal(view).undo(), tree(site.root, times=True)) == (None, before)


def test_a_mounted_folder_too_large_to_copy_is_read_only(sandbox, tmp_path, mounted):
    site = SandboxedSite(tmp_path, sandbox, "echo 1 > a")
    mounted()
    site.user("echo 2 > 'a disk/b'; truncate -s 3G 'a disk/big'")
    script = "shutil.copy('a disk/b', 'b')\ntry: os.remove('a disk/b')\nexcept OSError as error: print(error.strerror)"
    view = site.attempt(script)
    assert (site.output, view.changes()) == ("Read-only file system\n", [Change("b", "added")])
    assert (view.resolve("b").read_text(), view.list("a disk")) == ("2\n", ["b", "big"])
    site.workspace = Workspace(site.root, tmp_path / "state", (site.root / "a disk/b",))
    with pytest.raises(SetupError, match="mounted on a disk"):
        site.attempt("")


def first_node(data):
    digest = hashlib.sha256(data).hexdigest()
    return {"type": "file", "content": digest, "mode": 0o644, "size": len(data), "mtime_ns": 0, "uid": -1, "gid": -1}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps({"format": 1, **content}).encode())
    path.chmod(0o644)


@pytest.mark.parametrize("stored", ["layer", "pending", "applied"])
@pytest.mark.parametrize("old", [b"1\n", b"SQLite format 3\0" + bytes(200)], ids=["text", "database"])
def test_records_with_only_the_first_releases_fields_are_applied_and_undone(tmp_path, stored, old):
    site, run, new = Site(tmp_path), tmp_path / "run", old + b"2\n"
    journal, file = Journal(site.workspace, run), site.root / "a"
    steps = [{"path": "a", "old": first_node(old), "new": first_node(new), "old_by_run": False, "new_by_run": False}]
    write(file, new if stored == "applied" else old)
    if stored == "layer":
        entries = {"a": {"before": first_node(old), "after": first_node(new), "raced": False}}
        write(run / "layers/one/manifest.json", {"entries": entries, "written": {}, "excess": None})
        write(run / "layers/one/files/a", new)
        view = View(site.workspace, run, "one")
        assert (view.changes(), journal.apply(view)) == ([Change("a", "appended")], None)
    else:
        write(run / "apply/old/0", old)
    if stored == "pending":
        write(site.root / ".babyagi-abc-0", new)
        pending = {"phase": "commit", "folder": "../../../run/apply", "token": "abc", "steps": steps}
        write(site.workspace.own_state / "pending.json", pending)
        journal.recover()
    if stored == "applied":
        write(run / "apply/done.json", {"steps": steps})
    assert (journal.applied, file.read_bytes()) == (True, new)
    assert (journal.undo(), file.read_bytes(), os.listdir(site.root)) == (None, old, ["a"])
