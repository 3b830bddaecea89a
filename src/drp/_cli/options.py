"""Flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

Vault = Annotated[str | None, Option(metavar="DIR", help="Your folder of notes.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, or a part of it that no other has.")]
