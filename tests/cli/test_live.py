import io

import pytest
from loopback import Response
from outside import EMPTY_SCHOLAR, MOON, wikipedia_reply
from support import drp_here

from drp import UsageError
from drp._cli.init import ask_for_contact


def test_doctor_asks_the_services_only_when_told_and_shows_no_key(outside, no_models):
    outside.set(search="searxng,wikipedia,wikidata,tavily", tavily_api_key="tvly-secret", pubmed_api_key="ncbi-secret")
    outside.routes |= EMPTY_SCHOLAR | {
        "/wikipedia/*": wikipedia_reply("Tide", MOON),
        "/wikidata/*": {"search": []},
        "/tavily/search": Response({"detail": {"error": "tvly-secret is no good"}}, 401),
        "/semanticscholar/paper/search": Response(status=429, headers={"Retry-After": "600"}),
    }
    drp_here("doctor")
    assert not outside.server.requests
    done = drp_here("doctor", "--live")
    lines = {line.split()[1]: line for line in done.stdout.splitlines()}
    assert done.returncode == 2
    assert lines["wikipedia"].split()[:4] == ["ok", "wikipedia", "1", "result"]
    assert "key was refused" in lines["tavily"]
    assert "HTTP 429" in lines["semanticscholar"]
    assert "retry-after: '600'" in lines["semanticscholar"]
    assert "secret" not in done.stdout
    asked = sorted(request.path.split("/")[1] for request in outside.server.requests)
    assert asked == "arxiv crossref openalex pubmed search semanticscholar tavily wayback wikidata wikipedia".split()


@pytest.mark.parametrize(
    ("typed", "change"), [("me@example.org\n", {"contact_email": "me@example.org"}), ("\n", {}), ("", {})]
)
def test_a_contact_address_can_be_given_or_skipped(monkeypatch, typed, change):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert ask_for_contact(None) == change


def test_a_contact_that_is_no_address_is_refused(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("me\n"))
    with pytest.raises(UsageError, match="not an e-mail address"):
        ask_for_contact(None)
