"""Runs whose callers do not wait for them: those of the web app, of MCP and of a batch."""
