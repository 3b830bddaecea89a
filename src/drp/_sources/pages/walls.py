"""Tells a page from what stands in front of one: a bot challenge, a cookie wall, a paywall, a soft 404."""

import re
from typing import Literal

from drp._documents import read_text
from drp._documents.html.hidden import INVISIBLE
from drp._errors import SourceError, UnreadableError
from drp._records import Document, Metadata
from drp._text.words import word_count

PageState = Literal["gone", "unreachable", "barred", "closed"]


class PageError(SourceError):
    """A page was not read. It is `gone`, `unreachable`, `barred` by a rule, or `closed` to drp though not to people."""

    def __init__(self, state: PageState, reason: str) -> None:
        super().__init__(reason)
        self.state = state


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# These are what a wall says to its reader. An article about cookies or CAPTCHAs seldom speaks that way.
_CHALLENGE = _any(
    r"(?:verify(?:ing)?|confirm|prove|make sure) (?:that )?you(?: are|['’]re) (?:a )?(?:human|not a (?:ro)?bot)",
    r"are you a (?:ro)?bot|checking (?:your browser|if the site connection)|review the security of your connection",
    r"(?:enable|turn on) (?:javascript|js|cookies)|javascript (?:is (?:disabled|required)|must be enabled)",
    r"unusual (?:traffic|activity) from your|complete the (?:security check|captcha)|press (?:&|and) hold",
    r"you(?: have|['’]ve) been blocked|you don['’]t have permission to access|ray id|think you (?:were|are) a bot",
)
_COOKIES = _any(
    r"\b(?:we|our partners|(?:this|our) (?:web)?site)\b[^.]{0,60}\b(?:uses?|stores?)\b[^.]{0,40}(?:cookies|a device)",
    r"(?:accept|reject|allow) all\b|accept (?:our |the )?cookies",
    r"your (?:consent|privacy|cookie)|you (?:consent|agree) to",
    r"manage (?:your )?(?:cookie|preferences|options)|(?:cookie|privacy) (?:settings|policy|preferences)",
    r"wir verwenden cookies|alle akzeptieren|nous utilisons des cookies|tout accepter|utilizamos cookies",
)
_PAYWALL = _any(
    r"(?:subscribe|sign in|log in|register|sign up|free account)\b[^.]{0,40}\bto (?:continue|keep|read|unlock|access)",
    r"to (?:continue|keep) reading|already (?:a (?:subscriber|member)|have an account|subscribed)",
    r"(?:for|to) (?:paid |paying |our )?(?:subscribers|members) only|subscriber[- ]only|reserved for subscribers",
    r"(?:only )?available (?:only )?to (?:paid )?subscribers|you(?: have|['’]ve) reached your\b[^.]{0,30}limit",
    r"purchase (?:this article|access)|subscription (?:is )?required",
)
_MISSING = _any(
    r"page (?:was |is )?not found|404\W{1,3}not found|error:? 404\W*$|^\W*404\W*$|seite nicht gefunden",
    r"(?:page|article|content|post|url)\b[^.]{0,40}\b(?:(?:could|can) ?n(?:o|['’])t be found|does ?n(?:o|['’])t exist)",
    r"(?:page|article|content|post)\b[^.]{0,40}\b(?:no longer (?:exists|available)|(?:has|have) been (?:re)?moved)",
    r"(?:could|can) ?n?(?:o|['’])t (?:seem to )?find (?:the|that|this|what)\b|domain (?:is|may be) for sale",
)
_CHALLENGE_TITLE = _any(r"^(?:just a moment|attention required|access denied|security check|pardon our interruption)")
_MISSING_TITLE = _any(r"(?:^|[|–—-] )(?:oops\W+)?(?:error )?(?:404|(?:404\W+)?(?:page )?not found)\W*(?:$| [|–—-])")
_NOT_FREE = re.compile(r"""isAccessibleForFree["']?\s*:\s*["']?false""", re.IGNORECASE)
# Words of its own that a page may have beside a wall's, and still be only the wall.
_NOTICE_WORDS, _TEASER_WORDS = 60, 150


def refuse_walls(document: Document, markup: str = "") -> None:
    """Raise PageError if the page is a wall, or holds nothing."""
    title, length = document.metadata.title, word_count(document.text)
    is_short = length < 2 * _TEASER_WORDS
    if (_MISSING_TITLE.search(title) and is_short) or _is_mostly(_MISSING, document, _NOTICE_WORDS):
        raise PageError("gone", "it says that the page does not exist")
    if (_CHALLENGE_TITLE.search(title) and is_short) or _is_mostly(_CHALLENGE, document, _NOTICE_WORDS):
        raise PageError("closed", "it is a bot challenge, or needs JavaScript")
    if _is_mostly(_PAYWALL, document, _TEASER_WORDS) or (length < _TEASER_WORDS and _NOT_FREE.search(markup)):
        raise PageError("closed", "it is behind a paywall or a login")
    if _is_mostly(_COOKIES, document, 0):
        raise PageError("closed", "it is a cookie wall")
    if not document.sentences:
        raise PageError("closed", "it has no main text")


def _is_mostly(wall: re.Pattern[str], document: Document, least_own_words: int) -> bool:
    """Return whether a wall makes up the page. Whole paragraphs count, since only some sentences give it away."""
    matching = [sentence for sentence in document.sentences if wall.search(sentence.text)]
    blocks = {sentence.block for sentence in matching}
    wall_words = sum(word_count(sentence.text) for sentence in document.sentences if sentence.block in blocks)
    own_words = sum(word_count(sentence.text) for sentence in document.sentences) - wall_words
    if not matching or own_words >= max(least_own_words, wall_words):
        return False
    # Long paragraphs are an article that mentions a wall, unless a third of their words are in matching sentences.
    return wall_words < _TEASER_WORDS or 3 * sum(word_count(sentence.text) for sentence in matching) > wall_words


def without_notices(document: Document) -> Document:
    """Return the document with its cookie and subscription notices marked as debris."""
    notices = [s for s in document.sentences if _COOKIES.match(s.text) or _PAYWALL.match(s.text)]
    return document.replace(sentences=[s.replace(form="debris") if s in notices else s for s in document.sentences])


def document_from_text(text: str, title: str = "") -> Document:
    """Return a document for text that a service extracted. A page cannot give itself a note's frontmatter."""
    try:
        return read_text("\n" + INVISIBLE.sub("", text)).replace(metadata=Metadata(title=title))
    except UnreadableError as error:
        raise PageError("closed", str(error)) from error
