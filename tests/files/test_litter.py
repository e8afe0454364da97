"""Lock files and the like are not among a folder's contents."""

import pytest

from babyagi_loop.files.litter import is_litter


@pytest.mark.parametrize(
    "name",
    ["~$budget.xlsx", ".~lock.budget.ods#", ".DS_Store", "._a.csv", "THUMBS.DB", ".a.txt.swp", "a.csv.crdownload"],
)
def test_what_programs_leave_behind_is_litter(name):
    assert is_litter(name)


@pytest.mark.parametrize(
    "name", ["budget.xlsx", "~budget.csv", "$5.txt", "a.part1.rar", ".env", "thumbs.db.csv", "a.tmp"]
)
def test_what_people_keep_is_not(name):
    assert not is_litter(name)
