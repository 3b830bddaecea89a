"""NCBI's E-utilities, which serve PubMed and PMC under one rate limit."""

from typing import Any

from drp._net import Service
from drp._sources.outing import Outing
from drp._sources.xml import xml

SERVICE = Service("pubmed", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils", gap=0.34, at_once=1)


def call(outing: Outing, tool: str, about: str, **params: Any) -> Any:
    """Return the root element of a tool's reply."""
    key, email = outing.settings.pubmed_api_key, outing.settings.contact_email
    who = {"tool": "drp", "email": email, "api_key": key and key.get_secret_value()}
    return xml(outing.client.ask(SERVICE, f"/{tool}.fcgi", who | params, about=about).content)
