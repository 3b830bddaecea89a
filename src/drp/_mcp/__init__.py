"""The MCP server."""

from drp._mcp.server import PATH, serve_http, serve_stdio

__all__ = ["PATH", "serve_http", "serve_stdio"]
