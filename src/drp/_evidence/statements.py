"""Which sentences of a source can stand alone in a report."""

import re
from dataclasses import dataclass
from itertools import pairwise

from drp._evidence.planted import is_planted
from drp._records import Document, Sentence
from drp._text.language import ENGLISH, is_english, language_of
from drp._text.lexicon import (
    AUXILIARIES,
    BASE_VERBS,
    DETERMINERS,
    PREPOSITIONS,
    STOP_WORDS,
    THIRD_PERSON_VERBS,
    is_past,
    is_verb,
    wordset,
)
from drp._text.phrases import tokens
from drp._text.sentences import ends_sentence
from drp._text.tongues import TONGUES
from drp._text.words import capitalised, term_set, word_count

_FEWEST_WORDS, _MOST_WORDS = 5, 95
_MOST_SENTENCES = 3
_EXPLANATION_WORDS = 70

# Openers that only tie a sentence to the one before. Without them it says the same.
_CONNECTIVE = re.compile(
    r"^(?:(?:however|thus|therefore|hence|so|also|moreover|furthermore|additionally|in addition|meanwhile|still"
    r"|yet|finally|lastly|secondly|second|thirdly|third|firstly|first|similarly|likewise|indeed|in fact"
    r"|of course|basically|nevertheless|nonetheless|consequently|as a result|in other words|that said|now"
    r"|well|again|plus|besides|in contrast|by contrast|on the other hand|conversely|overall|importantly"
    r"|unfortunately|fortunately|interestingly|as such|in short|in summary|in conclusion|ultimately), "
    r"|(?:but|and|yet|thus|therefore|however(?! (?:much|many|you|we)\b)) |(?:note|nb|tl;?dr)[:;] "
    r"|(?:it is important to |it's important to )?note that )+",
    re.IGNORECASE,
)
_NAVIGATION = re.compile(
    r"^(?:see|read more|more (?:on|in|info|discussion|details)|click|subscribe|sign up|follow us"
    r"|share|related|source|sources|image"
    r"|photo|credit|watch|check out|todo|from|via|(?:figure|fig\.|table) \d+[:.])(?:\b|\s)(?!\w+ (?:is|are)\b)"
    r"|\b(?:click here|see also|our newsletter|all rights reserved|privacy policy|affiliate links?)\b"
    r"|\b(?:this|the next|the previous) (?:blog ?post|post|page|section|chapter|note|essay)\b"
    r"|\b(?:the|see|shown|described|mentioned|as|diagram|figure|table|example|code|image) (?:above|below)\b"
    r"|^(?:above|below) (?:is|are)\b|\bas follows\b[^:]*$|\b(?:of|are|is|do|have) the following\b[^:]*$|\bhere\W*$"
    r"|\b(?:we|i)(?:['’]ll| will) (?:talk|see|discuss|cover|get to|come back|look|explore)\b|^let['’]s\b"
    r"|^for [^,]+, see\b|^inspired by\b|^(?:they|these)\b.*\brespectively\b",
    re.IGNORECASE,
)
_LEANS_ON_PREVIOUS = re.compile(
    r"^\W*(?:that|those|such|here|both(?= \w+ (?!and))|neither|another|then|instead|otherwise|or|so|also|which"
    r"|for (?:example|instance)|e\.g|i\.e|in (?:that|which|either|both) cases?|each of|all of (?:them|which)"
    r"|the (?:latter|former|other|same|second|third|rest|result|reason|idea|answer)(?! (?:of|for|that|behind))"
    r"|doing so|at (?:that|the same) (?:point|time)|because of (?:that|it)|to do (?:so|that)|if (?:so|not),"
    r"|one (?:such|of (?:them|those))|others?|there,|yes|no,|earlier,)(?:\b|(?<=,))",
    re.IGNORECASE,
)
_EMPTY_IT = re.compile(
    r"\bit(?:['’]s| is| was| (?:can|may|would|will) be| has been| turns| seems| takes| becomes)"
    r"(?! (?:the|an?) (?:\w+ ){1,2}that\b)(?: [\w-]+){0,4} (?:to|that|whether|how|why)\b",
    re.IGNORECASE,
)
_SYMBOL = re.compile(r"[=∪∩⊂⊆→⇔⇒∈]")
_PERSONS = wordset("he she him his her hers")
_THINGS = wordset("it its they their them")
_TIMES = wordset("year month week weekend morning season summer winter spring autumn fall century decade days")
_ITSELF = wordset("paper study work review article report")


@dataclass(frozen=True)
class Quotable:
    """One sentence, or a few where the last needs those before it."""

    sentences: tuple[Sentence, ...]
    needs_subject: bool = False  # it continues its note's title or heading: "Provides causal consistency."

    @property
    def text(self) -> str:
        return as_prose([sentence.text for sentence in self.sentences])


def continued(statement: Quotable, document: Document) -> Quotable:
    """The statement with the rest of its paragraph, or as much of that as makes one short explanation."""
    span = list(statement.sentences)
    after = document.sentences.index(span[-1]) + 1
    for number, sentence in enumerate(document.sentences[after : after + _MOST_SENTENCES - len(span)], after):
        length = sum(word_count(each.text) for each in [*span, sentence])
        is_next = sentence.block == span[-1].block and sentence.form == "prose" and _is_quotable(sentence)
        if (
            not (is_next and _carries_on(sentence.text, span))
            or length > _EXPLANATION_WORDS
            or is_planted(document, number)
        ):
            break
        span.append(sentence)
    return Quotable(tuple(span), statement.needs_subject)


def _carries_on(text: str, before: list[Sentence]) -> bool:
    """Whether a sentence stays with the matter of those before it: by a word that they share, or by pointing back."""
    points_back = _CONNECTIVE.match(text) or _LEANS_ON_PREVIOUS.match(text)
    has_pronoun = not (_THINGS | {"this", "these"}).isdisjoint(tokens(text.lower())[:4])
    return bool(points_back or has_pronoun or any(term_set(text) & term_set(earlier.text) for earlier in before))


def as_prose(sentences: list[str]) -> str:
    """Sentences as a report prints them: no leading connective, a capital, and a full stop each."""
    closed = map(_closed, [without_connective(sentences[0]), *sentences[1:]])
    text = " ".join(map(capitalised, closed))
    return text if "„" in text else _with_paired_quotes(text)  # German closes with the mark that English opens with


def _closed(sentence: str) -> str:
    if ends_sentence(sentence):
        return sentence
    return sentence.rstrip(",;:，；：、") + ("。" if language_of(sentence) in ("zh", "ja") else ".")


def _with_paired_quotes(text: str) -> str:
    """A sentence from the start or end of a longer quotation has only one of its marks."""
    opened = len(re.findall(r'“|(?<![^\s(])"(?=\S)', text)) - len(re.findall(r'”|(?<=[^\s(])"', text))
    straight = '"' in text
    return (
        text + '”"'[straight]
        if opened == 1
        else '“"'[straight] + text
        if opened == -1 and not re.search(r'\d"', text)
        else text
    )


def without_connective(text: str) -> str:
    return _CONNECTIVE.sub("", text) or text


def statement_at(document: Document, number: int) -> Quotable | None:
    """The shortest statement that ends with this sentence and makes sense alone, if there is one."""
    sentences = document.sentences
    if is_planted(document, number):
        return None
    for first in range(number, max(-1, number - _MOST_SENTENCES), -1):
        span = tuple(sentences[first : number + 1])
        opening, length = span[0], sum(word_count(sentence.text) for sentence in span)
        adjacent = len(span) == 1 or (span[1].block - opening.block <= 1 and span[1].heading == opening.heading)
        if not (adjacent and _is_quotable(opening)) or length > _MOST_WORDS:
            return None
        opens_section = first == 0 or sentences[first - 1].heading != opening.heading
        leans = dangles(without_connective(opening.text))
        if leans and not (opens_section and language_of(opening.text) != ENGLISH):
            continue
        if length < _FEWEST_WORDS:
            return None
        if leans:  # "この町の…" at the top of a note can only mean what the title names
            return Quotable(span, needs_subject=True)
        if opening.form == "row" or not _is_fragment(opening, opens_section):
            return Quotable(span)
        return Quotable(span, needs_subject=True) if opens_section and opening.form != "item" else None
    return None


def _is_quotable(sentence: Sentence) -> bool:
    text = sentence.text
    if sentence.form == "debris" or text.rstrip('"”’)」»').endswith(("?", ":", ",", "？", "：", "，", "、")):
        return False
    letters = sum(c.isalpha() or c == " " for c in text)
    if sentence.form != "list" and len(_SYMBOL.findall(text)) > 3:
        return False  # more formula than sentence
    balanced = text.count("(") == text.count(")")
    return balanced and letters > 0.6 * len(text) and not _NAVIGATION.search(without_connective(text))


def _is_fragment(sentence: Sentence, opens_section: bool) -> bool:
    if language_of(sentence.text) != ENGLISH:  # the tests below know only English grammar
        return not (sentence.text[0].isalnum() or sentence.text[0] in "\"“„‘'«»$€£¿¡「『《【（")
    parts = tokens(without_connective(sentence.text))
    first, second = parts[0].lower(), parts[1].lower() if len(parts) > 1 else "."
    if not parts[0][0].isalnum() and parts[0] not in "\"“‘'$€£¿¡「":
        return True
    noun_follows = not (is_verb(second) or second in PREPOSITIONS or second in ("and", "that", "which", "or", ","))
    if (first in AUXILIARIES and not second[0].isdigit() and not parts[1][:1].isupper()) or (
        first in THIRD_PERSON_VERBS and noun_follows
    ):
        return True
    if sentence.form == "list" or (not sentence.text.isascii() and not any(p.lower() in STOP_WORDS for p in parts)):
        return False
    if opens_section and is_english(sentence.text) and _is_gloss(parts):
        return True
    if ends_sentence(sentence.text) and not (parts[0].islower() and parts[0].isalpha()):
        return False
    return not _has_subject_and_verb(parts)


def _is_gloss(parts: list[str]) -> bool:
    """Openings like "A faster variant of X." and "X which runs anywhere." describe the note's title, not X."""
    if parts[0].lower() in ("similar", "like", "related", "based", "sometimes", "also", "often", "short"):
        return "," not in parts
    return (parts[0] in ("A", "An") or parts[1:2] in (["which"], ["that"])) and not has_main_verb(" ".join(parts))


def has_main_verb(text: str) -> bool:
    """A guess, which errs towards no where the verb is an uncommon one."""
    parts = tokens(text)
    verbs = [n for n, word in enumerate(parts) if n and is_verb(word) and parts[n - 1].lower() not in DETERMINERS]
    # An unlisted verb gives itself away before an article: "heats a house".
    verbs += [
        n for n, word in enumerate(parts[2:-1], 2) if _may_take_object(word) and parts[n + 1] in ("a", "an", "the")
    ]
    relative = next((n for n, word in enumerate(parts) if word in ("that", "which", "where", "who")), len(parts))
    finite = [n for n in verbs if not (is_past(parts[n]) and parts[n + 1 : n + 2] in (["by"], ["for"], ["as"]))]
    if parts[:1] in (["A"], ["An"]):  # "A state machine" has no verb: after a singular it would be "states"
        finite = [n for n in finite if parts[n] not in BASE_VERBS]
    # Past a relative clause, only a second auxiliary is sure to be the main verb.
    return any(n < relative or (parts[n] in AUXILIARIES and n > relative + 1) for n in finite) or not is_english(text)


def _may_take_object(word: str) -> bool:
    return word.islower() and word.endswith("s") and word not in STOP_WORDS


def _has_subject_and_verb(parts: list[str]) -> bool:
    """Whether a verb turns up in the main clause, after something that could be its subject."""
    if is_verb(parts[0].lower()) and parts[1:2] and parts[1] not in AUXILIARIES:
        return False
    for before, word in pairwise(parts):
        if word in ("that", "which", "who", "where", "(", "to"):
            return False
        is_contraction = word.endswith(("n't", "n’t", "'re", "’re"))
        if (is_verb(word) or is_contraction) and before.lower() not in DETERMINERS | PREPOSITIONS:
            return not word.endswith("ed") or before.lower() not in ("also", "often", "sometimes", "usually")
    return False


def dangles(text: str) -> bool:
    """Whether the sentence points at something that only an earlier one names."""
    if (language := language_of(text)) != ENGLISH:
        return TONGUES[language].points_back(text)
    return bool(_LEANS_ON_PREVIOUS.match(text)) or _has_loose_pronoun(text)


def _has_loose_pronoun(text: str) -> bool:
    parts = tokens(_EMPTY_IT.sub("", text))
    named = nouns = 0
    for i, token in enumerate(parts):
        word = re.sub(r"['’](s|re|ll|d|ve)$", "", token.lower())
        following = parts[i + 1].lower() if i + 1 < len(parts) else "."
        is_speaker = i > 0 and parts[i - 1] in '"”'  # a name inside the quotation is not who said it
        if (word in _PERSONS and (is_speaker or not named)) or (word in _THINGS and not nouns):
            return True
        if (word == "here" and following == ",") or (word == "respectively" and parts.count("and") < 2):
            return True
        if word in ("first", "second", "other", "latter", "former") and following == "one":
            return True
        if word == "such" and following != "as" and following != "that" and nouns < 6:
            return True
        if word in ("this", "these") and following not in _TIMES | _ITSELF and (nouns < 6 or not following.isalpha()):
            return True
        nouns += word.isalpha() and word not in STOP_WORDS and not is_verb(word) and not word.endswith("ly")
        named += token[0].isupper() and word not in STOP_WORDS
    return False
