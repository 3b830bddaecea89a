"""Which language a text is in, from its script and its small words."""

import re
from functools import lru_cache

from drp._text.language_profiles import LANGUAGE_PROFILES
from drp._text.lexicon import STOP_WORDS, wordset
from drp._text.words import UNSPACED, words

ENGLISH = "en"

# The commonest small words of the larger languages written in Latin letters, less any that English has too.
_FOREIGN = wordset(
    """der das und ist nicht ein eine einen einer dem mit sich auf für von zu im sind wird werden wurde auch
    bei nach aus oder als über wie hatte haben kein keine zum zur
    le les des une est et dans du pour qui que pas sur au aux avec sont été ce cette ne elle ont
    el los las una es en por para con del se fue más pero sus como está tiene
    il di che è della delle degli sono gli nel nella più anche não uma os ao dos das foi são em um
    het een van zijn niet dat voor ook wordt och att är det som på av inte og ikke til ett
    się nie jest że oraz dla na je jsou pro bir ve bu için ile yang dan dengan untuk adalah tidak
    ja ei että oli az és egy hogy nem și este în của và là không de la"""
)
_SHARED = wordset("a i me no so in an am was will do as on is we by he to her also for of at all via")
_MARKERS = frozenset().union(*(language_profile.markers for language_profile in LANGUAGE_PROFILES.values()))
_SIGNS = _MARKERS | {"die", "den"}
_NAME_OPENERS = wordset("el los las la le les il de del des du van von")
# English borrows these ("de facto", "en route", "x y"), so it takes two of them to count as one sign.
_BORROWED = wordset("de en y la le un el se su lo na te au est il di du del van von mis ne des")
_IN_A_NAME = re.compile(r"(?<=[a-z] )(?:(?:de|del|la|las|los|van|von|di|du|le) )+(?:der )?(?=[A-Z])")
# Articles that are English words too count only before a noun, which German writes with a capital.
_GERMAN_ARTICLE = re.compile(
    r"\b(?:[Dd]ie|den|am) [A-ZÄÖÜ][a-zäöüß]+ (?=[a-zäöü])|\b(?:die|den) [A-ZÄÖÜ][a-zäöüß]+[.?]"
)
_HAN_OR_KANA = re.compile(f"[{UNSPACED}]")
_KANA = re.compile("[\u3041-\u30fa]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1cff\uac00-\ud7af]")
_TELLING_CHARACTER = re.compile(f"[¿¡\u0370-\u1cff\uac00-\ud7af{UNSPACED}]")
_CYRILLIC = re.compile("[а-я]")
_LATIN = re.compile("[A-Za-z]")
_SAMPLE = 1200  # characters


def language_of(text: str) -> str:
    """Return a language's code. Any but ENGLISH takes clear signs, since it costs a large download."""
    sample = text[:_SAMPLE]
    return ENGLISH if _is_plainly_english(sample) else _language_of(sample)


def _is_plainly_english(text: str) -> bool:
    """A quick look, which is all that nearly every passage of an English vault costs."""
    if not text.isascii() and _TELLING_CHARACTER.search(text):
        return False
    return text.count(" the ") > len(text) / 150 or _SIGNS.isdisjoint(text.lower().split())


@lru_cache(maxsize=4_000)
def _language_of(text: str) -> str:
    found = _IN_A_NAME.sub("", text).replace("¿", " ").replace("¡", " ").split()
    small = [word for word in found[1:] if word.islower()] + _opener(found)
    english = sum(0.4 if word in _SHARED else 1 for word in small if word in STOP_WORDS)
    if by_script := not text.isascii() and _by_script(text, english):
        return by_script
    marked = [(word, 0.5 if word in _BORROWED else 1.0) for word in small if word in _MARKERS]
    votes = {
        code: sum(say for word, say in marked if word in language_profile.markers)
        for code, language_profile in LANGUAGE_PROFILES.items()
    }
    if "¿" in text or "¡" in text:
        votes["es"] += 3
    votes["de"] += len(_GERMAN_ARTICLE.findall(text))
    for code, letters in (("es", "áíóúñ"), ("de", "äöüß")):
        if any(letter in word for word in small for letter in letters):
            votes[code] += 0.5
    best = max(votes, key=votes.__getitem__)
    # One small word settles a short question, but not a long list of names.
    return best if votes[best] > english and votes[best] >= max(1, len(found) / 16) else ENGLISH


def _opener(found: list[str]) -> list[str]:
    """The first word, unless it is an acronym ("MIT") or may begin a name ("El Niño")."""
    if not found or (found[0].isupper() and len(found[0]) > 1):
        return []
    is_name = found[0].lower() in _NAME_OPENERS and "".join(found[1:2])[:1].isupper()
    return [] if is_name else [found[0].lower()]


def _by_script(text: str, english: float) -> str:
    unspaced, other = len(_HAN_OR_KANA.findall(text)), len(_OTHER_SCRIPT.findall(text))
    latin = len(_LATIN.findall(text)) if unspaced or other else 0
    # Chinese is full of names in Latin letters, but has no English small words between them.
    if unspaced > (latin if english >= 1 else latin / 8):
        return "ja" if len(_KANA.findall(text)) > unspaced / 20 else "zh"
    if other > latin:
        return "ru" if _CYRILLIC.search(text) else "other"
    return ""


def is_english(text: str) -> bool:
    """Whether the English models can be trusted with it. Less is needed to doubt that than to name a language."""
    letters = [c for c in text[:4000] if c.isalpha()]
    if sum(c > "\u024f" for c in letters) > 0.3 * len(letters):
        return False
    found = words(text[:4000])
    # "de" and "van" between capitals are part of a name.
    small = [w.lower() for n, w in enumerate(found) if (w.islower() or n == 0) and not _inside_name(found, n)]
    foreign = sum(word in _FOREIGN for word in small)
    english = sum(1 if word not in _SHARED else 0.4 for word in small if word in STOP_WORDS)
    return foreign <= english and language_of(text) == ENGLISH


def _inside_name(found: list[str], n: int) -> bool:
    return found[n] in ("de", "van", "von", "la", "del", "di", "du") and "".join(found[n + 1 : n + 2])[:1].isupper()
