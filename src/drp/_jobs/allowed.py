"""What a server's callers may ask for. They choose among its settings, and can name nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from pydantic import ConfigDict, Field

from drp._api.language_models import check_models, models_named
from drp._api.request import Options, default_sources
from drp._api.sourcing import check_sources
from drp._errors import UsageError
from drp._records import Record, Request, SourceName
from drp._settings import load_settings
from drp._sources.vault.scan import Scan
from drp._text.words import listed


class Ask(Record):
    """A question, and the choices that are the caller's to make."""

    model_config = ConfigDict(extra="forbid", defer_build=False)

    question: str
    sources: list[SourceName] | None = Field(None, description="Some of the server's; all of them by default.")
    model: str | None = Field(None, description="One of the server's; its first by default.")
    depth_cap: int | None = Field(None, ge=1, le=10, description="Follow-up rounds.")
    max_words: int | None = Field(None, ge=50, le=100_000, description="Cap on the findings.")
    nexus: str | None = Field(None, max_length=200, description="The project that the run belongs to.")
    nexus_only: bool = Field(False, description="Search only the project's part of the vault.")
    tag: list[str] = Field([], max_length=50, description="Search only notes that have all of these tags.")
    folder: list[str] = Field([], max_length=50, description="Search only these folders of the vault.")
    site: list[str] = Field([], max_length=50, description="Keep only these outside hosts.")
    since: str | None = Field(None, description="Leave out sources dated earlier: 2024, 2024-03 or 2024-03-31.")
    until: str | None = Field(None, description="Leave out sources dated later.")
    fact_check: bool = Field(False, description="Also search for counter-evidence.")
    review_plan: bool = Field(False, description="Wait for the plan to be approved.")
    yes: bool = Field(False, description="Ask nothing about a vague question; record assumptions instead.")
    persist: bool = Field(True, description="Save the report in the vault.")


@dataclass(frozen=True)
class AllowedOptions:
    """The vault, sources and models that a server offers."""

    vault: Path | None
    sources: list[SourceName]
    models: list[str]  # the default first

    @classmethod
    def of(
        cls, vault: str | None = None, sources: str | None = None, models: Sequence[str] = (), needs_vault: bool = True
    ) -> "AllowedOptions":
        """Read a server's flags and the settings. Raises UsageError for anything that is not set up."""
        settings = load_settings({"vault": vault, "sources": sources})
        offered = list(dict.fromkeys(settings.sources or default_sources(settings)))
        check_sources([name for name in offered if needs_vault or name != "vault"], settings)
        names = list(dict.fromkeys([*(models or [settings.model]), "extractive"]))
        for name in names:
            check_models(_models_by_role(name), settings, settings.max_cost)
        return cls(settings.vault.resolve() if settings.vault else None, offered, names)

    @property
    def is_vault_only(self) -> bool:
        return self.sources == ["vault"]

    def is_vault_empty(self) -> bool:
        """Return whether there is a vault, and it has no file of a kind that drp reads."""
        return bool(self.vault and self.vault.is_dir() and not Scan(self.vault, load_settings().ignore).stamps)

    def options(self, ask: Ask, caller: str) -> Options:
        """Return the options of a caller's run. Raises UsageError for a choice that is not offered."""
        model = ask.model or self.models[0]
        if model not in self.models:
            raise UsageError(f"This server does not offer the model {model!r}. Choose {listed(self.models, 'or')}.")
        sources = self.sources if ask.sources is None else ask.sources
        if not sources or set(sources) - set(self.sources):
            raise UsageError(f"Choose one or more of this server's sources: {', '.join(self.sources)}.")
        chosen: Options = ask.model_dump(exclude={"question"})  # type: ignore[assignment]
        return chosen | {"vault": self.vault, "sources": sources, "model": model, "caller": caller}

    def follow_up_options(self, ask: Ask, earlier: Request) -> Options:
        """Return only what the caller chose, so that the rest stays as it was for the earlier run."""
        chosen = ask.model_dump(exclude_unset=True, exclude_none=True)
        options = {name: value for name, value in self.options(ask, "user").items() if name in chosen}
        if not earlier.vault:
            options["vault"] = self.vault
        return cast(Options, options)

    def check_run(self, request: Request, command: str = "resume") -> None:
        """Raise UsageError for a run, as from the command line, that names what this server's callers cannot."""
        models: set[str] = set()
        for name in self.models:
            models.update(_models_by_role(name).values())
        is_own_vault = request.vault == (str(self.vault) if self.vault else None)
        if not (is_own_vault and set(request.sources) <= set(self.sources) and set(request.models.values()) <= models):
            raise UsageError(f"That run uses a vault, source or model that this server does not. Use `drp {command}`.")


def _models_by_role(model: str) -> dict[str, str]:
    return models_named(load_settings({"model": model}))
