"""`drp export`."""


def export() -> None:
    """Write a report in another format."""
