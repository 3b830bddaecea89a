"""Proposals from past runs, for the settings as they are now."""

from collections.abc import Sequence

from drp._api.reasoning import models_named
from drp._api.request import default_sources
from drp._evolve import Edits, Review, past_runs, review
from drp._runs import Store
from drp._settings import load_settings


def evolve(names: Sequence[str]) -> Review:
    settings = load_settings()
    sources = list(dict.fromkeys(settings.sources or default_sources(settings)))
    with Store() as store:
        return review(past_runs(store, names), Edits(settings, sources, models_named(settings)))
