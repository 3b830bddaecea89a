"""The store, on both databases."""

import datetime
import math
import secrets
import threading
import time
from contextlib import closing
from urllib.parse import quote

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from cluster import PASSWORD, cut_connections, sql
from support import QUESTION
from support import drp as command

import drp
from drp import _errors
from drp._documents import read_markdown
from drp._errors import RunLockedError
from drp._llm.budget import Spent
from drp._net import NetError
from drp._net.pacing import rate_limiter_for
from drp._records import Claim, Event, Request, Result, Source
from drp._store import FetchCache, Store, tables
from drp._store import postgres as backend
from drp._store.batch_budget import BatchBudget
from drp._store.tables import migrate
from drp._threads import parallel_map

AWKWARD = "a\0b \ud800 é 蜂"


@pytest.fixture
def store(either_store):
    with Store() as opened:
        yield opened


def new_run(store, question="Why?"):
    return store.create(Request(question=question)).run_id


def event(run_id, message="said"):
    return Event(run_id=run_id, time=datetime.datetime.now(datetime.UTC), kind="note", layer=1, message=message)


def test_the_migrations_build_the_tables(store):
    with store.database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_store_of_revision_0002_keeps_its_runs(either_store, home):
    home.mkdir()
    url = (
        either_store.replace("postgresql", "postgresql+psycopg", 1) if either_store else f"sqlite:///{home}/runs.sqlite"
    )
    engine = sa.create_engine(url)
    with engine.connect() as connection:
        migrate(connection, "0002")
        connection.execute(tables.runs.insert().values(id="old", created="2026-01-01", question="?", status="finished"))
        connection.execute(tables.events.insert().values(run_id="old", event=event("old").model_dump(mode="json")))
        connection.commit()
    engine.dispose()
    with Store() as store:
        store.add_event(event("old", "later"))
        assert [each.message for each in store.events(store.find("OLD").run_id)] == ["said", "later"]
        assert store.shared_state.read("anything")[0] == {}


@pytest.mark.parametrize(("revision", "complaint"), [("9999", "newer drp"), ("1975ea83b712", "another program")])
def test_a_store_that_is_not_this_versions_is_refused_untouched(store, revision, complaint):
    with store.database.writing() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = :it"), {"it": revision})
    with pytest.raises(drp.UsageError, match=complaint):
        Store()
    with store.database.transaction() as connection:
        assert connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == revision


def test_processes_that_open_a_new_store_together_all_succeed(either_store):
    assert [
        (each.returncode, each.stdout) for each in parallel_map(lambda _: command("runs", "--json"), [1, 2, 3])
    ] == [(0, "[]\n")] * 3


def test_awkward_text_is_kept(store):
    run_id = new_run(store, "Why\0?")
    store.add_step(run_id, "key", "fetch", {"text": AWKWARD, "score": math.inf}, event(run_id, "a\0b"))
    store.cache("key", AWKWARD)
    claim = Claim(id="c1", sub_query=None, text="Bees\0 swarm.", source_class="VAULT")
    store.conclude(Result(run_id=run_id, question="Why?", claims=[claim]), event(run_id))
    (output,) = store.step(run_id, "key")
    assert (output["text"], float(output["score"]), store.cached("key", 60)) == (AWKWARD, math.inf, [AWKWARD])
    assert [row.run_id for row in store.search("BEES")] == [run_id]
    with pytest.raises(drp.UsageError, match="There is no run"):
        store.find(AWKWARD)


@pytest.mark.parametrize("end", ["\0", secrets.token_hex(4000)], ids=["nul", "long"])
def test_a_copy_is_found_by_any_location(store, end):
    document = read_markdown("Bees swarm in May.")
    source = Source(id="s", source_class="WEB", location=f"https://a.test/{end}", title="Bees", digest="d")
    for _ in range(2):
        store.keep_documents([source], lambda _: document)
    assert store.latest_copy(source.location) == (source, document)
    assert store.latest_copy(source.location + "x") is None


def test_a_reader_that_resumes_by_id_misses_no_event(store, either_store):
    if either_store:
        sql(either_store, f"SELECT setval('events_id_seq', {2**31 - 20})")
    run_id, seen = new_run(store), {}
    writer = threading.Thread(target=parallel_map, args=(lambda n: store.add_event(event(run_id, str(n))), range(60)))
    writer.start()
    while writer.is_alive():
        seen |= store.events_after(run_id, max(seen, default=0))
    seen |= store.events_after(run_id, max(seen, default=0))
    assert sorted(int(each.message) for each in seen.values()) == list(range(60))


def test_a_run_is_held_by_one_at_a_time(store):
    run_id = new_run(store)
    with Store() as other:
        with store.running(run_id):
            assert other.find(run_id).status == "running"
            for rival in (store, other):
                with rival.shared_state.lock([run_id], 0) as is_mine:
                    assert not is_mine
        assert other.find(run_id).status == "interrupted"


def test_a_note_loses_no_change(store):
    def count(each):
        for _ in range(20):
            with each.shared_state.edit("tally") as (entry, _):
                entry["n"] = entry.get("n", 0) + 1

    with Store() as other:
        parallel_map(count, [store, other, store, other])
    assert store.shared_state.read("tally")[0] == {"n": 80}


def test_two_runs_that_want_a_page_at_once_fetch_it_once(store, either_store):
    fetches = []

    def fetch():
        fetches.append(time.sleep(0.2))
        return "text"

    with Store() as other:
        memories = [FetchCache(store, None), FetchCache(other if either_store else store, None)]
        assert parallel_map(lambda memory: memory.once("fetch", "", "url", str, fetch, 60), memories) == ["text"] * 2
    assert len(fetches) == 1


def test_a_batchs_budget_holds_across_processes_and_counts_a_dead_runs_call(store):
    def call(tokens):
        return Spent(input_tokens=tokens, cost=tokens / 100)

    with Store() as other:
        first, second = BatchBudget(store, "file", "first"), BatchBudget(other, "file", "second")
        first.set_limits({"max_cost": 1}, {"earlier": call(10)})
        with store.locked("first"):
            assert first.hold(call(60), 1) == ""
            assert second.hold(call(40), 1) is None
            first.settle(call(60), call(20))
            assert first.hold(call(40), 1) == ""
        assert [second.hold(call(40), 1) for _ in range(2)] == [None, "cost"]
        assert (first.reached(), second.left()) == ("cost", (math.inf, pytest.approx(0.3)))


def test_a_whole_run_and_the_commands_that_read_it(postgres, vault, no_models, home):
    result = drp.research(QUESTION, vault=vault)
    assert drp.resume(result.run_id) == result
    assert command("show", result.run_id).stdout == result.report
    assert command("runs", "delete", result.run_id).returncode == 0
    assert "No worker" in (examined := command("doctor").stdout)
    assert "0 runs in postgresql" in examined
    assert PASSWORD not in examined
    assert not (home / "runs.sqlite").exists()


def test_a_holder_that_was_cut_off_can_write_no_more(postgres):
    with Store() as store, Store() as other:
        run_id = new_run(store)
        with store.running(run_id):
            cut_connections(postgres)
            with pytest.raises(drp.DrpError):
                store.add_event(event(run_id))
            with pytest.raises(RunLockedError, match="was cut"):
                store.add_event(event(run_id))
            assert other.find(run_id).status == "interrupted"
        store.add_event(event(run_id, "again"))
        assert [each.message for each in store.events(run_id)] == ["again"]


def test_a_holder_that_falls_silent_loses_the_run(postgres, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(backend, "SILENCE_SECONDS", 0.3)
        patch.setattr(backend, "_PULSE_SECONDS", 3600)
        frozen = Store()
        run_id = new_run(frozen)
    with closing(frozen), Store() as other, frozen.running(run_id), other.shared_state.lock([run_id], 30) as is_mine:
        assert is_mine


def test_pace_and_retry_after_hold_across_processes(postgres):
    def give_up(_):
        raise TimeoutError

    waits = []
    with Store() as one, Store() as other:
        first, second = (rate_limiter_for("arxiv", 1, each.shared_state) for each in (one, other))
        with (
            first.turn(1000, 2000, waits.append),
            pytest.raises(TimeoutError),
            second.turn(0, 2000, give_up),
        ):
            pytest.fail("the only slot was taken")
        with second.turn(0, 2000, waits.append):
            first.hold(3000)
        with pytest.raises(NetError, match="rate limit"), second.turn(0, 2000, waits.append):
            pass
    assert [round(wait, -2) for wait in waits] == [0, 1000]


def test_the_usual_spellings_of_the_url(postgres, cluster, monkeypatch):
    name = postgres.partition("@/")[2].partition("?")[0]
    with Store() as store:
        run_id = new_run(store)
    for url in (
        postgres.replace("postgresql:", "postgres:"),
        postgres.replace("postgresql:", "postgresql+psycopg2:"),
        f"postgresql://drp:{PASSWORD}@{quote(str(cluster.folder), safe='')}:5432/{name}",
        f"postgresql:///{name}?host={cluster.folder}&user=drp&password={PASSWORD}",
    ):
        monkeypatch.setenv("DRP_STORE", url)
        with Store() as store:
            assert store.find(run_id)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://drp:sesame@/postgres?host={folder}",
        "postgresql://drp:sesame@/postgres?host={folder}/nowhere",
        "postgresql:///postgres?host={folder}&user=drp&password=sesame",
        "postgresql://drp:open@sesame@127.0.0.1/drp",
        "postgresql://drp:open/sesame@127.0.0.1/drp",
        "postgresql://drp:sesame%zz@127.0.0.1/drp",
        "mysql://drp:sesame@127.0.0.1/drp",
    ],
)
def test_no_message_has_the_password(cluster, monkeypatch, url):
    monkeypatch.setenv("DRP_STORE", url.format(folder=cluster.folder))
    with pytest.raises(drp.DrpError, match="setting store") as raised:
        Store()
    assert "sesame" not in str(raised.value)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setenv("DRP_STORE", "postgresql:///drp")
    monkeypatch.setattr(_errors, "find_spec", lambda _: None)
    with pytest.raises(drp.UsageError, match=r"pip install 'drp\[workers\]'"):
        Store()
