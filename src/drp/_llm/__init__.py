"""Calls to language models, through their vendors' APIs or command-line tools."""
