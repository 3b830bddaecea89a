"""An AI's answer as a document, and the statements in it."""

import re

from drp._llm.completion import Completion
from drp._records import Document
from drp._sources.ai.prompting import NOTHING_FOUND
from drp._sources.pages import document_from_text

ADDRESS = r"https?://(?:[^\s<>()\[\]\"`]|\([^\s()]*\))+"
_LINK = re.compile(rf"!?\[([^\[\]\n]*)\]\(<?{ADDRESS}>?(?: \"[^\"\n]*\")?\)")
_CITED = rf"(?>{_LINK.pattern}|<?{ADDRESS}>?)"
_CITATION = re.compile(
    rf" ?(?<!\])\((?:(?:sources?|see):? ?)?(?:{_CITED}[,; ]*)+\)| ?\[\^?[\d, ]+\](?:\({ADDRESS}\)|(?!\())"
    rf"| ?\bsources?: *(?:{_CITED}[,; ]*)+(?<![,; ])| ?\ue200[^\ue201\n]*\ue201| ?【[^】\n]*†[^】\n]*】",
    re.IGNORECASE,
)
_BARE = re.compile(rf" ?<?(?:{ADDRESS}|\bwww\.[^\s<>()]+)(?<![.,;:])>?", re.IGNORECASE)
_LIST_OF_SOURCES = re.compile(r"^[#* ]*(?:sources|references|citations)[*: ]*$", re.IGNORECASE | re.MULTILINE)
_ASIDE = re.compile(
    rf"{NOTHING_FOUND}|^(?:(?:\w+,|Now) )?(?:I(?:['’]\w+)?|[Ll]et me|[Mm]y search\w*|[Ww]ould you|[Hh]ere(?:['’]s| is"
    r"| are)) |^Based on .{0,40}search.{0,20}, (?:I|here)\b"
)


def as_document(answer: Completion) -> Document:
    """Without its addresses, so that none that drp could not confirm can be cited."""
    text = _LIST_OF_SOURCES.split(answer.text)[0]
    document = document_from_text(_BARE.sub("", _LINK.sub(r"\1", _CITATION.sub("", text))))
    return document.replace(sentences=document.sentences[:-1]) if answer.is_cut_off else document


def statements_in(document: Document) -> list[int]:
    """The numbers of the sentences that speak of the world. "I could not find when it opened" is no finding."""
    return [
        n for n, s in enumerate(document.sentences) if s.form not in ("debris", "code") and not _ASIDE.search(s.text)
    ]
