"""Keeps keys from tools that they do not belong to, and out of messages."""

import os
import re

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_KEY_SHAPED = re.compile(r"\b(?:sk-|AIza|ya29\.)[\w*.-]{4,}|(?<=[?&]key=)[^\s&]+|(?<=Bearer )\S+|(?<=://)[^\s/]+(?=@)")
_SHORTEST_SECRET = 6
# Claude Code refuses to start where CLAUDECODE says that it is running already.
_WITHHELD = ("DRP_", "CLAUDECODE", "PWD", "OLDPWD")


def environment_for(own: tuple[str, ...]) -> dict[str, str]:
    """`own` holds the prefixes of the variables whose secrets the tool may see."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_WITHHELD) and (name.startswith(own) or not _SECRET_NAME.search(name))
    }


def without_secrets(text: str) -> str:
    secrets = [value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[key]")
    return _KEY_SHAPED.sub("[key]", text)
