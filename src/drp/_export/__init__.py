"""A report in other formats."""
