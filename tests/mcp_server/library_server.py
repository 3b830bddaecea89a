"""A small MCP server with search tools. With an argument, it serves HTTP on the socket of that descriptor."""

import json
import os
import socket
import sys
import time
from pathlib import Path

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ResourceLink

MOON = "The sea rises and falls with the tides because the gravity of the Moon pulls on the water."
BULGES = "Tides make the sea rise and fall twice a day because the Earth turns under two bulges of water."
server = MCPServer("library", log_level="ERROR")


def record(**call):
    with Path(os.environ["CALLS"]).open("a") as calls:
        print(json.dumps({"pid": os.getpid(), "env": dict(os.environ), **call}), file=calls)


@server.tool()
def find(about: str, shelf: str = "all") -> list[dict[str, str]]:
    record(query=about, shelf=shelf)
    page = [{"title": "Bulges", "url": os.environ["PAGE"], "text": BULGES}] if "PAGE" in os.environ else []
    return [{"title": "Tide handbook", "text": MOON}, *page]


@server.tool(structured_output=False)
def links(query: str, context: Context) -> list[ResourceLink]:
    record(query=query, key=context.request_context.request.headers["x-key"])
    return [ResourceLink(uri="library://tides", name="Tide handbook")]


@server.resource("library://tides")
def handbook() -> str:
    return MOON


@server.tool()
def troubled(query: str) -> str:
    record(query=query)
    if "hang" in query:
        time.sleep(600)
    if "crash" in query:
        os._exit(1)
    if "refuse" in query:
        raise ToolError("the quota is spent")
    return MOON


if sys.argv[1:]:
    config = uvicorn.Config(server.streamable_http_app(), log_level="error")
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
else:
    print("A banner, which is no protocol", flush=True)
    server.run()
