"""A run as server-sent events. It works in another process, so its record is read again and again."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from typing import Any

from fastapi.responses import StreamingResponse

from .site import UNDER_WAY, Site

PAUSE_SECONDS = 0.3


def follow(site: Site, run: str, after: int) -> StreamingResponse:
    async def messages() -> AsyncIterator[str]:
        looks = _looks(site, run, after)
        while not site.closing.is_set() and (news := await asyncio.to_thread(next, looks, "")):
            yield news
            await asyncio.sleep(PAUSE_SECONDS)

    return StreamingResponse(messages(), media_type="text/event-stream")


def _looks(site: Site, run: str, after: int) -> Iterator[str]:
    """What is new at each look. With nothing new it is a comment, whose sending finds out if the reader has gone."""
    told: dict[str, Any] = {"writing": []}
    while True:
        # The status is read first: if it says that the run has ended, no event comes after those read next.
        result, news = site.agent.show(run), []
        for event in site.agent.events(run, after):
            after = event["sequence"]
            news.append(f"id: {after}\n{_message('event', event)}")
        progress, shown = site.agent.progress(run), result.as_json()
        # The clock alone is no news.
        if told.get("run") != (state := ({**shown, "usage": result.usage.tokens}, progress["edits"])):
            news.append(_message("run", shown))
        if told["writing"] != progress["writing"]:
            news.append(_message("writing", progress["writing"]))
        told = {"run": state, "writing": progress["writing"]}
        if result.status not in UNDER_WAY:
            yield "".join(news) + _message("end", result.status)
            return
        yield "".join(news) or ":\n\n"


def _message(name: str, data: object) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
