import pytest
from outside import MOON, TIDES
from support import drp_here as command
from support import findings, locations

import drp

ASKED = "Why do bees swarm in spring?"
NOTES = {
    "General.md": "---\ntype: engram\n---\nBees swarm in spring because the colony outgrows its hive.",
    "Hive.md": '---\nnexus: ["[[Roof Garden]]"]\n---\nOn our roof, a lack of shade is why the bees swarm each spring.',
    "Other.md": "---\nnexus: Orchard\n---\nBees swarm in spring when the old queen gives off too little scent.",
}


def first_source(result):
    lead = next(claim for claim in result.claims if claim.id == result.summary[0])
    return next(source.location for source in result.sources if source.id == lead.citations[0].source)


def test_a_projects_notes_rank_first_and_a_flag_keeps_to_them(make_vault):
    options = {"vault": make_vault(NOTES), "persist": False}
    assert first_source(drp.research(ASKED, **options)) == "General.md"
    preferred = drp.research(ASKED, nexus="roof garden", **options)
    assert first_source(preferred) == "Hive.md" and "General.md" in locations(preferred)
    limited = drp.research(ASKED, nexus="Roof Garden", nexus_only=True, **options)
    assert locations(limited) == {"Hive.md"} and "limited to the project" in limited.report


def test_a_projects_note_is_found_among_many_better_matches(make_vault, no_models):
    crowd = {
        f"Bees swarm {n}.md": f"Bees swarm in spring, as beekeeper {n} saw bees swarm in spring." for n in range(60)
    }
    result = drp.research(ASKED, vault=make_vault(NOTES | crowd), nexus="Roof Garden", persist=False)
    assert "Hive.md" in locations(result)


def test_a_projects_report_brings_its_pages_into_the_project(make_vault, outside, no_models):
    vault, page = make_vault(NOTES), outside.add_article("sea.test/tides", MOON)
    assert drp.research(TIDES, vault=vault, nexus="Coast").path
    kept_to = {"vault": vault, "sources": "vault", "nexus_only": True, "persist": False}
    assert locations(drp.research(TIDES, nexus="Coast", **kept_to)) == {page}
    assert not findings(drp.research(TIDES, nexus="Orchard", **kept_to))


@pytest.mark.parametrize(("flags", "words"), [([], "--nexus NAME"), (["--nexus", "Moon base"], "No note in")])
def test_a_limit_to_no_project_is_refused(make_vault, flags, words):
    done = command("run", ASKED, "--vault", make_vault(NOTES), "--nexus-only", *flags)
    assert done.returncode == 2 and words in done.stderr
