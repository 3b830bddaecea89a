"""Proposals from past runs, for the settings as they are now."""

from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from drp._api.language_models import models_named
from drp._api.request import default_sources
from drp._errors import SourceError
from drp._features.evolve import Proposals, ProposedSettings, past_runs, propose
from drp._models import Models
from drp._settings import Settings, load_settings
from drp._sources.vault import Index
from drp._store import Store


def evolve(names: Sequence[str]) -> Proposals:
    """Return the proposals from the runs with these ids, or else from the latest."""
    settings = load_settings()
    sources = list(dict.fromkeys(settings.sources or default_sources(settings)))
    with Store() as store:
        proposed = ProposedSettings(settings, sources, models_named(settings))
        return propose(past_runs(store, names), proposed, cache(partial(_count_unembedded, settings)))


def _count_unembedded(settings: Settings, vault: str) -> int:
    try:
        with closing(Index(Path(vault), settings, Models(settings, lambda *_: None), lambda *_: None)) as index:
            return len(index.unembedded())
    except SourceError:  # the next run rebuilds a damaged index
        return 0
