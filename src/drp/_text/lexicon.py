"""Closed lists of English words. drp has no parser; these stand in for one."""


def wordset(text: str) -> frozenset[str]:
    return frozenset(text.split())


QUESTION_WORDS = wordset("what which who whom whose when where why how")
AUXILIARIES = wordset(
    "am is are was were do does did has have had can cannot could may might must shall should will would"
)
DETERMINERS = wordset("a an the this that these those some any each every both either all no another such")
PREPOSITIONS = wordset(
    """about above across after against along amid among around as at before behind below beside between beyond
    by despite during for from in inside into like near of off on onto out over per since than through
    throughout to toward towards under until up upon versus via vs with within without"""
)
CONJUNCTIONS = wordset("and or but nor so yet if whether because although though while whereas unless")
PRONOUNS = wordset(
    """i me my mine we us our ours you your yours he him his she her hers it its they them their theirs
    myself yourself himself herself itself ourselves themselves"""
)
STOP_WORDS = (
    QUESTION_WORDS
    | AUXILIARIES
    | DETERMINERS
    | PREPOSITIONS
    | CONJUNCTIONS
    | PRONOUNS
    | wordset(
        """be been being having doing not also just only very too there here then more most much many other
        own same s t d ll m re ve don doesn didn isn aren wasn weren"""
    )
)

# Words with which people ask for research, and which say nothing of its subject.
ASKING_WORDS = wordset(
    """tell explain describe discuss discussed discusses discussing summarise summarize overview please know
    known say says said mention mentioned mentions mentioning suggest suggests suggested suggesting indicate
    indicates indicated indicating according reported reporting reports report article articles note notes
    source sources evidence claim information thing things stuff anything something everything topic regarding
    regard concerning considering based main key specifically respectively"""
)

# Words that ask for a period or a document as a whole.
SUMMARY_WORDS = wordset("summarise summarize summary sum recap tldr tl dr gist overview")
DOCUMENT_WORDS = wordset("paper document doc pdf file article note report book")
RECOUNTING_WORDS = wordset(
    """happen happened happening going go went get got done write wrote written noted record recorded work worked
    working show list give remind review journal diary daily entry entries log logged day week month points
    findings takeaways short brief briefly"""
)

# Too general to be the subject of anything.
PLAIN_WORDS = wordset(
    """one two three first second last new old good bad best better worst big small large few several different
    similar important possible likely able often always never still even well now way ways kind kinds type types
    lot lots part parts example examples case cases fact facts idea ideas people person time times year years
    thus later etc e.g i.e instead however rather quite really actually simple easy hard less least enough already
    given made done taken seen together various certain particular specific general current recent
    individual entity entities name difference differences true again especially recently currently"""
)

_REGULAR_VERBS = wordset(
    """accept achieve acquire act adapt add address adopt affect agree aim allow alter announce appear apply
    argue arrive ask assume attempt attract avoid behave believe belong benefit boost call care carry cause
    change check claim collapse collect combine communicate compare compete compute confirm connect consider
    consist contain continue contribute control converge convert cost cover create damage decide decline decrease
    define deliver deny depend describe detect determine develop die differ discover drop earn elect emerge
    employ enable encode encourage end enhance ensure establish evaluate evolve exist expect explain express
    extend face fail favour favor fix focus follow force form function gain generate guarantee handle happen harm
    help identify
    implement imply improve include increase indicate induce influence inhibit introduce invent involve join
    kill lack last launch learn like limit live look lower maintain manage matter measure merge mitigate modify
    move need obtain occur offer open operate own pass perform pick plan play predict prefer present preserve
    prevent produce promote propose protect prove provide publish pull push raise reach receive recover reduce
    refer reflect regulate relate release rely remain remove replace report represent require resist resolve
    respond result return reveal save scale seem serve shape share show solve start state stay stop store
    succeed suffer suggest supply support survive talk tend test tolerate train treat trigger try turn use vary
    verify vote want work worsen"""
)
_IRREGULAR_VERBS = """arise:arose become:became begin:began break:broke bring:brought build:built buy:bought
    choose:chose come:came cut:cut deal:dealt draw:drew drive:drove eat:ate fall:fell feel:felt find:found
    get:got give:gave go:went grow:grew hold:held keep:kept know:knew lead:led leave:left let:let lose:lost
    make:made mean:meant meet:met pay:paid put:put rise:rose run:ran say:said see:saw sell:sold send:sent
    speak:spoke spend:spent spread:spread stand:stood take:took teach:taught tell:told think:thought
    understand:understood win:won write:wrote"""
_PASTS = dict(pair.split(":") for pair in _IRREGULAR_VERBS.split())


def _third_person(verb: str) -> str:
    if verb[-1] == "y" and verb[-2:-1] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")


_BASE_VERBS = _REGULAR_VERBS.union(_PASTS)
THIRD_PERSON_VERBS = frozenset(map(_third_person, _BASE_VERBS))
_IRREGULAR_PASTS = frozenset(_PASTS.values())


def is_past(word: str) -> bool:
    return word in _IRREGULAR_PASTS or (len(word) > 3 and word.endswith("ed") and not word.endswith("eed"))


def is_verb(word: str) -> bool:
    """Return whether a word, as written, could be a finite verb. Many of these are nouns too."""
    return word in AUXILIARIES or word in _BASE_VERBS or word in THIRD_PERSON_VERBS or is_past(word)
