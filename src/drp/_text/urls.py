"""Hosts, sites and the identifiers in web addresses."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|mc_[ce]id|ref_src")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"?#]+")
_ARXIV = re.compile(r"arxiv\.org/(?:abs|pdf|html)/(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})", re.IGNORECASE)
# With or without a scheme. Only common endings, since "Node.js" and "setup.py" are no addresses.
ADDRESS = re.compile(
    r"(?:\b[a-z][a-z+.-]*://|\bwww\.|\bdoi: ?|\b10\.\d{4,9}/)\S*[^\s.,;:?!)]"
    r"|\b(?:[\w-]+[.@])+(?:com|org|net|edu|gov|io|ai|co|dev|info|app|xyz|example|test|invalid|uk|de|ru|cn)\b"
    r"(?:/\S*[^\s.,;:?!)])?",
    re.IGNORECASE,
)
ARXIV_PREFIX = "10.48550/arxiv."


def host_of(url: str) -> str:
    """Return the address's host in lower case and without "www.", or "" if it has none."""
    try:
        return (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.").encode("idna").decode()
    except ValueError:
        return ""


def is_within(host: str, domains: Iterable[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def site_of(host: str) -> str:
    """Return what one owner registered: "bbc.co.uk" for "news.bbc.co.uk", and each blog of a hosting service apart."""
    is_address = ":" in host or host.replace(".", "").isdecimal()
    if is_address or not host:
        return host
    return _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # reads the list that it ships with, and fetches none

    return PublicSuffixList()


def page_key(url: str) -> str:
    """Return a key that is equal for addresses that differ only in scheme, "www.", fragment, last slash or tracking."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    query = urlencode([pair for pair in parse_qsl(parts.query, True) if not _TRACKING.fullmatch(pair[0])])
    return f"{parts.netloc.lower().removeprefix('www.')}{unquote(parts.path).rstrip('/')}?{query}"


def doi_in(text: str) -> str:
    """Return the text's DOI in lower case, or "". An arXiv address gives the DOI that arXiv registers for the paper."""
    if match := _ARXIV.search(text):
        return f"{ARXIV_PREFIX}{match[1].lower()}"
    match = _DOI.search(unquote(text))
    return match[0].lower().rstrip(".,;") if match else ""
