"""Views, through a real overlay and through the cached copy. Programs are shell scripts."""

import functools
import itertools
import os
import shutil
import stat
import subprocess
import tempfile

import pytest

from babyagi_loop.errors import SetupError
from babyagi_loop.workspace import Change, Journal, View, Workspace, mirror, seal

LONG_AGO = 1_500_000_000


def execute(mount, script):
    """Run a script in a mount, and return what it printed."""
    command = ["sh", "-c", script]
    if mount.lower:
        overlay = ["--overlay-src", mount.lower, "--overlay", mount.writable, mount.scratch, "/mnt"]
        command = ["bwrap", "--unshare-user", "--ro-bind", "/", "/", "--dev", "/dev", *overlay, "--chdir", "/mnt"]
        command += ["sh", "-c", script]
    done = subprocess.run(command, cwd=mount.writable, capture_output=True, errors="surrogateescape")
    assert done.returncode == 0, done.stderr
    return done.stdout


@functools.cache
def overlay_works():
    with tempfile.TemporaryDirectory() as folder:
        probe = ["bwrap", "--unshare-user", "--ro-bind", "/", "/", "--overlay-src", folder, "--tmp-overlay", "/mnt"]
        return bool(shutil.which("bwrap")) and subprocess.run([*probe, "true"], capture_output=True).returncode == 0


both_ways = pytest.mark.parametrize(
    "overlay",
    [
        pytest.param(True, id="overlay", marks=pytest.mark.skipif(not overlay_works(), reason="needs bubblewrap 0.11")),
        pytest.param(False, id="copy"),
    ],
)


def tree(root, times=False):
    found = {}
    for path in root.rglob("*"):
        status = path.lstat()
        content = os.readlink(path) if path.is_symlink() else None if path.is_dir() else path.read_bytes()
        when = status.st_mtime_ns if times and content is not None else None
        found[path.relative_to(root).as_posix()] = (content, stat.filemode(status.st_mode), when)
    return found


class Site:
    """A workspace that a script set up, and runs on it."""

    def __init__(self, folder, setup="", overlay=False, protected=()):
        self.folder, self.root, self.overlay, self.numbers = folder, folder / "work", overlay, itertools.count()
        self.root.mkdir(parents=True)
        self.workspace = Workspace(self.root, folder / "state", tuple(self.root / path for path in protected))
        self.user(setup)

    def user(self, script):
        subprocess.run(["sh", "-ec", script], cwd=self.root, check=True)

    def view(self):
        return View(self.workspace, self.folder / f"run{next(self.numbers)}")

    def attempt(self, script, view=None):
        with (view or self.view()).stage(f"a{next(self.numbers)}", self.overlay) as stage:
            self.output = execute(stage.mount, script)
            return stage.seal()

    def journal(self, view):
        return Journal(self.workspace, view.folder)

    def apply(self, script):
        view = self.attempt(script)
        assert self.journal(view).apply(view) is None
        return self.journal(view)


@both_ways
def test_an_attempt_changes_the_view_and_not_the_workspace(tmp_path, overlay):
    site = Site(tmp_path, "mkdir d empty; for f in log old mode same d/x; do echo $f > $f; done", overlay)
    before = tree(site.root, times=True)
    view = site.attempt(
        "echo 2 >> log; echo new > old; chmod +x mode; echo same > same; rm -r d empty; mkdir -p n/m o; echo y > n/m/y"
    )
    assert view.changes() == [
        Change("d/x", "deleted"),
        Change("empty", "deleted", folder=True),
        Change("log", "appended"),
        Change("mode", "rewritten"),
        Change("n/m/y", "added"),
        Change("o", "added", folder=True),
        Change("old", "rewritten"),
    ]
    assert view.list() == ["log", "mode", "n", "o", "old", "same"]
    assert view.resolve("./n/../log").read_text() == "log\n2\n"
    assert view.resolve("d/x") is None
    assert view.is_dir("n/m") and not view.is_dir("d")
    assert view.refusal() is None
    assert tree(site.root, times=True) == before


@both_ways
def test_a_later_stage_sees_the_earlier_ones_even_after_a_restart(tmp_path, overlay):
    site = Site(tmp_path, "mkdir d; echo 1 > d/x; echo 1 > d/y; echo 1 > keep", overlay)
    first = site.attempt("rm -r d; echo a > a; echo b > b; echo 2 > keep")
    reopened = View(site.workspace, first.folder, first.layer)
    second = site.attempt("ls; mkdir d; echo 1 > d/y; echo more >> a; rm b; echo 1 > keep", reopened)
    assert site.output.split() == ["a", "b", "keep"]
    assert second.changes() == [Change("a", "added"), Change("d/x", "deleted")]
    assert [(c.path, c.kind) for c in second.changes(since=first)] == [
        ("a", "appended"),
        ("b", "deleted"),
        ("d/y", "added"),
        ("keep", "rewritten"),
    ]
    assert first.resolve("a").read_text() == "a\n"


@both_ways
def test_a_folder_removed_and_made_again_loses_its_old_contents(tmp_path, overlay):
    site = Site(tmp_path, "mkdir -p d/e; echo 1 > d/e/x; echo 1 > d/y", overlay)
    view = site.attempt("rm -r d; mkdir -p d/e; echo 1 > d/y")
    assert view.changes() == [Change("d/e/x", "deleted")]


@both_ways
def test_writing_the_same_bytes_is_no_change_but_counts_as_written(tmp_path, overlay):
    site = Site(tmp_path, "echo 1 > in; cp -p in out; cp -p in copy", overlay)
    first = site.attempt("cat in > out; cp -p in copy; echo 2 > new")
    assert (first.changes(), first.written()) == ([Change("new", "added")], ["copy", "new", "out"])
    second = site.attempt("cat out; echo 2 > new", first)
    assert (second.changes(first), second.written(first)) == ([], ["new"])


@both_ways
def test_modification_times_survive_stages_moves_and_applying(tmp_path, overlay):
    site = Site(tmp_path, f"echo 1 > a; touch -d @{LONG_AGO} a", overlay)
    view = site.attempt("stat -c %Y d/b", site.attempt("mkdir d; mv a d/b"))
    assert int(site.output) == view.resolve("d/b").stat().st_mtime == LONG_AGO
    assert site.journal(view).apply(view) is None
    assert (site.root / "d/b").stat().st_mtime == LONG_AGO


@both_ways
def test_an_unsealed_stage_leaves_nothing_however_it_locked_or_nested_its_files(tmp_path, overlay):
    site = Site(tmp_path, "echo 1 > a", overlay)
    view = site.view()
    with view.stage("one", overlay) as stage:
        execute(stage.mount, "echo 2 > a; mkdir -p $(yes d | head -n 1200 | tr '\\n' /); chmod 0 a d/d d .")
    assert [path.name for path in view.folder.rglob("*")] in ([], ["stages"])
    assert site.attempt("ls; cat a", view).changes() == []
    assert site.output.split() == ["a", "1"]


@both_ways
def test_stages_nest_without_seeing_each_other(tmp_path, overlay):
    site = Site(tmp_path, "echo 1 > a", overlay)
    view = site.view()
    with view.stage("outer", overlay) as outer:
        execute(outer.mount, "echo 2 > outer")
        inner = site.attempt("echo 3 > inner", view)
        assert (outer.seal().list(), inner.list()) == (["a", "outer"], ["a", "inner"])


@both_ways
def test_secrets_and_protected_paths_are_hidden_but_git_is_readable(tmp_path, overlay):
    setup = "mkdir -p .git tools/home; echo s > .env; echo s > tools/home/key; echo head > .git/HEAD; ln -s .env peek"
    site = Site(tmp_path, setup, overlay, protected=["tools/home"])
    view = site.attempt("ls -A . tools; cat .git/HEAD; cat peek || true")
    assert site.output.split() == [".:", ".git", "peek", "tools", "tools:", "head"]
    assert view.changes() == []
    assert [view.resolve(path) for path in (".env", "peek", "tools/home/key")] == [None] * 3
    assert (view.list(), view.list("tools")) == ([".git", "tools"], [])
    assert "tools/home, which is protected" in site.attempt("rm -r tools").refusal()


@both_ways
def test_the_home_may_lie_inside_the_workspace_or_around_it(tmp_path, overlay):
    (tmp_path / "workspace").mkdir()
    for root in (tmp_path / "workspace", tmp_path):
        workspace = Workspace(root, tmp_path / "state", (tmp_path,))
        with View(workspace, tmp_path / "state/run").stage("one", overlay) as stage:
            assert "state" not in execute(stage.mount, "ls; echo 1 > out")
            view = stage.seal()
        assert (view.changes(), view.refusal()) == ([Change("out", "added")], None)


@both_ways
@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("mkfifo pipe", "pipe is a special file"),
        ("ln -s ../outside link", "inside the workspace"),
        ("ln -s /nowhere link", "inside the workspace"),
        ("ln -s . here; ln -s here/.. link", "inside the workspace"),
        ("ln -s loop loop", "inside the workspace"),
        ("ln -s .git/config link", "link to a protected path"),
        ("echo x > .env", ".env is protected"),
        ("mkdir d; echo x > d/.ENV", "d/.ENV is protected"),
        ("echo x >> .git/config", ".git/config is protected"),
        ("mkdir -p d/.Git", "d/.Git is protected"),
        ("echo x > env/hook.pth", "env/hook.pth is protected"),
        ("mkdir code; echo x > code/loop.py", "code/loop.py is protected"),
        ("mkdir -p $(yes d | head -n 101 | tr '\\n' /)", "deeper than 100 folders"),
    ],
)
@pytest.mark.slow
def test_what_the_host_would_trust_or_follow_is_refused(tmp_path, overlay, script, reason):
    site = Site(tmp_path, "mkdir .git env code; touch .git/config .env env/pyvenv.cfg", overlay, protected=["code"])
    before = tree(site.root)
    view = site.attempt("true", site.attempt(f"echo 1 > harmless; {script}"))
    assert reason in view.refusal()
    assert site.journal(view).apply(view) == view.refusal()
    assert tree(site.root) == before


@both_ways
@pytest.mark.parametrize("edit", ["echo mine > a", "rm a"])
@pytest.mark.parametrize("during", [True, False])
def test_a_file_that_the_user_changed_meanwhile_is_refused(tmp_path, overlay, edit, during):
    site = Site(tmp_path, "echo 1 > a", overlay)
    with site.view().stage("one", overlay) as stage:
        execute(stage.mount, "echo 2 >> a")
        site.user(edit if during else "")
        view = stage.seal()
    site.user("" if during else edit)
    assert view.refusal() == "a was changed by someone else during the run"


@both_ways
def test_the_user_may_change_other_files_during_an_attempt(tmp_path, overlay):
    site = Site(tmp_path, "echo 1 > a; echo 1 > b; echo 1 > c", overlay)
    with site.view().stage("one", overlay) as stage:
        execute(stage.mount, "mv a moved; echo 2 > new")
        site.user("echo mine > b; rm c; echo mine > d")
        view = stage.seal()
    assert site.journal(view).apply(view) is None
    assert sorted(tree(site.root)) == ["b", "d", "moved", "new"]


@both_ways
def test_a_parent_that_became_a_link_or_gained_a_file_is_refused(tmp_path, overlay):
    site = Site(tmp_path, "mkdir d e ../elsewhere; touch e/x", overlay)
    adds, deletes = site.attempt("echo 1 > d/new"), site.attempt("rm -r e")
    site.user("rmdir d; ln -s ../elsewhere d; touch e/mine")
    assert adds.refusal() == "d is no longer a folder"
    assert "e/mine" in deletes.refusal()


def test_a_view_resolves_only_what_is_inside(tmp_path):
    setup = "mkdir d; echo 1 > d/a; echo 2 > ../secret; ln -s d in; ln -s ../secret out; ln -s $PWD/d abs; mkfifo pipe"
    view = Site(tmp_path, setup).view()
    assert view.resolve("in/a").read_text() == view.resolve("abs/a").read_text() == "1\n"
    for path in ("out", "../secret", str(tmp_path / "secret"), "pipe", "d/a/b", "a\0b", "x" * 5000):
        assert view.resolve(path) is None
    assert view.list() == ["abs", "d", "in"]


def test_walking_is_breadth_first_and_skips_dot_folders(tmp_path):
    site = Site(tmp_path, "mkdir -p a/b .cache; touch a/b/deep a/mid z .cache/x; ln -s . a/again")
    view = site.attempt("touch a/new")
    assert list(view.walk()) == ["z", "a/mid", "a/new", "a/b/deep"]
    assert list(view.walk("a", limit=2)) == ["a/mid", "a/new"]


def test_a_diff_is_unified_for_text_and_a_line_for_the_rest(tmp_path):
    site = Site(tmp_path, "printf 'a\\nb\\n' > text; seq 5000 > long; touch mode; chmod 644 mode")
    view = site.attempt(
        "printf 'a\\nc' > text; printf '\\0' > binary; seq 200000 > huge; echo end >> long; chmod 600 mode"
    )
    assert view.diff().splitlines() == [
        "added binary (1 bytes)",
        "added huge (1,288,895 bytes)",
        *["--- a/long", "+++ b/long", "@@ -5000,0 +5001,1 @@", "+end"],
        "mode of mode: 644 -> 600",
        *["--- a/text", "+++ b/text", "@@ -1,2 +1,2 @@", " a", "-b", "+c", "\\ No newline at end of file"],
    ]
    assert view.diff(limit_lines=2).splitlines()[2:] == ["... cut at 2 lines; changes in all: 5"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("mv a c", [("moved", "a", "c")]),
        ("mv a b", [("rewritten", "b"), ("moved", "a", "b")]),
        ("mv b c; mv a b", [("moved", "a", "b"), ("moved", "b", "c")]),
        ("mv a c; mv b a; mv c b", [("moved", "b", "a"), ("moved", "a", "b")]),
        ("cp a c; echo 3 > a", [("rewritten", "a"), ("added", "c")]),
        ("mv d e", [("moved", "d/x", "e/x"), ("moved", "d/y", "e/y")]),
        ("mv d/x z; mv d/y y", [("moved", "d/y", "y"), ("moved", "d/x", "z")]),
    ],
)
def test_a_summary_shows_a_move_as_one_change(tmp_path, script, expected):
    view = Site(tmp_path, "echo 1 > a; echo 2 > b; mkdir d; echo 4 > d/x; echo 4 > d/y").attempt(script)
    assert [(change.kind, *change.paths) for change in view.summary()] == expected
    moves = [f"moved {change[1]} -> {change[2]}" for change in expected if change[0] == "moved"]
    assert [line for line in view.diff().splitlines() if line.startswith("moved")] == moves


def test_pruning_keeps_one_layer_and_discarding_none(tmp_path):
    site = Site(tmp_path)
    view = site.attempt("echo 2 > b", site.attempt("echo 1 > a"))
    view.prune()
    assert os.listdir(view.folder / "layers") == [view.layer]
    assert view.resolve("a").read_text() == "1\n"
    view.discard()
    assert os.listdir(view.folder) == []


def test_a_layer_of_a_later_format_is_refused_by_name(tmp_path):
    view = Site(tmp_path).attempt("true")
    (view.folder / "layers" / view.layer / "manifest.json").write_text('{"format": 2}')
    with pytest.raises(SetupError, match="has format 2"):
        view.changes()


def test_the_cached_copy_is_refreshed_only_where_it_differs(tmp_path):
    site = Site(tmp_path, "echo 1 > still; echo 1 > edited; echo 1 > spoiled; touch gone; sleep 0.03")
    site.attempt("stat -c '%i %z %h' still; echo 2 > spoiled")
    first = site.output
    site.user("cp -p edited ../times; echo 3 > edited; touch -r ../times edited; rm gone")
    site.attempt("stat -c '%i %z %h' still; cat edited spoiled; ls")
    assert site.output == first + "3\n1\nedited\nspoiled\nstill\n"
    assert first.endswith(" 1\n")


def test_a_workspace_too_large_to_copy_is_a_setup_error(tmp_path):
    site = Site(tmp_path, f"truncate -s {mirror.MAX_BYTES + 1} big")
    with pytest.raises(SetupError, match=r"more than 2 GB.*--workspace"):
        site.attempt("true")
    site.user("rm big")
    assert site.attempt("true").changes() == []


@both_ways
def test_changes_past_the_size_limit_are_refused_unread(tmp_path, overlay):
    view = Site(tmp_path, "", overlay).attempt(f"truncate -s {seal.MAX_BYTES + 1} big")
    assert "over 4 GB" in view.refusal()


@pytest.mark.skipif(not overlay_works(), reason="needs bubblewrap 0.11")
def test_an_overlay_copies_nothing_that_the_program_left_alone(tmp_path):
    site = Site(tmp_path, "truncate -s 100G big", overlay=True)
    view = site.attempt("stat -c %s big > size")
    assert sorted(path.name for path in view.folder.rglob("*") if path.is_file()) == ["manifest.json", "size"]
