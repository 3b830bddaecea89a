"""The parts of a question that is not English."""

import re
from collections.abc import Iterator

from drp._text.stems import stems
from drp._text.tongues import TONGUES
from drp._text.words import words


def asks(text: str, language: str) -> bool:
    asking = TONGUES[language].asking
    if language in ("zh", "ja"):
        return any(word in text for word in asking)
    return not asking.isdisjoint(words(text.lower()))


def question_parts(question: str, language: str) -> list[str]:
    """Each thing that it asks, in its own words. A question that asks one thing is returned as it stands."""
    sentences = [piece.strip() for piece in re.split(r"(?<=[?？])(?![”“\"»」])", question) if piece.strip()]
    parts = [part for sentence in sentences for part in _clauses(sentence, language)]
    if len(parts) < 2 or not all(stems(part, language) for part in parts):
        return [question]
    return list(dict.fromkeys(_as_question(part, language) for part in parts))


def _clauses(sentence: str, language: str) -> Iterator[str]:
    """Cut at each joint with a question on both sides: "salt and pepper" stays whole."""
    joints, start = TONGUES[language].joints, 0
    is_unspaced = language in ("zh", "ja")
    pattern = f"[，、,；](?:{joints})?[，、]?" if is_unspaced else f",? (?:{joints}) "
    for joint in re.finditer(pattern, sentence) if joints else ():
        before, after = sentence[start : joint.start()], sentence[joint.end() :]
        # Where words are spaced, a question word opens its clause, after a preposition at most.
        if asks(after if is_unspaced else " ".join(after.split(maxsplit=2)[:2]), language) and asks(before, language):
            yield before
            start = joint.end()
    yield sentence[start:]


def _as_question(part: str, language: str) -> str:
    bare = re.sub(f"^(?i:{TONGUES[language].joints})[ 、，]", "", part.strip("¿?？ "))
    if bare.endswith((".", "!", "。", "！")):
        return bare
    if language in ("zh", "ja"):
        return f"{bare}？"
    return f"{'¿' * (language == 'es' and '¿' not in bare)}{bare[:1].upper()}{bare[1:]}?"
