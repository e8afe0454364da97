import gzip
import io
import json
import os
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

from babyagi_loop.files import containers
from babyagi_loop.files.content import digest, is_blank
from babyagi_loop.files.shape import compatible
from babyagi_loop.files.survey import describe

SALES = "order,region,amount,day\n1,north,1.5,2026-03-01\n2,south,2,2026-03-15\n3,north,8,2026-04-02\n"


@pytest.fixture
def file(tmp_path):
    def file(name, content):
        path = tmp_path / f"{len(os.listdir(tmp_path))}-{name}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return file


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def database(*rows):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE books (id INTEGER, genre TEXT)")
        connection.executemany("INSERT INTO books VALUES (?, ?)", rows)
        connection.commit()
        return connection.serialize()


def image(colour, kind="PNG"):
    return saved(lambda buffer: Image.new("RGB", (4, 3), colour).save(buffer, kind))


def pdf(text, size=10):
    figure = Figure()
    figure.text(0, 0, text, size=size)
    return saved(lambda buffer: figure.savefig(buffer, format="pdf"))


def short(value):
    return value[:24] if isinstance(value, str) else "bytes" if isinstance(value, bytes) else None


def test_a_table_is_described_as_read_table_delivers_it(file):
    shape = describe(file("s.csv", SALES))
    assert shape.summary == (
        "table with columns order (int, an id), region (text: north, south), amount (float), "
        "day (date text, e.g. 2026-03-01)"
    )
    assert shape.fields == ("order", "region", "amount", "day")
    assert shape.categories == {"region": ("north", "south")}
    assert {"north", "1.5", "2026-03-15"} <= shape.values
    assert "region" not in shape.values


def test_the_way_of_saving_shows_in_the_summary_but_not_the_signature(file):
    plain = describe(file("s.csv", SALES))
    local = describe(file("s.csv", "Report\n" + SALES.replace(",", ";").replace(".", ",")))
    assert local.summary == plain.summary + '; saved with ";", decimal commas and a title row'
    assert local.signature == plain.signature


@pytest.mark.parametrize(
    ("name", "content", "kind", "part"),
    [
        ("t.txt", SALES.replace(",", "\t"), "table", "order (int, an id)"),
        ("t.csv", "a,n\nx,1\ny,soon\nz,2\n", "table", 'n (int, but also "soon")'),
        ("t.csv", "day,n\n01/02/2024,1\n", "table", "day (ambiguous, e.g. 01/02/2024)"),
        ("t.txt", "Dear Bo, hello\nSee you, soon\nLove, Ada\nPS, bye\n", "text", "first lines:\nDear Bo, hello\n"),
        ("t.txt", "2026-03-01 10:00:00,120 INFO up\n2026-03-01 10:00:01,300 WARN hot\n", "log", "INFO up"),
        ("t.json", '{"users": [{"name": "Ada"}, {"age": 4}]}', "json", '{"users": [{"name": "Ada", "age": 4}, ...]}'),
        ("t.json", '{"a": "x"}\n{"a": "y"}\n{"a": "x"}\n', "jsonl", 'each like {"a": "x"}; a: x, y'),
        ("t.xlsx", workbook(One=[["a"], [1]], Two=[]), "workbook", 'sheet "One": a (int); sheet "Two": empty'),
        ("t.db", database((1, "poem"), (2, "poem")), "sqlite", "books(id (int, an id), genre (text: poem))"),
        ("t.html", '<title>Shop</title><li class="item">x</li>', "html", 'titled "Shop" with tags li, li.item'),
        ("t.xml", '<a><b id="1">x</b><b/></a>', "xml", '<a><b id="1">x</b>...</a>'),
        ("t.zip", zipped({"a.txt": "", "d/b.txt": ""}), "archive", "a.txt, d/b.txt"),
        ("t.tar.gz", tarred({"a.txt": "x"}), "archive", "a.txt"),
        ("t.png", image("red"), "image", "4x3"),
        ("t.pdf", pdf("Invoice"), "pdf", "1 page, starting: Invoice"),
        ("t.bin", b"\0\1", "binary", "binary"),
        ("t.csv", " \n", "empty", "empty"),
        ("t.csv", "a\nCrème\n".encode("cp1252"), "table", "Crème"),
        ("t.md", "Grüße\n".encode("utf-16"), "text", "Grüße"),
        ("t.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "binary", "Save it as .docx"),
        ("t.json", "{oops", "broken", "not valid JSON"),
        ("t.json", "[" * 5000, "broken", "nested too deeply"),
        ("t.db", database()[:200], "broken", "malformed"),
    ],
    ids=short,
)
def test_each_kind_of_file_is_summarised(file, name, content, kind, part):
    shape = describe(file("upload", content), name)
    assert shape.kind == kind
    assert part in shape.summary


def test_a_pipe_or_a_missing_file_is_broken_at_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert describe(tmp_path / "pipe").kind == describe(tmp_path / "none").kind == "broken"


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.csv", lambda count: "a,b\n" + '1,"x\né"\n' * count),
        ("t.json", lambda count: json.dumps({"items": [{"a": 1, "b": 'x,"]'}] * count})),
        ("t.jsonl", lambda count: '{"a": 1, "b": "x"}\n' * count),
    ],
)
def test_a_large_file_is_described_from_its_start(file, name, write):
    small, large = describe(file(name, write(3))), describe(file(name, write(80_000).encode() + b"\xff"))
    assert small.complete and not large.complete
    assert compatible(small.signature, large.signature) and compatible(large.signature, small.signature)


def test_a_wide_table_gets_a_short_summary_and_all_its_fields(file):
    shape = describe(file("t.csv", ",".join(f"name{n}" for n in range(300)) + "\n" + "x," * 299 + "x\n"))
    assert len(shape.summary) <= 600 and shape.summary.endswith(" more")
    assert len(shape.fields) == 300


@pytest.mark.parametrize(
    ("name", "old", "new", "fits"),
    [
        ("t.csv", "a,n\nx,1\n", "n;a\n2,5;y\n3;z\n", True),
        ("t.csv", "a,n\nx,1\n", "a,n\nx,\n", True),
        ("t.csv", "a,n\nx,1\n", "a,n,more\nx,1,2\n", True),
        ("t.csv", "a,n\nx,1\n", "a,m\nx,1\n", False),
        ("t.csv", "a,n\nx,\n", "a,m\nx,1\n", False),
        ("t.csv", "a,n\nx,1\n", "a,n\nx,y\n", False),
        ("t.json", '[{"a": 1}, {"a": 2, "b": 3}]', '[{"a": 2.5}]', True),
        ("t.json", '{"2026-01-01": 1}', '{"2026-01-02": 2}', True),
        ("t.json", '{"u": [{"a": 1}]}', '{"u": []}', True),
        ("t.json", '{"u": [{"a": 1}]}', '{"u": [{"b": 1}]}', False),
        ("t.json", '{"u": 1}', '{"2026": 1}', False),
        ("t.json", '{"u": 1}', "{}", False),
        ("t.json", "[1]", "[1", False),
        ("t.txt", "words\n", "10:00:00 a\n10:00:01 b\n", True),
        ("t.xlsx", workbook(A=[["n"], [1]]), workbook(B=[["n"], [1]]), False),
    ],
    ids=short,
)
def test_signatures_follow_structure_and_not_values(file, name, old, new, fits):
    assert compatible(describe(file(name, old)).signature, describe(file(name, new)).signature) is fits


@pytest.mark.parametrize(
    ("name", "one", "same", "other"),
    [
        ("t.csv", "a,n\nx,5\n", '"a","n"\r\nx,5.00\r\n\r\n', ",a,n\n0,x,5\n"),
        ("t.csv", "n\n0.3\n", "n\n0.30000000000000004\n", "m\n0.3\n"),
        ("t.csv", "n\n1234567.5\n", "n\n1234567.50000001\n", "n\n1234567.51\n"),
        ("t.csv", "n\n0\n007\n", "n\n-0.0\n007\n", "n\n0\n7\n"),
        ("t.csv", "n\n1e-09\n", "n\n0.000000001\n", "n\n2e-09\n"),
        ("t.json", '{"a": 1, "b": [true]}', '{"b": [true],\n "a": 1.0}', '{"a": "1", "b": [true]}'),
        ("t.txt", "sum: 5.50.\n", "  sum: 5.5.\n\n", "sum: 5.51.\n"),
        ("t.txt", "v1.10.2", "v1.10.2\n", "v1.1.2"),
        ("t.xlsx", workbook(A=[["n"], [5]]), workbook(B=[["n"], [5.0]]), workbook(A=[["n"], [6]])),
        ("t.zip", zipped({"a": "1", "b": "2"}), zipped({"b": "2", "a": "1"}), zipped({"a": "2", "b": "1"})),
        ("t.tgz", tarred({"a": "1"}), tarred({"./a": "1"}), tarred({"d/a": "1"})),
        ("t.py", "if a:\n    b\n    c\n", "if a: \n    b\n\n    c", "if a:\n    b\nc\n"),
        ("t.gz", gzip.compress(b"x", mtime=1), gzip.compress(b"x", mtime=2), gzip.compress(b"y", mtime=1)),
        ("t.png", image("red"), image("red", "BMP"), image("blue")),
        ("t.pdf", pdf("Paid"), pdf("Paid", 20), pdf("Owed")),
        ("t.db", database((1, "a"), (2, "b")), database((2, "b"), (1, "a")), database((1, "a"))),
        ("t.json", "{oops", "{oops", "{oops "),
    ],
    ids=short,
)
def test_digests_agree_when_a_person_would(file, name, one, same, other):
    assert digest(file(name, one)) == digest(file(name, same)) != digest(file(name, other))


def test_rows_in_a_write_ahead_log_count_and_the_folder_is_left_alone(tmp_path, file):
    (folder := tmp_path / "shop").mkdir()
    with closing(sqlite3.connect(folder / "t.db", isolation_level=None)) as held:
        held.execute("PRAGMA journal_mode = WAL")
        held.execute("CREATE TABLE books (id INTEGER, genre TEXT)")
        held.execute("INSERT INTO books VALUES (1, 'poem'), (2, 'atlas')")
        before = {path.name: (path.stat().st_mtime_ns, path.stat().st_size) for path in (folder, *folder.iterdir())}
        assert describe(folder / "t.db").categories == {"genre": ("poem", "atlas")}
        assert digest(folder / "t.db") == digest(file("t.db", database((1, "poem"), (2, "atlas"))))
        assert not is_blank(folder / "t.db")
        assert before == {p.name: (p.stat().st_mtime_ns, p.stat().st_size) for p in (folder, *folder.iterdir())}


def test_row_order_matters_unless_waived(file):
    one, other = file("t.csv", "n\n1\n2\n"), file("t.csv", "n\n2\n1\n")
    assert digest(one) != digest(other)
    assert digest(one, ordered=False) == digest(other, ordered=False)


@pytest.mark.parametrize(("name", "pack"), [("t.zip", zipped), ("t.tgz", tarred)])
def test_an_archive_that_unpacks_past_the_limit_is_compared_by_its_bytes(file, monkeypatch, name, pack):
    one, same = file(name, pack({"a": "0" * 50_000})), file(name, pack({"./a": "0" * 50_000}))
    assert digest(one) == digest(same)
    monkeypatch.setattr(containers, "MAX_UNPACKED", 20_000)
    assert digest(one) != digest(same)
    assert describe(one).kind == "archive"


@pytest.mark.parametrize(
    ("name", "blank", "filled"),
    [
        ("t.txt", " \n", "0"),
        ("t.csv", "a,b\n", "a,b\n1,2\n"),
        ("t.csv", '""\n', "total,5\n"),
        ("t.json", "[]", "[0]"),
        ("t.json", "{}", "{oops"),
        ("t.xlsx", workbook(A=[["n"]]), workbook(A=[["n"], [1]])),
        ("t.zip", zipped({}), zipped({"a": ""})),
        ("t.tgz", tarred({}), tarred({"a": "x"})),
        ("t.db", database(), database((1, "a"))),
    ],
    ids=short,
)
def test_a_file_with_no_content_is_blank(file, name, blank, filled):
    assert is_blank(file(name, blank))
    assert not is_blank(file(name, filled))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    content=st.binary(max_size=60) | st.text('ab1 ,;"\n[]{}:<>#-', max_size=60).map(str.encode),
    suffix=st.sampled_from(["csv", "txt", "json", "jsonl", "xlsx", "zip", "gz", "pdf", "png", "html", "xml"]),
)
def test_no_content_makes_the_host_raise(tmp_path_factory, content, suffix):
    path = tmp_path_factory.getbasetemp() / f"property.{suffix}"
    path.write_bytes(content)
    shape = describe(path)
    assert 0 < len(shape.summary) <= 600
    assert compatible(shape.signature, shape.signature)
    assert len(digest(path)) == 64
    assert is_blank(path) in (True, False)
