"""What a program finds in either sandbox, and what is reported of it."""

import json
from datetime import date
from pathlib import Path

import pytest

from tests import sandboxes
from tests.sandboxes import cause, printed

sandbox, folder, run = sandboxes.sandbox, sandboxes.folder, sandboxes.run


def test_a_program_runs_as_main_with_its_globals(run, folder, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    (folder / "helper.py").write_text("VALUE = 7")
    (folder / "random.py").write_text("raise SystemExit(9)")
    code = """
import helper, random, subprocess, sys, time
print(__name__, results, repr(today()), helper.VALUE, time.strftime('%z'), sys.flags.hash_randomization, 'é€')
subprocess.run(['python', '-P', '-c', 'import bs4; print(1)'])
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
    assert len(outcome.caught) == len(outcome.swallowed) == 3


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


@pytest.mark.slow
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
bars = pd.Series({'A long name of a region': 1}).plot.bar(); save('labelled')
print(bars.get_xticklabels()[0].get_window_extent().y0 >= 0)
cache = os.environ['MPLCONFIGDIR']
print([os.path.islink(f'{cache}/{name}') for name in os.listdir(cache) if name.endswith('.json')])
""")
    assert printed(outcome) == ["True", "[True]"], "a label was cut off, or the list of fonts was built again"
    charts = {Path(path).stem: digest for path, digest in outcome.charts.items()}
    for kind in ("bar", "pie", "line", "named", "dots", "hist"):
        assert "" != charts[kind] == charts[f"{kind}-same"] != charts[f"{kind}-other"], kind
    assert outcome.charts["empty.png"] == ""


def test_what_the_file_helpers_report_is_passed_on_as_printable_text_of_bounded_size(run):
    code = """
import pathlib, sys
sys.audit("babyagi.read_table", pathlib.Path("in/../a.csv"), {"rows": 2, "sheet": "x\\x1b", "n": float("nan")})
sys.audit("babyagi.read_table", "/tmp/b.csv", {})
sys.audit("babyagi.read_table", "c.csv", "no dict")
for extra in "ocr", "ocr", "--index-url=x":
    sys.audit("babyagi.unread", "./scan.pdf", "page 2 is a scan", extra)
for number in range(50):
    sys.audit("babyagi.notice", f"{number}\\n\\udcff" + "x" * 900)
"""
    outcome = run(code)
    assert outcome.error is None and outcome.tables == {"a.csv": {"rows": 2, "sheet": "x", "n": None}}
    assert [(part.path, part.what, part.extra) for part in outcome.unread] == [
        ("scan.pdf", "page 2 is a scan", "ocr"),
        ("scan.pdf", "page 2 is a scan", ""),
    ]
    assert len(outcome.notices) == 20 and outcome.notices[0] == "0  " + "x" * 497


def test_commands_that_failed_or_still_run_are_reported(run):
    outcome = run("import os, subprocess\nos.system('exit 3')\nsubprocess.run(['true'])\nshell('sleep 9 &')")
    assert [(command.line, command.status) for command in outcome.commands] == [("exit 3", 3), ("sleep 9", None)]


def test_a_file_that_a_helper_only_writes_over_is_not_read(run, folder):
    (folder / "in.txt").write_text("new\n")
    (folder / "out.txt").write_text("old\r\n")
    assert run('write_text("out.txt", read_text("in.txt"))').read == {"in.txt"}
