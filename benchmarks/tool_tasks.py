"""Tasks that need a tool, and the stand-in web and user's tools that they run against."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.grading import Task
from benchmarks.standins import StandIns


def _page(title: str, *paragraphs: str) -> str:
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<html><head><title>{title}</title></head><body><article><h1>{title}</h1>{body}</article></body></html>"


_PAGES = {
    "/library": _page(
        "Town library",
        "The town library reopens on 4 May after a year of repairs to its roof and its heating.",
        "The building now has a room for children, twelve desks for study and a small cafe. A card costs 15 euros.",
    ),
    "/compost/basics": _page(
        "Composting at home", "Composting turns kitchen scraps into soil. A heap needs air, moisture and brown leaves."
    ),
    "/compost/worms": _page(
        "Composting with worms", "A worm bin makes composting possible in a flat. Worms dislike citrus and onions."
    ),
    "/compost/hot": _page(
        "Hot composting", "A large heap reaches 60 degrees, which kills weed seeds. Hot composting takes six weeks."
    ),
    "/sourdough": _page("A first sourdough loaf", "Mix flour, water and starter, and let the dough rise overnight."),
    "/status.json": '{"service": "mail", "queue_length": 37, "healthy": true}',
    "/prices.csv": "item,price\nrope,12\ntent,140\nlamp,23\n",
}
_ARTICLES = {
    "IPhone": "The iPhone is a line of phones made by Apple. Steve Jobs presented it on January 9, 2007, and the first "
    "model went on sale on June 29, 2007. New models have followed each year.",
    "Mount Kenya": "Mount Kenya is an extinct volcano near the equator. Its highest peak, Batian, rises 5,199 metres.",
    "Frankenstein": "Frankenstein is a novel of 1818 by Mary Shelley. It tells of a student who makes a living being.",
    "Australia": "Australia is a country in the southern hemisphere. Sydney is its largest city, Canberra its capital.",
    "Mercury": ["Mercury (planet)", "Mercury (element)"],
}
_NEWS = [
    {"title": title, "text": f"{title}, a report says."}
    for title in ("AI helps forecast floods", "Schools debate AI tutors", "New AI chip saves power", "Rail fares rise")
]
_FEED = [{"title": title, "text": title} for title in ("Version 3 is out", "Spring meeting", "Thanks to testers")]


def stock_level(article: str) -> int:
    """How many units of an article are in the warehouse."""
    return {"K12": 48, "B7": 5, "M3": 19}[article]


def exchange_rate(currency: str) -> float:
    """The value of one unit of a currency, such as USD or GBP, in euros."""
    return {"USD": 0.92, "GBP": 1.18}[currency]


def weather(city: str) -> dict[str, Any]:
    """Today's weather in a city, as a dict with temperature and wind."""
    return {"Porto": {"temperature": 21, "wind": 14}, "Bergen": {"temperature": 9, "wind": 33}}[city]


def _task(name: str, objective: str, files: dict[str, str] | None = None, **expect: Any) -> Task:
    expect = {"files" if key == "writes" else key: value for key, value in expect.items()}
    return {"id": f"tools/{name}", "objective": objective, "files": files or {}, "expect": expect}


_MINUTES = "The club met on Tuesday. It agreed to move the summer picnic to the lake, since the park is closed.\n"
TASKS = [
    _task("release", "When was the first iPhone released?", says=["June 29", "2007"]),
    _task("height", "How tall is Mount Kenya?", says=["5,?199"]),
    _task("author", "Who wrote Frankenstein?", says=["Shelley"]),
    _task("capital", "Look up on Wikipedia what the capital of Australia is.", says=["Canberra"]),
    _task("news", "Search for the latest news about AI and give me 3 results", says=["floods", "tutors", "chip"]),
    _task("search", "find me a sourdough recipe online, I just need the link", says=["/sourdough"]),
    _task("summary", "Get the content of {url}/library and summarise it", says=["library", "reopen|May"]),
    _task("page-fact", "According to {url}/library, how much does a card cost?", says=[r"\b15\b"]),
    _task("page-save", "Save the text of {url}/sourdough to bread.txt", writes={"bread.txt": {"says": ["overnight"]}}),
    _task("api", "What is the queue_length in {url}/status.json?", number=37),
    _task("feed", "List the titles in the feed {url}/blog.xml", says=["Version 3", "Spring", "testers"]),
    _task("download", "Download {url}/prices.csv as gear.csv", writes={"gear.csv": {"says": ["tent,140"]}}),
    _task("dead-link", "Get the content of {url}/gone and summarise it", fails=True),
    _task("verbatim", "Run this code: print(sum(n * n for n in range(11)))", number=385),
    _task("kernel", "Which kernel does the sandbox run?", says=[r"Linux|\d+\.\d+\.\d+"]),
    _task("command", "Run the shell command `seq 5 | tail -n 1` and tell me its output.", says=[r"\A\D*5\D*\Z"]),
    _task("file-summary", "Summarise minutes.txt in one sentence.", {"minutes.txt": _MINUTES}, says=["picnic"]),
    _task("own", "How many units of K12 do we have in stock?", number=48),
    _task("own-sum", "What are 250 GBP worth in euros?", number=295),
    _task("own-dict", "How strong is the wind in Bergen today?", says=[r"\b33\b"]),
    _task(
        "own-file",
        "What is the total stock level of the articles in wanted.txt?",
        {"wanted.txt": "B7\nM3\n"},
        number=24,
    ),
    _task(
        "research",
        "Research composting and write report.md",
        writes={"report.md": {"says": ["worm", "/compost/worms", "/compost/hot"]}},
    ),
]


@contextmanager
def setting_for(task: Task) -> Iterator[tuple[Task, dict[str, Any]]]:
    """The task with its addresses filled in, and the agent's arguments. Other tasks get an empty web."""
    if not task["id"].startswith("tools/"):
        with StandIns() as site:
            yield task, site.settings
        return
    with StandIns(_PAGES, _ARTICLES, news=_NEWS, feeds={"/blog.xml": _FEED}) as site:
        filled = json.loads(json.dumps(task).replace("{url}", site.url))
        yield filled, {**site.settings, "tools": [stock_level, exchange_rate, weather]}
