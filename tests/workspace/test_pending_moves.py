"""A program's first renames are only listed, and nothing that it does can tell."""

import os
import sqlite3
from contextlib import closing

import pytest

from babyagi_loop.sandbox import Job
from babyagi_loop.sandbox.guest.stand_ins import PENDING
from babyagi_loop.workspace import Change
from tests import sandboxes
from tests.workspace.programs import SandboxedSite
from tests.workspace.test_moves import SETUP, directly
from tests.workspace.test_views import Site, tree

sandbox = sandboxes.sandbox
in_bubblewrap = pytest.mark.parametrize("sandbox", ["bubblewrap"], indirect=True)


@pytest.mark.parametrize("ending", ["", "os._exit(0)"])
def test_a_loop_of_plain_renames_leaves_nothing_in_the_overlay(sandbox, tmp_path, ending):
    site = SandboxedSite(tmp_path, sandbox, SETUP)
    script = f"""
for path in list_files('.', '*'):
    os.makedirs('d/new', exist_ok=True)
    if path.is_file() and not os.path.exists(f'd/new/{{path}}'):
        shutil.move(path, 'd/new')
{ending}
"""
    with site.view().stage("one", overlay=True) as stage:
        assert sandbox.run(Job(f"import os, shutil\n{script}", stage.mount, site.limits)).error is None
        assert os.listdir(stage.mount.writable / "d/new") == []
        view = stage.seal()
    assert view.summary() == [Change(f"d/new/{name}", "moved", origin=name) for name in "abc"]
    assert site.journal(view).apply(view) is None
    assert tree(site.root) == directly(tmp_path / "direct", "os.mkdir('d/new'); os.system('mv a b c d/new')")


THREAD = """
from concurrent.futures import ThreadPoolExecutor
pool = ThreadPoolExecutor(); pool.submit(int).result()
"""
CHILD = "import subprocess; child = subprocess.Popen('read _; cat m', shell=True, stdin=-1, stdout=-1)"
DATABASE = "import sqlite3; db = sqlite3.connect(':memory:'); os.rename('old.db', 'e.db')"


@in_bubblewrap
@pytest.mark.parametrize(
    ("before", "question"),
    [
        ("", "os.path.exists('m') and not os.path.exists('a')"),
        ("", "not os.access('d/../a', os.F_OK)"),
        ("", "not os.path.exists('to-a')"),
        ("os.symlink('/workspace', '/tmp/w')", "os.path.isfile('/tmp/w/m')"),
        ("", "'m' in os.listdir()"),
        ("", "open('m').read() == 'a\\n'"),
        ("", "os.chdir('d') or os.path.exists('../m')"),
        ("import pathlib", "list(pathlib.Path().glob('m'))"),
        ("folder = os.open('.', os.O_RDONLY)", "os.stat('m', dir_fd=folder)"),
        ("listing = os.scandir()", "'m' in [entry.name for entry in listing]"),
        ("import ctypes; access = ctypes.CDLL(None).access", "access(b'm', 0) == 0"),
        ("import lxml.etree; os.rename('x.xml', 'y.xml')", "lxml.etree.parse('y.xml')"),
        (DATABASE, "db.execute('ATTACH ? AS e', ['e.db']).execute('SELECT * FROM t')"),
        (THREAD, "pool.submit(os.path.exists, 'm').result()"),
        (CHILD, "child.stdin.close() or child.stdout.read() == b'a\\n'"),
    ],
)
@pytest.mark.slow
def test_whatever_looks_sees_the_move(sandbox, tmp_path, before, question):
    site = SandboxedSite(tmp_path, sandbox, f"{SETUP}; ln -s a to-a; echo '<x/>' > x.xml")
    with closing(sqlite3.connect(site.root / "old.db")) as database:
        database.execute("CREATE TABLE t (n)")
    view = site.attempt(f"{before}\nos.rename('a', 'm')\nprint(bool({question}))")
    assert (site.output, view.refusal()) == ("True\n", None)
    assert Change("m", "moved", origin="a") in view.summary()


@pytest.mark.parametrize(
    "listed",
    [
        "a\0",
        "a\0m",
        "a\0../m\0",
        "../state/x\0m\0",
        "/etc/passwd\0m\0",
        ".env\0m\0",
        "a\0.env\0",
        "a\0b\0",
        "a\0d\0",
        "d\0m\0",
        "a\0no/m\0",
        "a\0b/m\0",
        "a\0link/m\0",
        "link/x\0m\0",
        "link\0m\0",
        "a\0m\0a\0n\0",
        "a\0m\0b\0m\0",
        "a\0m\0b\0m/x\0",
        "c\0m\0",
        "a\0c\0",
    ],
)
def test_a_list_that_no_plain_renames_would_give_is_refused(tmp_path, listed):
    site = Site(tmp_path, f"{SETUP}; echo s > .env; ln -s d link")
    before = tree(site.root)
    with site.view().stage("one", overlay=True) as stage:
        (stage.mount.writable / "c").write_text("new")
        (stage.mount.originals.writable / PENDING).write_text(listed)
        view = stage.seal()
    assert site.journal(view).apply(view) == view.refusal() is not None
    assert tree(site.root) == before


@in_bubblewrap
@pytest.mark.parametrize(("edit", "name"), [("echo mine > m", "m"), ("echo mine >> a", "a"), ("rm a", "a")])
def test_an_edit_at_either_end_of_a_pending_move_is_a_conflict(sandbox, tmp_path, edit, name):
    site = SandboxedSite(tmp_path, sandbox, SETUP)
    with site.view().stage("one", overlay=True) as stage:
        sandbox.run(Job("import os; os.rename('a', 'm')", stage.mount, site.limits))
        site.user(edit)
        assert stage.seal().refusal() == f"{name} was changed by someone else during the run"
