"""The page's server, with a client for its API and a browser for its pages."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from babyagi_loop.web import serve

CHROMIUM = os.environ.get("BABYAGI_TEST_CHROMIUM") or shutil.which("chromium")
PATIENCE_MS = 30_000


class Served:
    """No daemon runs. A test says when a queued run is worked on, and by which model."""

    def __init__(self, agent, link, api, make_agent):
        self.agent, self.link, self.api, self._make_agent = agent, link, api, make_agent
        self.url, _, self.token = link.partition("/?token=")
        api.base_url, api.headers["authorization"] = f"{self.url}/api", f"Bearer {self.token}"

    def work(self, run, *replies, **arguments):
        return self._make_agent(*replies, **arguments).resume(run)

    def script(self, code, **settings):
        """The id of a finished run of this program."""
        return self.agent.try_script(code, **settings).run


@pytest.fixture
def served(make_agent):
    agent = make_agent()
    with serve(agent, 0, lambda: b"babyagi_up 1\n") as link, httpx.Client(trust_env=False, timeout=120) as api:
        yield Served(agent, link, api, make_agent)


@pytest.fixture
def background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_page(browser):
    """A page may ask nothing of another origin, throw no error, and break no rule of its security policy."""
    faults = []
    with ExitStack() as contexts:

        def open_(link, **options):
            origin = link.partition("/?")[0]
            page = contexts.enter_context(browser.new_context(base_url=origin, **options)).new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", faults.append)
            page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
            page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
            page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog))
            page.goto(link)
            return page

        yield open_
    assert not faults


@pytest.fixture
def page(served, open_page):
    return open_page(served.link)
