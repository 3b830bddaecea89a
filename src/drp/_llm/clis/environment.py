"""Keeps keys from tools that they do not belong to."""

import os

from drp._llm.redaction import SECRET_NAME

# Prefixes of the variables that hold a login to each cloud.
AWS = ("AWS_",)
GOOGLE_CLOUD = ("GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_")
AZURE = ("AZURE_",)
# Claude Code refuses to start where CLAUDECODE says that it is running already.
_WITHHELD = ("DRP_", "CLAUDECODE", "PWD", "OLDPWD")


def environment_for(own: tuple[str, ...]) -> dict[str, str]:
    """`own` holds the prefixes of the variables whose secrets the tool may see."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_WITHHELD) and (name.startswith(own) or not SECRET_NAME.search(name))
    }
