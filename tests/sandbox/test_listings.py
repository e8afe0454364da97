"""What a program's folder listings show of lock files and other litter."""

import pytest

from tests import sandboxes
from tests.sandboxes import printed

sandbox, folder, run = sandboxes.sandbox, sandboxes.folder, sandboxes.run
pytestmark = pytest.mark.parametrize("sandbox", ["bubblewrap"], indirect=True)

NAMES = {"may.xlsx", "~$may.xlsx", "._may.xlsx", "Thumbs.db", ".DS_Store", "june.xlsx.part"}


@pytest.fixture(autouse=True)
def books(folder):
    (folder / "books").mkdir()
    for name in NAMES:
        (folder / "books" / name).write_text(name)
    return folder / "books"


def test_every_way_of_listing_passes_over_litter(run):
    code = """
import glob, os
from pathlib import Path
here = Path('books')
for found in (glob.glob('books/*.xlsx'), here.glob('*'), Path('.').rglob('*.*'), here.iterdir(), os.listdir('books'),
              os.scandir('books'), next(os.walk('books'))[2], list_files('books')):
    print(*map(os.path.basename, found))
print(glob.glob('books/*.db'), list_files('books', '.db'))
"""
    assert printed(run(code)) == ["may.xlsx"] * 8 + ["[] []"]


@pytest.mark.parametrize(
    ("listing", "names"),
    [
        ("glob.glob('books/~$*')", "~$may.xlsx"),
        ("list_files('books', '*.part')", "june.xlsx.part"),
        ("list_files('books', '.DS_Store')", ".DS_Store"),
        ("[f for f in list_files('books') if f.name.lower() in {'thumbs.db', 'desktop.ini'}]", "Thumbs.db"),
        (r"[name for name in os.listdir('books') if re.match(r'^~\$.*\.xlsx$', name)]", "~$may.xlsx"),
    ],
)
def test_litter_that_is_asked_for_is_listed(run, listing, names):
    assert printed(run(f"import glob, os, re\nprint(*map(os.path.basename, {listing}))")) == [names]


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("shutil.rmtree('books')", set()),
        ("for name in os.listdir('books'): os.remove(f'books/{name}')\nos.rmdir('books')", set()),
        ("shutil.move('books', '/tmp/away'); shutil.copytree('/tmp/away', 'books')", NAMES),
        ("os.rename('books', '/tmp/away'); os.rename('/tmp/away', 'books')", NAMES),
        (
            "for name in os.listdir('books'): name[0] in '.~' and os.remove(f'books/{name}')",
            NAMES - {"~$may.xlsx", "._may.xlsx", ".DS_Store"},
        ),
        ("for file in list_files('books'): file.name.startswith('~$') and file.unlink()", NAMES - {"~$may.xlsx"}),
    ],
)
def test_removing_and_moving_take_litter_along(run, books, code, left):
    assert run(f"import os, shutil\n{code}").error is None
    assert {path.name for path in books.glob("*")} == left and books.exists() == bool(left)
