"""Helpers that several test modules share."""

import io
import subprocess
import sys
import threading
import time
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace

import docx
import pytest

from drp._api import running
from drp._cli import run_command
from drp._documents import read_markdown
from drp._errors import SourceError
from drp._models import Models
from drp._records import Source, digest
from drp._retrieval.ranker import rank
from drp._retrieval.work import Work
from drp._settings import Settings
from drp._store import Store

QUESTION = "How does a heat pump heat a house in winter, and what are its limits?"
DRP = [sys.executable, "-c", "from drp._cli import main; main()"]


def drp(*arguments, stdin=""):
    return subprocess.run([*DRP, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8")


def drp_here(*arguments):
    """The same in this process, which saves the seconds that starting takes."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err, pytest.raises(SystemExit) as end:
        run_command(list(map(str, arguments)))
    return subprocess.CompletedProcess(arguments, end.value.code, out.getvalue(), err.getvalue())


def events_of(run_id, kind=None):
    with Store() as store:
        return [event for event in store.events(run_id) if kind in (None, event.kind)]


def findings(result):
    return [claim for claim in result.claims if claim.source_class != "INFERRED"]


def locations(result):
    return {source.location for source in result.sources}


def alter_runs(monkeypatch, change):
    """Lets a test alter each run's context, or return another, just before the real pipeline gets it."""
    pipeline = running.run_pipeline
    monkeypatch.setattr(running, "run_pipeline", lambda run, *rest: pipeline(change(run) or run, *rest))


def with_sources(run, by_name):
    return replace(run, sources=replace(run.sources, by_name=by_name))


def alter_drafts(monkeypatch, change):
    """Stands in for a reasoner that writes badly."""

    def install(run):
        write = run.extractive.write
        run.extractive.write = lambda *arguments: change(write(*arguments))

    alter_runs(monkeypatch, install)


class Pages:
    """An outside source that holds a few pages, and remembers what it was asked."""

    def __init__(self, pages, failing=False, delay=0.0):
        self.documents = {url: read_markdown(text) for url, text in pages.items()}
        self.failing, self.delay = failing, delay
        self.queries, self.busy, self.most_busy = [], 0, 0
        self._lock, self._models = threading.Lock(), Models(Settings(), lambda *_: None)

    def join(self, monkeypatch):
        alter_runs(monkeypatch, lambda run: with_sources(run, {**run.sources.by_name, "web": self}))
        return self

    def search(self, query):
        with self._lock:
            self.queries.append(query)
            self.busy += 1
            self.most_busy = max(self.most_busy, self.busy)
        time.sleep(self.delay)
        with self._lock:
            self.busy -= 1
        if self.failing:
            raise SourceError("it answered 503")
        return rank([Work(self._source(url), each) for url, each in self.documents.items()], query, self._models)

    def read(self, source):
        return self.documents[source.location]

    def _source(self, url):
        text = self.documents[url].text
        return Source(id=digest(url)[:10], source_class="WEB", location=url, title="A page", digest=digest(text))


def pdf(pages):
    """A PDF with these lines on each page."""
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", None, "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"]
    for lines in pages:
        stream = "BT /F1 10 Tf 14 TL 40 760 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
        page = "/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>"
        objects.append(f"<< {page} /Contents {len(objects)} 0 R >>")
    kids = " ".join(f"{number} 0 R" for number in range(5, len(objects) + 1, 2))
    objects[1] = f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF".encode()


def word_file(build):
    document, buffer = docx.Document(), io.BytesIO()
    build(document)
    document.save(buffer)
    return buffer.getvalue()
