"""`drp verify`."""

import json as jsonlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from drp._cli.console import print_json, say
from drp._cli.display import Display
from drp._cli.options import Json, Vault
from drp._errors import UsageError

if TYPE_CHECKING:
    from drp._api.bundles import BundleAudit
    from drp._features.audit import Audit, AuditedStatement

_SKIPPED = {"drp": "drp's own words"}


def verify(
    report: Annotated[
        Path | None,
        Argument(
            metavar="[REPORT]", help="A cited report from any tool (Markdown, HTML, Word, PDF), or an evidence bundle."
        ),
    ] = None,
    pairs: Annotated[
        Path | None, Option(metavar="FILE", help="Check JSON Lines of {id, claim, source} instead.")
    ] = None,
    vault: Vault = None,
    min_supported: Annotated[
        float | None, Option(metavar="SHARE", help="Exit 1 if a smaller share (0 to 1) of the statements is supported.")
    ] = None,
    offline: Annotated[bool, Option("--offline", help="Fetch no page; use only files and stored copies.")] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Save a Markdown copy with the verdicts marked in it."),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="SPEC", help="A language model, as a second judge of each reworded statement.")
    ] = None,
    json: Json = False,
) -> None:
    """Check each statement of a report against the source that it cites."""
    if min_supported is not None and not 0 <= min_supported <= 1:
        raise UsageError(f"--min-supported is {min_supported:g}, but it must be a share from 0 to 1, such as 0.9.")
    if report and not pairs:
        audit = _verify_file(report, vault, offline, output, model, json)
        share = audit.supported_share
        is_checked = any(verdict.check != "unchecked" for verdict in audit.statements)
    elif pairs and output:
        raise UsageError("--output saves a copy of a report. To save the verdicts on --pairs, redirect them: > FILE.")
    elif pairs and not report:
        share, is_checked = _verify_pairs(pairs, model), True
    else:
        raise UsageError("Give either a report or a file of claims: drp verify REPORT, or drp verify --pairs FILE.")
    if min_supported is not None and share < min_supported:
        found = f"{share:.1%} of the statements are supported" if is_checked else "Nothing could be checked"
        say(f"{found}, which is below the {min_supported:.1%} asked for.")
        raise Exit(1)


def _verify_pairs(path: Path, model: str | None) -> float:
    """Print a verdict for each pair, and return the share that is supported."""
    from drp._api.verifying import verify_pairs

    checks = []
    with Display("Verifying", shares_terminal=True) as display:
        for pair_id, judgement in verify_pairs(path, display.progress, model):
            # In ASCII, since some readers of JSON Lines also split lines at U+2028 and its kind.
            print(jsonlib.dumps({"id": pair_id, **judgement.model_dump()}), flush=True)
            checks.append(judgement.check)
    return checks.count("supported") / len(checks)


def _verify_file(
    path: Path, vault: str | None, offline: bool, output: Path | None, model: str | None, as_json: bool
) -> "Audit":
    """Print the audit of a report or a bundle, and return it. Exit with an error if a bundle fails."""
    from drp._api.bundles import BundleAudit, verify_bundle
    from drp._api.verifying import verify_report
    from drp._report.exports.page_layout import printable
    from drp._report.exports.unpacking import is_bundle

    if model and is_bundle(path):
        raise UsageError("A bundle is checked on this machine alone. Leave out --model.")
    audit: Audit
    with Display("Verifying") as display:
        if is_bundle(path):
            audit = verify_bundle(path, display.progress, output)
        else:
            audit = verify_report(path, vault, display.progress, offline, output, model)
    if as_json:
        print_json(audit)
    else:
        paragraphs = _bundle_paragraphs(audit) if isinstance(audit, BundleAudit) else _paragraphs(audit)
        for line in "\n\n".join(paragraphs).split("\n"):
            print(printable(line))  # a stranger's text must not drive the terminal
    if output:
        say(f"Saved the marked-up copy as {output}.")
    if isinstance(audit, BundleAudit) and not audit.passed:
        raise Exit(1)
    return audit


def _bundle_paragraphs(audit: "BundleAudit") -> list[str]:
    paragraphs = _paragraphs(audit) if audit.statements else []
    paragraphs += _under_heading("Tampered with or damaged:", audit.tampering)
    paragraphs += _under_heading("Not borne out by this check:", audit.unconfirmed)
    name = f"Bundle of run {audit.run_id}, fingerprint {audit.fingerprint}"
    if audit.passed:
        return [*paragraphs, f"{name}\nPASSED. Every file matches the manifest, and every quote stands in its source."]
    return ["FAILED. The faults are listed at the end.", *paragraphs, f"{name}\nFAILED. Do not rely on this bundle."]


def _paragraphs(audit: "Audit") -> list[str]:
    """Return the verdicts, the worst first. The total stands last too, where a terminal leaves the reader."""
    verdicts = audit.worst_first()
    unread = [f"{source}: {reason}" for source, reason in audit.unreadable_sources.items()]
    uncited = [f"line {verdict.line}: {verdict.text}" for verdict in verdicts if verdict.kind == "uncited"]
    skipped = [f"line {text.line}, {_SKIPPED.get(text.kind, text.kind)}: {text.text}" for text in audit.skipped]
    cited = [verdict for verdict in verdicts if verdict.kind != "uncited"]
    return [
        "\n".join([audit.summary, *(f"Notice: {notice}" for notice in audit.notices)]),
        *(_verdict_paragraph(verdict) for verdict in cited if verdict.check not in ("supported", "unchecked")),
        *_under_heading("Sources that could not be read:", unread),
        *(_verdict_paragraph(verdict) for verdict in cited if verdict.check == "unchecked"),
        *_under_heading("Uncited statements:", uncited),
        *(_verdict_paragraph(verdict) for verdict in cited if verdict.check == "supported"),
        *_under_heading("Not statements, so not checked:", skipped),
        audit.summary,
    ]


def _under_heading(heading: str, lines: list[str]) -> list[str]:
    return ["\n  ".join([heading, *lines])] if lines else []


def _verdict_paragraph(verdict: "AuditedStatement") -> str:
    from drp._text.words import flat, shortened

    lines = [f"{verdict.outcome.upper()}, line {verdict.line}: {verdict.text}", f"  {verdict.reason}"]
    if verdict.quote:
        lines.append(f"  {verdict.source}: “{shortened(flat(verdict.quote), 400)}”")
    return "\n".join(lines)
