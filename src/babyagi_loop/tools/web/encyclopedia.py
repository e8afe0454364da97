"""Wikipedia articles: the wikipedia package writes the queries, and they travel through the guard."""

import json
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx
from wikipedia import exceptions, wikipedia

from ...sandbox import ToolError
from .fetching import fetch
from .guard import port_of
from .options import Options

_DEFAULT_API = "https://en.wikipedia.org/w/api.php"
_MAX_CHOICES = 50
_MAX_QUERY = 300  # Wikipedia's search refuses more.


def article(options: Options, title: str) -> dict[str, Any]:
    api = httpx.URL(options.wikipedia_url or _DEFAULT_API)
    if options.wikipedia_url:
        host = f"[{api.host}]" if ":" in api.host else api.host
        options = replace(options, allowed_hosts=(*options.allowed_hosts, f"{host}:{port_of(api)}"))
    # All the package's requests use this function, which has no limits of its own. This process serves one call, so the
    # patch affects nothing else.
    wikipedia._wiki_request = partial(_request, options, api)
    # To the API a bar separates several titles.
    title = title.replace("|", " ")[:_MAX_QUERY]
    if found := _load(api, title):
        return found
    titles, spelling = wikipedia.search(title, results=1, suggestion=True)
    if spelling and not titles:
        titles = wikipedia.search(spelling, results=1)
    if titles and (found := _load(api, titles[0])):
        return found
    raise ToolError(f"Wikipedia has no article on {title!r}")


def _load(api: httpx.URL, title: str) -> dict[str, Any] | None:
    try:
        # Suggestions would replace a right title with a wrong one.
        page = wikipedia.page(title, auto_suggest=False)
        return {"title": page.title, "url": page.url, "text": page.summary.strip()}
    except exceptions.DisambiguationError as error:
        choices = list(dict.fromkeys(filter(None, error.options)))[:_MAX_CHOICES]
        # The package gives the title as it was asked for, and no address.
        name = error.title[:1].upper() + error.title[1:]
        url = api.join("/wiki/" + quote(name.replace(" ", "_"), safe="/()"))
        text = f"{name} may refer to: {'; '.join(choices)}"
        return {"title": name, "url": str(url), "text": text, "choices": choices}
    except (exceptions.PageError, KeyError):  # The package raises KeyError for an invalid title.
        return None


def _request(options: Options, api: httpx.URL, fields: dict[str, Any]) -> Any:
    body = fetch(options, str(api.copy_merge_params({"action": "query", "format": "json", **fields}))).body
    try:
        reply = json.loads(body)
    except ValueError:
        raise ToolError(f"{api.host} did not answer as Wikipedia's API does") from None
    if "error" in reply:
        raise ToolError(f"Wikipedia refused: {reply['error'].get('info')}")
    return reply
