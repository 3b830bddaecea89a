"""Flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

Vault = Annotated[str | None, Option(metavar="DIR", help="Your folder of notes.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Sources = Annotated[str | None, Option(metavar="A,B", help="Any of vault, web, scholar, api_ai, browser_ai.")]
Model = Annotated[str | None, Option(metavar="SPEC", help="extractive, or such as ollama:MODEL or claude-code.")]
MaxTokens = Annotated[int | None, Option(metavar="N", help="Limit on language models' tokens, in and out.")]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Limit on what language models cost.")]
MaxSeconds = Annotated[float | None, Option(metavar="N", help="Limit on the time.")]
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, a part of it that no other has, or last.")]
