"""The failures that a user can act on. Each message names the cause and the fix."""

from importlib.util import find_spec


class DrpError(Exception):
    """Base of every error that drp raises on purpose."""


class UsageError(DrpError, ValueError):
    """A question, flag, setting or path cannot be used."""


class EmptyVaultError(UsageError):
    """The vault holds nothing that can be read."""


class RunLockedError(UsageError):
    """Another process is working on the run."""


class UnknownRunError(UsageError):
    """The store has no run of that name, or several."""


class StoreError(DrpError):
    """The run store cannot be reached or written to."""


class ModelUnavailableError(DrpError):
    """A local model could not be downloaded, converted or loaded."""


class UnreadableError(DrpError):
    """A file holds no text that drp can read."""


class SourceError(DrpError):
    """A source could not be consulted, which is not the same as finding nothing there."""

    def __init__(self, *reasons: str) -> None:
        super().__init__("; ".join(reasons))
        self.reasons = list(reasons)


class GoneError(SourceError):
    """A note or page that was once read has been taken away."""


class ModelError(DrpError):
    """A call to a language model failed in a way that may pass. A bad key or an unknown model is a UsageError."""


class BudgetError(DrpError):
    """The run's budget does not cover a call."""


class CancelledError(DrpError):
    """The caller stopped the run. It can be resumed."""

    def __init__(self, message: str = "The run was stopped. `drp resume` continues it.") -> None:
        super().__init__(message)


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise UsageError unless the modules that an extra brings are installed."""
    if not all(map(find_spec, modules)):
        raise UsageError(f"{purpose} needs the extra \"{extra}\". Install it with: pip install 'drp[{extra}]'")
