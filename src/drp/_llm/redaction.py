"""Keeps keys out of what a server or a tool said, before it is shown."""

import os
import re
from collections.abc import Mapping

from drp._text.words import flat, shortened

SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_KEY_SHAPED = re.compile(
    r"\b(?:sk-|AIza|ya29\.)[\w*.-]{4,}|(?<=[?&]key=)[^\s&]+|(?<=Bearer )\S+|(?<=Basic )\S{12,}|(?<=://)[^\s/]+(?=@)"
)
_SHORTEST_SECRET = 6
_LONGEST_MESSAGE = 300  # characters


def redacted(text: str, variables: Mapping[str, str]) -> str:
    """Return the text as one short line, without the secrets in the environment or in `variables`."""
    secrets = [value.strip() for name, value in [*os.environ.items(), *variables.items()] if SECRET_NAME.search(name)]
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[key]")
    return shortened(flat(_KEY_SHAPED.sub("[key]", text)), _LONGEST_MESSAGE).rstrip(".")
