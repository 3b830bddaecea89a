"""NCBI's E-utilities, which serve PubMed and PMC under one rate limit."""

from typing import Any

from drp._net import Service
from drp._sources.context import FetchContext
from drp._sources.xml import xml

SERVICE = Service("pubmed", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils", gap=0.34, at_once=1)


def call(context: FetchContext, tool: str, about: str, **params: Any) -> Any:
    """Return the root element of a tool's reply."""
    key, email = context.settings.pubmed_api_key, context.settings.contact_email
    who = {"tool": "drp", "email": email, "api_key": key and key.get_secret_value()}
    return xml(context.client.ask(SERVICE, f"/{tool}.fcgi", who | params, about=about).content)
