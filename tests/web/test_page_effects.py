"""The summary of a run's effects on its page, in Chromium."""

from playwright.sync_api import expect

from tests.pages import button, verdict
from tests.scripting import write

pytest_plugins = "tests.page_fixtures"


def test_a_waiting_run_says_what_would_be_lost_and_is_done_once_approved(served, page, work):
    write(work, {"<b>.txt": "new", "cat.txt": "old", "scrap.txt": "x"})
    run = served.script('import os\nos.replace("<b>.txt", "cat.txt")\nos.remove("scrap.txt")')
    lines = ["Overwrites cat.txt with <b>.txt not asked for", "Deletes scrap.txt", "Moves <b>.txt to cat.txt"]
    page.goto(f"/runs/{run}")
    expect(page.locator("#verdict .effects li")).to_have_text(lines)
    button(page, "Approve").click()
    expect(verdict(page)).to_have_text("Done")
    expect(page.locator("#files .effects li")).to_have_text(lines)
    assert (work / "cat.txt").read_text() == "new"
