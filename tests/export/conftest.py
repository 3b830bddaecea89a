import datetime

import pytest

from drp._documents import read_markdown
from drp._records import (
    Caveat,
    Claim,
    Conflict,
    Draft,
    Event,
    Report,
    Request,
    Result,
    Row,
    Score,
    Section,
    Source,
    SubQueryOutcome,
    Table,
    digest,
)
from drp._report import to_markdown
from drp._store import Store

PAPER = {"authors": ["Zoë van der Berg", "IEA Heat Pump Centre"], "venue": "Energy & Buildings", "year": 2021}
WORKS = {
    "Notes/Pumps.md": ("Pumps", "A heat pump does **not** burn fuel.", {"own": True}),
    "https://doi.org/10.1/a_b": ("COP {at 50% of #1", "Output falls by 30% in a frost.", PAPER | {"doi": "10.1/a_b"}),
    "https://a.test/frost": ("Frost", "Output holds up in a frost.", {"author": "Smith, Jo"}),
    "https://a.test/odd": ("Odd \x01 <b>", r'Fitters type \#panic("x") and \$x\$ or @ref into forms.', {}),
    "https://a.test/zh": ("热泵", "热泵在寒冷的冬天也能从室外空气中吸收热量。", {"author": "王伟"}),
    "https://a.test/ar": ("مضخة حرارية", "تنقل المضخة الحرارية من نوع R32 الحرارة من الهواء إلى داخل المنزل.", {}),
    "https://a.test/he": ("משאבת חום", "משאבת חום מעבירה חום מהאוויר החיצוני אל תוך הבית.", {}),
    "https://a.test/ru": ("Насос", "Тепловой насос переносит тепло с улицы в дом.", {}),
    "Clips/Greek.md": (
        "Αντλία",
        "Η αντλία μεταφέρει θερμότητα στο σπίτι.",
        {"citekey": "Pap:20", "url": "https://g.test/"},
    ),
}


def store_run(store, works=WORKS):
    """A finished run with a table, a conflict, and a statement from each of the works."""
    run_id = store.create(Request(question="Do heat pumps work in a frost?", vault="/home/ann/My Notes")).run_id
    sources, claims = [], []
    for number, (location, (title, text, details)) in enumerate(works.items()):
        document = read_markdown(f"Nothing quotes this sentence.\n\n{text}\n")
        kind, stored = "WEB" if "://" in location else "VAULT", store.keep_document(document)
        sources.append(
            Source(
                id=digest(location)[:10], source_class=kind, location=location, title=title, digest=stored, **details
            )
        )
        quote = document.quote(sources[-1].id, document.sentences[1:])
        claims.append(
            Claim(
                id=str(number), sub_query="q", text=quote.text, source_class=kind, check="supported", citations=[quote]
            )
        )
    table = Table(columns=["What it does"], rows=[Row(subject="Heat pump", cells=["0"])])
    section = Section(sub_query="q", paragraphs=[["1", "2", "3", "4", "7", "8"], ["5", "6"]], table=table)
    section = section.replace(paragraphs=[*section.paragraphs, [claim.id for claim in claims[9:]]])
    failure = "The index in /home/ann/My Notes failed, as did https://s.test/?api_key=hush-hush."
    report = Report(
        run_id=run_id,
        question="Do heat pumps work in a frost?",
        topic="Heat Pumps in a Frost",
        date=datetime.date(2026, 3, 1),
        nexus=[],
        verdict="CONVERGED",
        depth=0,
        depth_cap=3,
        sub_queries=[SubQueryOutcome(id="q", text="What happens in a frost?", coverage="COMPLETE")],
        draft=Draft(
            claims=claims,
            summary=["0"],
            sections=[section],
            conflicts=[Conflict(claims=["1", "2"], note="The paper is better supported.")],
        ),
        sources=sources,
        caveats=[Caveat(kind="failure", text=failure)],
        evaluation={"Scope Discipline": Score(score=5, counts="9 of 9 statements are relevant to their sub-query")},
    )
    store.put(run_id, "report", report)
    now = datetime.datetime.now(datetime.UTC)
    event = Event(run_id=run_id, time=now, kind="failure", layer=3, message=failure, data={"path": "/opt/x/y"})
    outcome = {"report": to_markdown(report), "claims": claims, "sources": sources, "caveats": [failure]}
    store.conclude(Result(run_id=run_id, question=report.question, path="/home/ann/My Notes/R.md", **outcome), event)
    return run_id


@pytest.fixture
def store(home):
    with Store() as opened:
        yield opened


@pytest.fixture
def run(store):
    return store_run(store)


@pytest.fixture
def run_with(store):
    return lambda more: store_run(store, WORKS | more)
