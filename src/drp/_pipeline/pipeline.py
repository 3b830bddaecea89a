"""The eight layers, in order. Each takes what the ones before it returned."""

from collections.abc import Sequence

from drp._pipeline import evaluation, fan_out, finalisation, intake, integration, planning, reconnaissance, synthesis
from drp._pipeline.context import RunContext, User
from drp._pipeline.evidence import Evidence
from drp._pipeline.integration import Assessment
from drp._pipeline.researcher import Researcher
from drp._records import Caveat, Report, Result


def run_pipeline(run: RunContext, researcher: Researcher, user: User) -> Result:
    """Take a question through all the layers. Raises Parked where the run has to wait for the user."""
    run.enter(1)
    question = intake.take_in(run, researcher, user)
    run = intake.with_sources_for(run, question)

    run.enter(2)
    plan, caveats = planning.make_plan(run, researcher, user, question)

    evidence = Evidence(run, question, plan, researcher.given_words(question, plan))
    assessment = gather_evidence(run, researcher, evidence)
    report = write_report(run, researcher, evidence, assessment, caveats)
    return finalisation.publish(run, evidence, report)


def gather_evidence(
    run: RunContext, researcher: Researcher, evidence: Evidence, recheck: fan_out.Recheck | None = None
) -> Assessment:
    """Fill `evidence` until it covers the plan, or no more can be found."""
    run.enter(3)
    gaps = reconnaissance.search_vault(run, researcher, evidence)

    for depth in range(run.request.depth_cap + 1):
        run.enter(4)
        if depth == 0:
            round_ = fan_out.search_outside(run, researcher, evidence, gaps, recheck)
        else:
            round_ = fan_out.follow_up(run, evidence, gaps)

        run.enter(5)
        assessment = integration.assess(run, evidence, gaps, round_, depth)
        if assessment.verdict != "ITERATE":
            break
        gaps = assessment.gaps
    return assessment


def write_report(
    run: RunContext, researcher: Researcher, evidence: Evidence, assessment: Assessment, caveats: Sequence[Caveat] = ()
) -> Report:
    """Return the checked and scored report. `caveats` are those of the plan."""
    run.enter(6)
    report = synthesis.synthesise(run, researcher, evidence, assessment, caveats)

    run.enter(7)
    report = evaluation.evaluate(run, evidence, report)

    run.enter(8)
    return finalisation.finalise(run, researcher, evidence, report)
