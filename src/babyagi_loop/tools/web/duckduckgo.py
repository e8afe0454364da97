"""Web and news search: ddgs writes the requests and reads the answers.

Its two DuckDuckGo engines are used directly. Its main interface may ask other engines, and hides why a search failed.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import primp
from ddgs.engines.duckduckgo import Duckduckgo
from ddgs.engines.duckduckgo_news import DuckduckgoNews
from ddgs.exceptions import DDGSException
from ddgs.results import BaseResult

from ...sandbox import ToolError
from .limits import TransientError, read_limited, retried
from .options import Options

_MAX_PAGES = 3
_NOTHING = "Blocked or no results"

# ddgs rewrites each result's address, and "a%20b.pdf" comes out as "a+b.pdf", which is another file.
BaseResult._normalizers = {key: tidy for key, tidy in BaseResult._normalizers.items() if key not in ("href", "url")}


@dataclass(frozen=True)
class _Answer:
    content: bytes
    text: str
    status_code: int = 200


class _HttpClient:
    """Replaces an engine's HTTP client with one that keeps to one host, follows no redirects and limits the size."""

    def __init__(self, options: Options) -> None:
        self._options = options
        # ddgs itself uses this client. Redirects are off, as a query such as "!w cats" redirects to another site.
        self._client = primp.Client(impersonate="random", impersonate_os="random", follow_redirects=False)

    def request(self, method: Any, url: str, **fields: Any) -> _Answer:
        if base := self._options.search_url:
            url = base.rstrip("/") + (urlsplit(url).path or "/")
        try:
            with self._client.request(method, url, stream=True, **fields) as response:
                if response.status_code != 200:
                    raise TransientError(f"{_NOTHING}: the search engine answered HTTP {response.status_code}")
                body = read_limited(response.iter_bytes(), self._options.max_bytes)
        except primp.PrimpError as error:
            raise TransientError(f"Cannot reach the search engine at {urlsplit(url).hostname}") from error
        return _Answer(body, body.decode(errors="replace"))


def search(options: Options, query: str, count: int, news: bool) -> list[dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for page in range(1, _MAX_PAGES + 1):
        attempt = partial(_page, options, query, news, page)
        try:
            results = attempt() if found else retried(attempt)
        except TransientError:
            if not found:
                raise
            break
        fresh = {result["url"]: result for result in results if result["url"] not in found}
        found |= fresh
        # A short page is the last one.
        if len(found) >= count or len(fresh) < 5:
            break
    if not found:
        raise ToolError(f"{_NOTHING}: try other words")
    return list(found.values())[:count]


def _page(options: Options, query: str, news: bool, page: int) -> list[dict[str, str]]:
    engine: Any = DuckduckgoNews() if news else Duckduckgo()
    engine.http_client = _HttpClient(options)
    try:
        items = engine.search(query, page=page) or []
    except (DDGSException, ValueError) as error:
        raise TransientError(f"{_NOTHING}: the search engine's answer was not a list of results") from error
    results = [
        {"title": item.title, "url": item.url if news else item.href, "text": item.body or ""}
        | ({"date": item.date or ""} if news else {})
        for item in items
    ]
    return [result for result in results if result["title"] and result["url"]]
