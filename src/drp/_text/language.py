"""The languages that drp knows, and which of them a text is in, judged by its script and its small words.

A library would name more languages. Those that keep short English queries English cost too much to load in every
search; docs/figures.md has the figures.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from drp._text.lexicon import STOP_WORDS, wordset
from drp._text.words import UNSPACED

ENGLISH = "en"
UNSPACED_LANGUAGES = ("zh", "ja")


@dataclass(frozen=True)
class LanguageProfile:
    """The words of a language other than English that detection and search go by."""

    stemmer: str = ""  # tantivy's name for its stemmer and stop words
    markers: frozenset[str] = frozenset()  # common words that give it away, none of them English
    asking: frozenset[str] = frozenset()  # question words
    fillers: frozenset[str] = frozenset()  # other words that say nothing of a question's subject
    joints: str = ""  # a pattern for what stands between two questions in one sentence
    compounds: bool = False  # whether it writes "garden hose" as one word


def _profile(stemmer: str, small: str, asking: str, fillers: str, joints: str) -> LanguageProfile:
    # "was", "come" and their like ask a question, but do not show in which language.
    markers = wordset(f"{small} {asking}") - wordset("was come dove comment wo wen wat hoe qual")
    compounds = stemmer in ("german", "dutch")
    return LanguageProfile(stemmer, markers, wordset(asking), wordset(fillers), joints, compounds)


LANGUAGE_PROFILES = {
    "de": _profile(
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
    "es": _profile(
        "spanish",
        small="""el los las la una un es en por para del se fue más pero sus su está están tiene tienen que de y lo
        muy entre sobre cada desde hasta puede debe mis hace""",
        asking="qué quién quiénes cuál cuáles cuándo dónde adónde cómo cuánto cuánta cuántos cuántas",
        fillers="hay debe debo deben puede puedo pueden hace ser explica notas cada",
        joints="y|o",
    ),
    "fr": _profile(
        "french",
        small="""le les la des une un est de en dans du qui que pas sur au aux avec sont été ce cette ne elle ont il
        mais faut peut""",
        asking="quoi quel quelle quels quelles quand où pourquoi comment combien qu'est-ce est-ce",
        fillers="faut peut doit est quoi",
        joints="et|ou",
    ),
    "it": _profile(
        "italian",
        small="il di che è della delle degli sono gli nel nella più anche una un la le si del alla dei",
        asking="chi cosa quale quali quando dove perché come quanto quanta quanti quante",
        fillers="deve può bisogna",
        joints="e|o",
    ),
    "pt": _profile(
        "portuguese",
        small="não uma ao dos das foi são em é que de para por se na mais está tem também pelo pela um os",
        asking="quem qual quais quando onde como quanto quanta quantos quantas",
        fillers="deve pode é",
        joints="e|ou",
    ),
    "nl": _profile(
        "dutch",
        small="het een van zijn niet dat voor ook wordt worden de en bij naar uit moet ik te",
        asking="wat wie waar wanneer waarom hoe hoeveel welk welke",
        fillers="vaak lang",
        joints="en|of",
    ),
    "ru": _profile(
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
            nedir nasıl yang dengan untuk adalah tidak että mikä miksi hogy és și în của và là không
            og til av ett jest je pro ve bu dan ja ei oli az egy nem"""
        )
    ),
}

_MARKERS = frozenset().union(*(profile.markers for profile in LANGUAGE_PROFILES.values()))
_SIGNS = _MARKERS | {"die", "den"}
# English small words that other languages have too.
_SHARED = wordset("a i me no so in an am was will do as on is we by he to her also for of at all via")
# Markers that turn up in English too: "de facto", "en route", "x y", "pro tips".
_BORROWED = wordset(
    """de en y la le un el se su lo na te au est il di du del van von mis ne des
    um os em dos og til av ett jest je pro ve bu dan ja ei oli az egy nem"""
)
# A small word is one vote for its language. These count for less, or for more.
_SHARED_VOTE, _BORROWED_VOTE, _ACCENT_VOTE, _INVERTED_MARK_VOTE = 0.4, 0.5, 0.5, 3
_WORDS_PER_VOTE = 16  # one small word settles a short question, but not a long list of names
_ACCENTS = {"es": "áíóúñ", "de": "äöüß"}
_NAME_OPENERS = wordset("el los las la le les il de del des du van von")
_IN_A_NAME = re.compile(r"(?<=[a-z] )(?:(?:de|del|la|las|los|van|von|di|du|le) )+(?:der )?(?=[A-Z])")
# Articles that are English words too count only before a noun, which German writes with a capital.
_GERMAN_ARTICLE = re.compile(
    r"\b(?:[Dd]ie|den|am) [A-ZÄÖÜ][a-zäöüß]+ (?=[a-zäöü])|\b(?:die|den) [A-ZÄÖÜ][a-zäöüß]+[.?]"
)
_HAN_OR_KANA = re.compile(f"[{UNSPACED}]")
_KANA = re.compile("[\u3041-\u30fa]")
# Greek to the Indic scripts, Hangul, and the presentation forms in which PDFs give Hebrew and Arabic.
_OTHER_LETTERS = "\u0370-\u1cff\uac00-\ud7af\ufb1d-\ufdff\ufe70-\ufefc"
_OTHER_SCRIPT = re.compile(f"[{_OTHER_LETTERS}]")
_TELLING_CHARACTER = re.compile(f"[¿¡{_OTHER_LETTERS}{UNSPACED}]")
_CYRILLIC = re.compile("[а-я]")
_LATIN = re.compile("[A-Za-z]")
_DOUBTFUL_SHARE = 0.3  # of a text's letters; with more in another script, the English models cannot read it
_SAMPLE = 1200  # characters


def language_of(text: str) -> str:
    """Return the code of the text's language. Any but ENGLISH takes clear signs, since it costs a large download."""
    language, is_clear = _detect(text[:_SAMPLE])
    return language if is_clear else ENGLISH


def is_english(text: str) -> bool:
    """Return whether the English models can be trusted with the text. Even a weak sign of another language says no."""
    language, _ = _detect(text[:_SAMPLE])
    return language == ENGLISH


@lru_cache(maxsize=4_000)
def _detect(text: str) -> tuple[str, bool]:
    """Return the likeliest language, and whether the signs of it are clear."""
    if _is_plainly_english(text):
        return ENGLISH, True
    words = _IN_A_NAME.sub("", text).replace("¿", " ").replace("¡", " ").split()
    small_words = [word for word in words[1:] if word.islower()] + _opener(words)
    english = sum(_SHARED_VOTE if word in _SHARED else 1 for word in small_words if word in STOP_WORDS)
    by_script, is_clear = _detect_by_script(text, has_english_words=english >= 1)
    if is_clear:
        return by_script, True
    votes = _votes(text, small_words)
    best = max(votes, key=votes.__getitem__)
    if votes[best] > english:
        return best, votes[best] >= max(1, len(words) / _WORDS_PER_VOTE)
    return by_script, False


def _is_plainly_english(text: str) -> bool:
    """Take a quick look, which is all that nearly every passage of an English vault costs."""
    if not text.isascii() and _TELLING_CHARACTER.search(text):
        return False
    return text.count(" the ") > len(text) / 150 or _SIGNS.isdisjoint(text.lower().split())


def _opener(words: list[str]) -> list[str]:
    """Return the first word in lower case, unless it is an acronym ("MIT") or may begin a name ("El Niño")."""
    if not words:
        return []
    first = words[0]
    is_acronym = first.isupper() and len(first) > 1
    is_name = first.lower() in _NAME_OPENERS and len(words) > 1 and words[1][0].isupper()
    return [] if is_acronym or is_name else [first.lower()]


def _detect_by_script(text: str, has_english_words: bool) -> tuple[str, bool]:
    unspaced = len(_HAN_OR_KANA.findall(text))
    other = len(_OTHER_SCRIPT.findall(text))
    latin = len(_LATIN.findall(text))
    # Chinese is full of names in Latin letters, but has no English small words between them.
    if unspaced > (latin if has_english_words else latin / 8):
        is_japanese = len(_KANA.findall(text)) > unspaced / 20
        return "ja" if is_japanese else "zh", True
    if other > latin:
        return "ru" if _CYRILLIC.search(text) else "other", True
    is_doubtful = unspaced + other > _DOUBTFUL_SHARE * (unspaced + other + latin)
    return "other" if is_doubtful else ENGLISH, False


def _votes(text: str, small_words: list[str]) -> dict[str, float]:
    """Return how strongly the small words and the accents speak for each language."""
    votes = dict.fromkeys(LANGUAGE_PROFILES, 0.0)
    for word in filter(_MARKERS.__contains__, small_words):
        for language, profile in LANGUAGE_PROFILES.items():
            if word in profile.markers:
                votes[language] += _BORROWED_VOTE if word in _BORROWED else 1
    if "¿" in text or "¡" in text:
        votes["es"] += _INVERTED_MARK_VOTE
    votes["de"] += len(_GERMAN_ARTICLE.findall(text))
    letters = set("".join(small_words))
    for language, accents in _ACCENTS.items():
        if not letters.isdisjoint(accents):
            votes[language] += _ACCENT_VOTE
    return votes
