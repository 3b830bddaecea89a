"""Words and sentences: plain functions over strings."""
