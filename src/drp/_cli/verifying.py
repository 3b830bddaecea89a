"""`drp verify`."""

import json as json_lines
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from drp._cli.options import Json, Vault
from drp._errors import UsageError

if TYPE_CHECKING:
    from drp._api.bundles import BundleAudit
    from drp._audit import Audit, AuditedStatement

BELOW_SHARE = NOT_PASSED = 1


def verify(
    report: Annotated[
        Path | None, Argument(metavar="[REPORT]", help="A cited Markdown report, from any tool, or an evidence bundle.")
    ] = None,
    pairs: Annotated[
        Path | None, Option(metavar="FILE", help="Check JSON Lines of {id, claim, source} instead.")
    ] = None,
    vault: Vault = None,
    min_supported: Annotated[
        float | None, Option(metavar="SHARE", help="Exit 1 if a smaller share (0 to 1) of the statements is supported.")
    ] = None,
    offline: Annotated[bool, Option("--offline", help="Fetch no page; use only files and stored copies.")] = False,
    json: Json = False,
) -> None:
    """Check each statement of a report against the source that it cites."""
    from drp._cli.output import say
    from drp._export.unpacking import is_bundle

    if min_supported is not None and not 0 <= min_supported <= 1:
        raise UsageError(f"--min-supported is {min_supported:g}, but it must be a share from 0 to 1, such as 0.9.")
    if report and not pairs:
        share = _verify_bundle(report, json) if is_bundle(report) else _verify_report(report, vault, offline, json)
    elif pairs and not report:
        share = _verify_pairs(pairs)
    else:
        raise UsageError("Give either a report or a file of claims: drp verify REPORT, or drp verify --pairs FILE.")
    if min_supported is not None and share < min_supported:
        say(f"{share:.1%} of the statements are supported, which is below the {min_supported:.1%} asked for.")
        raise Exit(BELOW_SHARE)


def _verify_pairs(path: Path) -> float:
    from drp._api.verifying import verify_pairs
    from drp._cli.display import Display

    checks = []
    with Display("Verifying", shares_terminal=True) as display:
        for pair_id, judgement in verify_pairs(path, display.progress):
            # In ASCII, since some readers of JSON Lines also split lines at U+2028 and its kind.
            print(json_lines.dumps({"id": pair_id, **judgement.model_dump()}), flush=True)
            checks.append(judgement.check)
    return checks.count("supported") / len(checks)


def _verify_report(path: Path, vault: str | None, offline: bool, as_json: bool) -> float:
    from drp._api.verifying import verify_report
    from drp._cli.display import Display
    from drp._cli.output import print_json

    with Display("Verifying") as display:
        audit = verify_report(path, vault, display.progress, offline)
    if as_json:
        print_json(audit)
    else:
        print("\n\n".join(_paragraphs(audit)))
    return audit.supported_share


def _verify_bundle(path: Path, as_json: bool) -> float:
    from drp._api.bundles import verify_bundle
    from drp._cli.display import Display
    from drp._cli.output import print_json
    from drp._export.lines import printable

    with Display("Verifying") as display:
        audit = verify_bundle(path, display.progress)
    if as_json:
        print_json(audit)
    else:
        text = "\n\n".join([*(_paragraphs(audit) if audit.statements else []), *_findings(audit)])
        print("\n".join(map(printable, text.split("\n"))))  # a stranger's text must not drive the terminal
    if not audit.passed:
        raise Exit(NOT_PASSED)
    return audit.supported_share


def _findings(audit: "BundleAudit") -> list[str]:
    lists = {"Tampered with or damaged:": audit.tampering, "Not borne out by this check:": audit.unconfirmed}
    outcome = (
        "PASSED. Every file matches the manifest, and every quote stands in its source."
        if audit.passed
        else "FAILED. Do not rely on this bundle."
    )
    return [
        *("\n  ".join([heading, *faults]) for heading, faults in lists.items() if faults),
        f"Bundle of run {audit.run_id}, fingerprint {audit.fingerprint}\n{outcome}",
    ]


def _paragraphs(audit: "Audit") -> list[str]:
    from drp._text.words import counted

    paragraphs = [_entry(verdict) for verdict in audit.statements if verdict.kind != "uncited"]
    if uncited := [f"  line {v.line}: {v.text}" for v in audit.statements if v.kind == "uncited"]:
        paragraphs.append("\n".join(["Uncited statements:", *uncited]))
    if unread := [f"  {source}: {reason}" for source, reason in audit.unreadable_sources.items()]:
        paragraphs.append("\n".join(["Sources that could not be read:", *unread]))
    tally = ", ".join(f"{count} {name}" for name, count in audit.counts.items() if count)
    share = f"{int(audit.supported_share * 100 + 1e-9)}% supported" + ", inferences aside" * bool(
        audit.counts["inferred"]
    )
    return [*paragraphs, f"{counted(len(audit.statements), 'statement')}: {tally}. {share}."]


def _entry(verdict: "AuditedStatement") -> str:
    from drp._text.words import flat, shortened

    label = "inferred" if verdict.kind == "inferred" and verdict.check == "unchecked" else verdict.check
    lines = [f"{label.upper()}, line {verdict.line}: {verdict.text}", f"  {verdict.reason}"]
    if verdict.quote:
        lines.append(f"  {verdict.source}: “{shortened(flat(verdict.quote), 400)}”")
    return "\n".join(lines)
