import codecs
import json
import random
import zipfile
from pathlib import Path

import pytest

from babyagi_loop.files.helpers import (
    append_line,
    read_json,
    read_lines,
    read_table,
    read_text,
    write_json,
    write_lines,
    write_table,
    write_text,
    write_zip,
)

ENCODINGS = [("utf-8", b""), ("utf-8", codecs.BOM_UTF8), ("utf-16-le", codecs.BOM_UTF16_LE), ("cp1252", b"")]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, data):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return Path(name)


@pytest.mark.parametrize("seed", range(40))
def test_replacing_a_word_changes_only_the_word(seed):
    rng = random.Random(seed)
    encoding, bom = rng.choice(ENCODINGS)
    ends = rng.choice([["\r\n"], ["\n"], ["\r"], ["\r\n", "\n"]])
    lines = [rng.choice(["Le café est fermé", "", "  open late ", "the same"]) for _ in range(12)]
    lines[rng.randrange(12)] = "Monday: closed"
    text = "".join(line + rng.choice(ends) for line in lines) + rng.choice(["", "no end"])
    path = saved("notes.txt", bom + text.encode(encoding))
    content = path.read_bytes().removeprefix(bom).decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    write_text(path, content)
    assert path.read_bytes() == bom + text.encode(encoding)
    write_text(path, content.replace("closed", "open"))
    assert path.read_bytes() == bom + text.replace("closed", "open").encode(encoding)


def test_lines_keep_their_own_ends_among_new_and_deleted_ones():
    path = saved("a.txt", "one\r\ntwo\nthree\r\nfour\r\nfive\n")
    write_text(path, "new\n" + read_text(path).replace("three\n", ""))
    assert path.read_bytes() == b"new\r\none\r\ntwo\nfour\r\nfive\n"


def test_text_with_line_ends_of_its_own_is_written_as_given():
    write_text(path := saved("a.txt", "one\ntwo\n"), "one\r\ntwo\r\n")
    assert path.read_bytes() == b"one\r\ntwo\r\n"


def test_sorted_lines_keep_the_missing_last_end():
    path = saved("a.txt", "pear\r\nfig\r\napple")
    write_lines(path, sorted(read_lines(path)))
    assert path.read_bytes() == b"apple\r\nfig\r\npear"


@pytest.mark.parametrize(("encoding", "bom"), ENCODINGS)
@pytest.mark.parametrize("count", [3, 5000])
@pytest.mark.parametrize("line", ["plain", "Zoë"])
def test_an_appended_line_is_written_like_the_others(encoding, bom, count, line):
    text = "\r\n".join(["Le café de la gare est fermé à côté"] * count)
    append_line(path := saved("a.log", bom + text.encode(encoding)), line)
    assert path.read_bytes() == bom + f"{text}\r\n{line}\r\n".encode(encoding)


def test_a_character_that_the_encoding_lacks_leaves_the_file_alone():
    before = "Le café est fermé à côté de la gare\r\n".encode("cp1252")
    with pytest.raises(ValueError, match="has no '東'"):
        write_text(path := saved("a.txt", before), "東京\n")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "text",
    [
        '{\r\n\t"rate": 1.10,\r\n\t"port": 80,\r\n\t"tags": ["a", "b"],\r\n\t"city": "K\\u00f6ln"\r\n}',
        '{"rate":1e3,"port":80,"deep":{"x":[1.0,{}]}}\n',
        '\ufeff{\n    "port" : 80,\n\n    "on": true\n}\n\n',
    ],
)
def test_json_keeps_its_layout(text):
    path = saved("settings.json", text)
    if "\n" in text.strip():
        write_json(path, read_json(path))
    assert path.read_bytes() == text.encode()
    write_json(path, read_json(path) | {"port": 8080})
    assert path.read_bytes() == text.replace("80", "8080").encode()


def test_json_of_one_line_is_indented_when_it_is_written_back_unchanged():
    write_json(path := saved("a.json", '{"a":[1]}'), read_json(path))
    assert path.read_text() == '{\n  "a": [\n    1\n  ]\n}\n'


def test_new_json_is_laid_out_like_its_neighbours():
    path = saved("a.json", '[\r\n    {\r\n        "n": 1.50\r\n    }\r\n]')
    write_json(path, [{"n": 1.5, "ok": True}, {"n": 2}])
    expected = '[\n    {\n        "n": 1.50,\n        "ok": true\n    },\n    {\n        "n": 2\n    }\n]'
    assert path.read_bytes() == expected.replace("\n", "\r\n").encode()


def random_json(rng, depth=3):
    kind = rng.randrange(3 if depth else 1)
    if kind == 0:
        return rng.choice([1, True, 1.0, None, "", 'a", [', "é"])
    items = [random_json(rng, depth - 1) for _ in range(rng.randrange(4))]
    return items if kind == 1 else dict(zip(rng.sample("abcd", 4), items, strict=False))


def test_any_value_written_over_any_json_reads_back():
    rng = random.Random(1)
    for _ in range(300):
        path, value = saved("a.json", json.dumps(random_json(rng), indent=rng.choice([None, 0, 3]))), random_json(rng)
        write_json(path, value)
        assert repr(json.loads(path.read_bytes())) == repr(value)


@pytest.mark.parametrize("write", [write_table, write_json])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"v": 2, "rows": [{"id": "007", "p": 1.10, "n": 4}, {"n": 9, "id": "008", "on": "15/03/2026"}]}'),
        ("a.jsonl", '{"id":"007","p":1.10,"n":4,"x":null}\r\n\r\n{"id":"008","n":9,"tags":[1, 2]}'),
    ],
)
def test_a_json_table_keeps_its_wrapper_and_its_other_values(write, name, text):
    table = read_table(path := saved(name, text))
    table.loc[1, "n"] = 5
    write(path, table)
    assert path.read_bytes() == text.replace("9", "5").encode()


def test_a_json_table_is_filtered_and_gets_a_column():
    table = read_table(path := saved("a.json", '{"a": [{"n": 1}, {"n": 2}], "b": [{"m": 1}]}'), "a")
    write_table(path, table[table["n"] > 1].assign(twice=4))
    assert path.read_text() == '{"a": [{"n": 2, "twice": 4}], "b": [{"m": 1}]}'


def test_json_lines_stay_one_a_line():
    path = saved("a.jsonl", '{"n":1.50}\r\n')
    write_json(path, [*read_json(path), {"n": 2}])
    assert path.read_bytes() == b'{"n":1.50}\r\n{"n":2}\r\n'


def members(path):
    with zipfile.ZipFile(path) as archive:
        return sorted((name, archive.read(name).decode()) for name in archive.namelist())


@pytest.mark.parametrize("whole_folder", [False, True])
def test_zipping_and_deleting_again_and_again_loses_no_member(whole_folder):
    for arrivals in (["a"], [], ["b", "c"]):
        files = [saved(f"logs/{name}.log", name) for name in arrivals]
        write_zip("logs.zip", "logs" if whole_folder else files)
        for file in files:
            file.unlink()
    assert members("logs.zip") == [("logs/a.log", "a"), ("logs/b.log", "b"), ("logs/c.log", "c")]


def test_a_backup_made_again_has_each_file_once_as_it_is_now():
    saved("site/a", "old"), saved("site/b", "same")
    write_zip("site.zip", ["site", "site/a"])
    first = Path("site.zip").read_bytes()
    write_zip("site.zip", "site")
    assert Path("site.zip").read_bytes() == first
    saved("site/a", "new")
    write_zip("site.zip", "site")
    assert members("site.zip") == [("site/a", "new"), ("site/b", "same")]
    assert sorted(path.name for path in Path().iterdir()) == ["site", "site.zip"]


def test_a_damaged_archive_is_not_written_over():
    with pytest.raises(ValueError, match="would be lost"):
        write_zip(path := saved("a.zip", b"PK\x03\x04 cut off"), [saved("a.txt", "a")])
    assert path.read_bytes() == b"PK\x03\x04 cut off"
