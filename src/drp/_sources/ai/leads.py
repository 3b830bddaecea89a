"""The pages and sites that an AI's answer points to."""

import re

from drp._llm.completion import Completion
from drp._sources.ai.wording import ADDRESS
from drp._sources.context import FetchContext
from drp._sources.web.search import Lead

# Gemini's links. Their host's robots.txt forbids following them, but each is titled with its page's domain.
REDIRECT = re.compile(r"https?://[^/]+/grounding-api-redirect/")
_DOMAIN = r"(?:[a-z\d-]+\.)+[a-z]{2,}"
_TITLED_REDIRECT = re.compile(rf"\b({_DOMAIN})\]? ?\({REDIRECT.pattern}")
_RESULTS_PAGE = re.compile(r"https?://(?:www\.)?google\.com/search\?")
_MOST_SITES = 5  # engines ignore a long chain of site: operators


def leads_of(answer: Completion, context: FetchContext) -> list[Lead]:
    """Return the pages that an answer names, those that it cites first."""
    written = [url.rstrip(".,;:*") for url in re.findall(ADDRESS, answer.text)]
    urls = filter(context.wants, dict.fromkeys([*written, *answer.urls]))
    return [Lead(url=url) for url in urls if not (_RESULTS_PAGE.match(url) or REDIRECT.match(url))]


def sites_of(answer: Completion, context: FetchContext) -> list[str]:
    """Return the domains behind Gemini's links: from their titles in the text, or their fragments in `urls`."""
    fragments = [url.partition("#")[2] for url in answer.urls if REDIRECT.match(url)]
    titles = dict.fromkeys([*_TITLED_REDIRECT.findall(answer.text), *fragments])
    domains = [title for title in titles if re.fullmatch(_DOMAIN, title)]
    return [domain for domain in domains if context.wants(f"https://{domain}")][:_MOST_SITES]
