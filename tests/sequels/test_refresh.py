from pathlib import Path

from loopback import Response, page
from outside import BULGES, MOON, TIDES
from support import QUESTION, findings

import drp
from drp._api import sequels
from drp._api.running import Callbacks
from drp._api.verifying import verify_report
from drp._documents import read_markdown
from drp._protocol.refreshing import _stands_in

SUN = "The Sun also makes the sea rise and fall with the tides, though with less than half the strength."
BASINS = "The sea rises and falls more in narrow bays because their shape funnels the tides."
WIND = "Wind can make the sea rise and fall by more than the tides alone would."


def refresh(run, **options):
    return sequels.refresh(run.run_id, options, Callbacks())


def texts(statements):
    return {each.text for each in statements}


def test_edits_to_the_notes_are_told_apart_and_the_saved_report_is_left_alone(vault):
    first = drp.research(QUESTION, vault=vault)
    edited = Path(first.path).read_text() + "\nMy own remark.\n"
    Path(first.path).write_text(edited)
    cold = vault / "Cold weather.md"
    cold.write_text(cold.read_text().replace("-25", "-15").replace("Frost is a problem for", "Frost troubles"))
    (vault / "Refrigerant.md").unlink()
    (vault / "Radiators.md").rename(vault / "Emitters.md")
    (vault / "Noise.md").write_text("A serious limit of heat pumps is noise, since the fan can disturb neighbours.")

    result = refresh(first)
    changes = result.changes
    assert {each.locations[0]: "-15" in each.quote for each in changes.lost} == {
        "Cold weather.md": True,
        "Refrigerant.md": False,
    }
    assert texts(changes.holds) == texts(findings(first)) - texts(changes.lost)
    assert any(each.locations == ["Radiators.md"] for each in changes.holds)
    new = " ".join(claim.text for claim in result.claims if claim.id in changes.new)
    assert "noise" in new and "radiators" not in new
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


def test_words_that_still_stand_inside_a_denial_do_not_hold():
    before = read_markdown("Ice floats. It is lighter.")
    quote = before.quote("note", before.sentences)
    assert _stands_in(quote, read_markdown("# Water\n\nIt is odd. **Ice** floats.\nIt is lighter."))
    assert not _stands_in(quote, read_markdown("It is a myth that ice floats. It is lighter."))
    assert not _stands_in(quote, read_markdown("Ice floats. It is lighter in no case."))
