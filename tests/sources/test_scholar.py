import datetime
import random

import outside as services
import pytest
from loopback import Response, page
from outside import BULGES, EMPTY_SCHOLAR, FILLER, MOON, TIDES
from support import findings, locations, pdf

import drp
from drp._reasoners.extractive.planning import source_hints
from drp._sources.scholar import arxiv
from drp._sources.scholar.paper import Paper, merge_duplicates

PAPER = {
    "title": "Lunar forcing of the ocean tides",
    "abstract": MOON,
    "authors": ["Ada Marsh", "Ben Reed"],
    "year": 2019,
    "venue": "Journal of Tides",
    "doi": "10.1234/tides.1",
    "arxiv": "1805.00001",
}
OTHER = PAPER | {"title": "Two bulges and a turning planet", "abstract": BULGES, "doi": "10.1234/tides.2"}
OTHER |= {"authors": ["Cy Wade"], "arxiv": "1805.00002"}
FOUND_BY = {
    "arxiv": {"/arxiv": services.atom(PAPER)},
    "crossref": {"/crossref/works": services.crossref_list(services.crossref_work(PAPER, "correction"))},
    "semanticscholar": {
        "/semanticscholar/paper/search": {"total": 1, "data": [services.semantic_scholar_paper(PAPER)]}
    },
    "openalex": {"/openalex/works": {"results": [services.openalex_work(PAPER)]}},
    "pubmed": services.pubmed_routes(PAPER),
}
LONG = [["Lunar forcing of the ocean tides", MOON, *FILLER.splitlines() * 3]]


@pytest.fixture
def scholar(outside):
    outside.set(sources="scholar")
    outside.routes |= EMPTY_SCHOLAR
    return outside


def sources_of(hits):
    return list({hit.source.id: hit.source for hit in hits.hits}.values())


@pytest.mark.parametrize("service", FOUND_BY)
def test_each_service_gives_a_paper_and_is_the_only_one_asked_when_hinted(scholar, service):
    scholar.routes |= FOUND_BY[service]
    hits, documents = scholar.search("scholar", hints=[service])
    [source] = sources_of(hits)
    assert (source.title, source.authors, source.extent) == (PAPER["title"], PAPER["authors"], "abstract")
    assert source.doi == ("10.48550/arxiv.1805.00001" if service == "arxiv" else PAPER["doi"])
    assert documents[source.location].text == MOON
    asked = {r.path.split("/")[1] for r in scholar.server.requests if not r.path.startswith("/crossref/works/")}
    assert asked == {service}


@pytest.mark.parametrize("service", FOUND_BY)
@pytest.mark.parametrize("reply", [Response(status=429), "<html><p>Down", {"version": "6.9"}, "", Response("<p>", 404)])
def test_a_throttled_or_malformed_reply_is_a_failure_and_an_empty_one_is_not(scholar, service, reply):
    assert scholar.search("scholar", hints=[service])[0].failures == []
    scholar.routes |= dict.fromkeys(FOUND_BY[service], reply)
    with pytest.raises(drp.SourceError, match=f"^{service}: "):
        scholar.search("scholar", hints=[service])


def test_arxiv_is_paced_and_its_error_feed_is_no_paper(scholar):
    assert (arxiv.SERVICE.gap, arxiv.SERVICE.at_once) == (3, 1)
    scholar.routes["/arxiv"] = services.atom(PAPER).replace("abs/1805.00001v2", "api/errors#bad")
    with pytest.raises(drp.SourceError, match="answered with an error"):
        scholar.search("scholar", hints=["arxiv"])


def test_one_paper_found_five_ways_is_one_source(scholar):
    for routes in FOUND_BY.values():
        scholar.routes |= routes
    [source] = sources_of(scholar.search("scholar")[0])
    assert (source.doi, source.year, source.venue) == (PAPER["doi"], 2019, "Journal of Tides")
    result = drp.research(TIDES)
    assert (
        "Ada Marsh and Ben Reed, Journal of Tides, 2019, DOI 10.1234/tides.1 (scholarly, abstract only)"
        in result.report
    )
    assert "Only the abstract was read of 1 paper" in result.report


def test_merging_does_not_depend_on_order_or_join_namesakes():
    papers = [
        Paper(title="A first title of this paper", dois=["10.1/a"]),
        Paper(title="A First Title of This Paper.", dois=["10.48550/arxiv.1"]),
        Paper(title="Its later title", dois=["10.48550/arxiv.1"], retracted=True),
        Paper(title="Editorial", dois=["10.1/b"]),
        Paper(title="Editorial", dois=["10.1/c"]),
    ]
    for seed in range(30):
        found = merge_duplicates(random.Random(seed).sample(papers, len(papers)))
        assert {(p.doi, p.is_retracted) for p in found} == {("10.1/a", True), ("10.1/b", False), ("10.1/c", False)}
        assert len(found) == 3


@pytest.mark.parametrize(
    ("copy", "extent"),
    [(pdf(LONG), "full"), (Response(status=403), "abstract"), (page("Our journals", FILLER * 3), "abstract")],
    ids=["open", "closed", "something else"],
)
def test_the_open_full_text_is_read_where_there_is_one(scholar, copy, extent):
    url = scholar.serve("journal.test/paper.pdf", copy)
    scholar.routes["/openalex/works"] = {"results": [services.openalex_work(PAPER | {"pdf": url})]}
    [source] = sources_of(scholar.search("scholar")[0])
    assert (source.extent, source.location == url, source.title) == (extent, extent == "full", PAPER["title"])


def test_semantic_scholars_throttling_names_the_setting(scholar):
    scholar.routes |= FOUND_BY["openalex"] | {"/semanticscholar/paper/search": Response(status=429)}
    assert any("set semanticscholar_api_key" in caveat for caveat in drp.research(TIDES).caveats)


def test_a_chapter_in_pubmed_is_a_paper(scholar):
    scholar.routes |= FOUND_BY["pubmed"]
    scholar.routes["/pubmed/efetch.fcgi"] = (
        "<PubmedArticleSet><PubmedBookArticle><BookDocument><PMID>42</PMID><Book><BookTitle>Seas</BookTitle>"
        "<PubDate><Year>2021</Year></PubDate><AuthorList Type='editors'><Author><LastName>Ed</LastName></Author>"
        "</AuthorList></Book><ArticleTitle>Tides</ArticleTitle><AuthorList Type='authors'><Author>"
        f"<LastName>Marsh</LastName></Author></AuthorList><Abstract><AbstractText>{MOON}</AbstractText></Abstract>"
        "</BookDocument></PubmedBookArticle></PubmedArticleSet>"
    )
    [source] = sources_of(scholar.search("scholar")[0])
    assert (source.title, source.venue, source.year, source.authors) == ("Tides", "Seas", 2021, ["Marsh"])


@pytest.mark.parametrize("extent", ["full", "abstract"])
def test_pmc_is_read_through_e_utilities(scholar, extent):
    paragraphs = "".join(f"<p>{line}</p>" for line in LONG[0][1:])
    body = f"<body><sec><title>Results</title>{paragraphs}</sec></body>" if extent == "full" else ""
    front = f"<front><article-meta><article-title>{PAPER['title']}</article-title></article-meta></front>"
    scholar.routes["/pubmed/efetch.fcgi"] = f"<pmc-articleset><article>{front}{body}</article></pmc-articleset>"
    copy = "https://www.ncbi.nlm.nih.gov/pmc/articles/PMC77/pdf/tides.pdf"
    scholar.routes["/openalex/works"] = {"results": [services.openalex_work(PAPER | {"pdf": copy})]}
    [source] = sources_of(scholar.search("scholar")[0])
    [request] = scholar.asked("/pubmed/efetch")
    assert (source.extent, request.query["db"], request.query["id"]) == (extent, "pmc", "77")


def test_another_open_copy_is_read_where_the_best_is_closed(scholar):
    closed = scholar.serve("journal.test/closed.pdf", Response(status=403))
    deposited = scholar.serve("repository.test/paper.pdf", pdf(LONG))
    work = services.openalex_work(PAPER | {"pdf": closed}) | {"locations": [{"is_oa": True, "pdf_url": deposited}]}
    scholar.routes["/openalex/works"] = {"results": [work]}
    assert [source.location for source in sources_of(scholar.search("scholar")[0])] == [deposited]


def test_a_paper_from_the_web_and_from_an_index_is_one_source(scholar):
    tags = {"doi": PAPER["doi"], "title": PAPER["title"], "author": "Marsh, Ada"}
    head = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in tags.items())
    scholar.add_article("journal.test/paper", MOON, head=head)
    scholar.routes |= FOUND_BY["openalex"]
    [source] = drp.research(TIDES, sources="web,scholar").sources
    assert (source.doi, source.authors[0]) == (PAPER["doi"], "Ada Marsh")


@pytest.mark.parametrize(
    "routes",
    [
        {"/openalex/works": {"results": [services.openalex_work(PAPER, retracted=True)]}},
        {"/crossref/works": services.crossref_list(services.crossref_work(PAPER, "correction", "retraction"))},
        {"/crossref/works/*": {"message": services.crossref_work(PAPER, "retraction")}},
        services.pubmed_routes(PAPER, "Retracted Publication"),
        {"/arxiv": services.atom(PAPER | {"comment": "This paper has been withdrawn by the authors"})},
    ],
    ids=["openalex", "crossref search", "crossref lookup", "pubmed", "arxiv"],
)
def test_any_services_word_that_a_paper_is_retracted_stands(scholar, routes):
    scholar.routes |= FOUND_BY["semanticscholar"] | routes
    hits, _ = scholar.search("scholar")
    assert (hits.hits, [paper.doi for paper in hits.retracted]) == ([], [PAPER["doi"]])


def test_a_retracted_paper_is_flagged_and_supports_nothing_even_as_a_clipping(scholar, make_vault):
    works = [services.openalex_work(PAPER, retracted=True), services.openalex_work(OTHER)]
    scholar.routes["/openalex/works"] = {"results": works}
    vault = make_vault({"clip.md": f"---\nsource: https://doi.org/{PAPER['doi']}\n---\n{MOON}"})
    result = drp.research(TIDES, vault=vault, sources="vault,scholar")
    assert [claim.text for claim in findings(result)] == [BULGES]
    assert any(PAPER["title"] in caveat and "retracted" in caveat for caveat in result.caveats)


def test_follow_ups_go_through_references_and_citations(scholar):
    around = f"/semanticscholar/paper/DOI:{PAPER['doi']}"
    scholar.routes |= FOUND_BY["semanticscholar"]
    scholar.routes[f"{around}/references"] = {"offset": 0, "data": None}
    scholar.routes[f"{around}/citations"] = {
        "next": 30,
        "data": [{"citingPaper": services.semantic_scholar_paper(OTHER)}],
    }
    result = drp.research(TIDES)
    assert len(locations(result)) == 2
    assert result.sub_queries[0].coverage == "COMPLETE"  # two papers in one index are two sources


def test_the_window_goes_to_every_service_and_filters_what_they_return(scholar):
    scholar.routes |= FOUND_BY["openalex"]
    hits, _ = scholar.search("scholar", since=datetime.date(2020, 3, 1), until=datetime.date(2022, 12, 31))
    first = {name: scholar.asked(f"/{name}")[0].query for name in FOUND_BY}
    assert not hits.hits
    assert "submittedDate:[202003010000 TO 202212312359]" in first["arxiv"]["search_query"]
    assert "from-pub-date:2020-03-01,until-pub-date:2022-12-31" in first["crossref"]["filter"]
    assert first["semanticscholar"]["year"] == "2020-2022"
    assert first["openalex"]["filter"] == "from_publication_date:2020-03-01,to_publication_date:2022-12-31"
    assert (first["pubmed"]["mindate"], first["pubmed"]["maxdate"]) == ("2020/03/01", "2022/12/31")


@pytest.mark.parametrize(
    ("question", "wanted", "unwanted"),
    [
        ("Does metformin lower mortality in diabetes?", {"scholar", "pubmed"}, {"arxiv"}),
        ("How do transformers handle long context?", {"scholar", "arxiv"}, {"pubmed"}),
        ("Why did the Roman Republic fall?", {"web", "scholar", "crossref"}, {"arxiv", "pubmed"}),
        ("Who won the latest election in Norway?", {"web"}, {"scholar"}),
    ],
)
def test_hints_follow_the_field(question, wanted, unwanted):
    assert wanted <= set(source_hints(question))
    assert not unwanted & set(source_hints(question))
