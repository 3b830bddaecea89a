"""Which statements of a report answer the question that a map put to it."""

from drp._records import Result
from drp._text.words import subject_terms, term_set, uses_cue

_KINDS = ["types", "kinds", "families", "forms", "categories", "variants", "approaches", "paradigms", "schools"]


def answers_in(result: Result, topic: str, by_words: bool) -> set[str]:
    """Nearly all that is said on a topic is relevant to any question that names it. So unless a language model chose
    the evidence, or the plan's cues did, a statement also has to use the words that set this question apart."""
    own = {sub.id: sub for sub in (result.plan.sub_queries if result.plan else []) if sub.origin == "question"}
    titles = {source.id: source.title for source in result.sources}
    apart = subject_terms(result.question) - subject_terms(f"{topic} main known")

    def is_to_the_point(said: str) -> bool:
        if apart and apart <= term_set(" ".join(_KINDS)):
            return uses_cue(said, [f"{kind} {joint}" for kind in _KINDS for joint in ("of", "to", "for")])
        return 4 * len(apart & term_set(said)) >= 3 * len(apart)

    return {
        claim.id
        for claim in result.claims
        for quote in claim.citations[:1]
        if (sub := own.get(claim.sub_query or ""))
        and (sub.cues or not by_words or is_to_the_point(f"{titles[quote.source]} {quote.heading} {quote.text}"))
    }
