"""A web and the scholarly services on loopback, answering as their documentation says."""

from dataclasses import replace
from xml.sax.saxutils import escape

from loopback import Response, page, searxng_reply

import drp
from drp._api import running
from drp._net import Client
from drp._net.addresses import AddressGuard
from drp._records import Query

TIDES = "Why does the sea rise and fall with the tides?"
MOON = "The sea rises and falls with the tides because the gravity of the Moon pulls on the water."
BULGES = "Tides make the sea rise and fall twice a day because the Earth turns under two bulges of water."
FILLER = "\n".join(
    f"Harbour number {n} was surveyed by a crew of {n + 3}, who noted the depth of its channel and its pier."
    for n in range(12)
)
SERVICES = "tavily wikipedia wikidata arxiv crossref semanticscholar openalex pubmed wayback wayback_pages".split()


class Outside:
    """Points every service at one server. Hosts that end in .test are sites on it."""

    def __init__(self, server, monkeypatch):
        self.server, self.routes, self.asked, self._monkeypatch = server, server.routes, server.asked, monkeypatch
        self.results = []
        self.routes["/search"] = lambda request: searxng_reply(self.results * (request.query["pageno"] == "1"))
        self.routes["/wayback"] = {"archived_snapshots": {}}
        self.routes["/wayback_pages/cdx/search/cdx"] = []
        self.set(
            sources="web",
            search="searxng",
            searxng_url=server.url,
            allow_hosts="127.0.0.1",
            service_urls=",".join(f"{name}={server.url}/{name}{'/w/api.php' * ('wiki' in name)}" for name in SERVICES),
        )
        ask = Client.ask  # the pace has tests of its own
        monkeypatch.setattr(
            Client, "ask", lambda c, service, *a, **k: ask(c, replace(service, gap=0, per_minute=0), *a, **k)
        )
        self.paced_ask, is_private = ask, AddressGuard.is_private
        monkeypatch.setattr(  # the sites here stand for public ones
            AddressGuard, "is_private", lambda g, host, port: not host.endswith(".test") and is_private(g, host, port)
        )

    def set(self, **settings):
        for name, value in settings.items():
            self._monkeypatch.setenv(f"DRP_{name.upper()}", str(value))

    def url(self, address):
        host, _, path = address.partition("/")
        return f"http://{host}:{self.server.port}/{path}"

    def serve(self, address, reply):
        self.routes["/" + address.partition("/")[2]] = reply
        return self.url(address)

    def add(self, address, reply, **result):
        """A page, and a search result for it."""
        self.results.append({"url": self.serve(address, reply), **result})
        return self.url(address)

    def add_article(self, address, text, title="How tides work", **parts):
        return self.add(address, page(title, text, **parts))

    def search(self, source="web", text=TIDES, site=None, **query):
        """One query to one source of a real run: its hits, and their documents by location."""
        found = []

        def only_search(run, *_):
            hits = run.sources.by_name[source].search(Query(text=text, **query))
            found.extend(
                [hits, {hit.source.location: run.sources.by_name[source].read(hit.source) for hit in hits.hits}]
            )
            return drp.Result(run_id=run.id, question=text)

        with self._monkeypatch.context() as patch:
            patch.setattr(running, "run_pipeline", only_search)
            drp.research(text, sources=source, site=site)
        return found


def atom(*papers):
    entries = "".join(
        f"<entry><id>http://arxiv.org/abs/{p['arxiv']}v2</id><title>{escape(p['title'])}</title>"
        f"<summary>{escape(p['abstract'])}</summary><published>{p['year'] - 1}-05-26T17:59:46Z</published>"
        + "".join(f"<author><name>{name}</name></author>" for name in p["authors"])
        + (f'<link href="{p["pdf"]}" title="pdf"/>' if p.get("pdf") else "")
        + f"<arxiv:comment>{p.get('comment', '9 pages')}</arxiv:comment></entry>"
        for p in papers
    )
    spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
    return f"<?xml version='1.0' encoding='UTF-8'?><feed {spaces}>{entries}</feed>"


def crossref_work(paper, *updates):
    return {
        "DOI": paper["doi"].upper(),
        "URL": f"https://doi.org/{paper['doi']}",
        "title": [paper["title"]],
        "container-title": [paper["venue"]],
        "author": [dict(zip(("given", "family"), name.split(), strict=True)) for name in paper["authors"]],
        "issued": {"date-parts": [[paper["year"]]]},
        "abstract": f"<jats:title>Abstract</jats:title>\n<jats:p>{escape(paper['abstract'])}</jats:p>",
        "updated-by": [{"type": kind} for kind in updates],
    }


def crossref_list(*works):
    return {"status": "ok", "message": {"items": list(works), "total-results": len(works)}}


def semantic_scholar_paper(paper):
    return {
        "paperId": "0f34",
        "title": paper["title"],
        "abstract": paper["abstract"],
        "url": f"https://www.semanticscholar.org/paper/{paper['doi']}",
        "year": paper["year"],
        "authors": [{"authorId": None, "name": name} for name in paper["authors"]],
        "venue": None,
        "externalIds": {"DOI": paper["doi"], "CorpusId": 7},
        "openAccessPdf": None,
        "publicationDate": None,
    }


def openalex_work(paper, retracted=False):
    index = {}
    for place, word in enumerate(paper["abstract"].split()):
        index.setdefault(word, []).append(place)
    return {
        "id": "https://openalex.org/W1",
        "doi": f"https://doi.org/{paper['doi']}",
        "title": paper["title"],
        "publication_date": f"{paper['year']}-01-01",
        "authorships": [{"author": {"display_name": name}} for name in paper["authors"]],
        "primary_location": {"source": {"display_name": paper["venue"]}},
        "best_oa_location": None,
        "open_access": {"oa_url": paper.get("pdf")},
        "is_retracted": retracted,
        "abstract_inverted_index": index,
    }


def pubmed_routes(paper=None, kind="Journal Article"):
    if not paper:
        return {"/pubmed/esearch.fcgi": "<eSearchResult><Count>0</Count><IdList/></eSearchResult>"}
    authors = "".join(
        "<Author><ForeName>{}</ForeName><LastName>{}</LastName></Author>".format(*n.split()) for n in paper["authors"]
    )
    return {
        "/pubmed/esearch.fcgi": "<eSearchResult><Count>1</Count><IdList><Id>42</Id></IdList></eSearchResult>",
        "/pubmed/efetch.fcgi": '<?xml version="1.0" ?><!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD" "https://dtd.example/x">'
        "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>42</PMID><Article><Journal><JournalIssue>"
        f"<PubDate><MedlineDate>{paper['year']} Spring</MedlineDate></PubDate></JournalIssue>"
        f"<Title>{paper['venue']}</Title></Journal><ArticleTitle>{paper['title']}.</ArticleTitle>"
        f"<Abstract><AbstractText Label='RESULTS'>{paper['abstract']}</AbstractText></Abstract>"
        f"<AuthorList>{authors}</AuthorList>"
        f"<PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList></Article>"
        f"</MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType='doi'>{paper['doi']}</ArticleId>"
        "</ArticleIdList></PubmedData></PubmedArticle></PubmedArticleSet>",
    }


def wikipedia_reply(title=None, extract=""):
    """To generator=search with prop=extracts. With no hits there is no "query"."""
    pages = {"7": {"pageid": 7, "index": 1, "title": title, "extract": extract}}
    return {"batchcomplete": ""} | ({"query": {"pages": pages}} if title else {})


EMPTY_SCHOLAR = {
    "/arxiv": atom(),
    "/crossref/works": crossref_list(),
    "/crossref/works/*": Response("Resource not found.", 404),
    "/semanticscholar/paper/search": {"total": 0, "offset": 0},
    "/semanticscholar/paper/*": Response({"error": "Paper not found"}, 404),
    "/openalex/works": {"meta": {"count": 0}, "results": []},
    **pubmed_routes(),
}
