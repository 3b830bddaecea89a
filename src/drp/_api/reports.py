"""A finished run's report, as data."""

from drp._errors import UsageError
from drp._records import Draft, Report, Result
from drp._report.recovery import recover_report
from drp._store import RunRow, Store


def result_of(store: Store, row: RunRow) -> Result:
    """Return a run's result. Raises UsageError unless the run has a report."""
    result = store.state(row.run_id).result
    if not result or result.status != "finished":
        fix = "Wait for it." if row.is_going else f"`drp resume {row.run_id}` continues it."
        raise UsageError(f"Run {row.run_id} has no report yet: it is {row.status}. {fix}")
    return result


def report_of(store: Store, result: Result) -> Report:
    """Return the stored report. That of a run of 0.1, which stored none, is rebuilt."""
    if report := store.state(result.run_id).report:
        return report
    drafts = [Draft.model_validate(output) for output in store.outputs(result.run_id, "check")]
    return recover_report(result, store.request(result.run_id), drafts)
