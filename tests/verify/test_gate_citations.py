import pytest

from drp._documents import read_text
from drp._records import Claim, Draft, Source
from drp._verify.checking import Checker
from drp._verify.gate import Gate

MILL, BEES = "The mill opened in 1868.", "Bees swarm near the river in May."
NOTE = read_text(f"{MILL}\n\nSheep graze on the hill.\n\n{BEES}")


@pytest.mark.parametrize("text", [f"{BEES} {MILL}", "Bees swarm near the river in May, and the mill opened in 1868."])
def test_two_passages_of_one_note_may_be_cited_against_their_order(models, text):
    source = Source(id="s", source_class="VAULT", location="Farm.md", title="Farm", digest="")
    quotes = [NOTE.quote("s", [NOTE.sentences[number]]) for number in (2, 0)]
    claim = Claim(id="c", sub_query="q", text=text, source_class="VAULT", citations=quotes)
    [admitted] = Gate(Checker(models), {"s": source}, lambda _: NOTE, "").admit(Draft(claims=[claim])).claims
    assert (admitted.text, admitted.check, admitted.citations) == (text, "supported", quotes)
