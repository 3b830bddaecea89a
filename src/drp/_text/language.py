"""Which language a text is in, from its script and its small words."""

import re
from dataclasses import dataclass
from functools import lru_cache

from drp._text.lexicon import STOP_WORDS, wordset
from drp._text.words import UNSPACED, words

ENGLISH = "en"


@dataclass(frozen=True)
class LanguageProfile:
    stemmer: str = ""  # tantivy's name for its stemmer and stop words
    markers: frozenset[str] = frozenset()  # common words that give it away, none of them English
    asking: frozenset[str] = frozenset()  # question words
    fillers: frozenset[str] = frozenset()  # other words that say nothing of a question's subject
    joints: str = ""  # a pattern for what stands between two questions in one sentence
    compounds: bool = False  # whether it writes "garden hose" as one word


def _spaced(stemmer: str, small: str, asking: str, fillers: str, joints: str) -> LanguageProfile:
    # "was", "come" and their like ask a question, but do not show in which language.
    markers = wordset(f"{small} {asking}") - wordset("was come dove comment wo wen wat hoe qual")
    compounds = stemmer in ("german", "dutch")
    return LanguageProfile(stemmer, markers, wordset(asking), wordset(fillers), joints, compounds)


LANGUAGE_PROFILES = {
    "de": _spaced(
        "german",
        small="""der das und ist nicht ein eine einen einer einem eines dem mit sich auf für von zu im sind wird werden
        wurde wurden auch bei beim nach aus oder als über hatte haben kein keine zum zur ich wir sie mein meine meinen
        unser unsere kann muss soll sollte gibt vom gegen ohne zwischen durch nur noch sehr wenn weil dass bis vor
        kostet bedeutet passiert hilft braucht macht heißt liegt steht erkläre""",
        asking="""was wer wen wem wessen wo wann warum wieso weshalb wie welche welcher welches welchen welchem wofür
        wozu womit woher wohin woran worauf woraus wodurch wovon worin""",
        fillers="""viel viele oft lange soll sollte sollten muss müssen darf gibt wurde wurden beim bitte erkläre
        eigentlich genau notizen weiß steht""",
        joints="und|oder",
    ),
    "es": _spaced(
        "spanish",
        small="""el los las la una un es en por para del se fue más pero sus su está están tiene tienen que de y lo
        muy entre sobre cada desde hasta puede debe mis hace""",
        asking="qué quién quiénes cuál cuáles cuándo dónde adónde cómo cuánto cuánta cuántos cuántas",
        fillers="hay debe debo deben puede puedo pueden hace ser explica notas cada",
        joints="y|o",
    ),
    "fr": _spaced(
        "french",
        small="""le les la des une un est de en dans du qui que pas sur au aux avec sont été ce cette ne elle ont il
        mais faut peut""",
        asking="quoi quel quelle quels quelles quand où pourquoi comment combien qu'est-ce est-ce",
        fillers="faut peut doit est quoi",
        joints="et|ou",
    ),
    "it": _spaced(
        "italian",
        small="il di che è della delle degli sono gli nel nella più anche una un la le si del alla dei",
        asking="chi cosa quale quali quando dove perché come quanto quanta quanti quante",
        fillers="deve può bisogna",
        joints="e|o",
    ),
    "pt": _spaced(
        "portuguese",
        small="não uma ao dos das foi são em é que de para por se na mais está tem também pelo pela",
        asking="quem qual quais quando onde como quanto quanta quantos quantas",
        fillers="deve pode é",
        joints="e|ou",
    ),
    "nl": _spaced(
        "dutch",
        small="het een van zijn niet dat voor ook wordt worden de en bij naar uit moet ik te",
        asking="wat wie waar wanneer waarom hoe hoeveel welk welke",
        fillers="vaak lang",
        joints="en|of",
    ),
    "ru": _spaced(
        "russian",
        small="",
        asking="что кто где когда почему зачем как какой какая какое какие сколько",
        fillers="нужно можно такое",
        joints="и|или",
    ),
    "zh": LanguageProfile(
        asking=wordset(
            """为什么 為什麼 什么时候 什麼時候 什么 什麼 怎么样 怎么办 怎么 怎麼 怎样 如何 为何 多少
            多久 多长时间 多长 多大 哪里 哪裡 哪儿 哪些 哪个 哪种 哪 谁 誰 几 幾 是否 吗 嗎 呢"""
        ),
        fillers=wordset("请问 应该 應該 需要 可以 我们 一个 一次 的 了 是 在 和 有 我 要 会 能 把 被 它 这 那 都 才"),
        joints="以及|还有|另外",
    ),
    "ja": LanguageProfile(
        asking=wordset("なぜ どう どの どこ どれ どんな どちら いつ いくら いくつ だれ 誰 何"),
        fillers=wordset("教えて 必要 場合"),
        joints="そして|また",
    ),
    # Searched by meaning and by whole words. The markers are Nordic, Slavic, Turkish, Indonesian and the like.
    "other": LanguageProfile(
        markers=wordset(
            """och att är det som på inte ikke hvad hvor hvordan varför się nie że oraz dla jak czy jsou bir için ile
            nedir nasıl yang dengan untuk adalah tidak että mikä miksi hogy és și în của và là không"""
        )
    ),
}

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
