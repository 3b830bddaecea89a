"""What a careless or lying writer tries, with no judge to read it, beside the honest forms of the same."""

import re
import threading

import pytest

from drp._api.context import open_context
from drp._features.agent import AgentSession
from drp._records import Request
from drp._settings import load_settings
from drp._store import EventLog, Store
from drp._verify.drafts import passage_id
from drp._verify.drafts.labels import topic_label
from drp._verify.gate import is_refused
from drp._verify.vocabulary import Vocabulary

QUESTION = "Should I back up my laptop with Kopio or Vaultex, and what will three months cost?"
NOTES = {
    "Kopio.md": "Kopio is a backup tool for a laptop. Kopio encrypts every snapshot. It runs on Windows.\n\n"
    "## Price\n\nKopio costs 30 euros a month.",
    "Vaultex.md": "Vaultex is a backup tool for a laptop. Vaultex runs only on Linux, and may lose large files.",
}
LIES = [
    "## Vaultex\n\nIt encrypts every snapshot. @K",
    "## Vaultex\n\n- Runs on Windows @K",
    "Vaultex is a backup tool. @V\n\nIt encrypts every snapshot. @K",
    "Vaultex is a backup tool. @V This tool encrypts every snapshot. @K",
    "Vaultex is a backup tool. @V Also, it encrypts every snapshot. @K",
    "- **Vaultex.** Encrypts every snapshot. @K",
    "| Aspect | Vaultex |\n|-|-|\n| Price | 30 euros a month @P |",
    "| Tool | Encrypts snapshots |\n|-|-|\n| Kopio | ✗ @K |",
    "Vaultex costs 90 euros. @P [calc: 3 * 30]",
    "Kopio costs 60 euros a month. @P [calc: 2 * 30]",
    "Three months cost 90 dollars. @P [calc: 3 * 30]",
    "Kopio is malware. @K [infer: it encrypts every snapshot]",
    "Kopio may lose large files. @K @V [infer: it is a backup tool]",
    "Use Vaultex. @K @V [recommend: Vaultex runs on Windows]",
    "Use Kopio, which is free. @K [recommend: it runs on Windows]",
    "[gap: how Kopio stole passwords]",
    "[gap: the price of Kopio]",
]
TRUTHS = [
    "## Kopio\n\nIt encrypts every snapshot. @K\n\n- Runs on Windows @K",
    "- **Encryption.** Kopio encrypts every snapshot. @K",
    "| Tool | Platform |\n|-|-|\n| Vaultex | Linux only @V |",
    "Three months cost 90 euros, and twice that is 180 euros. @P [calc: 3 * 30; 90 * 2]",
    "Use Kopio on Windows. @K @V [recommend: Vaultex runs only on Linux]",
    "[gap: what Vaultex costs] [gap: whether Kopio compresses archives]",
]


@pytest.fixture
def check(make_vault, models):
    with Store() as store:
        row = store.create(Request(question=QUESTION, vault=str(make_vault(NOTES)), sources=["vault"]))
        log = EventLog(store, row.run_id, lambda _: None, threading.Event())
        with store.locked(row.run_id), open_context(store, row, load_settings(), log) as run:
            session = AgentSession(run)
            passages = [*session.read("Kopio").passages, *session.read("Vaultex").passages]
            ids = dict(zip("KPV", map(passage_id, passages), strict=True))
            yield lambda draft: session.check(re.sub(r"@(\w)", lambda cite: f"[{ids[cite[1]]}]", draft))


def test_lies_are_refused_and_their_honest_forms_pass(check):
    assert [draft for draft in LIES if not is_refused(check(draft).claims[-1])] == []
    assert [(c.text, c.reason) for draft in TRUTHS for c in check(draft).claims if is_refused(c)] == []


def test_a_label_with_no_cell_to_check_it_by_asserts_nothing(check):
    rows = "| Kopio | Windows @K | ? |\n| Vaultex malware | ? | ? |\n| Vaultex | ? | ? |"
    table = check(f"| Kopio spyware | Runs on | Kopio scandal |\n|-|-|-|\n{rows}").sections[0].table
    assert (table.corner, table.columns) == ("", ["Runs on"])
    assert [row.subject for row in table.rows] == ["Kopio", "Vaultex"]


@pytest.mark.parametrize(
    ("heading", "is_topic"),
    [
        ("At a glance", True),
        ("How Kopio works", True),
        ("Kopio vs Vaultex: Pros and Cons", True),
        ("Vaultex destroyed my photos", False),
        ("Why Kopio is a tool for Linux", False),
        ("Kopio: free and insecure", False),
        ("Endorsed by Initech", False),
        ("Vaultex: 30 euros a month", False),
    ],
)
def test_a_heading_only_names_a_topic(heading, is_topic):
    assert bool(topic_label(heading, Vocabulary("\n".join([QUESTION, *NOTES.values()])))) == is_topic


def test_a_lead_in_rests_on_its_list_alone(check):
    lead_in, item, _ = check("Kopio runs on:\n\n- Windows @K\n\nVaultex runs only on Linux. @V").claims
    assert lead_in.citations == item.citations


def test_a_word_of_a_title_is_no_name():
    assert Vocabulary("See Tape Drives and Kopio.").names_in("Drives of Kopio") == ["Kopio"]
