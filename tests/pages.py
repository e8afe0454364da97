"""Finding things on the page."""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def verdict(page):
    return page.locator("#verdict h2")


def run_shown(page):
    page.wait_for_url("**/runs/r-*")
    return page.url.rpartition("/")[2]
