"""A real `drp serve` in a process of its own, and stored reports for it to show."""

import datetime
import json
import subprocess
import sys
import time

import httpx2

from drp._documents import read_markdown
from drp._records import Claim, Draft, Event, Report, Request, Result, Section, Source, SubQueryOutcome
from drp._report import to_markdown
from drp._store import Store

PAGE = {"Accept": "text/html"}


class Served:
    def __init__(self, *flags, port=0, variables=None):
        command = [sys.executable, "-c", "from drp._cli import main; main()", "serve", "--port", str(port)]
        self.process = subprocess.Popen([*command, *map(str, flags)], stdout=subprocess.PIPE, text=True, env=variables)
        self.url = self.process.stdout.readline().strip()
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=120)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.terminate()
        self.process.communicate()

    def start(self, question, **choices):
        reply = self.http.post("/runs", json={"question": question, "persist": False, **choices})
        assert reply.status_code == 202, reply.text
        return reply.json()["run_id"]

    def settled(self, run_id):
        """Its status, once it has ended or is waiting."""
        while (status := self.http.get(f"/runs/{run_id}").json())["status"] in ("queued", "running", "stopping"):
            time.sleep(0.1)
        return status

    def events(self, run_id, per_connection):
        """All of a run's events, hanging up after every few."""
        events, last = [], "0"
        while True:
            with self.http.stream("GET", f"/runs/{run_id}/events", headers={"Last-Event-ID": last}) as reply:
                fields, wanted = {}, len(events) + per_connection
                for line in reply.iter_lines():
                    if line:
                        fields.update([line.split(": ", 1)])
                        continue
                    if "id" in fields:
                        events.append(Event.model_validate_json(fields["data"]))
                        last = fields["id"]
                    elif "event" in fields and not json.loads(fields["data"])["is_going"]:
                        return events
                    if len(events) == wanted:
                        break
                    fields = {}


def store_report(question, pages, alter=lambda draft: draft):
    """A finished run that quotes every sentence of some pages, a section for each. Returns its id."""
    with Store() as store:
        run_id = store.create(Request(question=question)).run_id
        sources, claims = [], []
        for number, (location, text) in enumerate(pages.items(), 1):
            document, kind = read_markdown(text), "WEB" if "://" in location else "VAULT"
            about = {"title": document.metadata.title or location, "url": document.metadata.url}
            digest = store.keep_document(document)
            sources.append(Source(id=f"s{number}", source_class=kind, location=location, digest=digest, **about))
            for sentence in document.sentences:
                said = {"text": sentence.text, "citations": [document.quote(f"s{number}", [sentence])]}
                name = f"c{len(claims) + 1}"
                claims.append(Claim(id=name, sub_query=f"q{number}", source_class=kind, check="supported", **said))
        subs = [
            SubQueryOutcome(id=f"q{s.id[1:]}", text=f"What does {s.title} say?", coverage="PARTIAL") for s in sources
        ]
        sections = [Section(sub_query=s.id, paragraphs=[[c.id for c in claims if c.sub_query == s.id]]) for s in subs]
        draft = alter(Draft(claims=claims, summary=["c1"], sections=sections))
        now = datetime.datetime.now(datetime.UTC)
        shared = {"run_id": run_id, "question": question, "verdict": "CONVERGED_WITH_GAPS", "sources": sources}
        frame = {"topic": question, "date": now.date(), "nexus": [], "depth": 1, "depth_cap": 3}
        report = Report(**shared, **frame, sub_queries=subs, draft=draft)
        store.put(run_id, "report", report)
        result = Result(**shared, answered=True, report=to_markdown(report), claims=draft.claims)
        store.conclude(result, Event(run_id=run_id, time=now, kind="finished", layer=8, message=""))
    return run_id
