"""Layer 2: the plan, its checkpoint, and its review by the user."""

from collections.abc import Sequence
from typing import get_args

from drp._errors import UsageError
from drp._pipeline.context import Parked, RunContext, Sources, User, checkpoint
from drp._pipeline.intake import was_told_to_go
from drp._pipeline.researcher import Researcher
from drp._pipeline.searching import consult
from drp._records import MOST_SUB_QUERIES, Caveat, ParsedQuestion, Plan, Question, SourceName, SubQuery, Survey
from drp._settings import ScholarName
from drp._text.lexicon import PLAIN_WORDS
from drp._text.sentences import sentence_spans
from drp._text.words import counted, flat, subject_terms, term_set

_COVERED_SHARE = 0.5  # of the question's terms; the rest may be attribution


def make_plan(
    run: RunContext, researcher: Researcher, user: User, question: ParsedQuestion
) -> tuple[Plan, list[Caveat]]:
    """Return the plan to follow, once the user has approved it if that is due."""
    caveats: list[Caveat] = []
    if edit := run.state.edited_plan:
        plan = _adopt(run, question, edit)
    elif run.state.approved and (proposed := run.state.proposed_plan):
        plan = proposed  # perhaps as an earlier version proposed it
    else:
        plan, caveats = _propose(run, researcher, question)
        plan = run.state.proposed_plan = _complete(run, plan)
    return _review(run, user, question, plan), caveats


def reuse_plan(run: RunContext, user: User, question: Question, earlier: Plan) -> Plan:
    """Return an earlier run's plan, fitted to this run's sources, or the user's edit of it."""
    edit = run.state.edited_plan
    plan = _adopt(run, question, edit) if edit else _complete(run, earlier)
    return _review(run, user, question, plan)


def as_plan(edit: Plan | Sequence[str]) -> Plan:
    """Return a user's edit as a plan. Raises UsageError if it cannot be one."""
    if not isinstance(edit, Plan):
        lines = edit.splitlines() if isinstance(edit, str) else edit
        edit = Plan(sub_queries=[SubQuery(text=text) for text in lines])
    kept = [sub.replace(text=flat(sub.text)) for sub in edit.sub_queries if sub.text.strip()]
    if not 0 < len(kept) <= MOST_SUB_QUERIES:
        raise UsageError(f"The edited plan has {len(kept)} sub-queries. Give it 1 to {MOST_SUB_QUERIES}.")
    seen = set()
    for sub in kept:
        if not any(character.isalnum() for character in sub.text):
            raise UsageError(f"The sub-query “{sub.text}” has no words to search for. Reword it, or drop it.")
        wording = sub.text.casefold().rstrip("?.! ")
        if wording in seen:
            raise UsageError(f"The sub-query “{sub.text}” is in the plan twice. Reword one, or drop it.")
        seen.add(wording)
    return edit.replace(sub_queries=kept)


def _propose(run: RunContext, researcher: Researcher, question: ParsedQuestion) -> tuple[Plan, list[Caveat]]:
    """Return the researcher's plan, repaired if it strays from the question or leaves part of it out."""
    if question.is_listing:
        return Plan(sub_queries=[SubQuery(text=question.text)], reasons=["1 sub-query as typed"]), []
    survey = _survey(run, question) if researcher.wants_survey(run, question) else Survey()
    plan = researcher.plan(run, question, survey)
    strays, lacking = researcher.review_plan(question, plan)
    strays += [sub for sub in plan.sub_queries if _shares_no_term(question, sub)]
    lacking = [sub for sub in lacking if not _shares_no_term(question, sub)]

    def faults(plan: Plan) -> list[str]:
        subs = plan.sub_queries
        found = [f"The sub-query “{sub.text}” goes beyond the question." for sub in strays if sub in subs]
        if len(subs) > MOST_SUB_QUERIES:
            found.append(f"The plan has more than {MOST_SUB_QUERIES} sub-queries.")
        if not _covers(question, subs) or any(sub not in subs for sub in lacking):
            found.append("The plan leaves out part of the question.")
        return found

    def repair(plan: Plan) -> Plan:
        subs = [sub for sub in plan.sub_queries if sub not in strays] + lacking
        if not _covers(question, subs[:MOST_SUB_QUERIES]):
            subs.insert(0, run.extractive.sub_query(question.in_full, question))
        return plan.replace(sub_queries=subs[:MOST_SUB_QUERIES])

    plan, caveats = checkpoint(run.log, "the plan fits the question", plan, faults, repair)
    return researcher.with_sources_needed(run, question, plan), caveats


def _survey(run: RunContext, question: ParsedQuestion) -> Survey:
    """Return what the vault holds on the whole question. A follow-up or a chain of clauses is planned without."""
    if run.sources.stored or "vault" not in run.sources.by_name or question.is_chain:
        return Survey()
    whole = run.extractive.sub_query(question.in_full, question).replace(id="survey")
    findings = consult(run, question, whole, ["vault"]).findings
    documents = {finding.source.digest: run.document(finding.source) for finding in findings}
    return Survey(findings=findings, documents=documents)


def _shares_no_term(question: Question, sub: SubQuery) -> bool:
    asked = term_set(question.in_full)
    return bool(asked) and asked.isdisjoint(term_set(f"{sub.text} {sub.query}"))


def _covers(question: Question, subs: Sequence[SubQuery]) -> bool:
    """Return whether the sub-queries hold enough of the terms that are asked about."""
    sentences = [question.text[start:end] for start, end in sentence_spans(question.text)]
    asking = [sentence for sentence in sentences if sentence.endswith("?")] or sentences  # the rest set the scene
    asked = subject_terms(" ".join([*asking, *question.answers])) - term_set(" ".join(PLAIN_WORDS))
    planned = term_set(" ".join(f"{sub.text} {sub.query}" for sub in subs))
    return bool(subs) and len(asked & planned) >= _COVERED_SHARE * len(asked)


def _adopt(run: RunContext, question: Question, edit: Plan) -> Plan:
    """Return the user's edit as a whole plan. It is not repaired, since the user's word stands."""
    proposed = run.state.proposed_plan
    assert proposed, "only a plan that was proposed can be edited"
    known = {sub.text: sub for sub in proposed.sub_queries}
    subs = []
    for sub in edit.sub_queries:
        before = known.get(sub.text)
        if before is None:  # any criterion that came with it was for other words
            subs.append(run.extractive.sub_query(sub.text, question))
        elif sub.dimensions or sub.sources_needed > 1:
            subs.append(sub.replace(origin=before.origin))  # or a theme's words would leave the machine
        else:
            subs.append(before)
    return _complete(run, proposed.replace(sub_queries=subs, reasons=["edited by the user"]))


def _complete(run: RunContext, plan: Plan) -> Plan:
    """Return the plan with its sub-queries numbered, their sources chosen, and the criteria for stopping."""
    subs, routes = [], {}
    for number, sub in enumerate(plan.sub_queries, 1):
        sub = sub.replace(id=f"q{number}")
        sub = sub.replace(source_hints=_sources_for(sub, run.sources))
        subs.append(sub)
        if sub.origin != "vault" and (ais := run.sources.ais_for(sub)):
            routes[sub.id] = ", ".join(ais)
    stopping = [
        "every sub-query meets its coverage criterion",
        "a round of follow-ups makes no progress",
        f"{run.request.depth_cap} rounds of follow-ups have run",
    ]
    return plan.replace(sub_queries=subs, stopping_criteria=stopping, ai_routes=routes)


def _sources_for(sub: SubQuery, sources: Sources) -> list[str]:
    """Return the vault, then what the planner ranked as far as the run has it; failing that, all that it has."""
    if sub.origin == "vault":  # its words are the notes' own
        return ["vault"]
    unavailable = {name for name in get_args(SourceName) if name not in sources.by_name}
    if "scholar" in unavailable:
        unavailable.update(get_args(ScholarName))
    ranked = [hint for hint in sub.source_hints if hint not in unavailable]
    rest: list[str] = list(sources.by_name)
    if "web" in ranked or "scholar" in ranked:
        rest = [name for name in rest if name not in ("web", "scholar")]
    first = ["vault"] if "vault" in sources.by_name else []
    return list(dict.fromkeys([*first, *ranked, *rest, *sources.ais_for(sub)]))


def _review(run: RunContext, user: User, question: Question, plan: Plan) -> Plan:
    """Show the plan to the user until it is approved, if a review is due. Raises Parked if they reply later."""
    request = run.request
    was_clarified = request.caller == "user" and question.status == "COMPLETED"
    is_due = request.review_plan or (was_clarified and not request.yes and not was_told_to_go(run.state.answers))
    run.state.plan = plan
    while is_due and not run.state.approved:
        reply = user.review_plan(plan) if user.review_plan else False
        if reply is False:
            raise Parked("plan_review", plan=plan)
        edited = plan
        if reply is not True and reply is not None and reply != plan:
            edited = _adopt(run, question, as_plan(reply))
        if edited.sub_queries == plan.sub_queries:
            run.state.approved = True
        else:
            plan = run.state.edited_plan = run.state.plan = edited
    sub_queries = {sub.id: sub.text for sub in plan.sub_queries}
    run.log.emit("plan", f"Planned {counted(len(sub_queries), 'sub-query', 'sub-queries')}", sub_queries=sub_queries)
    return plan
