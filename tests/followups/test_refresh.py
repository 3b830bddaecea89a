from pathlib import Path

import pytest
from loopback import Response, page
from outside import BULGES, MOON, TIDES
from support import QUESTION, findings

import drp
from drp._api import followups
from drp._api.running import Callbacks
from drp._api.verifying import verify_report
from drp._documents import read_markdown
from drp._features.refresh import _stands_in, _survives
from drp._records import Document, Sentence

SUN = "The Sun also makes the sea rise and fall with the tides, though with less than half the strength."
BASINS = "The sea rises and falls more in narrow bays because their shape funnels the tides."
WIND = "Wind can make the sea rise and fall by more than the tides alone would."


def refresh(run, **options):
    return followups.refresh(run.run_id, options, Callbacks())


def texts(statements):
    return {each.text for each in statements}


def test_edits_to_the_notes_are_told_apart_and_the_saved_report_is_left_alone(vault):
    (vault / "Defrosting.md").write_text("In winter a heat pump stops heating the house for minutes to melt its frost.")
    (vault / "Water.md").write_text("One limit of a heat pump is that it heats water to 55 °C at most.")
    first = drp.research(QUESTION, vault=vault)
    edited = Path(first.path).read_text() + "\nMy own remark.\n"
    Path(first.path).write_text(edited)
    cold = vault / "Cold weather.md"
    cold.write_text(cold.read_text().replace("-25", "-15").replace("Frost is a problem for", "Frost troubles"))
    (vault / "Defrosting.md").unlink()
    (vault / "Water.md").rename(vault / "Emitters.md")
    (vault / "Noise.md").write_text("A limit of heating a house with a heat pump in winter is the noise of its fan.")

    result = refresh(first)
    changes = result.changes
    assert {each.locations[0]: "-15" in each.quote for each in changes.lost} == {
        "Cold weather.md": True,
        "Defrosting.md": False,
    }
    assert all("-25" in each.text for each in changes.lost if each.locations == ["Cold weather.md"])
    assert {each.id for each in changes.holds + changes.lost} == {claim.id for claim in findings(first)}
    assert not any("-25" in text for text in texts(changes.holds))
    assert any(each.locations == ["Water.md"] for each in changes.holds)
    new = " ".join(claim.text for claim in result.claims if claim.id in changes.new)
    assert "noise" in new and "55" not in new
    assert Path(first.path).read_text() == edited and Path(result.path).read_text() == result.report
    assert verify_report(Path(result.path), str(vault), lambda *_: None, offline=True).supported_share == 1


def test_pages_are_fetched_again_and_a_site_that_is_down_has_lost_nothing(outside, make_vault):
    said = {"moon": MOON, "bulges": BULGES, "bays": BASINS, "wind": WIND}
    urls = {name: outside.add_article(f"{name}.test/{name}", text) for name, text in said.items()}
    first = drp.research(TIDES, vault=make_vault({"Bees.md": "Bees swarm in spring."}), sources="vault,web")
    assert first.path and texts(findings(first)) == set(said.values())
    outside.routes["/bulges"] = page("Our shop", "We sell maps and compasses of every size.")
    outside.routes["/bays"], outside.routes["/wind"] = Response("Gone", 404), Response("Busy", 503)
    outside.add_article("sun.test/sun", SUN)

    result = refresh(first)
    changes = result.changes
    assert (texts(changes.holds), texts(changes.lost)) == ({MOON}, {BULGES, BASINS})
    assert [each.locations for each in changes.unchecked] == [[urls["wind"]]]
    assert [claim.text for claim in result.claims if claim.id in changes.new] == [SUN]
    assert texts(findings(result)) == {MOON, SUN}  # not the copies that the saved report brings into the vault


def test_with_nothing_changed_no_model_call_is_paid_for_and_no_file_is_added(vault, model, no_models, either_store):
    first = drp.research(QUESTION, vault=vault)
    model.calls.clear()
    result = refresh(first)
    assert not model.calls and result.path is None and texts(result.claims) == texts(first.claims)
    assert result.changes.holds and not (result.changes.lost or result.changes.new)


BACKUPS = """Backups of the laptop run every night. The backups are kept for 30 days. They go to `/cellar`.

| Backup | Size |
| --- | --- |
| photos | 40 GB |
| mail | 3 GB |

To check the backups:

```sh
test $age < 2
```
"""


@pytest.mark.parametrize(
    ("old", "new"), [("30 days", "90 days"), ("40 GB", "75 GB"), ("$age < 2", "$age > 2"), ("/cellar", "~/cellar")]
)
def test_only_the_part_of_an_excerpt_that_changed_is_lost(make_vault, old, new):
    vault = make_vault({"Backups.md": BACKUPS})
    first = drp.research("How long are the backups of the laptop kept?", vault=vault, persist=False)
    make_vault({"Backups.md": BACKUPS.replace(old, new)})
    changes = refresh(first).changes
    (lost,), (holds,) = changes.lost, changes.holds
    assert old in lost.text and "every night" not in lost.text and "mail" not in lost.text
    assert "every night" in holds.text and old not in holds.text
    assert new in " ".join([lost.quote, *texts(changes.added)])


def test_a_sentence_added_to_a_passage_is_named_and_the_answer_stays_in_its_place(make_vault, no_models):
    vault, added = make_vault({"Backups.md": BACKUPS}), "A second copy goes to my sister."
    first = drp.research("How long are the backups of the laptop kept?", vault=vault, persist=False)
    make_vault({"Backups.md": BACKUPS.replace("30 days.", f"30 days. {added}")})
    result = refresh(first)
    assert texts(result.changes.added) == {added} and not result.changes.lost
    assert "every night" in result.report.partition("## Executive Summary")[2].partition("## ")[0]


def test_a_quote_that_an_older_parser_spelt_otherwise_survives_while_its_lines_do():
    text = "Sizes:\n- photos\n- mail\n"
    old = Document(text=text, sentences=[Sentence(start=0, end=len(text) - 1, text="Sizes: photos and mail.")])
    quote = old.quote("note", old.sentences)
    assert _survives(quote, old, read_markdown(f"Something else.\n\n{text}"))
    assert not _survives(quote, old, read_markdown(text.replace("mail", "mail, once")))


def test_words_that_still_stand_inside_a_denial_do_not_hold():
    before = read_markdown("Ice floats. It is lighter.")
    quote = before.quote("note", before.sentences)
    assert _stands_in(quote, read_markdown("# Water\n\nIt is odd. **Ice** floats.\nIt is lighter."))
    assert not _stands_in(quote, read_markdown("It is a myth that ice floats. It is lighter."))
    assert not _stands_in(quote, read_markdown("Ice floats. It is lighter in no case."))
