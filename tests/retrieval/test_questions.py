"""Whole runs on questions that name a period, a filter or a document, or that use other spellings than the notes."""

import datetime

import pytest
from support import Pages, drp_here, locations, pdf

import drp
from drp._api import followups
from drp._api.running import Callbacks
from drp._store import Store

JOURNAL = {
    "Daily/2023-06-05.md": "Pruned the plum tree.\n\nLunch with [[Greta]] by the harbour.",
    "Daily/2023/06/20.md": "Sowed carrots in the long bed. Back to [[2023-06-05]].",
    "Daily/2023_09_02.md": "Sowed spinach under the cloche.",
    "Log 2021.md": "## 9 May\n\nSwam 900 metres.\n\n## 2 May\n\n### Late\n\nSwam 600 metres.\n\n"
    "## 1 June\n\nSwam 50 metres.",
    "Meeting.md": "---\ndate: June 12, 2023\n---\nWe agreed to paint the stairwell green.",
    "History.md": "---\ncreated: 2023-10-01\n---\nIn April 1912 the Titanic sank.\n\n# Tower\n\n"
    "In June 2023 the council closed the clock tower.",
    "Kettle.md": "Descale the kettle with citric acid when it gets noisy.",
}
FILED = {
    "Day job/Backups.md": "---\ntags: [work/ops]\n---\nBackups run every night, to the tape robot.",
    "Home/Backups at home.md": "---\ntags: [home]\n---\nBackups run every Sunday, to a USB disk.",
    "Home/Chat.md": "[[Greta]] thinks that backups should run every hour.",
}
SECTIONS = ["Aim", "Method", "Results", "Limits", "References"]
STUDY = "".join(
    f"## {name}\n\n"
    + "".join(f"{name} of the nap study, part {n}. {'Naps were timed in a lab. ' * 16}\n\n" for n in range(8))
    for name in SECTIONS
)


def ask(vault, question, **options):
    return drp.research(question, vault=vault, persist=False, yes=True, **options)


def test_a_month_is_listed_by_date_from_names_paths_and_properties(make_vault):
    result = ask(make_vault(JOURNAL), "What did I do in June 2023?")
    assert [str(claim.date) for claim in result.claims] == ["2023-06-05", "2023-06-12", "2023-06-20"]
    assert result.outcome == "answered"
    assert "“in June 2023” limited the vault to passages dated 2023-06-01 to 2023-06-30." in result.caveats


def test_a_journal_is_dated_by_its_headings_and_its_days_do_not_conflict(make_vault):
    vault = make_vault(JOURNAL)
    result = ask(vault, "what did i do in may 2021")
    assert [claim.text for claim in result.claims] == ["Swam 600 metres.", "Swam 900 metres."]
    assert all(f"· {day} ·" in result.report for day in ("2021-05-02", "2021-05-09"))
    assert not result.conflicts
    late = ask(vault, "How many metres did I swim?", since="2021-06")
    assert [claim.text for claim in late.claims] == ["Swam 50 metres."]


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("What did I do on 5 June 2023?", {"Daily/2023-06-05.md"}),
        ("What did I do on 6 June 2023?", set()),
        ("What did I sow in September 2023?", {"Daily/2023_09_02.md"}),
        ("What did I write about volcanoes in June 2023?", set()),
        ("Whom did I thank on 5 June 2023?", {"Daily/2023-06-05.md"}),
        ("What happened in April 1912?", {"History.md"}),
        ("What did the council close in June 2023?", {"History.md"}),
        ("The kettle got noisy on 5 June 2023, how is it descaled?", {"Kettle.md"}),
    ],
)
def test_a_date_is_a_period_of_writing_or_a_subject(make_vault, question, found):
    assert locations(ask(make_vault(JOURNAL), question)) == found


def test_an_undated_answer_to_a_dated_question_is_marked(make_vault):
    result = ask(make_vault(JOURNAL), "How did I descale the kettle in June 2023?")
    assert (locations(result), result.outcome) == ({"Kettle.md"}, "partly answered")


def test_yesterday_is_the_day_before_the_run_began(make_vault, monkeypatch):
    yesterday = datetime.date.today() - datetime.timedelta(1)
    vault = make_vault(JOURNAL | {f"{yesterday}.md": "Mended the gate."})
    assert locations(ask(vault, "What did I do yesterday?")) == {f"{yesterday}.md"}
    parked = ask(vault, "What did I do yesterday?", review_plan=True)
    find, began = Store.find, datetime.datetime(2023, 6, 6, 12).astimezone()
    monkeypatch.setattr(Store, "find", lambda store, run: find(store, run).replace(created=began))
    drp.resume(parked.run_id, plan=["What did I do yesterday?"])
    with Store() as store:
        assert store.get(parked.run_id, "question")["selection"]["period"]["first"] == "2023-06-05"


def test_a_long_period_is_covered_from_end_to_end_and_says_that_it_is_cut(make_vault):
    days = [datetime.date(2022, 1, 1) + datetime.timedelta(3 * n) for n in range(60)]
    result = ask(
        make_vault({f"{day}.md": f"Walked to stile {n}." for n, day in enumerate(days)}), "What did I do in 2022?"
    )
    assert (result.claims[0].date, result.claims[-1].date) == (days[0], days[-1])
    assert any(caveat.startswith("Only the main passages are listed") for caveat in result.caveats)


@pytest.mark.parametrize(
    ("filters", "options", "found"),
    [
        ("tag:#Work", {}, "Day job/Backups.md"),
        ('path:"day job"', {}, "Day job/Backups.md"),
        ("-tag:work -file:chat", {}, "Home/Backups at home.md"),
        ("[[backups at home]]", {}, "Home/Backups at home.md"),
        ("[[Greta]]", {}, "Home/Chat.md"),
        ("", {"tag": "work/ops"}, "Day job/Backups.md"),
        ("", {"folder": ["Home/"], "tag": ["#home"]}, "Home/Backups at home.md"),
    ],
)
def test_filters_limit_the_vault_and_the_report_says_so(make_vault, filters, options, found):
    result = ask(make_vault(FILED), f"When do backups run? {filters}", **options)
    assert locations(result) == {found}
    assert any(caveat.startswith("The vault was limited to") for caveat in result.caveats)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["backups tag:wrk"], "No note matches tag:wrk. The nearest tags: work/ops"),
        (["backups", "--folder", "Hom"], "The nearest folders: Home"),
        (["backups", "--tag", "home", "--tag", "work"], "No note is left by “tag:home” and “tag:work”"),
        (["Summarise [[Chta]]"], "The nearest notes: Chat"),
        (["Summarise chats.pdf"], "The nearest files: Chat.md"),
        (["Summarise this paper"], "3 files could be meant"),
        (["backups tag:home", "--sources", "scholar"], "can only limit a vault"),
    ],
)
def test_a_scope_that_matches_nothing_is_refused(make_vault, arguments, message):
    refused = drp_here("run", *arguments, "--vault", make_vault(FILED))
    assert refused.returncode == 2
    assert message in " ".join(refused.stderr.split())


def test_no_operator_or_name_of_a_note_reaches_an_outside_source(make_vault, monkeypatch):
    vault, web = (
        make_vault(FILED),
        Pages({"https://a.test/": "Backups are tested by restoring them."}).join(monkeypatch),
    )
    ask(vault, "How are backups tested, says [[Greta]]?")
    ask(vault, "Summarise Chat.md")
    assert not web.queries
    ask(vault, 'How are backups tested? tag:work/ops path:"Day job"')
    sent = " ".join(query.model_dump_json() for query in web.queries)
    assert "tested" in sent
    assert not any(word in sent for word in ("tag:", "work/ops", "Day job", "tape"))


def test_a_further_question_and_a_refresh_keep_the_scope(make_vault):
    vault = make_vault(FILED)
    first = ask(vault, "When do backups run?", tag="home")
    further = followups.ask(first.run_id, "Where are the backups written to?", {}, Callbacks())
    assert (
        locations(further) == locations(followups.refresh(first.run_id, {}, Callbacks())) == {"Home/Backups at home.md"}
    )
    other = followups.ask(first.run_id, "When do backups run? tag:work", {}, Callbacks())
    assert locations(other) == {"Day job/Backups.md"}
    summary = ask(vault, "Summarise Chat.md")
    assert locations(followups.ask(summary.run_id, "How often should backups run?", {}, Callbacks())) == {
        "Home/Chat.md"
    }


@pytest.mark.parametrize(
    "question",
    ["Summarise [[Nap study]]", "summarize nap study.md", "Summarise the nap paper", "tldr this paper path:Read"],
)
def test_a_summary_covers_each_section_in_order(make_vault, question):
    result = ask(make_vault(FILED | {"Read/Nap study.md": STUDY}), question, max_words=400)
    assert list(dict.fromkeys(claim.citations[0].heading for claim in result.claims)) == SECTIONS[:-1]
    assert locations(result) == {"Read/Nap study.md"}


def test_this_paper_is_the_only_paper(make_vault):
    paper = pdf([["Bees dance to show where the flowers are."], ["The angle of the dance follows the sun."]])
    result = ask(make_vault(FILED | {"bees.pdf": paper}), "Summarise this paper")
    assert [claim.citations[0].page for claim in result.claims] == [1, 2]


SPELT = {
    "Review.md": "The quarterly business review is held in the Leeds office.",
    "Pump.md": "The coefficient of performance falls to 2.1 in frost.",
    "Sleep.md": "My HRV drops after a late meal or any alcohol.",
    "Lakes.md": "Eutrophication is caused by phosphate from fields.",
    "Trip.md": "Accommodation in Lisbon cost 80 euros a night.",
    "Miete.md": "Die Kaution wird sechs Monate nach dem Auszug zurückgezahlt. Der Vermieter darf Schäden abziehen.",
    "Bread.md": "Rye dough is sticky and needs wet hands. The sourdough starter is fed on Fridays.",
}


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("Where is the QBR held?", "Review.md"),
        ("where is the qbr held", "Review.md"),
        ("What is the COP in frost?", "Pump.md"),
        ("What lowers my heart rate variability?", "Sleep.md"),
        ("What causes eutrofication?", "Lakes.md"),
        ("What causes uetrophication?", "Lakes.md"),
        ("acomodation cost", "Trip.md"),
        ("When is the sourdoughstarter fed?", "Bread.md"),
        ('Where did I write "Die Kaution wird sechs Monate nach dem Auszug zurückgezahlt" and why?', "Miete.md"),
        ("In welcher Notiz steht der Satz: Rye dough is sticky and needs wet hands?", "Bread.md"),
    ],
)
def test_acronyms_typos_and_pasted_sentences_find_their_note(make_vault, question, found):
    result = ask(make_vault(SPELT), question)
    assert result.sources[0].location == found


def test_an_acronym_that_no_note_spells_out_stays_unanswered(make_vault):
    assert not ask(make_vault(SPELT), "Where is the AGM held?").answered


def test_an_acronym_that_the_notes_use_keeps_its_sense(make_vault):
    notes = {
        "Network.md": "The router hands out an IP address to each new device.",
        "Intellectual Property.md": "Intellectual Property (IP) law covers a new address to the public.",
    }
    result = ask(make_vault(notes), "how does my laptop get an IP address when it joins a new wifi?")
    assert result.sources[0].location == "Network.md"
    assert not any("was read as" in caveat for caveat in result.caveats)


@pytest.mark.parametrize(
    "embed", ["![[Standing rules#Part B]]", "![[Standing rules#^clothes]]", "((64f1a2b3-0000-4000-8000-000000000001))"]
)
def test_an_embedded_passage_is_found_through_the_note_that_embeds_it(make_vault, embed):
    ending = "\n  id:: 64f1a2b3-0000-4000-8000-000000000001" if embed.startswith("((") else " ^clothes"
    rules = f"## Part A\n\n- Dues are paid in March.\n\n## Part B\n\n- Dark suits, and no trainers.{ending}\n"
    notes = {"Standing rules.md": rules, "Harvest ball.md": f"## Dress code\n\n{embed}\n", "Bread.md": "Dough rises."}
    result = drp.research("What is the dress code for the harvest ball?", vault=make_vault(notes), persist=False)
    assert [source.location for source in result.sources] == ["Standing rules.md"]
    assert "Dark suits" in result.report and "Dues" not in result.report
