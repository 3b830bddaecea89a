"""A stored run whose excerpts have every form, whatever the ranker would choose."""

import datetime

from drp._documents import read_markdown
from drp._documents.passages import excerpt_of, text_of
from drp._records import (
    Caveat,
    Claim,
    Conflict,
    Draft,
    Event,
    NearSource,
    Report,
    Request,
    Result,
    Section,
    Source,
    SubQueryOutcome,
)
from drp._report import to_markdown

QUESTION = "how do I get a deleted file back?"
NOTES = {
    "Restore.md": """## One file

Snapshots are kept for 30 days. To get a file back:

3. Mount the snapshot with `restic mount ~/mnt`.
   - read-only
4. Copy it out:

   ```sh
   cp -a ~/mnt/tax /home/jo
     sync
   ```

| Where deleted | Goes to |
| --- | --- |
| file manager | system trash |
| terminal | nowhere |

> [!danger] Repo password
> Lose it and the lot is unreadable.

Sam said:

> Sync is not backup.

The size grows as $n^2$, or rather

$$\\alpha \\leq \\beta$$
""",
    "Bucket.md": "What the bucket holds:\n\n- photos\n- the tax folder\n- old mail",
    "Keep.md": "The NAS keeps 12 monthly snapshots.",
    "Prune.md": "The NAS keeps 6 monthly snapshots.",
}


def store_excerpts(store):
    """Return the id of a run that quotes NOTES: the first whole, the second from its second item, two in conflict."""
    run_id = store.create(Request(question=QUESTION)).run_id
    sources, claims = [], []
    for name, text in NOTES.items():
        document, title = read_markdown(text), name.removesuffix(".md")
        digest = store.keep_document(document)
        sources.append(Source(id=title, source_class="VAULT", location=name, title=title, digest=digest))
        lead_in = document.sentences[0].text if title == "Bucket" else ""
        sentences = document.sentences[2:] if lead_in else document.sentences
        blocks = excerpt_of(document, sentences, [document.sentences[0].start] if title == "Restore" else [])
        said = {"text": text_of(blocks), "excerpt": blocks, "citations": [document.quote(title, sentences)]}
        claims.append(Claim(id=title, sub_query="q", source_class="VAULT", check="supported", context=lead_in, **said))
    now = datetime.datetime.now(datetime.UTC)
    shared = {"run_id": run_id, "question": QUESTION, "verdict": "CONVERGED_WITH_GAPS", "sources": sources}
    report = Report(
        **shared,
        topic="Deleted Files",
        date=now.date(),
        nexus=[],
        depth=1,
        depth_cap=3,
        searched=["4 notes"],
        sub_queries=[SubQueryOutcome(id="q", text=QUESTION, coverage="PARTIAL")],
        draft=Draft(
            claims=claims,
            summary=["Restore"],
            sections=[Section(sub_query="q", paragraphs=[["Bucket", "Keep", "Prune"]])],
            conflicts=[Conflict(claims=["Keep", "Prune"], note="Neither is better supported.")],
        ),
        caveats=[Caveat(kind="gap", text="Nothing covers phones.", brief="nothing covers phones")],
        nearest=[NearSource(location="NAS.md", title="NAS", heading="Disks")],
    )
    store.put(run_id, "report", report)
    result = Result(**shared, answered=True, outcome=report.outcome, report=to_markdown(report), claims=claims)
    store.conclude(result, Event(run_id=run_id, time=now, kind="finished", layer=8, message=""))
    return run_id
