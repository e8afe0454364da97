"""Applying and undoing: all or nothing, exactly once, whenever the process dies."""

import functools
import itertools
import os
import resource
import shlex
import signal
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock  # noqa: F401  (loaded once here, not in each forked child)
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babyagi_loop.workspace import Change, Journal, recover
from tests.workspace.test_views import LONG_AGO, Site, both_ways, tree

# The children only touch files, so threads that other tests left running cannot block them.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

SETUP = f"""mkdir d; for f in log file d/x; do echo $f > $f; done; chmod 640 log; chmod 750 d
touch -d @{LONG_AGO} log file d/x"""
CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.utime", "os.link", "os.truncate", "sqlite3.connect")
SWAPS = "echo more >> log; mv d/x moved; rmdir d; echo f > d; rm file; mkdir file; ln -s ../log file/link"


@pytest.fixture
def unsynced(monkeypatch):
    """Syncing guards against a power cut, not a kill, and takes most of the time of a test that repeats itself."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def in_child(action):
    """Run an action in a forked process, and return its exit code."""
    if (pid := os.fork()) == 0:
        try:
            action()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def killed(action, when):
    """Run an action in a process that gets SIGKILL just before the first file operation that `when` picks."""

    def hook(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        makes = event == "os.mkdir" and not os.path.isdir(arguments[0])
        if (writes or makes or event in CHANGES) and when(arguments):
            os.kill(os.getpid(), signal.SIGKILL)

    code = in_child(lambda: (sys.addaudithook(hook), action()))
    assert code in (0, -signal.SIGKILL)
    return code != 0


def at_step(number):
    count = itertools.count()
    return lambda _: next(count) == number


def on_placing(path):
    return lambda arguments: str(path) in map(str, arguments[1:2])


@both_ways
def test_files_and_folders_swap_places_and_swap_back(tmp_path, overlay):
    site, expected = Site(tmp_path / "a", SETUP, overlay), Site(tmp_path / "b", f"{SETUP}; {SWAPS}")
    before = tree(site.root, times=True)
    view = site.attempt(SWAPS)
    journal = site.journal(view)
    assert journal.undo() == "the run's changes were never applied"
    assert [journal.apply(view), journal.apply(view), journal.applied, journal.undone] == [None, None, True, False]
    assert tree(site.root) == tree(expected.root)
    view.discard()
    assert [journal.undo(), journal.undo(), journal.undone] == [None, None, True]
    assert "undone" in journal.apply(view)
    assert tree(site.root, times=True) == before


@both_ways
def test_odd_names_are_applied_shown_and_undone(tmp_path, overlay):
    names = ["a b", "-rf", "new\nline", "é,:\\", "\x1b[2J", os.fsdecode(b"\xff"), "n" * 255, ".wh.x", "manifest.json"]
    site = Site(tmp_path / "odd, path:", "", overlay)
    view = site.attempt("".join(f"echo 1 > {shlex.quote(f'./{name}')};" for name in names))
    assert all(line.isprintable() for line in view.diff().split("\n"))
    assert site.journal(view).apply(view) is None
    assert sorted(os.listdir(site.root)) == view.list() == sorted(names)
    assert site.journal(view).undo() is None
    assert os.listdir(site.root) == []


@both_ways
def test_setuid_is_dropped_and_other_modes_are_kept(tmp_path, overlay):
    site = Site(tmp_path, "echo 1 > tool; chmod 4750 tool", overlay)
    journal = site.apply("echo 2 > tool; echo 1 > new; chmod 6755 new; mkdir d; echo 1 > d/locked; chmod 0 d/locked d")
    modes = [(site.root / name).stat().st_mode & 0o7777 for name in ("tool", "new", "d", "d/locked")]
    assert modes == [0o750, 0o755, 0o700, 0]
    (site.root / "d/locked").unlink()
    assert journal.undo() is None
    assert (site.root / "tool").stat().st_mode & 0o7777 == 0o4750


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_rewritten_file_keeps_its_owner(tmp_path):
    site = Site(tmp_path, "echo 1 > a; chown 1234:5678 a")
    site.apply("echo 2 > a")
    assert ((site.root / "a").stat().st_uid, (site.root / "a").stat().st_gid) == (1234, 5678)


def test_only_the_users_files_are_at_risk(tmp_path):
    site = Site(tmp_path, "for f in appended rewritten moved; do echo $f > $f; done")
    view = site.attempt("echo 2 >> appended; echo 2 > rewritten; mv moved there; echo 3 > report; echo 4 > edited")
    assert site.journal(view).at_risk(view) == [Change("rewritten", "rewritten")]
    assert site.journal(view).apply(view) is None
    site.user("echo mine >> edited")
    site.apply("echo 5 > report")
    assert site.apply("echo 6 > report").undo() is None
    view = site.attempt("rm *")
    assert [change.path for change in site.journal(view).at_risk(view)] == ["appended", "edited", "rewritten", "there"]


def test_an_archive_that_replaced_the_users_files_is_the_users(tmp_path):
    site = Site(tmp_path, "echo 1 > a")
    site.apply("tar cf all.tar a; rm a")
    view = site.attempt("rm all.tar")
    assert site.journal(view).at_risk(view) == [Change("all.tar", "deleted")]


@pytest.mark.parametrize("edit", ["echo mine >> log", "echo mine > file/mine", "rm d; mkdir d; echo mine > d/x"])
def test_undo_refuses_whole_when_an_edit_is_in_its_way(tmp_path, edit):
    site = Site(tmp_path, SETUP)
    journal = site.apply(SWAPS)
    site.user(edit)
    before = tree(site.root, times=True)
    assert journal.undo() is not None
    assert (tree(site.root, times=True), journal.undone) == (before, False)


def test_undo_removes_the_folders_it_made_only_if_empty(tmp_path):
    site = Site(tmp_path)
    journal = site.apply("mkdir -p a/b c; touch a/b/x c/x")
    site.user("touch c/mine")
    assert journal.undo() is None
    assert sorted(tree(site.root)) == ["c", "c/mine"]


def test_of_concurrent_runs_that_change_one_file_only_one_is_applied(tmp_path):
    site = Site(tmp_path, "touch log")
    rivals = [site.attempt("echo x >> log") for _ in range(3)]
    neighbours = [site.attempt(f"mkdir out; touch out/{number}") for number in range(3)]
    with ThreadPoolExecutor(6) as pool:
        reasons = list(pool.map(lambda view: site.journal(view).apply(view), rivals + neighbours))
    assert (reasons[:3].count(None), reasons[3:]) == (1, [None] * 3)
    assert (site.root / "log").read_text() == "x\n"
    assert sorted(os.listdir(site.root / "out")) == ["0", "1", "2"]


def test_a_write_that_does_not_fit_refuses_cleanly_and_can_be_retried(tmp_path):
    site = Site(tmp_path, SETUP)
    before, view = tree(site.root, times=True), site.attempt(f"{SWAPS}; seq 100000 > z")

    def apply_with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        assert "could not be prepared" in site.journal(view).apply(view)

    assert in_child(apply_with_little_room) == 0
    assert tree(site.root, times=True) == before
    assert site.journal(view).apply(view) is None


def test_a_read_only_folder_refuses_cleanly():
    def apply_as_a_plain_user():
        if os.geteuid() == 0:
            os.setuid(65534)
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            site = Site(Path(folder), "mkdir d; touch a d/x; chmod 555 d")
            before, view = tree(site.root), site.attempt("rm a d/x")
            assert site.journal(view).apply(view).endswith("d is read-only")
            assert tree(site.root) == before

    assert in_child(apply_as_a_plain_user) == 0


@pytest.mark.parametrize("operation", ["apply", "undo"])
@pytest.mark.slow
def test_a_kill_at_any_step_leaves_all_or_nothing_and_a_retry_finishes(tmp_path, unsynced, operation):
    original, changed = (tree(Site(tmp_path / n, s).root) for n, s in (("a", SETUP), ("b", f"{SETUP}; {SWAPS}")))
    site, half_done = Site(tmp_path, SETUP), 0
    view = site.attempt(SWAPS)
    for step in itertools.count():
        journal = Journal(site.workspace, tmp_path / f"journal{step}")
        if operation == "undo":
            assert journal.apply(view) is None
        action = functools.partial(journal.apply, view) if operation == "apply" else journal.undo
        was_killed = killed(action, at_step(step))
        half_done += tree(site.root) not in (original, changed)
        if step % 2:
            recover(site.workspace)
            assert tree(site.root) == (changed if journal.applied and not journal.undone else original)
        assert action() is None
        assert tree(site.root) == (changed if operation == "apply" else original)
        assert journal.undo() is None
        if not was_killed:
            break
    assert half_done > 10


def test_recovery_keeps_an_edit_to_a_file_that_was_already_applied(tmp_path):
    site = Site(tmp_path, "echo 1 > a; echo 1 > b")
    view = site.attempt("echo 2 > a; echo 2 > b")
    assert killed(lambda: site.journal(view).apply(view), on_placing(site.root / "b"))
    site.user("echo mine >> a")
    recover(site.workspace)
    assert {path: found[0] for path, found in tree(site.root).items()} == {"a": b"2\nmine\n", "b": b"2\n"}
    assert site.journal(view).applied


@pytest.mark.parametrize("edit", ["echo mine >> log", "echo mine > moved", "rm -r .babyagi-*"])
@pytest.mark.slow
def test_recovery_takes_everything_back_when_an_edit_is_in_its_way_even_if_killed_again(tmp_path, unsynced, edit):
    expected = tree(Site(tmp_path / "expected", f"{SETUP}; {edit} 2> /dev/null || true").root)
    for step in itertools.count(0, 2):
        site = Site(tmp_path / str(step), SETUP)
        view = site.attempt(SWAPS)
        journal = site.journal(view)
        assert killed(functools.partial(journal.apply, view), on_placing(site.root / "file"))
        site.user(edit)
        was_killed = killed(functools.partial(recover, site.workspace), at_step(step))
        recover(site.workspace)
        assert (tree(site.root), journal.applied) == (expected, False)
        if not was_killed:
            break


def test_recovery_with_nothing_pending_creates_nothing(tmp_path):
    recover(Site(tmp_path).workspace)
    assert os.listdir(tmp_path) == ["work"]


PATHS = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map("/".join)
COMMANDS = [
    "mkdir -p $(dirname {0}); echo {2} > {0}",
    "echo {2} >> {0}",
    "mkdir -p {0}",
    "rm -r {0}",
    "rm -r {0}; echo {2} > {0}",
    "rm -r {0}; mkdir -p {0}/a",
    # Across an overlay, mv copies a folder, and so fails differently when the target is taken or inside it.
    "case {1}/ in {0}/*) ;; *) [ -e {1} ] || [ -L {1} ] || mv {0} {1};; esac",
    "[ -f {0} ] && mv -T {0} {1}",
    "chmod 7{2}0 {0}",
    "ln -sT ../$(basename {1})-target a/$(basename {0})",
]
SCRIPTS = st.lists(st.builds(str.format, st.sampled_from(COMMANDS), PATHS, PATHS, st.integers(4, 5)), max_size=6).map(
    lambda commands: "\n".join(["set +e; exec 2> /dev/null", *commands, "true"])
)


@both_ways
@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(setup=SCRIPTS, scripts=st.lists(SCRIPTS, min_size=1, max_size=3))
@pytest.mark.slow
def test_applying_equals_working_directly_and_undo_restores_the_original(overlay, setup, scripts):
    setup = f"mkdir -p a/a a/b; echo 1 > a/a/a; echo 1 > a/b/b; echo 1 > b\n{setup}"
    with tempfile.TemporaryDirectory() as folder:
        site, direct = Site(Path(folder, "site"), setup, overlay), Site(Path(folder, "direct"), setup)
        before, view = tree(site.root, times=True), site.view()
        for script in scripts:
            view = site.attempt(script, view)
            view.prune()
            direct.user(script)
            assert {path: view.resolve(path).read_bytes() for path in view.walk()} == {
                path: direct.view().resolve(path).read_bytes() for path in direct.view().walk()
            }
        journal = site.journal(view)
        if (reason := journal.apply(view)) is None:
            assert tree(site.root) == tree(direct.root)
            assert journal.undo() is None
        else:
            # A link that was moved up a level leads outside.
            assert "is a link" in reason
        assert tree(site.root, times=True) == before


@pytest.mark.parametrize("landed", ["", "2\n3", "2\n3\n"])
def test_an_append_that_was_cut_off_is_completed(tmp_path, landed):
    site = Site(tmp_path, "echo 1 > a")
    view = site.attempt("seq 2 3 >> a")
    assert killed(lambda: site.journal(view).apply(view), lambda arguments: str(arguments[0]) == str(site.root / "a"))
    if landed:
        (site.root / "a").write_text(f"1\n{landed}")
    site.journal(view).recover()
    assert ((site.root / "a").read_text(), site.journal(view).applied) == ("1\n2\n3\n", True)
