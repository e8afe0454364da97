"""One GET through the guard, with its redirects and retries."""

import re
from contextlib import closing
from dataclasses import dataclass

import httpx

from ...sandbox import ToolError
from .guard import GuardedTransport
from .limits import TransientError, check_size, read_limited, retried
from .options import Options

_MAX_REDIRECTS = 10
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)
_HEADERS = {"User-Agent": "babyagi-local/0.1 (a personal task agent)", "Accept-Encoding": "gzip"}
_BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)")


@dataclass(frozen=True)
class Fetched:
    url: str
    """The address after all redirects."""
    media_type: str
    charset: str | None
    body: bytes


def fetch(options: Options, url: str) -> Fetched:
    url = f"https://{url}" if _BARE_HOST.match(url) else url
    # Connecting gets a part of the time only, so that a host's other addresses have their turn.
    timeout = httpx.Timeout(None, connect=options.seconds / 4)
    with httpx.Client(transport=GuardedTransport(options), headers=_HEADERS, timeout=timeout, trust_env=False) as http:
        try:
            return retried(lambda: _follow(http, http.build_request("GET", url), options.max_bytes))
        except (httpx.InvalidURL, UnicodeError) as error:
            raise ToolError(f"Not a valid address: {error}") from error


def _follow(http: httpx.Client, request: httpx.Request, limit: int) -> Fetched:
    """Sends the request and follows its redirects.

    httpx can do so itself, but then reads their bodies with no limit.
    """
    for _ in range(_MAX_REDIRECTS + 1):
        try:
            with closing(http.send(request, stream=True)) as response:
                if response.next_request is None:
                    return _read(response, limit)
                request = response.next_request
        except httpx.RequestError as error:
            raise TransientError(f"Could not fetch from {request.url.host}: {error}") from error
    raise ToolError(f"More than {_MAX_REDIRECTS} redirects")


def _read(response: httpx.Response, limit: int) -> Fetched:
    if not response.is_success:
        status = response.status_code
        failure = TransientError if status in _TRANSIENT_STATUSES else ToolError
        raise failure(f"HTTP {status} {httpx.codes.get_reason_phrase(status)} from {response.url.host}")
    # httpx unpacks a whole chunk at once. One layer of deflate grows it a thousandfold at most; others have no bound.
    packing = response.headers.get("content-encoding", "").lower()
    if any(mark in packing for mark in (",", "br", "zstd")):
        raise ToolError(f"The server used a compression that was not asked for: {packing}")
    check_size(int(response.headers.get("content-length", 0)), limit)
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    charset = response.encoding if response.charset_encoding else None
    return Fetched(str(response.url), media_type, charset, read_limited(response.iter_bytes(), limit))
