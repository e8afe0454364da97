"""The files of a folder that a program passes over, and its own output among those that it reads."""

from datetime import date

import pytest

from tests.scripting import write

TASK = "What is the total amount in the files of the folder data?"
TOTAL = 'print(sum(int(r["amount"]) for f in glob.glob("data/*.csv") for r in csv.DictReader(open(f))))'
TABLE = "item,amount\ntea,3\n"


@pytest.fixture
def known(inspector, work):
    write(work, {"data/a.csv": TABLE, "data/b.csv": TABLE, "data/notes.md": "Notes\n"})
    return inspector.confirm(TASK, TOTAL)


@pytest.mark.parametrize(
    ("name", "text", "needs_history"),
    [
        ("data/c.CSV", TABLE, False),
        ("data/c.tsv", TABLE.replace(",", "\t"), False),
        ("data/late/c.csv", TABLE, False),
        ("data/c.json", '[{"Betrag": 3}]', True),
    ],
)
def test_a_new_kind_of_file_that_is_passed_over_is_named(inspector, work, known, name, text, needs_history):
    write(work, {name: text})
    assert name in inspector.objections(TASK, TOTAL, known)
    assert (name in inspector.objections(TASK, TOTAL)) != needs_history


@pytest.mark.parametrize("kind", ["link", "linked folder", "locked folder"])
def test_what_the_sandbox_cannot_read_is_named(inspector, work, known, tmp_path, kind):
    write(tmp_path, {"elsewhere/c.csv": TABLE})
    if kind == "locked folder":
        (work / "data/more").mkdir(0)
    else:
        (work / "data/more").symlink_to(tmp_path / ("elsewhere/c.csv" if kind == "link" else "elsewhere"))
    assert "data/more, which is a link or a folder" in inspector.objections(TASK, TOTAL, known)


def test_litter_and_kinds_that_were_passed_over_before_do_not_count(inspector, work, known):
    write(work, {"data/~$a.xlsx": "x", "data/Thumbs.db": "x", "data/c.csv.part": TABLE, "data/more.md": "More\n"})
    (work / "data/empty").mkdir()
    _, found = inspector.run(TASK, TOTAL, known)
    assert (found.findings, found.remarks) == ([], [])


def test_a_file_that_cannot_be_an_input_is_only_mentioned(inspector, work, known):
    (work / "data/logo.bin").write_bytes(bytes(range(200)))
    _, found = inspector.run(TASK, TOTAL, known)
    assert (found.findings, found.remarks) == ([], ["The program passed over data/logo.bin."])


def test_a_count_by_suffix_misses_no_other_letter_case(inspector, work):
    write(work, {"data/a.csv": TABLE, "data/b.CSV": TABLE})
    task = "How many CSV files are in the folder data?"
    assert "b.CSV" in inspector.objections(task, 'print(len(glob.glob("data/*.csv")))')
    assert inspector.objections(task, 'print(len(list_files("data", "*.csv")))') == ""


def test_a_program_for_todays_file_may_pass_over_yesterdays(inspector, work):
    code = TOTAL.replace('"data/*.csv"', 'f"data/{today()}*.csv"')
    write(work, {f"data/{date.today()}.csv": TABLE})
    known = inspector.confirm(TASK, code)
    write(work, {"data/2020-01-01.csv": TABLE})
    _, found = inspector.run(TASK, code, known)
    assert (found.findings, found.remarks) == ([], [])


JOIN = 'text = "".join(read_text(f) for f in list_files("data", "*.txt"))\n'


@pytest.mark.parametrize(
    ("code", "own"),
    [
        (JOIN + 'write_text("data/all.txt", text)', ["data/all.txt"]),
        (JOIN + 'append_line("data/all.txt", len(text))', ["data/all.txt"]),
        (JOIN + 'write_text(f"data/day-{today()}.txt", text)', ["data/day-2020-01-01.txt"]),
        ('for f in list_files("data"):\n    write_text(f, read_text(f).upper())', []),
        ('old = read_text("data/all.txt")\nwrite_text("data/all.txt", old + str(len(list_files("data"))))', []),
        (JOIN + 'write_text("data/all.txt", text)\nos.remove("data/a.txt")', []),
    ],
    ids=["rebuilt", "appended", "dated", "edited in place", "read by name", "inputs used up"],
)
def test_reading_ones_own_output_is_told_from_editing_it(inspector, work, code, own):
    write(work, {f"data/{name}.txt": "x\n" for name in ("a", "all", "day-2020-01-01")})
    trial, found = inspector.run("Work on the folder data", code)
    assert (trial.outcome.error, found.own_outputs) == (None, own)
