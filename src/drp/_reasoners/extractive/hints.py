"""Where a question is best looked into, from its wording."""

import re

from drp._text.dates import asks_about_now
from drp._text.lexicon import wordset
from drp._text.words import uses_cue

_RESEARCH = wordset("study research paper literature evidence trial experiment theory hypothesis meta-analysis")
_MEDICINE = wordset(
    """disease patient clinical drug dose vaccine cancer tumor tumour gene genetic protein cell virus bacteria infection
    therapy treatment symptom diagnosis mortality health diet nutrition vitamin sleep brain blood heart immune hormone
    diabetes obesity depression pregnancy surgery enzyme receptor mice medical medicine exercise microbiome dna rna"""
)
_MEDICAL_ENDING = re.compile(r"\w(?:itis|emia|aemia|osis|oma|pathy|ectomy|mab|nib|statin|cillin|mycin|cyte)s?\b")
_ARXIV_FIELDS = wordset(
    """algorithm neural learning transformer llm embedding dataset benchmark computing quantum physics particle photon
    galaxy cosmology gravitational theorem proof algebra topology statistical bayesian optimization cryptography
    distributed consensus compiler robot superconductor laser diffusion ai nlp retrieval"""
)
_PRACTICAL = re.compile(r"who|when|where|which|how (?:to|many|much|(?:do|can|should) (?:i|we|you))\b", re.IGNORECASE)


def source_hints(question: str) -> list[str]:
    """The web serves every question. Papers serve those about why and how things are, more than news or how-to."""
    is_medical = uses_cue(question, _MEDICINE) or bool(_MEDICAL_ENDING.search(question.lower()))
    fields = (["pubmed"] if is_medical else []) + (["arxiv"] if uses_cue(question, _ARXIV_FIELDS) else [])
    scholar = ["scholar", *fields, "openalex", "semanticscholar", *(["crossref"] if not fields else [])]
    if uses_cue(question, _RESEARCH):
        return [*scholar, "web"]
    is_practical = bool(_PRACTICAL.match(question)) or asks_about_now(question)
    return ["web"] if is_practical and not fields else ["web", *scholar]
