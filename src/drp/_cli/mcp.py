"""`drp mcp`."""


def mcp() -> None:
    """Serve drp to agents over MCP."""
