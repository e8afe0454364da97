"""Exceptions and commands that fail without stopping the program."""

import pytest

from tests.scripting import write

TASK = "Work on n.txt"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (
            'subprocess.run(["cp", "none.txt", "copy.txt"], capture_output=True)',
            "`cp none.txt copy.txt` failed with code 1",
        ),
        ('os.system("head -c 2 n.txt > copy.txt; exit 3")', "failed with code 3"),
        ('os.popen("cat none.txt").read()', "failed with code 1"),
        ('p = subprocess.Popen(["sleep", "9"])\np.kill()', "cut off by signal 9"),
        ('subprocess.Popen(["sleep", "9"])', "`sleep 9` was still running"),
        ('shell("sleep 9 &")', "`sleep 9` was still running"),
        ('subprocess.run(["grep", "x", "none.txt"])', "failed with code 2"),
        ('subprocess.run(["grep", "x|y", "n.txt"])', ""),
        ('try:\n    shell("cat n.txt | grep x")\nexcept ShellError:\n    pass', ""),
        ("import multiprocessing\nprint(multiprocessing.Pool(1).map(abs, [-1]))", ""),
    ],
)
@pytest.mark.slow
def test_a_command_must_end_and_succeed(inspector, work, code, said):
    write(work, {"n.txt": "5\n7\n"})
    objections = inspector.objections(TASK, f"import subprocess\n{code}")
    assert said in objections and bool(objections) == bool(said)


@pytest.mark.parametrize(
    "code",
    [
        'try:\n    json.load(open("n.txt"))\nexcept Exception:\n    pass',
        'from contextlib import suppress\nwith suppress(ValueError):\n    json.load(open("n.txt"))',
        'import threading\nthreading.Thread(target=lambda: json.load(open("n.txt"))).start()',
    ],
    ids=["except", "suppress", "thread"],
)
def test_a_damaged_file_is_not_swallowed(inspector, work, code):
    write(work, {"n.txt": "[5]"})
    known = inspector.confirm(TASK, code)
    write(work, {"n.txt": "[5"})
    assert "JSONDecodeError" in inspector.objections(TASK, code, known)
    assert "JSONDecodeError" in inspector.objections(TASK, code)


def test_a_command_that_fails_inside_a_pipeline_is_noticed(inspector, work):
    code = 'print(shell("cat *.txt | wc -l"))'
    write(work, {"n.txt": "5\n"})
    known = inspector.confirm(TASK, code)
    (work / "n.txt").unlink()
    assert "cat: " in inspector.objections(TASK, code, known)


def test_without_a_record_a_header_may_be_skipped_by_an_exception_and_a_damaged_row_may_not(inspector, work):
    code = 'for row in csv.reader(open("n.csv")):\n    try:\n        int(row[1])\n    except ValueError:\n        pass'
    write(work, {"n.csv": "item,count\ntea,5\n"})
    assert inspector.objections("Work on n.csv", code) == ""
    write(work, {"n.csv": "item,count\ntea,5\npie,#?\n"})
    assert "#?" in inspector.objections("Work on n.csv", code)


def test_an_exception_that_the_confirmed_run_met_once_may_recur_once(inspector, work):
    code = 'for line in open("n.txt"):\n    try:\n        int(line)\n    except ValueError:\n        pass'
    write(work, {"n.txt": "count\n5\n"})
    known = inspector.run(TASK, code)[1].observed
    write(work, {"n.txt": "number\n6\n7\n"})
    assert inspector.objections(TASK, code, known) == ""
    write(work, {"n.txt": "count\n" + "6\n" * 5000 + "7,5\n"})
    assert "7,5" in inspector.objections(TASK, code, known)
