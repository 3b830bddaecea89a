"""The user's own folder of notes: read in place, indexed elsewhere."""

from drp._sources.vault.index import Index, Update
from drp._sources.vault.scan import check_vault
from drp._sources.vault.search import Scope, Vault

__all__ = ["Index", "Scope", "Update", "Vault", "check_vault"]
