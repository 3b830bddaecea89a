"""Deep research in which every statement is checked against the words of its source.

The names in `__all__` are the whole public API. Every module with a leading underscore is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from drp._errors import DrpError, UsageError

if TYPE_CHECKING:
    from drp._api.public import aresearch, research, resume
    from drp._records import Event, Plan, Result, SubQuery

__all__ = ["DrpError", "Event", "Plan", "Result", "SubQuery", "UsageError", "aresearch", "research", "resume"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `drp --help` does not wait for the models' libraries.
    if name not in __all__:
        raise AttributeError(f"module 'drp' has no attribute {name!r}")
    return getattr(import_module("drp._api.public" if name.islower() else "drp._records"), name)
