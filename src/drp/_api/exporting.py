"""A finished run's report, as a file."""

from dataclasses import dataclass, field

from drp._api.reports import report_of, result_of
from drp._errors import UsageError
from drp._runs import Store

FORMATS = ("markdown",)


@dataclass(frozen=True)
class Exported:
    content: bytes
    media_type: str
    file_name: str
    warnings: list[str] = field(default_factory=list)


def export(store: Store, run: str, format: str, style: str | None = None) -> Exported:
    if format not in FORMATS or style:
        raise UsageError(f"There is no format called {format!r}. Choose from: {', '.join(FORMATS)}.")
    result = result_of(store, store.find(run))
    return Exported(result.report.encode(), "text/markdown; charset=utf-8", f"{report_of(store, result).topic}.md")
