"""What either sandbox keeps a program from: the host, and more than its limits. Tools are its way out."""

import socket
import threading
import time
import uuid
from datetime import date

import pytest

from babyagi_loop.sandbox import Job, Limits, Mount, ToolError
from tests import sandboxes
from tests.sandboxes import cause, is_running, printed, sleeper

sandbox, folder, run = sandboxes.sandbox, sandboxes.folder, sandboxes.run


@pytest.fixture(params=["plain", "overlay"])
def mount(request, sandbox, tmp_path):
    """Holds docs/a.txt, docs/deep/b.txt and old.txt, under a path that would break a naive mount option."""
    if request.param == "overlay" and not sandbox.overlay:
        pytest.skip("no overlays here")
    upper, lower, scratch = (tmp_path / "a b,ro,c:d\\é" / name for name in ("upper", "lower", "scratch"))
    for path in (upper, lower, scratch):
        path.mkdir(parents=True)
    top = lower if request.param == "overlay" else upper
    (top / "docs" / "deep").mkdir(parents=True)
    for name in ("docs/a.txt", "docs/deep/b.txt", "old.txt"):
        (top / name).write_text(name)
    return Mount(upper, lower, scratch) if request.param == "overlay" else Mount(upper)


# Isolation


def test_the_hosts_network_files_and_environment_are_out_of_reach(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_ONLY", "1")
    (tmp_path / "private.txt").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        outcome = run(f"""
import os, socket
print(socket.socket().connect_ex({server.getsockname()!r}) != 0)
print(os.path.exists({str(tmp_path / "private.txt")!r}), os.path.exists({__file__!r}), "HOST_ONLY" in os.environ)
print([os.access(path, os.W_OK) for path in ("/", "/sandbox/runtime/files", os.__file__, ".", "/tmp")])
print([line.split()[1] for line in open("/proc/self/status") if line.startswith("CapEff")])
""")
    assert printed(outcome) == ["True", "False False False", "[False, False, False, True, True]", f"['{0:016}']"]


def test_changes_land_in_the_writable_folder_and_a_folder_can_be_renamed(sandbox, mount):
    change = "import os, pathlib; pathlib.Path('docs').rename('papers'); os.remove('old.txt'); open('new', 'w')"
    assert {"docs", "old.txt"} <= sandbox.run(Job(change, mount)).read
    listing = sandbox.run(Job("import glob; print(*sorted(glob.glob('**', recursive=True)))", mount))
    assert printed(listing) == ["new papers papers/a.txt papers/deep papers/deep/b.txt"]
    assert (mount.writable / "papers/deep/b.txt").read_text() == "docs/deep/b.txt"
    if mount.lower:
        assert sorted(path.name for path in mount.lower.iterdir()) == ["docs", "old.txt"]
        assert not list(mount.scratch.iterdir())


# Limits


def test_the_time_limit_leaves_no_process_and_keeps_what_was_printed(run):
    marker = uuid.uuid4().hex
    outcome = run(sleeper(marker) + "print('began')\nwhile True: pass", limits=Limits(seconds=1))
    assert (outcome.output, cause(outcome)) == ("began\n", "Stopped at the time limit of 1 s")
    assert 1 <= outcome.seconds < 3
    assert not is_running(marker)


def test_a_clean_exit_leaves_no_process(run):
    marker = uuid.uuid4().hex
    assert run(sleeper(marker)).error is None
    assert not is_running(marker)


FORK = "import os, time\nfor _ in range({}):\n    if os.fork() == 0:\n        {}; time.sleep(20); os._exit(0)\n"
THREADS = "import threading, time\nfor _ in range(40): threading.Thread(target=time.sleep, args=[20]).start()"
FILL = "import time\nfor n in range(30): open(f'{}/{{n}}', 'wb').write(b'x' * 1_000_000)\n"


@pytest.mark.parametrize(
    ("code", "limits", "named"),
    [
        ("data = b'x' * 500_000_000", Limits(memory_mb=200), "memory limit of 200 MB"),
        (FORK.format(4, "data = b'x' * 50_000_000") + "time.sleep(20)", Limits(memory_mb=100), "memory limit"),
        (FORK.format(60, "pass"), Limits(processes=10), "process limit of 10"),
        (THREADS, Limits(processes=10), "process limit of 10"),
        ("open('big', 'wb').write(b'x' * 9_000_000)", Limits(disk_mb=5), "disk limit of 5 MB"),
        (FILL.format("/tmp"), Limits(disk_mb=5), "disk limit of 5 MB"),
        ("while True: print('x' * 10_000)", Limits(output_bytes=1000), "output limit of 1000 bytes"),
    ],
    ids=["memory", "memory of children", "processes", "threads", "one file", "tmp", "output"],
)
def test_a_limit_is_named_in_the_last_line(run, code, limits, named):
    assert named in cause(run(code, limits=limits))


def test_the_disk_limit_counts_what_is_written_and_not_what_was_there(sandbox, mount):
    ((mount.lower or mount.writable) / "input").write_bytes(b"x" * 8_000_000)
    limits = Limits(disk_mb=5)
    assert printed(sandbox.run(Job("print(len(open('input').read()))", mount, limits))) == ["8000000"]
    assert "disk limit" in cause(sandbox.run(Job(FILL.format("."), mount, limits)))


def test_output_over_the_limit_keeps_its_head_and_tail(run):
    outcome = run("print('head', 'x' * 200_000, 'tail')", limits=Limits(output_bytes=1000))
    assert outcome.output.startswith("head x") and outcome.output.endswith("x tail\n") and len(outcome.output) < 1100
    assert "output limit" in cause(outcome)


@pytest.mark.parametrize("cap", [1000, 1_000_000])
def test_a_wordy_program_still_yields_its_traceback(run, cap):
    assert cause(run("print('x' * 200_000)\nraise KeyError('k')", limits=Limits(output_bytes=cap))) == "KeyError: 'k'"


# Tools


@pytest.mark.slow
def test_tools_are_bare_functions_and_waiting_for_one_is_free(run):
    def refuse(args, kwargs):
        raise ToolError("not allowed")

    tools = {"echo": lambda *call: call, "slow": lambda *_: time.sleep(1.5), "refuse": refuse, "odd": lambda *_: {1}}
    code = """
print(echo(1, 'é', day=today()), slow(), len(echo('x' * 3_000_000)[0][0]))
for call in (odd, lambda: echo('x' * 34_000_000)):
    try:
        call()
    except ToolError as error:
        print(str(error)[:32])
refuse()
"""
    outcome = run(code, tools=tools, today=date(2030, 1, 2), limits=Limits(seconds=20))
    assert outcome.output.splitlines() == [
        "[[1, 'é'], {'day': '2030-01-02'}] None 3000000",
        "the result of odd is not JSON: O",
        "the arguments are over the limit",
    ]
    assert cause(outcome) == "ToolError: not allowed"
    assert printed(run("print(slow())", tools=tools, limits=Limits(seconds=1))) == ["None"]


def test_threads_and_child_processes_each_get_their_own_reply(run):
    code = """
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pool
with Pool(3) as pool:
    print(pool.map(double, range(40)) == list(range(0, 80, 2)))
with ThreadPoolExecutor(4) as pool:
    print(list(pool.map(double, range(40))) == list(range(0, 80, 2)))
"""
    assert printed(run(code, tools={"double": lambda args, _: 2 * args[0]})) == ["True", "True"]


@pytest.mark.parametrize("source", ["tick", "tool"])
def test_what_a_tick_or_a_tool_raises_ends_the_program_and_is_raised_again(run, source):
    marker, ready = uuid.uuid4().hex, threading.Event()

    def fail(*_):
        if ready.is_set():
            raise OSError("cancelled")

    tools = {"ready": lambda *_: ready.set(), "fail": fail if source == "tool" else lambda *_: None}
    tick = fail if source == "tick" else lambda: None
    with pytest.raises(OSError, match="cancelled"):
        run(sleeper(marker) + "ready(); fail()\nwhile True: pass", tools=tools, tick=tick)
    assert not is_running(marker)
