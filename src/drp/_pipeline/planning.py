"""Layer 2: the plan, its checkpoint and its review."""

from collections.abc import Sequence
from typing import get_args

from drp._errors import UsageError
from drp._pipeline.context import Parked, RunContext
from drp._pipeline.intake import was_told_to_go
from drp._pipeline.searching import consult
from drp._records import Plan, Question, SourceName, SubQuery, Survey
from drp._settings import ScholarName
from drp._text.lexicon import PLAIN_WORDS
from drp._text.questions import clauses, may_be_open
from drp._text.sentences import sentence_spans
from drp._text.words import flat, subject_terms, term_set

MOST_SUB_QUERIES = 7
_COVERED_SHARE = 0.5  # of the question's terms; the rest may be attribution


def make_plan(run: RunContext, question: Question) -> Plan:
    if run.request.kind == "refresh" and not run.store.get(run.id, "edited_plan"):
        plan = _completed(run, Plan.model_validate(run.store.get(run.id, "proposed_plan")))
    elif edit := run.store.get(run.id, "edited_plan"):
        plan = _adopt(run, question, Plan.model_validate(edit))
    elif run.store.get(run.id, "approved"):  # perhaps as an earlier version proposed it
        plan = Plan.model_validate(run.store.get(run.id, "proposed_plan"))
    elif question.is_listing:
        plan = _completed(run, Plan(sub_queries=[SubQuery(text=question.text)], reasons=["1 sub-query as typed"]))
        run.keep("proposed_plan", plan)
    else:
        plan = _propose(run, question)
    plan = _reviewed(run, question, plan)
    run.log.emit(
        "plan",
        f"Planned {len(plan.sub_queries)} sub-queries",
        sub_queries={s.id: s.text for s in plan.sub_queries},
    )
    return plan


def as_plan(edit: Plan | Sequence[str]) -> Plan:
    """A user's edit as a plan, or a UsageError."""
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


def _propose(run: RunContext, question: Question) -> Plan:
    survey = _survey(run, question)
    plan = run.reason(
        run.reasoner,
        "plan",
        question.text,
        [question, survey.findings],
        Plan,
        lambda: run.reasoner.plan(question, survey),
    )
    strays, lacking = run.editor.review_plan(question, plan) if run.editor else ([], [])
    lacking = [sub for sub in lacking if not _widens(question, sub)]
    strays += [sub for sub in plan.sub_queries if _widens(question, sub)]
    plan = run.checkpoint(
        "the plan fits the question",
        plan,
        lambda p: _faults(question, p, strays, lacking),
        lambda p: _repair(run, question, p, strays, lacking),
    )
    if run.reasoner is run.local and not run.is_vault_only and may_be_open(question.text):
        # One page or clipping would otherwise end the search on a question that has many answers.
        plan = plan.replace(
            sub_queries=[sub.replace(sources_needed=2) if sub.is_whole else sub for sub in plan.sub_queries]
        )
    plan = _completed(run, plan)
    run.keep("proposed_plan", plan)
    return plan


def _survey(run: RunContext, question: Question) -> Survey:
    """A language model's sub-queries can leave the machine, so it sees the vault only when nothing else is asked.

    The extractive planner takes only themes from it, and those stay home.
    """
    may_see_vault = run.reasoner is run.local or run.is_vault_only or run.request.share_vault
    if run.reasoner is run.local and not may_be_open(question.text):
        return Survey()
    if run.stored or "vault" not in run.sources or not may_see_vault or clauses(question.in_full):
        return Survey()
    whole = run.local.sub_query(question.in_full, question).replace(id="survey")
    findings = consult(run, question, whole, ["vault"]).findings
    return Survey(findings=findings, documents={f.source.digest: run.document(f.source) for f in findings})


def _adopt(run: RunContext, question: Question, edit: Plan) -> Plan:
    """The user's word stands: an edited plan is tested, but not repaired."""
    proposed = Plan.model_validate(run.store.get(run.id, "proposed_plan"))
    known = {sub.text: sub for sub in proposed.sub_queries}

    def filled(sub: SubQuery) -> SubQuery:
        if before := known.get(sub.text):  # a theme keeps its origin, or its words would leave the machine
            return sub.replace(origin=before.origin) if sub.dimensions or sub.sources_needed > 1 else before
        return run.reasoner.sub_query(sub.text, question)  # any criterion that came with it was for other words

    subs = [filled(sub) for sub in edit.sub_queries]
    plan = proposed.replace(sub_queries=subs, reasons=["edited by the user"])
    return _completed(run, plan)


def _completed(run: RunContext, plan: Plan) -> Plan:
    numbered = [sub.replace(id=f"q{n}") for n, sub in enumerate(plan.sub_queries, 1)]
    subs = [sub.replace(source_hints=_hints(run, sub)) for sub in numbered]
    stopping = [
        "every sub-query meets its coverage criterion",
        "a round of follow-ups makes no progress",
        f"{run.request.depth_cap} rounds of follow-ups have run",
    ]
    routes = {sub.id: ", ".join(ais) for sub in subs if (ais := run.route(sub)) and sub.origin != "vault"}
    return plan.replace(sub_queries=subs, stopping_criteria=stopping, ai_routes=routes)


def _hints(run: RunContext, sub: SubQuery) -> list[str]:
    """The vault first, then what the planner ranked, as far as the run has it; failing that, all that it has."""
    if sub.origin == "vault":  # its words are the notes' own
        return ["vault"]
    off = {"vault", *(name for name in get_args(SourceName) if name not in run.sources)}
    off |= set(get_args(ScholarName)) if "scholar" in off else set()
    ranked = [hint for hint in sub.source_hints if hint not in off]
    is_placed = "web" in ranked or "scholar" in ranked
    rest = [name for name in run.sources if not is_placed or name not in ("web", "scholar")]
    return list(dict.fromkeys([*(["vault"] if "vault" in run.sources else []), *ranked, *rest, *run.route(sub)]))


def _reviewed(run: RunContext, question: Question, plan: Plan) -> Plan:
    request = run.request
    was_clarified = request.caller == "user" and question.status == "COMPLETED"
    is_due = request.review_plan or (was_clarified and not request.yes and not was_told_to_go(run))
    run.keep("plan", plan)
    while is_due and not run.store.get(run.id, "approved"):
        reply = run.review_plan(plan) if run.review_plan else False
        if reply is False:
            raise Parked("plan_review", plan=plan)
        edited = plan if reply is True or reply is None or reply == plan else _adopt(run, question, as_plan(reply))
        if edited.sub_queries == plan.sub_queries:
            run.keep("approved", True)
        else:
            plan = edited
            run.keep("edited_plan", plan)
            run.keep("plan", plan)
    return plan


def _faults(question: Question, plan: Plan, strays: list[SubQuery], lacking: list[SubQuery]) -> list[str]:
    subs = plan.sub_queries
    faults = [f"The sub-query “{sub.text}” goes beyond the question." for sub in strays if sub in subs]
    if len(subs) > MOST_SUB_QUERIES:
        faults.append(f"The plan has more than {MOST_SUB_QUERIES} sub-queries.")
    is_whole = _covers(question, subs) and all(sub in subs for sub in lacking)
    return faults if is_whole else [*faults, "The plan leaves out part of the question."]


def _repair(run: RunContext, question: Question, plan: Plan, strays: list[SubQuery], lacking: list[SubQuery]) -> Plan:
    subs = [*(sub for sub in plan.sub_queries if sub not in strays), *lacking][:MOST_SUB_QUERIES]
    if not _covers(question, subs):
        subs = [run.reasoner.sub_query(question.in_full, question), *subs][:MOST_SUB_QUERIES]
    return plan.replace(sub_queries=subs)


def _widens(question: Question, sub: SubQuery) -> bool:
    asked = term_set(question.in_full)
    return bool(asked) and not asked & term_set(f"{sub.text} {sub.query}")


def _covers(question: Question, subs: Sequence[SubQuery]) -> bool:
    sentences = [question.text[start:end] for start, end in sentence_spans(question.text)]
    asking = [sentence for sentence in sentences if sentence.endswith("?")] or sentences  # the rest set the scene
    asked = subject_terms(" ".join([*asking, *question.answers])) - term_set(" ".join(PLAIN_WORDS))
    return bool(subs) and len(asked & term_set(" ".join(f"{s.text} {s.query}" for s in subs))) >= _COVERED_SHARE * len(
        asked
    )
