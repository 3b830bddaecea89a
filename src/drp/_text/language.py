"""Whether a text is English, which is the only language that the default models read."""

from drp._text.lexicon import STOP_WORDS, wordset
from drp._text.words import words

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


def is_english(text: str) -> bool:
    """Errs towards English: a text is foreign only on the evidence of its script or its small words."""
    letters = [c for c in text[:4000] if c.isalpha()]
    if sum(c > "\u024f" for c in letters) > 0.3 * len(letters):
        return False
    found = words(text[:4000])
    # "de" and "van" between capitals are part of a name.
    small = [w.lower() for n, w in enumerate(found) if (w.islower() or n == 0) and not _inside_name(found, n)]
    foreign = sum(word in _FOREIGN for word in small)
    english = sum(1 if word not in _SHARED else 0.4 for word in small if word in STOP_WORDS)
    return foreign <= english


def _inside_name(found: list[str], n: int) -> bool:
    return found[n] in ("de", "van", "von", "la", "del", "di", "du") and "".join(found[n + 1 : n + 2])[:1].isupper()
