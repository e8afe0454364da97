"""What holds for a program in either sandbox."""

import json
import socket
import threading
import time
import uuid
from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest

from babyagi_loop.sandbox import Job, Limits, Mount, ToolError, open_sandbox
from tests.docker_engine import CACHE


@pytest.fixture(scope="module", params=["bubblewrap", "docker"])
def sandbox(request):
    base = request.getfixturevalue("docker_engine").base_image if request.param == "docker" else ""
    opened = open_sandbox(request.param, base_image=base, cache=CACHE / "sandbox", notify=print)
    assert opened.name == request.param
    return opened


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def run(sandbox, folder):
    return lambda code, **job: sandbox.run(Job(code, Mount(folder), **job))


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


def printed(outcome):
    assert outcome.error is None
    return outcome.output.splitlines()


def cause(outcome):
    return outcome.error.splitlines()[-1]


def is_running(marker):
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if marker.encode() in file.read_bytes():
                return True
    return False


def sleeper(marker):
    command = f"[sys.executable, '-c', 'import time; time.sleep(60)', {marker!r}]"
    return f"import subprocess, sys\nsubprocess.Popen({command}, start_new_session=True)\n"


# Isolation


def test_the_hosts_network_files_and_environment_are_out_of_reach(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_ONLY", "1")
    (tmp_path / "private.txt").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        outcome = run(f"""
import os, socket
print(socket.socket().connect_ex({server.getsockname()!r}) != 0)
print(os.path.exists({str(tmp_path / "private.txt")!r}), os.path.exists({__file__!r}), "HOST_ONLY" in os.environ)
print([os.access(path, os.W_OK) for path in ("/", "/sandbox/guest", os.__file__, ".", "/tmp")])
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


# The program's world


def test_a_program_runs_as_main_with_its_globals(run, folder, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    (folder / "helper.py").write_text("VALUE = 7")
    (folder / "random.py").write_text("raise SystemExit(9)")
    code = """
import helper, random, subprocess, sys, time
print(__name__, results, repr(today()), helper.VALUE, time.strftime('%z'), sys.flags.hash_randomization, 'é€')
subprocess.run(['python', '-c', 'import bs4; print(1)'])
print('aside', file=sys.stderr)
exit(0)
"""
    outcome = run(code, results={3: "x"}, today=date(2030, 1, 2))
    assert printed(outcome) == ["__main__ {3: 'x'} datetime.date(2030, 1, 2) 7 +0900 0 é€", "1"]
    assert (outcome.stderr, outcome.seen) == ("aside\n", frozenset())
    assert not (folder / "__pycache__").exists()


@pytest.mark.parametrize(
    ("code", "last"),
    [
        ("input('Name? ')", "EOFError: nobody can type"),
        ("import sys; sys.exit(3)", "SystemExit: 3"),
        ("import os; os._exit(4)", "The program exited with code 4"),
        ("import os; os.abort()", "The program was ended by signal 6"),
        ("x = 1\ndef f(:", "SyntaxError: invalid syntax"),
        ("def f(): f()\nf()", "RecursionError"),
        ("raise ValueError('two\\nlines \\udcff')", "ValueError: two lines ?"),
    ],
)
def test_the_last_line_of_an_error_is_its_cause(run, code, last):
    outcome = run(code)
    assert cause(outcome).startswith(last) and len(outcome.error) < 500


def test_a_traceback_shows_only_the_programs_own_frames(run):
    code = "import json\ndef load():\n    return json.loads('')\ntry:\n    1 / 0\nexcept Exception:\n    load()"
    assert run(code).error.splitlines() == [
        "Traceback (most recent call last):",
        '  File "<program>", line 7, in <module>',
        "    load()",
        '  File "<program>", line 3, in load',
        "    return json.loads('')",
        "JSONDecodeError: Expecting value: line 1 column 1 (char 0)",
    ]


def test_files_left_open_are_complete(run, folder):
    import gzip
    import zipfile

    code = """
import gzip, zipfile
cycle = [open('a.txt', 'w')]
cycle.append(cycle)
cycle[0].write('text')
archive, packed = zipfile.ZipFile('a.zip', 'w'), gzip.open('a.gz', 'wt')
archive.writestr('inner', 'zipped')
packed.write('packed')
"""
    assert run(code).error is None
    assert (folder / "a.txt").read_text() == "text"
    with zipfile.ZipFile(folder / "a.zip") as archive:
        assert archive.read("inner") == b"zipped"
    assert gzip.decompress((folder / "a.gz").read_bytes()) == b"packed"


def test_what_was_read_seen_and_caught_is_reported(run, folder):
    (folder / "sub").mkdir()
    for name in ("opened", "copied", "moved", "sub/removed", "base.db", "sized", "catted", "rewritten", "ignored"):
        (folder / name).touch()
    outcome = run("""
import os, pathlib, shutil, sqlite3, subprocess
pathlib.Path('opened').resolve().read_text()
shutil.copy('copied', '/tmp/copy')
shutil.move('moved', 'there')
shutil.rmtree('sub')
sqlite3.connect('file:base.db?mode=ro', uri=True)
subprocess.run('cat catted', shell=True)
open('rewritten', 'w')
os.path.getsize('sized'), os.path.exists('absent'), os.listdir()
for n in range(100_000):
    try:
        open('missing') if n == 0 else int(f'x{n}')
    except (OSError, ValueError):
        pass
""")
    assert outcome.read == {"opened", "copied", "moved", "sub", "sub/removed", "base.db", "catted"}
    assert {".", "sized", "absent"} <= outcome.seen and "ignored" not in outcome.seen
    assert outcome.caught[0] == "FileNotFoundError: [Errno 2] No such file or directory: 'missing'"
    assert len(outcome.caught) == 5


def test_the_libraries_are_there_and_print_plainly(run, folder):
    (folder / "t.csv").write_text("a,b\n1,2\n1,4\n")
    outcome = run("""
import bs4, json, openpyxl, PIL.Image, pypdf, numpy as np, pandas as pd
table = read_table('t.csv')
print(json.dumps({table['a'].iloc[0]: [table['b'].sum(), np.float32(0.5), np.True_, pd.Timestamp('2030-01-02')]}))
print([table['b'].max()])
print(pd.DataFrame([range(40)]).add_prefix('column'))
""")
    lines = printed(outcome)
    assert json.loads(lines[0]) == {"1": [6, 0.5, True, "2030-01-02T00:00:00"]} and lines[1] == "[4]"
    assert lines[2].split() == [f"column{n}" for n in range(40)]
    assert (outcome.read, outcome.caught) == ({"t.csv"}, ())


def test_charts_agree_by_their_data_alone(run):
    outcome = run("""
import os, matplotlib.pyplot as plt, pandas as pd
def save(name):
    plt.savefig(name, dpi=10)
    plt.close()
plt.bar(['a', 'b'], [1, 2]); save('bar')
pd.Series({'b': 2, 'a': 1}).plot.barh(color='red', title='T', figsize=(3, 3)); save('bar-same.svg')
plt.bar(['b', 'a'], [1, 2]); save('bar-other')
plt.pie([1, 3], labels=['a', 'b']); save('pie')
pd.Series({'b': 6, 'a': 2}).plot.pie(); save('pie-same')
plt.pie([1, 3], labels=['b', 'a']); save('pie-other')
days = pd.date_range('2030-01-01', periods=3)
plt.plot(days, [1, 2, 4]); save('line')
pd.Series([1, 2, 4], days).plot(marker='o'); save('line-same')
plt.plot(days, [1, 2, 5]); save('line-other')
names = list('abcdefghijkl')
plt.plot(names, range(12)); save('named')
pd.Series(range(12), names).plot(); save('named-same')
pd.Series(range(12), ['a', 'z', *names[2:]]).plot(); save('named-other')
plt.scatter([1, 2], [3, 4]); save('dots')
plt.plot([2, 1], [4, 3], 'o'); save('dots-same')
plt.scatter([1, 2], [4, 3]); save('dots-other')
plt.hist([1, 1, 2]); save('hist')
pd.Series([2, 1, 1]).plot.hist(); save('hist-same')
plt.hist([1, 2, 2]); save('hist-other')
plt.title('nothing'); save('empty')
cache = os.environ['MPLCONFIGDIR']
print([os.path.islink(f'{cache}/{name}') for name in os.listdir(cache)])
""")
    assert printed(outcome) == ["[True]"], "the list of fonts was built again"
    charts = {Path(path).stem: digest for path, digest in outcome.charts.items()}
    for kind in ("bar", "pie", "line", "named", "dots", "hist"):
        assert "" != charts[kind] == charts[f"{kind}-same"] != charts[f"{kind}-other"], kind
    assert outcome.charts["empty.png"] == ""
