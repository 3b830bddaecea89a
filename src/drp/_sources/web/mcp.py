"""The search tool of an MCP server that the user configured."""

import logging
import os
import re
import shutil
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import AsyncExitStack, ExitStack, suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CONNECTION_CLOSED, EmbeddedResource, ResourceLink, Tool

from drp._errors import SourceError, UsageError
from drp._net import NetError, Service
from drp._settings import McpServer, home
from drp._sources.web.mcp_results import is_page, leads_in
from drp._sources.web.search import Lead, Search

T = TypeVar("T")

_QUERY_NAMES = ("query", "q", "search", "search_query", "question", "keywords", "term", "text")
_AT_ONCE = 4
_POLL_SECONDS = 0.02

# Otherwise every stray line that a server prints would put a traceback on the terminal.
for _logger in ("mcp.client", "mcp.shared", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class McpSearch:
    """A back end. It connects at its first search, and stays connected until it is closed."""

    def __init__(self, name: str, server: McpServer) -> None:
        self._name, self._server = name, server
        self._env, self._headers = (_expand_variables(name, values) for values in (server.env, server.headers))
        self._command = os.path.expanduser(server.command)  # noqa: PTH111  a Path would drop the "./"
        if server.command and not shutil.which(self._command, path=self._env.get("PATH")):
            raise UsageError(f"The command of mcp_search.{name}, {server.command}, was not found. Give its full path.")
        # A reply may not write into a report, so the server's own words go here.
        self._log = home() / "logs" / f"mcp-{name}.log"
        self._see_log = f"see logs/{self._log.name} in DRP_HOME"
        self._lock, self._stack = threading.Lock(), ExitStack()
        self._portal: BlockingPortal | None = None
        self._connection: Future[None] | None = None
        self._ready: Future[tuple[Client, str]] = Future()

    def __call__(self, search: Search) -> list[Lead]:
        address = urlsplit(self._server.url or "")
        shown = f"{address.scheme}://{address.netloc.rpartition('@')[2]}" if self._server.url else ""  # without keys
        with search._context.client.calling(Service(f"mcp:{self._name}", shown, at_once=_AT_ONCE), search.text):
            portal, connection, ready = self._connect()
            client, argument = self._wait_for(ready, search, connection)
            call: Future[list[Lead]] = portal.start_task_soon(
                self._search, client, {**self._server.arguments, argument: search.text}
            )
            try:
                return self._wait_for(call, search, connection)
            finally:
                call.cancel()

    def close(self) -> None:
        """Disconnect. A subprocess that does not end when its input closes is killed, with its children."""
        if self._portal:
            self._portal.call(self._portal.stop, True)
        self._stack.close()

    def _connect(self) -> tuple[BlockingPortal, Future[None], Future[tuple[Client, str]]]:
        with self._lock:
            if not self._portal:
                self._log.parent.mkdir(parents=True, exist_ok=True)
                self._log.write_bytes(b"")
                self._portal = self._stack.enter_context(start_blocking_portal())
            if not self._connection or self._connection.done():
                self._ready = Future()
                self._connection = self._portal.start_task_soon(self._stay_connected, self._ready)
            return self._portal, self._connection, self._ready

    def _wait_for(self, outcome: Future[T], search: Search, connection: Future[None]) -> T:
        """Return the outcome within the server's time limit, and turn any failure into a SourceError."""
        deadline = time.monotonic() + self._server.seconds
        while not outcome.done():
            if time.monotonic() > deadline:
                raise NetError("timeout", f"it did not answer within {self._server.seconds:g} seconds")
            search._context.client.sleep(_POLL_SECONDS)  # which ends when the run is stopped
        error = outcome.exception()
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if error is None:
            return outcome.result()
        if isinstance(error, SourceError):
            raise error
        self._write_log(f"{type(error).__name__}: {error}")
        if isinstance(error, MCPError) and error.code != CONNECTION_CLOSED:
            raise NetError("status", f"it refused the request; {self._see_log}", 500) from error
        connection.cancel()  # the next search connects anew
        raise NetError("broken", f"the connection to it failed; {self._see_log}") from error

    async def _stay_connected(self, ready: Future[tuple[Client, str]]) -> None:
        try:
            async with AsyncExitStack() as stack:
                client = await stack.enter_async_context(Client(await self._transport(stack), cache=None))
                ready.set_result((client, self._query_argument(await _tools_of(client))))
                await anyio.sleep_forever()
        except Exception as error:  # noqa: BLE001  it is raised again by whoever waits for the connection
            if not ready.done():
                ready.set_exception(error)

    async def _transport(self, stack: AsyncExitStack) -> Any:
        if url := self._server.url:
            http = await stack.enter_async_context(httpx2.AsyncClient(headers=self._headers, timeout=None))
            return streamable_http_client(url, http_client=http, keep_open_on_network_error=True)
        # To `env` the SDK adds only PATH, HOME and the like, and so none of drp's keys.
        process = StdioServerParameters(command=self._command, args=self._server.args, env=self._env)
        return stdio_client(process, stack.enter_context(self._log.open("a", encoding="utf-8")))

    def _query_argument(self, tools: Mapping[str, Tool]) -> str:
        """Return the name of the tool's argument that takes the query. Raises NetError if that is unclear."""
        if self._server.tool not in tools:
            self._write_log(f"Its tools are: {', '.join(tools)}")
            raise NetError("unreachable", f"it has no tool {self._server.tool}; {self._see_log} for those that it has")
        if self._server.query_argument:
            return self._server.query_argument
        schema = tools[self._server.tool].input_schema
        properties = schema.get("properties", {})
        free = {name: about for name, about in properties.items() if name not in self._server.arguments}
        texts = [name for name, about in free.items() if "string" in str(about) and "enum" not in about]
        required = [name for name in texts if name in schema.get("required", [])]
        named = [name for name in _QUERY_NAMES if name in (required or texts)]
        for candidates in (named[:1], required, texts):
            if len(candidates) == 1:
                return candidates[0]
        self._write_log(f"The arguments of {self._server.tool} are: {', '.join(free)}")
        raise NetError(
            "unreachable", f"it is unclear which argument takes the query; set query_argument, and {self._see_log}"
        )

    async def _search(self, client: Client, arguments: dict[str, Any]) -> list[Lead]:
        result = await client.call_tool(self._server.tool, arguments)
        content = list(result.content)
        links = [block for block in content if isinstance(block, ResourceLink) and not is_page(block.uri)]
        for link in links[: Search.limit]:
            with suppress(MCPError):  # the link's own description then stands in
                parts = (await client.read_resource(link.uri)).contents
                content += [EmbeddedResource(resource=part.model_copy(update={"uri": link.uri})) for part in parts[:1]]
        try:
            return leads_in(result.model_copy(update={"content": content}), self._name)
        except SourceError as error:
            self._write_log(result.model_dump_json(exclude_none=True)[:2000])
            raise NetError("status", f"{error}; {self._see_log}", 500) from error

    def _write_log(self, line: str) -> None:
        with self._log.open("a", encoding="utf-8", errors="replace") as log:
            print(f"drp: {line}", file=log)


async def _tools_of(client: Client) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        cursor = page.next_cursor
        if cursor is None or not page.tools:
            return tools


def _expand_variables(name: str, values: Mapping[str, str]) -> dict[str, str]:
    """Fill in each ${VARIABLE} from the environment, so that a key need not stand in the file."""

    def variable(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise UsageError(f"The setting mcp_search.{name} uses the variable {match[1]}, which is not set. Set it.")
        return os.environ[match[1]]

    return {key: re.sub(r"\$\{(\w+)\}", variable, value) for key, value in values.items()}
