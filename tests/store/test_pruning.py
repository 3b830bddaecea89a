import datetime
import json
from pathlib import Path

import pytest
from outside import MOON, TIDES
from support import drp as command

import drp
from drp._api.deleting import delete, prune
from drp._documents import read_markdown
from drp._errors import UsageError
from drp._records import Request
from drp._store import Store, tables

SECRET = "The Port Ebb lighthouse was built in 1871 by Zarnik Quell."
BUILT = "When was the Port Ebb lighthouse built?"

pytestmark = pytest.mark.usefixtures("no_models")


def listed():
    with Store() as store:
        return [row.run_id for row in store.runs()]


def record(status="finished", days_old=0, **request):
    created = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days_old)
    with Store() as store:
        run_id = store.create(Request(question="Why?", **request)).run_id
        store._write(tables.runs.update().filter_by(id=run_id).values(status=status, created=created.isoformat()))
    return run_id


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.glob("runs.sqlite*"))


def test_a_note_goes_with_the_last_run_that_read_it_and_the_report_stays(make_vault, home):
    vault = make_vault({"a.md": SECRET})
    first, second = drp.research(BUILT, vault=vault, persist=False), drp.research(BUILT, vault=vault)
    assert delete([first.run_id]).texts == 0
    with Store() as store:
        [(_, document)] = store.cited(second.run_id)
        assert document.packed() in stored_bytes(home)
        done = command("runs", "delete", second.run_id[-6:])  # with the store open elsewhere, as under a server
        assert "Removed 1 run and 1 stored text, which frees" in done.stdout
        assert store.latest_copy("a.md") is None
        assert not any(trace in stored_bytes(home) for trace in (b"Zarnik", document.packed()))
    assert (listed(), list((home / "locks").iterdir())) == ([], [])
    assert SECRET in Path(second.path).read_text()


def test_nothing_is_deleted_unless_every_name_can_be():
    done, going, queued = record(), record("running"), record("queued")
    with Store() as store, store.running(going):
        for name, reason in {"nonesuch": "no run", going: "is running", queued: "is queued"}.items():
            with pytest.raises(UsageError, match=reason):
                delete([done, name])
    assert len(listed()) == 3


def test_prune_takes_an_age_and_a_number():
    new, week, month, year = (record(days_old=days) for days in (0, 7, 30, 365))
    for (age, keep), gone in {(None, None): [], (10, None): [month, year], (None, 1): [week, month, year]}.items():
        assert [row.run_id for row in prune(age, keep, dry_run=True).runs] == gone
    removal = json.loads(command("runs", "prune", "--older-than", 1, "--keep", 3, "--json").stdout)
    assert [row["run_id"] for row in removal["runs"]] == [year]
    assert [row["run_id"] for row in json.loads(command("runs", "--json").stdout)] == [new, week, month]


def test_a_map_leaves_its_children_and_keeps_them_while_it_is_unfinished():
    whole = record("failed", kind="map")
    child = record(parent=whole, days_old=1)
    assert list(prune(None, 1, dry_run=False).spared) == [child]
    with pytest.raises(UsageError, match="unfinished map"):
        delete([child])
    delete([whole])
    assert listed() == [child]


def test_a_page_stays_while_the_cache_or_a_run_names_it(outside, either_store):
    outside.add_article("a.test/a", MOON)
    assert delete([drp.research(TIDES).run_id]).texts == 0
    again = drp.research(TIDES)
    assert (again.answered, len(outside.asked("/a"))) == (True, 1)
    outside.set(cache_days=0)
    foreseen, done = prune(None, None, dry_run=True), prune(None, None, dry_run=False)
    assert foreseen.cache_entries == done.cache_entries > done.texts == 0
    assert prune(None, 0, dry_run=True).texts == prune(None, 0, dry_run=False).texts == 1


def test_pruning_at_every_step_of_a_run_takes_nothing_from_it(outside, either_store):
    outside.add_article("a.test/a", MOON)
    outside.set(cache_days=0)
    with Store() as store:
        store.keep_document(read_markdown("As yet, no step names this."))
    removals = []
    result = drp.research(TIDES, on_event=lambda e: e.kind == "step" and removals.append(prune(None, 0, False)))
    assert {(len(each.runs), each.texts, each.held_by) for each in removals} == {(0, 0, result.run_id)}
    assert prune(None, None, dry_run=False).texts == 1
    with Store() as store:
        assert MOON in store.cited(result.run_id)[0][1].text


def test_only_indexes_of_earlier_formats_go(make_vault, home):
    drp.research(BUILT, vault=make_vault({"a.md": SECRET}))
    (home / "indexes" / "0123456789abcdef-999").mkdir()
    before = set((home / "indexes").iterdir())
    (old := home / "indexes" / "0123456789abcdef-2").mkdir()
    (old / "catalogue.sqlite").write_bytes(bytes(900_000))
    assert (prune(None, None, dry_run=True).freed, old.exists()) == (900_000, True)
    done = prune(None, None, dry_run=False)
    assert (done.indexes, done.freed >= 900_000, set((home / "indexes").iterdir())) == (1, True, before)
