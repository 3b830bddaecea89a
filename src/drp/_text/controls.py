"""Control characters. Every command imports this, so it imports nothing heavy."""

import re

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def without_controls(text: str) -> str:
    """Return the text less what would steer a terminal, or turn the direction of the text around it."""
    return CONTROL.sub("", text)
