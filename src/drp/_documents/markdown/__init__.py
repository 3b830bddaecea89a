"""Markdown as Obsidian, Logseq and Notion write it. This file imports nothing: only `reader` needs markdown-it."""
