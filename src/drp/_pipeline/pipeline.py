"""The eight layers, in order."""

from drp._pipeline import evaluation, fan_out, finalisation, intake, integration, planning, synthesis
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.reconnaissance import reconnoitre
from drp._records import Result


def run_pipeline(run: RunContext) -> Result:
    """Raises Parked where the run has to wait for the user."""
    run.enter(1)
    question = intake.take_in(run)

    run.enter(2)
    plan = planning.make_plan(run, question)

    run.enter(3)
    evidence = Evidence(run, question, plan)
    gap_map = reconnoitre(run, evidence)

    for depth in range(run.request.depth_cap + 1):
        run.enter(4)
        round_ = fan_out.fill_gaps(run, evidence, gap_map, is_follow_up=depth > 0)

        run.enter(5)
        gap_map, verdict = integration.integrate(run, evidence, gap_map, round_, depth)
        if verdict != "ITERATE":
            break

    run.enter(6)
    report = synthesis.synthesise(run, evidence, gap_map, verdict, depth)

    run.enter(7)
    report = evaluation.evaluate(run, evidence, report)

    run.enter(8)
    return finalisation.finalise(run, evidence, report)
