"""Turns a caller's options into a request, or says what is wrong with them."""

import datetime
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TypedDict, cast, get_args

from drp._api.language_models import check_models, models_named
from drp._api.scoping import comma_separated, folder_filters, tag_filters, time_window
from drp._api.sourcing import check_sources
from drp._errors import UsageError
from drp._records import Caller, Request, SourceName
from drp._settings import Settings, bare_host, load_settings
from drp._text.filters import describe_filters, filters_in, without_filters
from drp._text.words import flat, listed
from drp._verify.quality import rate_site

_LONGEST_QUESTION = 4000  # characters
_LONGEST_TOPIC = 400
BUDGETS = ("max_tokens", "max_cost", "max_seconds")
_SETTINGS = ("vault", "sources", "model", "depth_cap", "subagent_cap", "max_words", *BUDGETS)


class Options(TypedDict, total=False):
    """The flags of `drp run`. One that is missing or None falls back on the settings."""

    vault: str | PathLike[str] | None
    sources: str | Sequence[str] | None
    model: str | None
    caller: str
    depth_cap: int | None
    subagent_cap: int | None
    nexus: str | None
    nexus_only: bool
    tag: str | Sequence[str] | None
    folder: str | Sequence[str] | None
    site: str | Sequence[str] | None
    since: str | datetime.date | None
    until: str | datetime.date | None
    max_words: int | None
    max_tokens: int | None
    max_cost: float | None
    max_seconds: float | None
    fact_check: bool
    persist: bool
    review_plan: bool
    yes: bool


def make_request(question: str, options: Options) -> Request:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise UsageError(f"Unknown option {unknown[0]}. The options are: {', '.join(Options.__annotations__)}.")
    text = _clean_question(question)
    settings = load_settings({name: options.get(name) for name in _SETTINGS})
    caller = options.get("caller", "user")
    if caller not in get_args(Caller):
        raise UsageError(f"--caller is {caller!r}, but it must be {listed(get_args(Caller), 'or')}.")
    since, until = time_window(options.get("since"), options.get("until"))
    nexus = flat(options.get("nexus") or "") or None
    if options.get("nexus_only") and not nexus:
        raise UsageError("--nexus-only limits the vault to a project, but none is named. Add --nexus NAME.")
    sites = _sites(options.get("site") or [])
    sources = list(dict.fromkeys(settings.sources or default_sources(settings, sites)))
    check_sources(sources, settings)
    models = models_named(settings)
    check_models(models, settings, settings.max_cost)
    vault = settings.vault.resolve() if settings.vault else None
    tags, folders = tag_filters(options.get("tag") or []), folder_filters(options.get("folder") or [], vault)
    filters = [*tags, *folders, *filters_in(text)]
    if filters and "vault" not in sources:
        raise UsageError(
            f"{describe_filters(filters)} can only limit a vault. Name one with --vault, and have it in --sources."
        )
    return Request(
        question=text,
        caller=cast(Caller, caller),
        sources=sources,
        vault=str(vault) if vault else None,
        report_folder=str(Path(vault or Path.cwd(), settings.report_folder or "")),
        nexus=nexus,
        nexus_only=options.get("nexus_only", False),
        filters=filters,
        site=sites,
        since=since,
        until=until,
        depth_cap=settings.depth_cap,
        subagent_cap=settings.subagent_cap,
        max_words=settings.max_words,
        persist=options.get("persist", True),
        review_plan=options.get("review_plan", False),
        yes=options.get("yes", False),
        fact_check=options.get("fact_check", False),
        models=models,
        **settings.model_dump(include=set(BUDGETS)),
        share_vault=settings.share_vault,
    )


def map_request(topic: str, options: Options) -> Request:
    topic = flat(topic).rstrip("?.! ")
    if not re.search(r"[^\W_]", topic) or len(topic) > _LONGEST_TOPIC:
        raise UsageError(f'A topic has 1 to {_LONGEST_TOPIC} characters. Name it in a few words: drp map "heat pumps"')
    if options.get("review_plan"):
        raise UsageError("A map makes its own questions, and has no plan to review. Leave out --review-plan.")
    request = make_request(topic, options)
    subject = without_filters(topic) if request.filters else topic
    if not subject:
        raise UsageError('The topic has nothing but filters. Add a few words: drp map "heat pumps tag:house"')
    return request.replace(kind="map", question=subject)


def default_sources(settings: Settings, sites: Sequence[str] = ()) -> list[SourceName]:
    """Return all the sources that can run as configured."""
    can_run: dict[SourceName, object] = {
        "vault": settings.vault,
        "web": True,
        "scholar": not sites or any(rate_site(f"//{site}", "", [])[0] == "scholarly" for site in sites),
        "api_ai": settings.api_ai,
        "browser_ai": settings.browser_ai,
    }
    return [name for name, can in can_run.items() if can]


def _sites(given: str | Sequence[str]) -> list[str]:
    hosts = []
    for site in map(str.strip, comma_separated(given)):
        try:
            hosts.append(bare_host(site))
        except ValueError:
            raise UsageError(f"--site is {site!r}, but it must be a host, such as example.org.") from None
    return list(dict.fromkeys(hosts))


def _clean_question(question: str) -> str:
    text = flat(re.sub(r"[\0-\x1f\x7f]", " ", question.encode("utf-8", "replace").decode()))
    if not re.search(r"[^\W_]", text):
        raise UsageError('The question is empty. Ask one in quotes, as in: drp run "Why do bees swarm?"')
    if len(text) > _LONGEST_QUESTION:
        raise UsageError(f"The question has {len(text):,} characters. Shorten it to {_LONGEST_QUESTION:,} or fewer.")
    return text
