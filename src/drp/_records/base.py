"""What every record shares."""

import hashlib
from collections.abc import Callable
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

# Told what is being done, how much is done, and of how much (None where that is unknown).
Progress = Callable[[str, int, int | None], None]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed."""
        return self.model_copy(update=changes)

    def but(self, **changes: Any) -> Self:
        """Do the same as `replace`. The public records were released with this name."""
        return self.replace(**changes)


def is_none(value: object) -> bool:
    """Return whether a field is unset. As its `exclude_if`, this keeps a new field from changing any journal key."""
    return value is None


def digest(content: str | bytes) -> str:
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content
    return hashlib.blake2b(data, digest_size=16).hexdigest()
