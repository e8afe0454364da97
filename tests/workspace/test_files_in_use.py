"""Logs and databases that another process has open: reading works, and a write loses nobody's data or waits."""

import functools
import itertools
import os
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from babyagi_loop.workspace import Change, Journal, databases, live, recover
from tests import sandboxes
from tests.workspace.programs import SandboxedSite
from tests.workspace.test_journal import at_step, killed, on_placing, unsynced  # noqa: F401
from tests.workspace.test_views import Site, both_ways, execute

sandbox = sandboxes.sandbox
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
modes = pytest.mark.parametrize("mode", ["wal", "delete"])
SERVE = "import sqlite3, sys, time\nfor line in sys.stdin: print(eval(line), flush=True)"


class Other:
    """Another process, which evaluates what it is sent."""

    def __init__(self, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([sys.executable, "-S", "-c", SERVE], cwd=folder, text=True, **pipes)

    def __call__(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip()

    def open_shop(self, mode):
        self("(db := sqlite3.connect('shop.db', isolation_level=None))")
        self(f"db.executescript('PRAGMA journal_mode = {mode}; PRAGMA synchronous = OFF; CREATE TABLE orders (n)')")
        for number in (1, 2, 3):
            self.order(number)
        return self

    def order(self, number):
        assert self(f"db.execute('INSERT INTO orders VALUES ({number})').rowcount") == "1"

    def orders(self):
        assert self("db.execute('PRAGMA integrity_check').fetchall()") == "[('ok',)]"
        return self("[n for (n,) in db.execute('SELECT n FROM orders')]")

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def other():
    with ExitStack() as stack:

        def start(site):
            started = Other(site.root)
            stack.callback(lambda: started.process.returncode is None and started.kill())
            return started

        yield start


def orders(site):
    with closing(sqlite3.connect(site.root / "shop.db")) as database:
        return [n for (n,) in database.execute("SELECT n FROM orders")]


CONNECT = "import sqlite3; db = sqlite3.connect('shop.db', isolation_level=None)\n"
COUNT = "print(db.execute('SELECT count(*) FROM orders').fetchone()[0])\n"
ORDER = f"{CONNECT}db.execute('INSERT INTO orders VALUES (10)')\n"


@modes
@pytest.mark.parametrize("overlay", [True, False])
@pytest.mark.parametrize("state", ["open", "killed", "closed"])
@pytest.mark.slow
def test_reading_a_database_sees_every_commit_and_is_no_change(sandbox, tmp_path, other, mode, overlay, state):
    site = SandboxedSite(tmp_path, sandbox, overlay=overlay)
    shop = other(site).open_shop(mode)
    {"open": lambda: None, "killed": shop.kill, "closed": lambda: shop("db.close()")}[state]()
    names = sorted(os.listdir(site.root))
    read_only = CONNECT.replace("'shop.db'", "'file:shop.db?mode=ro', uri=True")
    for program in (CONNECT + COUNT + "db.close()", read_only + COUNT + "os._exit(0)", CONNECT + "print(3)"):
        assert (site.attempt(program).changes(), site.output) == ([], "3\n")
    if state == "open":
        view = site.attempt(f"{CONNECT}{COUNT}meanwhile()", meanwhile=lambda: shop.order(4))
        assert (view.changes(), view.refusal(), shop.orders()) == ([], None, "[1, 2, 3, 4]")
    assert sorted(os.listdir(site.root)) == names


@modes
@pytest.mark.parametrize("overlay", [True, False])
@pytest.mark.slow
def test_a_write_to_an_open_database_reaches_its_other_user_and_is_undone(sandbox, tmp_path, other, mode, overlay):
    site = SandboxedSite(tmp_path, sandbox, overlay=overlay)
    shop = other(site).open_shop(mode)
    view = site.attempt(CONNECT + COUNT, site.attempt(ORDER + "os._exit(0)"))
    assert (site.output, view.changes(), view.in_use()) == ("4\n", [Change("shop.db", "rewritten")], [])
    assert site.journal(view).apply(view) is None
    assert shop.orders() == "[1, 2, 3, 10]"
    assert site.journal(view).undo() is None
    assert shop.orders() == "[1, 2, 3]"
    journal = site.apply(ORDER)
    shop.order(4)
    assert journal.undo() == "shop.db was changed after the run"
    shop.kill()
    assert orders(site) == [1, 2, 3, 10, 4]


@modes
@pytest.mark.parametrize("when", ["during", "after", "at the last moment"])
def test_a_commit_by_someone_else_is_never_overwritten(sandbox, tmp_path, other, monkeypatch, mode, when):
    site = SandboxedSite(tmp_path, sandbox, "echo 1 > a")
    shop = other(site).open_shop(mode)
    view = site.attempt(f"{ORDER}os.remove('a'); meanwhile()", meanwhile=lambda: when == "during" and shop.order(4))
    if when == "after":
        shop.order(4)
    if when == "at the last moment":
        connect = databases._connect
        late = lambda path, how: ("immutable" in how and shop.order(4)) or connect(path, how)  # noqa: E731
        monkeypatch.setattr(databases, "_connect", late)
    assert "shop.db was changed by someone else" in site.journal(view).apply(view)
    assert (shop.orders(), (site.root / "a").exists()) == ("[1, 2, 3, 4]", True)


def test_rows_that_a_killed_process_left_in_the_log_survive_a_write_and_its_undo(sandbox, tmp_path, other):
    site = SandboxedSite(tmp_path, sandbox)
    other(site).open_shop("wal").kill()
    journal = site.apply(ORDER)
    assert orders(site) == [1, 2, 3, 10]
    assert (journal.undo(), orders(site)) == (None, [1, 2, 3])


@pytest.mark.parametrize("script", ["os.remove('shop.db')", "os.rename('shop.db', 'old.db')", "open('shop.db', 'w')"])
def test_an_open_database_is_not_deleted_moved_or_replaced(sandbox, tmp_path, other, script):
    site = SandboxedSite(tmp_path, sandbox)
    shop = other(site).open_shop("wal")
    view = site.attempt(script)
    assert (view.refusal(), view.in_use()) == (None, ["shop.db"])
    assert site.journal(view).apply(view) == "shop.db is open in another program"
    shop("db.close()")
    assert [site.journal(view).apply(view), site.journal(view).undo(), orders(site)] == [None, None, [1, 2, 3]]


@both_ways
@pytest.mark.parametrize("when", ["before", "during", "after"])
def test_an_append_to_an_open_log_keeps_both_writers_lines(tmp_path, other, overlay, when):
    site = Site(tmp_path, "echo 12:00 start > app.log", overlay)
    logger = other(site)
    logger("(log := open('app.log', 'a', buffering=1))")
    with site.view().stage("one", overlay) as stage:
        logger(f"{when == 'before'} and log.write('12:01 theirs\\n')")
        execute(stage.mount, "echo 12:01 ours >> app.log")
        logger(f"{when == 'during'} and log.write('12:01 theirs\\n')")
        view = stage.seal()
    logger(f"{when == 'after'} and log.write('12:01 theirs\\n')")
    assert (view.changes(), view.in_use(), view.is_outdated()) == ([Change("app.log", "appended")], [], False)
    assert site.journal(view).apply(view) is None
    assert site.journal(view).undo() == "app.log is open in another program"
    logger("log.write('12:02 later\\n')")
    assert (site.root / "app.log").read_text() == "12:00 start\n12:01 theirs\n12:01 ours\n12:02 later\n"
    logger.kill()
    assert site.journal(view).undo() == "app.log was changed after the run"


@both_ways
@pytest.mark.parametrize("room", [0, 100])
@pytest.mark.parametrize("added", ["tick", "tick\nmore", "other"])
def test_a_line_that_both_writers_add_is_kept_twice_or_refused(tmp_path, other, monkeypatch, overlay, room, added):
    monkeypatch.setattr(live, "MAX_LOG_BYTES", room)
    site = Site(tmp_path, "echo start > log", overlay)
    logger = other(site)
    logger("(log := open('log', 'a', buffering=1))")
    with site.view().stage("one", overlay) as stage:
        execute(stage.mount, f"echo '{added}' >> log")
        logger("log.write('tick\\n')")
        view = stage.seal()
    if overlay and not room and added != "other":
        assert view.refusal() == "log was changed by someone else during the run"
    else:
        assert site.journal(view).apply(view) is None
        assert (site.root / "log").read_text() == f"start\ntick\n{added}\n"


@both_ways
def test_the_same_line_from_a_writer_that_comes_and_goes_is_a_conflict(tmp_path, overlay):
    site = Site(tmp_path, "echo start > log", overlay)
    with site.view().stage("one", overlay) as stage:
        execute(stage.mount, "echo tick >> log")
        site.user("echo tick >> log")
        assert stage.seal().refusal() == "log was changed by someone else during the run"


@pytest.mark.parametrize(
    ("opened", "script"), [("a", "echo new > log"), ("a", "rm log"), ("a", "mv other log"), ("r+", "echo 2 >> log")]
)
def test_a_change_that_would_cost_a_writer_its_data_waits_until_the_file_is_closed(tmp_path, other, opened, script):
    site = Site(tmp_path, "echo 1 > log; echo 3 > other")
    writer = other(site)
    writer(f"(log := open('log', {opened!r}))")
    view = site.attempt(f"touch harmless; {script}")
    assert (view.in_use(), site.journal(view).apply(view)) == (["log"], "log is open in another program")
    assert sorted(os.listdir(site.root)) == ["log", "other"]
    writer("log.close() or (log := open('log'))")
    assert (view.in_use(), site.journal(view).apply(view)) == ([], None)


def test_rewriting_a_log_that_grew_meanwhile_is_a_conflict(tmp_path, other):
    site = Site(tmp_path, "seq 3 > log")
    writer = other(site)
    writer("(log := open('log', 'a', buffering=1))")
    with site.view().stage("one", overlay=False) as stage:
        (stage.mount.writable / "log").write_text("1\n3\n4\n5\n")
        writer("log.write('x\\n')")
        assert stage.seal().refusal() == "log was changed by someone else during the run"


def test_a_writer_follows_its_renamed_log(tmp_path, other):
    site = Site(tmp_path, "echo 1 > log")
    writer = other(site)
    writer("(log := open('log', 'a', buffering=1))")
    site.apply("mv log old")
    writer("log.write('2\\n')")
    assert (site.root / "old").read_text() == "1\n2\n"


def test_recovery_replaces_no_file_that_was_opened_since_the_kill(tmp_path, other):
    site = Site(tmp_path, "echo 1 > a; echo 1 > b")
    view = site.attempt("echo 2 > a; echo 2 > b")
    assert killed(lambda: site.journal(view).apply(view), on_placing(site.root / "b"))
    writer = other(site)
    writer("(log := open('b', 'a', buffering=1))")
    recover(site.workspace)
    writer("log.write('3\\n')")
    assert [(site.root / name).read_text() for name in "ab"] == ["1\n", "1\n3\n"]


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["bubblewrap"], indirect=True)
@pytest.mark.slow
def test_a_kill_at_any_step_writes_a_live_log_and_database_once_or_not_at_all(sandbox, tmp_path, other, unsynced):  # noqa: F811
    site = SandboxedSite(tmp_path, sandbox, "touch log")
    shop = other(site).open_shop("wal")
    shop("(log := open('log', 'a', buffering=1))")
    view, expected = site.attempt(ORDER + "open('log', 'a').write('ours\\n')"), ""
    for step in itertools.count(0, 2):
        journal = Journal(site.workspace, tmp_path / f"journal{step}")
        was_killed = killed(functools.partial(journal.apply, view), at_step(step))
        shop("log.write('theirs\\n')")
        journal.recover()
        assert shop.orders() == ("[1, 2, 3, 10]" if journal.applied else "[1, 2, 3]")
        added = (site.root / "log").read_text().removeprefix(expected)
        assert sorted(added.split()) == (["ours", "theirs"] if journal.applied else ["theirs"])
        expected += added
        if journal.applied:
            entry, backup = view.contents.entries["shop.db"], tmp_path / f"journal{step}/apply/old/1"
            assert databases.overwrite(backup, site.root / "shop.db", entry.after.content, entry.before.content)
        if not was_killed:
            break
    assert step > 10


def test_a_database_that_is_committed_to_without_pause_is_read_whole(sandbox, tmp_path, other):
    site = SandboxedSite(tmp_path, sandbox)
    shop = other(site).open_shop("wal")
    shop("db.execute('PRAGMA wal_autocheckpoint = 5')")
    insert = "db.execute('INSERT INTO orders VALUES (zeroblob(900)), (0)')"
    print(f"all({insert} and not time.sleep(0.001) for _ in range(10**5))", file=shop.process.stdin, flush=True)
    check = "print(db.execute('SELECT count(*) % 2, (SELECT * FROM pragma_integrity_check) FROM orders').fetchone())"
    for _ in range(3):
        assert (site.attempt(CONNECT + check).changes(), site.output) == ([], "(1, 'ok')\n")
