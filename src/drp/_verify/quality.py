"""How far a site can be trusted, from its address and from the marks that content farms leave on a page."""

import re
from collections.abc import Sequence

from drp._records import Document
from drp._text.lexicon import wordset
from drp._text.phrases import names
from drp._text.urls import host_of, is_within, site_of

WEIGHTS = {
    "trusted": 1.4,
    "scholarly": 1.25,
    "official": 1.25,
    "first-party": 1.15,
    "press": 1.1,
    "reference": 1.0,
    "site": 0.9,
    "forum": 0.7,
    "content farm": 0.5,
}
_KNOWN = {
    "scholarly": wordset(
        """doi.org arxiv.org biorxiv.org medrxiv.org ssrn.com semanticscholar.org openalex.org europepmc.org
        ncbi.nlm.nih.gov nature.com science.org sciencedirect.com springer.com wiley.com tandfonline.com sagepub.com
        oup.com cambridge.org jstor.org pnas.org cell.com thelancet.com nejm.org bmj.com jamanetwork.com plos.org
        elifesciences.org biomedcentral.com cochranelibrary.com annualreviews.org acm.org ieee.org usenix.org
        aclanthology.org openreview.net neurips.cc mlr.press jmlr.org acs.org aps.org iop.org rsc.org nber.org
        royalsocietypublishing.org copernicus.org"""
    ),
    "official": wordset(
        """gov mil edu int europa.eu un.org oecd.org worldbank.org imf.org bis.org iea.org ipcc.ch iso.org ietf.org
        rfc-editor.org w3.org gc.ca canada.ca bund.de admin.ch nhs.uk parliament.uk"""
    ),
    "press": wordset(
        """reuters.com apnews.com afp.com bbc.com bbc.co.uk npr.org pbs.org cbc.ca abc.net.au dw.com ft.com
        economist.com bloomberg.com wsj.com nytimes.com washingtonpost.com theguardian.com latimes.com cnn.com cnbc.com
        theatlantic.com newyorker.com propublica.org politico.com aljazeera.com lemonde.fr spiegel.de zeit.de faz.net
        elpais.com nikkei.com nhk.or.jp thehindu.com smh.com.au scientificamerican.com newscientist.com
        technologyreview.com arstechnica.com wired.com quantamagazine.org statnews.com"""
    ),
    "reference": wordset("wikipedia.org wikidata.org britannica.com ourworldindata.org developer.mozilla.org"),
    "forum": wordset(
        """reddit.com quora.com medium.com linkedin.com facebook.com instagram.com x.com twitter.com tiktok.com
        youtube.com tumblr.com news.ycombinator.com fandom.com blogspot.com wordpress.com"""
    ),
    "content farm": wordset(
        """ehow.com answers.com ask.com reference.com hubpages.com ezinearticles.com pinterest.com coursehero.com
        brainly.com studocu.com ranker.com"""
    ),
}
_NATIONAL = re.compile(r"\.(?:gov|gouv|gob|govt|go|gv|mil|ac|edu)\.[a-z]{2}$")
_FARM_NAME = re.compile(r"(?:^|[.-])(?:best|top-?\d+|seo|cheap|viral)|-[^.]+-[^.]+-|\.(?:xyz|top|click|buzz|icu)$")
_FARM_TITLE = re.compile(
    r"^(?:the )?(?:top |best )?\d+\+? \w|^(?:the )?(?:top|best) |you (?:need to know|won['’]t believe|must)"
    r"|ultimate guide|shocking|\(updated",
    re.IGNORECASE,
)
_FARM_TEXT = re.compile(
    r"affiliate links?|(?:earn|receive) a (?:small )?commission|amazon associate|click here|buy now|look no further"
    r"|come to the right place|in today['’]s (?:fast-paced|digital)|without further ado|read on to|as an ai language",
    re.IGNORECASE,
)
_SIGNS_OF_A_FARM = 2


def rate_site(url: str, question: str, trusted: Sequence[str], document: Document | None = None) -> tuple[str, float]:
    """Return the kind of site, and its provenance weight."""
    kind = _kind(host_of(url), question, trusted, document)
    return kind, WEIGHTS[kind]


def _kind(host: str, question: str, trusted: Sequence[str], document: Document | None) -> str:
    if is_within(host, trusted):
        return "trusted"
    for kind, domains in _KNOWN.items():
        if is_within(host, domains):
            return kind
    if _NATIONAL.search(f".{host}"):
        return "official"
    if _signs_of_a_farm(host, document) >= _SIGNS_OF_A_FARM:
        return "content farm"
    return "first-party" if _is_named_in(question, host) else "site"


def _signs_of_a_farm(host: str, document: Document | None) -> int:
    signs = 1 if _FARM_NAME.search(host) else 0
    if document:
        signs += 1 if _FARM_TITLE.search(document.metadata.title) else 0
        signs += len({phrase.lower() for phrase in _FARM_TEXT.findall(document.text)})
    return signs


def _is_named_in(question: str, host: str) -> bool:
    """Return whether the site belongs to something that the question names, as postgresql.org to PostgreSQL."""
    owner = re.sub(r"-(?:lang|project)$|-", "", site_of(host).partition(".")[0])
    return any(owner in (re.sub(r"\W", "", name), *name.split()[:1]) for name in map(str.lower, names(question)))
