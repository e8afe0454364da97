"""The tools of MCP servers, with a synchronous interface. The connections run on a thread of their own."""

from __future__ import annotations

import atexit
import builtins
import json
import keyword
import logging
import math
import os
import re
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AsyncExitStack, ExitStack
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ..errors import SetupError
from ..sandbox import ToolError
from .definition import Tool, first_paragraph, needed_arguments, short, signature_text
from .secrets import Secrets

if TYPE_CHECKING:
    import mcp.types
    from anyio.from_thread import BlockingPortal
    from mcp import Client

    Connection = tuple[Client, list[mcp.types.Tool]]

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "array": "list", "object": "dict"}
# The SDK starts this as the leader of a new process group. The group ends with the server, or with a killed agent.
_SUPERVISOR = """
import os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, lambda *_: None)
try:
    server = subprocess.Popen(sys.argv[2:])
    while server.poll() is None and os.getppid() == int(sys.argv[1]):
        time.sleep(0.1)
    os.killpg(os.getpid(), signal.SIGTERM)
    server.wait(1)
except OSError as error:
    print(error, file=sys.stderr, flush=True)
finally:
    os.killpg(os.getpid(), signal.SIGKILL)
"""


class McpServers:
    """The MCP servers listed in `config`, the home's `tools/mcp.json`.

    They start together, at the first call of `tools`.
    """

    def __init__(
        self, config: Path, notify: Callable[[str], None], *, start_seconds: float = 30, call_seconds: float = 120
    ) -> None:
        self._config, self._notify = config.absolute(), notify
        self._start_seconds, self._call_seconds = start_seconds, call_seconds
        self._cleanup = ExitStack()
        self._tools: list[Tool] | None = None

    def tools(self) -> list[Tool]:
        if self._tools is None:
            entries = self._entries()
            self._tools = self._start(entries) if entries else []
        return list(self._tools)

    def close(self) -> None:
        self._tools = None
        self._cleanup.close()

    def _entries(self) -> dict[str, Any]:
        try:
            match json.loads(self._config.read_bytes()):
                case {"mcpServers": dict(entries)}:
                    return {k: v for k, v in entries.items() if not (isinstance(v, dict) and v.get("disabled"))}
            raise ValueError('it needs an object named "mcpServers"')
        except FileNotFoundError:
            pass
        except (OSError, ValueError, RecursionError) as error:
            self._notify(f"The servers in {self._config} are skipped: {error}")
        return {}

    def _start(self, entries: dict[str, Any]) -> list[Tool]:
        from ..system.portal import open_portal

        # With no handler, the SDK's tracebacks would go to the terminal.
        logging.getLogger("mcp").addHandler(logging.NullHandler())
        secrets = Secrets(self._config.parent.parent)
        portal = open_portal(self._cleanup)
        self._cleanup.callback(portal.call, portal.stop, True)
        atexit.register(self.close)
        self._cleanup.callback(atexit.unregister, self.close)
        starts: dict[str, Future[Connection]] = {server: Future() for server in entries}
        for server, entry in entries.items():
            portal.start_task_soon(self._hold, entry, secrets, starts[server])
        tools: dict[str, Tool] = {}
        for server, start in starts.items():
            try:
                client, offered = start.result()
                for listed in offered:
                    name = _identifier(listed.name)
                    while name in tools or hasattr(builtins, name):
                        name = _identifier(f"{server}_{name}")
                    tools[name] = self._tool(name, listed, client, portal)
            except Exception as error:
                self._notify(secrets.hide(short(f"The MCP server {server} is skipped: {error}")))
        return list(tools.values())

    async def _hold(self, entry: Any, secrets: Secrets, start: Future[Connection]) -> None:
        """Opens, holds and closes one connection, all in one task, as the SDK's task groups require."""
        import anyio
        from mcp import Client

        with tempfile.TemporaryFile("w+", errors="replace") as log:
            try:
                with anyio.fail_after(self._start_seconds) as deadline:
                    async with AsyncExitStack() as stack:
                        transport = await self._transport(entry, secrets.expand, log, stack)
                        client = await stack.enter_async_context(Client(transport))
                        page = await client.list_tools()
                        offered = list(page.tools)
                        while page.next_cursor:
                            page = await client.list_tools(cursor=page.next_cursor)
                            offered += page.tools
                        deadline.deadline = math.inf
                        start.set_result((client, offered))
                        await anyio.sleep_forever()
            except Exception as error:
                if not start.done():
                    log.seek(0)
                    said = "".join(log.read().strip().splitlines()[-1:])
                    reason = _reason(error, self._start_seconds)
                    start.set_exception(SetupError(f"{reason} ({said})" if said else reason))

    async def _transport(self, entry: Any, expand: Callable[[str], str], log: TextIO, stack: AsyncExitStack) -> Any:
        def table(key: str) -> dict[str, str]:
            if not isinstance(values := entry.get(key, {}), dict):
                raise SetupError(f'"{key}" must be an object')
            return {name: expand(str(value)) for name, value in values.items()}

        match entry:
            case {"command": str(command)} if isinstance(arguments := entry.get("args", []), list):
                from mcp.client.stdio import StdioServerParameters, stdio_client

                words = [expand(str(word)) for word in (command, *arguments)]
                parameters = StdioServerParameters(
                    command=sys.executable,
                    args=["-I", "-S", "-c", _SUPERVISOR, str(os.getpid()), *words],
                    env=table("env"),
                    # This is never the current folder, where `python -m` or `npx` would find what a program wrote.
                    cwd=self._config.parent / os.path.expanduser(expand(entry.get("cwd", "."))),
                )
                return stdio_client(parameters, log)
            case {"url": str(url), "type": "sse"}:
                from mcp.client.sse import sse_client

                return sse_client(expand(url), table("headers"))
            case {"url": str(url)}:
                import httpx2
                from mcp.client.streamable_http import streamable_http_client

                http = await stack.enter_async_context(httpx2.AsyncClient(headers=table("headers"), timeout=None))
                return streamable_http_client(expand(url), http_client=http, keep_open_on_network_error=True)
        raise SetupError('it needs a "command" with a list of "args", or a "url"')

    def _tool(self, name: str, listed: mcp.types.Tool, client: Client, portal: BlockingPortal) -> Tool:
        properties, required = listed.input_schema.get("properties", {}), listed.input_schema.get("required", ())
        keys = {_identifier(key): key for key in properties}
        parameters = [_parameter(word, properties[key], key in required) for word, key in keys.items()]
        # A result must be an object, so servers wrap any other value in one.
        fields = (listed.output_schema or {}).get("properties", {})
        wrapped = list(fields) == ["result"]
        returns = _type(fields["result"]) if wrapped else "dict" if listed.output_schema else "str"

        async def request(arguments: dict[str, Any]) -> mcp.types.CallToolResult:
            import anyio

            with anyio.fail_after(self._call_seconds):
                return await client.call_tool(listed.name, arguments)

        def call(args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
            arguments = dict(zip(properties, args, strict=False)) | {keys.get(k, k): v for k, v in kwargs.items()}
            if len(arguments) != len(args) + len(kwargs):
                raise ToolError(f"wrong arguments for {name}: it takes ({', '.join(keys)})")
            try:
                result = portal.call(request, arguments)
            except Exception as error:
                raise ToolError(short(f"{name} failed: {_reason(error, self._call_seconds)}")) from error
            text = "\n".join(
                getattr(getattr(block, "resource", block), "text", f"[{block.type}]") for block in result.content
            )
            if result.is_error:
                raise ToolError(short(f"{name} failed: {text}"))
            if result.structured_content is None or (text and not listed.output_schema):
                return text
            return result.structured_content.get("result") if wrapped else result.structured_content

        return Tool(
            name=name,
            description=first_paragraph(listed.description, name),
            signature=signature_text(name, parameters, returns),
            effect=not (listed.annotations and listed.annotations.read_only_hint),
            example_arguments=needed_arguments(parameters),
            call=call,
        )


def _identifier(name: str) -> str:
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    return f"{word}_" if keyword.iskeyword(word) else word if word.isidentifier() else f"n{word}"


def _parameter(name: str, schema: Any, required: bool) -> Parameter:
    default = Parameter.empty if required else schema.get("default", ...) if isinstance(schema, dict) else ...
    return Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=_type(schema))


def _type(schema: Any) -> str:
    match schema:
        case {"enum": list(values)}:
            return f"Literal{values}"
        case {"anyOf": list(choices)}:
            return " | ".join(map(_type, choices))
        case {"type": list(kinds)}:
            return " | ".join(_type({"type": kind}) for kind in kinds)
        case {"type": "array", "items": {"type": _} as items}:
            return f"list[{_type(items)}]"
        case {"type": str(kind)}:
            return _TYPES.get(kind, "None")
    return "Any"


def _reason(error: BaseException, seconds: float) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"no answer within {seconds:g} s" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
