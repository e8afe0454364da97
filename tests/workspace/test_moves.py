"""A move costs no copy, and is otherwise what it would be outside the sandbox."""

import functools
import itertools
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babyagi_loop.api.outputs import Outputs
from babyagi_loop.workspace import Change, Journal, View, disk, recover
from babyagi_loop.workspace import overlay as overlays
from tests import sandboxes
from tests.workspace.programs import SandboxedSite
from tests.workspace.test_journal import at_step, killed, on_placing, unsynced  # noqa: F401
from tests.workspace.test_views import Site, tree

sandbox = sandboxes.sandbox
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

SETUP = "mkdir -p d/e; for f in a b c d/x d/e/y; do echo $f > $f; done"
BIG = "mkdir d; echo start > d/big; truncate -s 3G d/big"


def directly(folder, script, setup=SETUP):
    """Returns the tree that a program leaves when it runs on the real files."""
    site = Site(folder, setup)
    subprocess.run([sys.executable, "-S", "-c", f"import os, shutil\n{script}"], cwd=site.root, check=True)
    return tree(site.root)


@pytest.mark.parametrize(
    "script",
    [
        "os.mkdir('e'); os.rename('d/big', 'e/big')",
        "shutil.move('d', 'e')",
        "import pathlib; os.mkdir('e'); pathlib.Path('d/big').rename('tmp').replace('/workspace/e/big')",
        "shell('mv d e')",
        "shell('mkdir e; cd d; mv -t ../e big')",
    ],
)
@pytest.mark.slow
def test_a_file_larger_than_the_disk_limit_is_moved_read_and_moved_back(sandbox, tmp_path, script):
    site = SandboxedSite(tmp_path, sandbox, BIG, disk_mb=20)
    inode, read = (site.root / "d/big").stat().st_ino, "print(open('e/big').read(5), shell('head -c 5 e/big'))"
    view = site.attempt(f"{script}\n{read}")
    assert site.output == "start start\n"
    view = site.attempt(read, View(site.workspace, view.folder, view.layer))
    assert site.output == "start start\n"
    assert (view.summary(), view.resolve("d/big")) == ([Change("e/big", "moved", origin="d/big")], None)
    assert view.resolve("e/big").stat().st_size == 3 << 30
    assert site.journal(view).at_risk(view) == []
    assert site.journal(view).apply(view) is None
    assert (site.root / "e/big").stat().st_ino == view.resolve("e/big").stat().st_ino == inode
    assert site.journal(view).undo() is None
    assert ((site.root / "d/big").stat().st_ino, os.listdir(site.root)) == (inode, ["d"])
    assert site.stored() < 20_000


def test_a_moved_file_looks_like_a_file_to_python_and_to_commands(sandbox, tmp_path):
    site = SandboxedSite(tmp_path, sandbox, SETUP)
    site.attempt("""
import pathlib, tarfile
os.rename('a', 'd/m')
path, entry = pathlib.Path('d/m'), next(entry for entry in os.scandir('d') if entry.name == 'm')
print(path.is_symlink(), path.resolve(), path.lstat().st_size, entry.is_symlink(), entry.is_file(follow_symlinks=False))
shutil.copytree('d', '/tmp/copy', symlinks=True)
with tarfile.open('/tmp/t.tar', 'w') as archive:
    archive.add('d/m')
    print(archive.getmember('d/m').isfile())
print(shell('find d /tmp/copy -name m -type f; grep -r ^a d'))
""")
    assert site.output.splitlines() == ["False /workspace/d/m 2 False True", "True", "d/m", "/tmp/copy/m", "d/m:a"]


@pytest.mark.parametrize("write", ["open('m', 'a').write('more')", "shell('printf more >> m')"])
@pytest.mark.parametrize("later", [False, True])
def test_a_write_to_a_moved_file_reaches_the_view_alone(sandbox, tmp_path, write, later):
    # Too large, under this limit, to be made a real file before a command.
    site = SandboxedSite(tmp_path, sandbox, "truncate -s 3M a", disk_mb=8)
    move = "os.rename('a', 'm')"
    view = site.attempt(write, site.attempt(move)) if later else site.attempt(f"{move}; {write}")
    assert (site.root / "a").read_bytes() == bytes(3 << 20)
    assert view.summary() == [Change("a", "deleted"), Change("m", "added")]
    assert site.journal(view).apply(view) is None
    assert (site.root / "m").read_bytes() == bytes(3 << 20) + b"more"


def test_a_moved_file_that_is_open_while_a_command_runs_keeps_later_writes(sandbox, tmp_path):
    site = SandboxedSite(tmp_path, sandbox, SETUP)
    view = site.attempt("os.rename('a', 'm')\nwith open('m', 'a') as file:\n    shell('true'); file.write('more')")
    assert view.resolve("m").read_text() == "a\nmore"


@pytest.mark.parametrize("move", ["os.rename('a', 'm'); shell('", "shell('mv a m; "])
def test_an_archive_holds_a_large_moved_file_and_not_its_stand_in(sandbox, tmp_path, move):
    site = SandboxedSite(tmp_path, sandbox, "truncate -s 3M a", disk_mb=8)
    view = site.attempt(f"{move}tar c m | tar xO | wc -c > size')")
    assert (view.resolve("size").read_text(), view.summary()[0]) == ("3145728\n", Change("m", "moved", origin="a"))


def test_a_moved_database_is_read_and_stays_a_move(sandbox, tmp_path):
    site = SandboxedSite(tmp_path, sandbox)
    with closing(sqlite3.connect(site.root / "a.db")) as database:
        database.executescript("PRAGMA journal_mode = wal; CREATE TABLE t (n); INSERT INTO t VALUES (7)")
    read = "import sqlite3; print(*sqlite3.connect('b.db').execute('SELECT n FROM t'))"
    view = site.attempt(f"os.rename('a.db', 'b.db'); {read}")
    assert (site.output, view.summary()) == ("(7,)\n", [Change("b.db", "moved", origin="a.db")])


def test_the_originals_hide_what_the_workspace_hides_and_keep_no_write(sandbox, tmp_path):
    setup = "mkdir -p tools/home; echo s > .env; echo s > tools/home/key; echo 1 > a"
    site = SandboxedSite(tmp_path, sandbox, setup, protected=["tools/home"])
    before = tree(site.root)
    view = site.attempt("print(sorted(os.listdir('/original')), os.listdir('/original/tools'))")
    assert (site.output, view.changes()) == ("['a', 'tools'] []\n", [])
    for target in (".env", "tools/home/key", "../state", "tools/../.env"):
        view = site.attempt(f"os.symlink('/original/{target}', 'peek')")
        assert "is a link" in view.refusal() and view.resolve("peek") is None
    assert "outside the workspace" in site.attempt("os.remove('/original/a')").refusal()
    assert site.attempt("open('/original/a', 'w').write('2')").changes() == []
    assert tree(site.root) == before


def test_renames_fail_as_they_would_outside(sandbox, tmp_path):
    script = """
for pair in [('a', 'd'), ('a', 'no/a'), ('no', 'a'), ('a', 'b/c'), ('a', 'a'), ('d', 'a'), ('a', 'z/'), ('a/', 'z')]:
    try:
        os.rename(*pair)
    except OSError as error:
        print(type(error).__name__)
"""
    site = SandboxedSite(tmp_path, sandbox, SETUP)
    assert site.attempt(script).changes() == []
    assert site.output.split() == ["IsADirectoryError", *["FileNotFoundError"] * 2, *["NotADirectoryError"] * 4]


def test_nodes_of_a_moved_file_compare_with_those_of_a_file_that_was_read(sandbox, tmp_path):
    site = SandboxedSite(tmp_path, sandbox, SETUP)
    view = site.attempt("os.rename('a', 'm')")
    old, new = view.contents.entries["a"].before, view.contents.entries["m"].after
    assert disk.same(old, new) and disk.same(site.workspace.node("a"), old)
    assert not disk.same(site.workspace.node("b"), old)
    site.user("echo mine >> a")
    assert view.is_outdated() and view.refusal() == "a was changed by someone else during the run"


def test_a_moved_file_stays_whose_it_was(sandbox, tmp_path):
    site = SandboxedSite(tmp_path, sandbox, "echo mine > mine")
    site.apply("open('report', 'w').write('1')")
    site.apply("shutil.copy('mine', 'copy'); os.rename('mine', 'mine2'); os.rename('report', 'report2')")
    view = site.attempt("for name in os.listdir(): os.remove(name)")
    assert [change.path for change in site.journal(view).at_risk(view)] == ["copy", "mine2"]


def test_a_moved_file_can_be_shown_held_applied_and_undone(sandbox, tmp_path):
    site = SandboxedSite(tmp_path, sandbox, SETUP)
    view = site.attempt("os.rename('a', 'm'); open('b', 'a').write('more\\n')")
    for act in (lambda: None, functools.partial(site.journal(view).apply, view), site.journal(view).undo):
        assert act() is None
        outputs = Outputs(view)
        assert [(file.path, file.change) for file in outputs] == [("a", "deleted"), ("b", "changed"), ("m", "added")]
        assert (outputs.content("m").read_text(), list(outputs.diff("b"))[1:]) == ("a\n", [" b", "+more"])


TANGLE = "os.rename('a', 't'); os.rename('b', 'a'); os.rename('t', 'b'); os.rename('d', 'n'); os.rename('c', 'n/x')"


@pytest.mark.slow
@pytest.mark.parametrize("operation", ["apply", "undo"])
@pytest.mark.parametrize("hard_links", [True, False])
@pytest.mark.parametrize("sandbox", ["bubblewrap"], indirect=True)
@pytest.mark.slow
def test_a_kill_at_any_step_loses_no_moved_file(sandbox, tmp_path, unsynced, monkeypatch, operation, hard_links):  # noqa: F811
    original, changed = directly(tmp_path / "a", ""), directly(tmp_path / "b", TANGLE)
    site = SandboxedSite(tmp_path, sandbox, SETUP)
    view = site.attempt(TANGLE)
    if not hard_links:
        monkeypatch.setattr(disk, "link", lambda *_: False)
    for step in itertools.count(0, 1 if hard_links else 5):
        journal = Journal(site.workspace, tmp_path / f"journal{step}")
        if operation == "undo":
            assert journal.apply(view) is None
        action = functools.partial(journal.apply, view) if operation == "apply" else journal.undo
        was_killed = killed(action, at_step(step))
        journal.recover()
        assert tree(site.root) == (changed if journal.applied and not journal.undone else original)
        assert action() is None
        assert journal.undo() is None
        assert tree(site.root) == original
        if not was_killed:
            break
        if view.is_outdated():  # What was put back is a copy.
            view = site.attempt(TANGLE)
    assert step > 20


def test_moves_are_taken_back_when_a_new_file_is_in_the_way_of_one(sandbox, tmp_path):
    site = SandboxedSite(tmp_path / "site", sandbox, SETUP)
    view = site.attempt("os.rename('a', 't'); os.rename('b', 'a'); os.rename('d', 'n'); os.rename('c', 'z')")
    assert killed(lambda: site.journal(view).apply(view), on_placing(site.root / "z"))
    site.user("echo mine > z")
    recover(site.workspace)
    assert tree(site.root) == directly(tmp_path / "direct", "", f"{SETUP}; echo mine > z")
    assert not site.journal(view).applied


@pytest.mark.parametrize("edit", ["echo mine >> m", "echo mine > a", "rm m"])
def test_undoing_a_move_refuses_when_an_edit_is_in_its_way(sandbox, tmp_path, edit):
    site = SandboxedSite(tmp_path, sandbox, SETUP)
    journal = site.apply("os.rename('a', 'm'); os.rename('b', 'n')")
    site.user(edit)
    before = tree(site.root)
    assert journal.undo().endswith("was changed after the run")
    assert tree(site.root) == before


def guarded(statements):
    return "".join(f"try: {statement}\nexcept OSError: pass\n" for statement in statements)


PATHS = st.sampled_from(["a", "b", "c", "m", "d", "d/x", "d/e", "d/e/y", "n", "n/x"])
STATEMENTS = [
    *["{1!r}.startswith({0!r} + '/') or os.rename({0!r}, {1!r})"] * 4,
    "open({0!r}, 'a').write('more')",
    "open({0!r}, 'w').write({1!r})",
    "shutil.copy2({0!r}, {1!r})",
    "os.remove({0!r})",
    "os.mkdir({0!r})",
    "os.path.isfile({0!r}) and os.chmod({0!r}, 0o600)",
    "os.system('true')",
]
PROGRAMS = st.lists(st.builds(str.format, st.sampled_from(STATEMENTS), PATHS, PATHS), min_size=2, max_size=8).map(
    guarded
)


# These start with renames that are left pending, and print the answers to their questions.
PLAIN = st.builds(
    lambda origins, paths: [f"os.rename({origin!r}, {path!r})" for origin, path in zip(origins, paths, strict=False)],
    st.lists(st.sampled_from(["a", "b", "c", "d/x", "d/e/y"]), min_size=1, unique=True),
    st.permutations(["m", "n", "d/m", "d/e/../n"]),
)
QUESTIONS = ["seen.append(os.path.isfile({0!r}))", "seen.append(os.path.lexists({0!r}))", "os.mkdir({0!r})"]
ASKING = st.builds(
    lambda moves, rest: f"seen = []\n{guarded(moves + rest)}print(seen)\n",
    PLAIN,
    st.lists(st.builds(str.format, st.sampled_from(QUESTIONS * 4 + STATEMENTS), PATHS, PATHS), max_size=4),
)


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["bubblewrap"], indirect=True)
@settings(max_examples=20)
@given(first=st.one_of(st.just(""), PROGRAMS), program=ASKING, apart=st.booleans())
def test_pending_moves_equal_real_ones(sandbox, unsynced, first, program, apart):  # noqa: F811
    with tempfile.TemporaryDirectory() as folder:
        site, direct = SandboxedSite(Path(folder), sandbox, SETUP), Site(Path(folder, "d"), SETUP)
        command = [sys.executable, "-S", "-c", f"import os, shutil\n{first}{program}"]
        answers, before = subprocess.check_output(command, cwd=direct.root, text=True), tree(site.root, times=True)
        view = site.attempt(program, site.attempt(first)) if apart else site.attempt(first + program)
        assert site.output == answers
        assert site.journal(view).apply(view) is None
        assert tree(site.root) == tree(direct.root)
        assert site.journal(view).undo() is None
        assert tree(site.root, times=True) == before


@pytest.mark.slow
@pytest.mark.parametrize("overlay", [True, False])
@pytest.mark.parametrize("sandbox", ["bubblewrap"], indirect=True)
@settings(max_examples=12)
@given(programs=st.lists(PROGRAMS, min_size=1, max_size=2))
def test_applying_moves_equals_making_them_directly_and_undo_restores(sandbox, overlay, unsynced, programs):  # noqa: F811
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(overlays, "COPIED_BYTES", len(programs[0]) % 2 * 10**6)
        site, expected = (
            SandboxedSite(Path(folder), sandbox, SETUP, overlay),
            directly(Path(folder, "d"), "".join(programs)),
        )
        before, view = tree(site.root, times=True), None
        for program in programs:
            view = site.attempt(program, view)
        files = {path: found[0] for path, found in expected.items() if found[0] is not None}
        assert {path: view.resolve(path).read_bytes() for path in view.walk()} == files
        assert tree(site.root, times=True) == before
        assert site.journal(view).apply(view) is None
        assert tree(site.root) == expected
        assert site.journal(view).undo() is None
        assert tree(site.root, times=True) == before
