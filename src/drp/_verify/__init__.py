"""Judging evidence: how relevant it is, whether it can be quoted, and whether it bears a statement out."""
