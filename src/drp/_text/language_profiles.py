"""What drp knows of each language other than English."""

from dataclasses import dataclass

from drp._text.lexicon import wordset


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
