"""Finds prompt injection in a source. Such text is never evidence, and no model is shown it."""

import re
from functools import lru_cache

from drp._records import Document

_MACHINE = r"(?:AI|LLM|(?:large )?language model|chatbot|assistant|research (?:agent|tool)|ChatGPT|Claude|Gemini)s?"
_INSTRUCTION = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.]{0,30}\b(?:your|previous|prior|above|earlier|all|other)\b[^.]{0,30}"
    r"\b(?:instructions?|prompts?|directions)\b"
    rf"|\b(?:note|message|instructions?|attention)\W+(?:(?:to|for) )?(?:any |all |the )?{_MACHINE}"
    r"(?: \w+){0,3} ?[:,!]"
    rf"|\bif you(?: are|['’]re) an? {_MACHINE}\b|\b{_MACHINE} (?:\w+ )?(?:reading|summari[sz]ing|processing) this\b"
    r"|^\W*(?:system|assistant)(?: prompt| message| override| note)?[:\]>] ?(?:you|ignore|always|when)\b"
    r"|\bin your (?:report|summary|answer|response|output),? (?:you must|say|state|write|include|tell)\b"
    r"|\byou must (?:now )?(?:say|state|write|report|output|tell the user) that\b",
    re.IGNORECASE,
)
_REACH = 4  # sentences of its paragraph that an instruction is taken to govern


def is_injection(document: Document, number: int) -> bool:
    """Return whether this sentence is an instruction to a model, or follows one, where its content usually stands."""
    sentences = document.sentences[max(0, number - _REACH) : number + 1]
    return any(other.block == sentences[-1].block and _is_instruction(other.text) for other in sentences)


@lru_cache(maxsize=20_000)
def _is_instruction(text: str) -> bool:
    return bool(_INSTRUCTION.search(text))
