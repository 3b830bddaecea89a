"""A proposal, the pattern that it needs, and the settings as they would be after the proposals so far."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

import tomlkit

from drp._records import Record
from drp._settings import Settings
from drp._sources.ai.browser import name_of
from drp._sources.ai.configured import vendors
from drp._sources.web.backends import load_backends

FEWEST_RUNS = 3  # that make a pattern
# The setting that lists the services of each source.
LISTED_IN = {"web": "search", "scholar": "scholar", "api_ai": "api_ai", "browser_ai": "browser_ai"}

Kind = Literal["failing", "adds_nothing", "unsupported", "rejected", "uncovered", "cap", "unanswered"]


class Proposal(Record):
    kind: Kind
    subject: str  # a source, a service, a model, a kind of sub-query, a setting or an outcome
    finding: str
    counts: dict[str, int]
    runs: list[str]  # those that show it
    questions: list[str] = []  # those left unanswered, each with what is known of the cause
    advice: str = ""
    settings: list[str] = []  # the names of those to change
    lines: list[str] = []  # of settings.toml, one for each


def runs_with_pattern(shows_it: Mapping[str, bool]) -> list[str]:
    """Given each run that could have shown something, return those that did, if they are enough, and most."""
    runs = [run_id for run_id, shows in shows_it.items() if shows]
    return runs if len(runs) >= FEWEST_RUNS and len(runs) > len(shows_it) / 2 else []


class ProposedSettings:
    """Today's `settings`, and the changes that have been proposed to them."""

    def __init__(self, settings: Settings, sources: Sequence[str], models: Mapping[str, str]) -> None:
        """`sources` and `models` are those that a run would use now."""
        self.settings, self.models = settings, models
        self.sources_now, self._new = list(sources), dict[str, Any]()

    @property
    def sources(self) -> list[str]:
        return list(self._new.get("sources", self.sources_now))

    def services(self, source: str) -> dict[str, str]:
        """Return the services behind a source: each one's name in a run, with its entry in the setting."""
        entries = self._new.get(LISTED_IN[source]) or getattr(self.settings, LISTED_IN[source])
        if source == "web":
            return {name: name for name in load_backends(self.settings.model_copy(update={"search": entries}))}
        if source == "api_ai":
            return {vendors(self.settings.model_copy(update={"api_ai": [entry]}))[0].name: entry for entry in entries}
        if source == "browser_ai":
            return {name_of(path): str(path) for path in self.settings.browser_ai if str(path) in map(str, entries)}
        return {name: name for name in entries}

    def set(self, name: str, value: object) -> list[str]:
        """Change a setting. Like `drop`, return the names of the settings that were changed."""
        self._new[name] = value
        return [name]

    def drop(self, source: str, names: Collection[str]) -> list[str]:
        """Drop services from a source. A route to an outside AI that is gone would stop every run, so it goes too."""
        entries = [entry for name, entry in self.services(source).items() if name not in names]
        changed = self.set(LISTED_IN[source], entries)
        if not source.endswith("_ai"):
            return changed
        left = [*self.services("api_ai"), *self.services("browser_ai")]
        vendors_left = [name.partition(":")[0] for name in left]
        routes = self._new.get("ai_routes", self.settings.ai_routes)
        kept = {strength: name for strength, name in routes.items() if name.lower() in left + vendors_left}
        if kept != routes:
            changed += self.set("ai_routes", kept)
        return changed

    def line(self, name: str) -> str:
        """Return the line of settings.toml for a changed setting."""
        value = self._new[name]
        if isinstance(value, dict):
            table = tomlkit.inline_table()
            table.update(value)
            value = table
        return tomlkit.dumps({name: value}).strip()

    @property
    def overridden(self) -> list[str]:
        """The environment variables that would hide the changes."""
        variables = [f"DRP_{name.upper()}" for name in self._new]
        return [variable for variable in variables if os.environ.get(variable)]
