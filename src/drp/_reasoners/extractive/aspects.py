"""The sides of a topic that questions ask about, and the words with which a text speaks to each."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Aspect:
    label: str
    template: str
    asked_by: str  # a pattern for the nouns that ask for it
    cue_text: str

    @property
    def cues(self) -> list[str]:
        return [cue.strip() for cue in self.cue_text.split(",")]


DEFINITION = Aspect(
    "the definition",
    "What {is} {topic}?",
    "definition|meaning",
    """is a, is an, are a, is the, are the, is when, refers to, refer to, defined as, known as, is called,
    definition, means that, consists of, a type of, a kind of, a form of, a family of""",
)
WORKINGS = Aspect(
    "how it works",
    "How {does} {topic} work?",
    "",
    """works by, work by, by using, by first, guarantee, without, mechanism, through,
    relies on, rely on, based on, uses, using, ensure,
    algorithm, process, step, consists of, in order to, so that, requires""",
)
LIMITS = Aspect(
    "the limits",
    "What are the limits of {topic}?",
    "limits|limitations?|drawbacks?|downsides?|disadvantages?|weakness(?:es)?|problems|risks|challenges"
    "|shortcomings|pitfalls|dangers|cons|criticisms?|objections|harms",
    """limitation, limited, drawback, downside, disadvantage, weakness, problem, problematic, risk, challenge,
    cannot, can't, can not, unable, impossible, fail, difficult, hard to, inefficient, overhead, expensive,
    costly, slow, unsolved, no guarantee, not guarantee, does not, do not, doesn't, don't, lack, suffer,
    vulnerable, danger, flaw,
    case against, critique, criticism, objection, tradeoff, trade offs, trade-off, trade-offs, worse""",
)
BENEFITS = Aspect(
    "the benefits",
    "What are the benefits of {topic}?",
    "benefits|advantages?|strengths|upsides|pros|merits",
    """benefit, advantage, advantageous, strength, improve, enable, allow, help, better, faster, fast, rapid,
    cheaper, cheap, low cost, inexpensive, easier, easy, simple, efficient, effective, useful, good, great""",
)
EXAMPLES = Aspect(
    "examples",
    "What {does} {topic} look like in practice?",
    "examples|applications|uses|use cases",
    """example, for instance, such as, e g, in practice, used in, used by, used for, used to, application,
    implementation, library, deployed, case study, real world, real-world""",
)
CAUSES = Aspect(
    "the causes",
    "What explains {topic}?",
    "causes|reasons|origins|drivers",
    """because, cause, due to, reason, leads to, lead to, led to, result, driven, drives, explain, arise,
    stems from, trigger, contribute, factor, responsible""",
)
EFFECTS = Aspect(
    "the consequences",
    "What are the consequences {of_it}?",
    "consequences|implications",
    "consequence, effect, impact, leads to, lead to, led to, results in, resulted in, implication, means that",
)
EVIDENCE = Aspect(
    "the evidence",
    "What evidence is there {on_it}?",
    "",
    "evidence, study, experiment, trial, found that, show, data, measured, observed, survey, percent, result",
)
OPEN = Aspect(
    "what is unsettled",
    "What remains unsettled about {topic}?",
    "open questions|open problems|controversies",
    """unclear, unknown, uncertain, unsolved, unresolved, open question, open problem, debate, controversial,
    disputed, disagree, not known, remains, critics, argue, sceptic, skeptic""",
)
IN_FAVOUR = Aspect(
    "the case for",
    "What speaks for {the_view}?",
    "",
    f"{EVIDENCE.cue_text}, {BENEFITS.cue_text}, because, should, need, argue, believe, support",
)
AGAINST = Aspect(
    "the case against",
    "What speaks against {the_view}?",
    "",
    """not, no, never, cannot, can't, doesn't, don't, isn't, against, reject, deny, objection, critic, criticism,
    contrary, wrong, doubt, fail, myth, dispute, mistaken""",
)
TRADE_OFFS = Aspect(
    "the trade-offs",
    "What are the trade-offs between {topic}?",
    "trade-?offs",
    """tradeoff, trade-off, trade-offs, trade offs, whereas, unlike, compared, than, instead of, in contrast,
    advantage, downside, at the cost, prefer, versus, vs, differ""",
)
NEEDS = Aspect(
    "what it takes",
    "What does it take to {action}?",
    "prerequisites|requirements",
    "need, require, must, should, have to, make sure, first, before, start, important, key, essential",
)
MISTAKES = Aspect(
    "common mistakes",
    "What goes wrong when people try to {action}?",
    "mistakes",
    "mistake, avoid, pitfall, wrong, fail, don't, do not, never, problem, careful, beware, trap, risk",
)

_ALL = (DEFINITION, LIMITS, BENEFITS, EXAMPLES, CAUSES, EFFECTS, OPEN, TRADE_OFFS, NEEDS, MISTAKES)
ASPECT_NOUN = "|".join(aspect.asked_by for aspect in _ALL)


def aspects_named(text: str) -> list[Aspect]:
    return [aspect for aspect in _ALL if re.search(rf"\b(?:{aspect.asked_by})\b", text, re.IGNORECASE)]
