"""Sites on loopback for the web tools. Every request of their tests goes to one of these."""

import os

import pytest

from babyagi_loop.tools.web import limits
from babyagi_loop.tools.web.options import Options
from benchmarks.standins import StandIns

PROSE = "Bees carry pollen between flowers, and a hive may visit millions of them in a day. " * 5
BEES = (
    "<html><head><title>Bees &amp; hives</title></head><body><nav><a href='/'>Home menu</a></nav>"
    f"<article><p>{PROSE}</p></article><footer>Cookie notice</footer></body></html>"
)
STORIES = [
    {"title": "Rain due", "text": "<p>Take a <b>coat</b></p>", "date": "2026-03-01T09:00:00+01:00"},
    {"title": "AI reads scrolls", "text": "An AI model read a burnt scroll.", "date": "2026-03-02"},
]
ARTICLES = {
    "iPhone": "The first iPhone was released on June 29, 2007.\n== History ==\nWork began earlier.",
    "Mercury": ["Mercury (planet)", "Mercury (element)"],
    "Mercury (planet)": "The planet nearest the Sun.",
}


@pytest.fixture(autouse=True)
def direct_and_without_pauses(monkeypatch):
    monkeypatch.setattr(limits, "_PAUSES", (0,) * len(limits._PAUSES))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def site():
    pages = {"/bees": BEES, "/wasps": "Wasps\nThey build paper hives."}
    redirects = {"Apple phone": "iPhone"}
    with StandIns(pages, ARTICLES, redirects=redirects, feeds={"/feed": STORIES}, news=STORIES) as standins:
        yield standins


@pytest.fixture
def other():
    with StandIns({"/secret": "private"}) as standins:
        yield standins


def settings(site, **changes):
    known = dict(site.settings)
    return {"allowed_hosts": known.pop("allow_hosts"), **known, "seconds": 120, **changes}


def options(site, **changes):
    return Options(**settings(site, **changes))


def answer(status=200, body=b"", **headers):
    def write(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(body)

    return write
