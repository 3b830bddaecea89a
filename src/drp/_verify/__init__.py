"""Checks on evidence: its relevance, its independence, and whether it supports a claim."""
