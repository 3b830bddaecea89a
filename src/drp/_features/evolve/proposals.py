"""When something seen in runs is a pattern, and what is said of one."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

import tomlkit

from drp._records import Record
from drp._settings import Settings
from drp._sources.ai.browser import name_of
from drp._sources.ai.vendors import vendors
from drp._sources.web.backends import chosen_backends

FEWEST_RUNS = 3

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


def pattern(seen: Mapping[str, bool]) -> list[str]:
    """Given each run that could have shown something: those that did, if they are enough, and most."""
    showing = [run for run, shows in seen.items() if shows]
    return showing if len(showing) >= FEWEST_RUNS and 2 * len(showing) > len(seen) else []


LISTED_IN = {"web": "search", "scholar": "scholar", "api_ai": "api_ai", "browser_ai": "browser_ai"}


class Edits:
    def __init__(self, settings: Settings, sources: Sequence[str], models: Mapping[str, str]) -> None:
        """`sources` and `models` are those that a run would use now."""
        self.settings, self.models = settings, models
        self.sources_now, self._new = list(sources), dict[str, Any]()

    @property
    def sources(self) -> list[str]:
        return list(self._new.get("sources", self.sources_now))

    def services(self, source: str) -> dict[str, str]:
        """Those behind a source: each one's name in a run, with its entry in the setting."""
        entries = self._new.get(LISTED_IN[source]) or getattr(self.settings, LISTED_IN[source])
        if source == "web":
            return {name: name for name in chosen_backends(self.settings.model_copy(update={"search": entries}))}
        if source == "api_ai":
            return {vendors(self.settings.model_copy(update={"api_ai": [entry]}))[0].name: entry for entry in entries}
        if source == "browser_ai":
            return {name_of(path): str(path) for path in self.settings.browser_ai if str(path) in map(str, entries)}
        return {name: name for name in entries}

    def set(self, name: str, value: object) -> list[str]:
        """Like `drop`, it returns the names of the settings that it changed."""
        self._new[name] = value
        return [name]

    def drop(self, source: str, names: Collection[str]) -> list[str]:
        """A route to an outside AI that is gone would stop every run, so it goes too."""
        changed = self.set(LISTED_IN[source], [e for name, e in self.services(source).items() if name not in names])
        if not source.endswith("_ai"):
            return changed
        left = [*self.services("api_ai"), *self.services("browser_ai")]
        forms = {form for name in left for form in (name, name.partition(":")[0])}
        routes = self._new.get("ai_routes", self.settings.ai_routes)
        kept = {strength: name for strength, name in routes.items() if name.lower() in forms}
        return changed + (self.set("ai_routes", kept) if kept != routes else [])

    def line(self, name: str) -> str:
        value = self._new[name]
        if isinstance(value, dict):
            (table := tomlkit.inline_table()).update(value)
            value = table
        return tomlkit.dumps({name: value}).strip()

    @property
    def overridden(self) -> list[str]:
        return [variable for name in self._new if os.environ.get(variable := f"DRP_{name.upper()}")]
