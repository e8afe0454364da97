"""Turns what was fetched into text. The parsers are handed content, never an address to open."""

import base64
import calendar
import io
import re
from datetime import UTC, datetime
from typing import Any

from ...sandbox import ToolError
from .fetching import Fetched, fetch
from .options import Options

_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", re.IGNORECASE)
_SNIFFED = 1024


def file(options: Options, url: str) -> str:
    return base64.b64encode(fetch(options, url).body).decode()


def page(options: Options, url: str) -> str:
    fetched = fetch(options, url)
    body, kind = fetched.body, fetched.media_type
    if kind == "application/pdf" or body.startswith(b"%PDF-"):
        return _pdf_text(body)
    if "html" in kind or (not kind and _HTML_START.match(body)):
        return _main_text(fetched)
    text = body.decode(fetched.charset or "utf-8", errors="replace")
    if "\0" in text[:_SNIFFED]:
        raise ToolError(f"Not text but {kind or 'binary data'}: use download")
    return text.removeprefix("\ufeff")


def feed(options: Options, url: str, count: int) -> list[dict[str, str]]:
    import feedparser

    fetched = fetch(options, url)
    charset = f"; charset={fetched.charset}" if fetched.charset else ""
    headers = {"content-location": fetched.url, "content-type": f"application/xml{charset}"}
    # The body is passed as a stream, because feedparser takes plain bytes for the name of a file to open.
    parsed = feedparser.parse(io.BytesIO(fetched.body), response_headers=headers)
    if not parsed.get("version"):
        raise ToolError("Not an RSS or Atom feed: use fetch_page")
    return [_entry(entry) for entry in parsed.entries[:count]]


def _main_text(fetched: Fetched) -> str:
    import trafilatura

    html = fetched.body.decode(fetched.charset, errors="replace") if fetched.charset else fetched.body
    # trafilatura rejects a fragment, which a browser would show.
    text = trafilatura.extract(html, include_comments=False) or _without_markup(html)
    if not text:
        raise ToolError("The page has no text; it may need JavaScript")
    return text


def _pdf_text(body: bytes) -> str:
    import pypdf

    try:
        text = "\n\n".join(sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(body)).pages).strip()
    except pypdf.errors.PyPdfError as error:
        raise ToolError(f"The PDF is damaged or locked: {error}") from error
    if not text:
        raise ToolError("The PDF has no text; it may be a scan")
    return text


def _entry(entry: Any) -> dict[str, str]:
    moment = entry.get("published_parsed") or entry.get("updated_parsed")
    return {
        "title": _field(entry, "title"),
        "url": entry.get("link", ""),
        "text": _field(entry, "summary"),
        "date": datetime.fromtimestamp(calendar.timegm(moment), UTC).isoformat() if moment else "",
    }


def _field(entry: Any, name: str) -> str:
    value = str(entry.get(name, ""))
    return value if entry.get(f"{name}_detail", {}).get("type") == "text/plain" else _without_markup(value)


def _without_markup(html: str | bytes) -> str:
    from bs4 import BeautifulSoup

    return " ".join(BeautifulSoup(html, "html.parser").get_text(" ").split())
